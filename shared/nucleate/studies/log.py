"""Add to the label log, which is never changed, and read it back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl
from sqlalchemy import Connection, Table, func, select

from nucleate.problems import Refused, listed, quoted
from nucleate.store.accounts import Account
from nucleate.store.documents import Documents
from nucleate.store.tables import batch_items, batches, examples, label_log, now, searches, studies
from nucleate.studies.requests import Answer, NewExamples, NewLabels
from nucleate.studies.study import Study


@dataclass(frozen=True)
class Entry:
    """One coder's answers on one document, or on an example, whose row is minus its number."""

    row: int
    name: str
    answers: Mapping[str, Answer]
    coder: str


def add_labels(
    tx: Connection, study: Study, documents: Documents, account: Account, new: NewLabels
) -> int:
    ids = [label.document_id for label in new.labels]
    rows = documents.rows_of(ids)
    if empty := [id_ for id_, row in zip(ids, rows, strict=True) if not documents.has_text[row]]:
        raise Refused(f"The document {listed(empty, 5)} has no text.", "Leave it out.")
    origin = "expert"
    if new.search_id is not None:
        origin = "search"
        _check_own(tx, study, searches, "search", new.search_id)
    if new.batch_id is not None:
        origin = "batch"
        _check_own(tx, study, batches, "batch", new.batch_id)
        drawn = set(tx.scalars(select(batch_items.c.row).filter_by(batch_id=new.batch_id)))
        if others := [id_ for id_, row in zip(ids, rows, strict=True) if row not in drawn]:
            raise Refused(
                f"The batch does not hold the document {listed(others, 5)}.",
                "Send labels from outside a batch without batch_id.",
            )
    entries = (
        Entry(row, label.document_id, label.answers, label.coder or account.name)
        for row, label in zip(rows, new.labels, strict=True)
    )
    links = {"batch_id": new.batch_id, "search_id": new.search_id}
    return append(tx, study, entries, account_id=account.id, origin=origin, **links)


def add_examples(tx: Connection, study: Study, account: Account, new: NewExamples) -> int:
    """A text that is pasted again is the same example, so its answers can be corrected."""
    numbers = {text: k for k, text in enumerate(example_texts(tx, study), 1)}
    entries = []
    for example in new.examples:
        if example.text not in numbers:
            numbers[example.text] = len(numbers) + 1
            values = {"text": example.text, "source": example.source}
            tx.execute(examples.insert().values(study_id=study.id, number=len(numbers), **values))
        entries.append(Entry(-numbers[example.text], example.text, example.answers, account.name))
    return append(tx, study, entries, account_id=account.id, origin="example")


def example_texts(tx: Connection, study: Study) -> list[str]:
    own = select(examples.c.text).filter_by(study_id=study.id)
    return list(tx.scalars(own.order_by(examples.c.number)))


def append(tx: Connection, study: Study, entries: Iterable[Entry], **common: Any) -> int:
    """Returns how many answers were added."""
    rows = []
    for entry in entries:
        answers = {study.number_of(name): answer for name, answer in entry.answers.items()}
        if len(answers) < len(entry.answers):
            raise Refused(f"{quoted(entry.name)} has two answers for one concept.", "Give one.")
        if study.exclusive and list(answers.values()).count("yes") > 1:
            raise Refused(
                f"{quoted(entry.name)} has more than one yes, but the study's concepts exclude "
                "each other.",
                "Answer yes for one concept at most.",
            )
        rows += [
            {"row": entry.row, "concept": concept, "answer": answer, "coder": entry.coder}
            for concept, answer in answers.items()
        ]
    grown = (
        studies.update().filter_by(id=study.id).values(log_length=studies.c.log_length + len(rows))
    )
    length = tx.execute(grown.returning(studies.c.log_length)).scalar_one()
    common |= {
        "study_id": study.id,
        "codebook_version": study.codebook_version,
        "created_at": now(),
    }
    first = length - len(rows) + 1
    tx.execute(
        label_log.insert(), [{**row, **common, "number": k} for k, row in enumerate(rows, first)]
    )
    return len(rows)


LOG_SCHEMA: dict[str, Any] = {
    "number": pl.Int64,
    "row": pl.Int64,
    "concept": pl.Int64,
    "answer": pl.String,
    "coder": pl.String,
    "origin": pl.String,
    "batch_id": pl.String,
    "search_id": pl.String,
    "codebook_version": pl.Int64,
    "created_at": pl.Datetime(time_zone="UTC"),
}


def read_log(tx: Connection, study: Study, *columns: str) -> pl.DataFrame:
    """The log as it stood when the study was read, in order."""
    schema = {name: LOG_SCHEMA[name] for name in columns or LOG_SCHEMA}
    query = select(*(label_log.c[name] for name in schema)).filter_by(study_id=study.id)
    query = query.where(label_log.c.number <= study.log_length).order_by(label_log.c.number)
    return pl.DataFrame([tuple(row) for row in tx.execute(query)], schema, orient="row")


def _check_own(tx: Connection, study: Study, table: Table, kind: str, id_: str) -> None:
    if not tx.scalar(select(func.count()).select_from(table).filter_by(id=id_, study_id=study.id)):
        raise Refused(f"The study has no {kind} {quoted(id_)}.", f"Check {kind}_id.")
