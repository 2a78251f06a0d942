"""The record of a batch, and which documents may go into the next."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, func, select

from nucleate.methods.arrays import Mask, Rows
from nucleate.methods.picks import Pick
from nucleate.problems import Missing
from nucleate.store.database import from_row, insert
from nucleate.store.documents import Documents
from nucleate.store.tables import batch_items, batches, label_log, now
from nucleate.studies.assignments import cancel, is_waiting, open_rows, share, slot
from nucleate.studies.items import Item, items_of
from nucleate.studies.log import is_stale
from nucleate.studies.requests import Sharing
from nucleate.studies.requeueing import requeue_all
from nucleate.studies.study import Study


@dataclass(frozen=True)
class BatchItem(Item):
    """`concept` is what the item was picked for. The rest is null where the strategy has none."""

    concept: str | None
    score: float | None
    stratum: int | None
    lower: float | None
    upper: float | None
    inclusion_probability: float | None


@dataclass(frozen=True)
class BatchRecord:
    """Drawn with the first `log_length` entries of the label log; `stale` if some were undone.

    `answered` counts documents, and `waiting` the answers that it still wants.
    """

    id: str
    number: int
    purpose: str
    strategy: str
    seed: int
    request: dict[str, Any]
    log_length: int
    feature_set_id: str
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


BATCHES = select(
    batches,
    select(func.count())
    .where(batch_items.c.batch_id == batches.c.id)
    .scalar_subquery()
    .label("size"),
    select(func.count(label_log.c.row.distinct()))
    .where(label_log.c.study_id == batches.c.study_id, label_log.c.batch_id == batches.c.id)
    .scalar_subquery()
    .label("answered"),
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


def spoken_for(tx: Connection, study: Study, groups: Rows) -> Mask:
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


def batch_record(tx: Connection, study: Study, row: Row[Any]) -> BatchRecord:
    return from_row(BatchRecord, row, stale=is_stale(tx, study, row.log_length))


def get_batch(tx: Connection, study: Study, documents: Documents, batch_id: str) -> Batch:
    row = tx.execute(BATCHES.where(batches.c.id == batch_id)).first()
    if row is None or row.study_id != study.id:
        raise Missing("batch", batch_id)
    picks = tx.execute(select(batch_items).filter_by(batch_id=batch_id).order_by("position")).all()
    shown = items_of(documents, np.array([pick.row for pick in picks]))
    names = dict(enumerate(study.names))
    items = [
        from_row(BatchItem, pick, **item, concept=names.get(pick.concept))
        for pick, item in zip(picks, shown, strict=True)
    ]
    return Batch(**vars(batch_record(tx, study, row)), items=items)


def release(tx: Connection, study: Study, batch_id: str) -> None:
    own = batches.update().filter_by(id=batch_id, study_id=study.id, released_at=None)
    tx.execute(own.values(released_at=now()))
    cancel(tx, (slot.study_id == study.id) & (slot.batch_id == batch_id))


def reopen(tx: Connection, study: Study, batch_id: str) -> None:
    tx.execute(batches.update().filter_by(id=batch_id, study_id=study.id).values(released_at=None))
    requeue_all(tx, study.id)
