"""Commit a batch that was picked from a snapshot."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel
from sqlalchemy import Connection

from nucleate.jobs.running import Later
from nucleate.methods.picks import Pick
from nucleate.modelling.fitting import keep
from nucleate.modelling.snapshot import Snapshot
from nucleate.studies.batches import next_number, record_batch
from nucleate.studies.models import Scored
from nucleate.studies.requests import Sharing


@dataclass(frozen=True)
class NewRecord:
    purpose: str
    strategy: str
    request: BaseModel
    sharing: Sharing
    picks: list[Pick]
    scored: Scored | None = None
    validation_id: str | None = None
    doubtful: Collection[int] = ()


def hand_out(tx: Connection, now: Snapshot, batch: NewRecord) -> str:
    """The items are shuffled, so that their order tells a coder nothing."""
    if next_number(tx, now.study) != now.batch_number:
        raise Later  # another worker handed out documents meanwhile
    if batch.scored:
        keep(tx, now, batch.scored)
    order = np.random.default_rng([now.batch_seed, 0, 1]).permutation(len(batch.picks))
    return record_batch(
        tx,
        now.study,
        [batch.picks[position] for position in order],
        batch.sharing,
        batch.doubtful,
        number=now.batch_number,
        purpose=batch.purpose,
        strategy=batch.strategy,
        seed=now.batch_seed,
        request=batch.request.model_dump(mode="json", exclude_none=True),
        feature_set_id=now.feature_set.id,
        model_id=batch.scored.id if batch.scored else None,
        validation_id=batch.validation_id,
    )
