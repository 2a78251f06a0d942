"""The label log, which is only ever added to, and which of its answers still stand."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, Literal

import polars as pl
from sqlalchemy import ColumnElement, Connection, and_, exists, select

from nucleate.store.accounts import Account
from nucleate.store.tables import label_log, now, studies
from nucleate.studies.study import Study

Kind = Literal["answer", "adjudication", "withdrawal", "exclusion", "inclusion"]
entry = label_log.c
MOMENT = pl.Datetime(time_zone="UTC")
SCHEMA: dict[str, Any] = {
    "number": pl.Int64,
    "kind": pl.String,
    "row": pl.Int64,
    "concept": pl.Int64,
    "answer": pl.String,
    "coder": pl.String,
    "origin": pl.String,
    "comment": pl.String,
    "seconds": pl.Float64,
    "batch_id": pl.String,
    "search_id": pl.String,
    "import_id": pl.String,
    "validation_id": pl.String,
    "withdraws": pl.Int64,
    "since": MOMENT,
    "codebook_version": pl.Int64,
    "created_at": MOMENT,
}


def append(
    tx: Connection, study: Study, account: Account, entries: Iterable[Mapping[str, Any]]
) -> int:
    """Returns how many entries were added."""
    usual = dict.fromkeys(SCHEMA) | {
        "study_id": study.id,
        "account_id": account.id,
        "coder": account.name,
        "codebook_version": study.codebook_version,
        "created_at": now(),
    }
    length = tx.scalars(select(studies.c.log_length).filter_by(id=study.id)).one()
    rows = [
        {**usual, **given, "number": number} for number, given in enumerate(entries, length + 1)
    ]
    if rows:
        tx.execute(label_log.insert(), rows)
        lengths = {"log_length": rows[-1]["number"]}
        if any(row["validation_id"] is None for row in rows):
            lengths["training_length"] = rows[-1]["number"]
        tx.execute(studies.update().filter_by(id=study.id).values(lengths))
    return len(rows)


def read_log(
    tx: Connection, study: Study, where: ColumnElement[bool], *columns: str
) -> pl.DataFrame:
    """Entries in their order, as the log was when the study was read."""
    schema = {name: SCHEMA[name] for name in columns or SCHEMA}
    query = select(*(entry[name] for name in schema)).where(_upto(study, study.log_length), where)
    rows = tx.execute(query.order_by(entry.number)).all()
    return pl.DataFrame(
        dict(zip(schema, zip(*rows, strict=True), strict=True)) if rows else None, schema
    )


def exclusions(
    tx: Connection, study: Study, length: int | None = None
) -> dict[str, datetime | None]:
    """The coders who are excluded, each from a moment or altogether."""
    own = _upto(study, study.log_length if length is None else length)
    query = select(entry.coder, entry.kind, entry.since).order_by(entry.number)
    changes = tx.execute(query.where(own, entry.kind.in_(["exclusion", "inclusion"])))
    latest = {change.coder: change for change in changes}
    return {coder: last.since for coder, last in latest.items() if last.kind == "exclusion"}


def not_withdrawn(study: Study, length: int) -> ColumnElement[bool]:
    undo = label_log.alias().c
    undone = (undo.study_id == study.id) & (undo.kind == "withdrawal") & (undo.number <= length)
    is_label = entry.answer.is_not(None)
    return is_label & entry.number.not_in(select(undo.withdraws).where(undone))


def standing(tx: Connection, study: Study, length: int | None = None) -> ColumnElement[bool]:
    """Answers and adjudications that are neither withdrawn nor an excluded coder's."""
    length = study.log_length if length is None else length
    excluded = (
        and_(
            entry.kind == "answer",
            entry.coder == coder,
            *([entry.created_at >= since] if since else []),
        )
        for coder, since in exclusions(tx, study, length).items()
    )
    return and_(not_withdrawn(study, length), *(~is_excluded for is_excluded in excluded))


def is_stale(tx: Connection, study: Study, length: int) -> bool:
    """Whether a training label among the first entries has been undone since, or restored."""
    undoing = entry.kind.in_(["withdrawal", "exclusion", "inclusion"])
    if not tx.scalar(
        select(exists().where(entry.study_id == study.id, undoing, entry.number > length))
    ):
        return False
    then, at_present = standing(tx, study, length), standing(tx, study)
    changed = (then & ~at_present) | (at_present & ~then)
    used = _upto(study, length) & entry.validation_id.is_(None)
    return bool(tx.scalar(select(exists().where(used, changed))))


def _upto(study: Study, length: int) -> ColumnElement[bool]:
    return (entry.study_id == study.id) & (entry.number <= length)
