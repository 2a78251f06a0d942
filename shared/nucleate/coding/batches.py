"""The record of a batch, and which documents may go into the next."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Row, ScalarSelect, Select, func, select

from nucleate.coding.assignments import cancel, is_waiting, open_rows, share, slot
from nucleate.coding.requeueing import requeue
from nucleate.labels.log import documents_answered, stale_lengths
from nucleate.methods.arrays import Mask, Rows
from nucleate.methods.picks import Pick
from nucleate.problems import Missing
from nucleate.store.database import from_row, insert
from nucleate.store.documents import Documents
from nucleate.store.tables import batch_items, batches, feature_sets, now
from nucleate.studies.items import Item, items_of
from nucleate.studies.requests import Sharing
from nucleate.studies.study import Study


@dataclass(frozen=True)
class BatchItem(Item):
    """A document, and the `concept` that it was picked for. What a strategy lacks is null."""

    concept: str | None
    score: float | None
    stratum: int | None
    lower: float | None
    upper: float | None
    inclusion_probability: float | None


@dataclass(frozen=True)
class BatchRecord:
    """A batch, drawn with the first `log_length` entries of the log; `stale` if some were undone.

    `answered` counts documents, and `waiting` the answers that it still wants. When it was
    drawn, `unembedded` documents had no vector, and `stronger_embedded` had the stronger encoder's.
    """

    id: str
    number: int
    purpose: str
    strategy: str
    seed: int
    request: dict[str, Any]
    log_length: int
    feature_set_id: str
    unembedded: int
    stronger_embedded: int
    model_id: str | None
    size: int
    answered: int
    waiting: int
    stale: bool
    validation_id: str | None
    created_at: datetime
    released_at: datetime | None


@dataclass(frozen=True)
class Batch(BatchRecord):
    items: list[BatchItem]


def _of_features(column: ColumnElement[int]) -> ScalarSelect[int]:
    return select(column).where(feature_sets.c.id == batches.c.feature_set_id).scalar_subquery()


_BATCHES = select(
    batches,
    _of_features(feature_sets.c.unembedded).label("unembedded"),
    _of_features(feature_sets.c.stronger).label("stronger_embedded"),
    select(func.count())
    .where(batch_items.c.batch_id == batches.c.id)
    .scalar_subquery()
    .label("size"),
    select(func.count())
    .where(slot.batch_id == batches.c.id, is_waiting)
    .scalar_subquery()
    .label("waiting"),
)


def next_number(tx: Connection, study: Study) -> int:
    return (tx.scalar(select(func.max(batches.c.number)).filter_by(study_id=study.id)) or 0) + 1


def validated_rows(tx: Connection, study: Study) -> set[int]:
    validates = (batches.c.study_id == study.id) & batches.c.validation_id.is_not(None)
    return set(tx.scalars(select(batch_items.c.row).join(batches).where(validates)))


def unavailable(tx: Connection, study: Study, groups: Rows) -> Mask:
    """Whether each document, or one of its group, is waiting for a coder or was ever validated."""
    rows = np.array([*open_rows(tx, study), *validated_rows(tx, study)], np.int64)
    mask = np.zeros(len(groups), bool)
    mask[groups[rows[rows < len(groups)]]] = True
    return mask[groups]


def record_batch(
    tx: Connection,
    study: Study,
    picks: Sequence[Pick],
    sharing: Sharing,
    doubtful: Collection[int],
    **values: Any,
) -> str:
    batch = insert(tx, batches, study_id=study.id, log_length=study.log_length, **values)
    rows = [{"position": position, **vars(pick)} for position, pick in enumerate(picks)]
    tx.execute(batch_items.insert().values(batch_id=batch.id), rows)
    share(tx, study, batch.id, batch.number, [pick.row for pick in picks], sharing, doubtful)
    return str(batch.id)


def batches_of(study: Study) -> Select[Any]:
    return _BATCHES.filter_by(study_id=study.id)


def batch_records(tx: Connection, study: Study, rows: Sequence[Row[Any]]) -> list[BatchRecord]:
    answered = documents_answered(tx, study, [row.id for row in rows])
    stale = stale_lengths(tx, study, [row.log_length for row in rows])
    return [
        from_row(BatchRecord, row, answered=answered.get(row.id, 0), stale=row.log_length in stale)
        for row in rows
    ]


def get_batch(tx: Connection, study: Study, documents: Documents, batch_id: str) -> Batch:
    row = tx.execute(batches_of(study).filter_by(id=batch_id)).first()
    if row is None:
        raise Missing("batch", batch_id)
    picks = tx.execute(select(batch_items).filter_by(batch_id=batch_id).order_by("position")).all()
    shown = items_of(documents, np.array([pick.row for pick in picks]))
    names = dict(enumerate(study.names))
    items = [
        from_row(BatchItem, pick, **item, concept=names.get(pick.concept))
        for pick, item in zip(picks, shown, strict=True)
    ]
    return Batch(**vars(batch_records(tx, study, [row])[0]), items=items)


def release(tx: Connection, study: Study, batch_id: str) -> None:
    own = batches.update().filter_by(id=batch_id, study_id=study.id, released_at=None)
    tx.execute(own.values(released_at=now()))
    ours = select(batches.c.id).filter_by(id=batch_id, study_id=study.id).scalar_subquery()
    cancel(tx, slot.batch_id == ours)


def reopen(tx: Connection, study: Study, batch_id: str) -> None:
    own = batches.update().filter_by(id=batch_id, study_id=study.id)
    if tx.execute(own.where(batches.c.released_at.is_not(None)).values(released_at=None)).rowcount:
        requeue(tx, study, [batch_id], as_planned=True)
