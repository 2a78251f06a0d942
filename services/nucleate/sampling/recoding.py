"""Labelled documents that are worth a second look. Validation labels never come here."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from scipy.special import expit
from sqlalchemy import select

from nucleate.methods.arrays import Floats, Mask
from nucleate.methods.picks import Pick
from nucleate.modelling.fitting import refit
from nucleate.modelling.snapshot import Snapshot
from nucleate.store.tables import batch_items, batches
from nucleate.studies.assignments import open_rows
from nucleate.studies.codebook import Meaning
from nucleate.studies.filters import selected
from nucleate.studies.requests import MOST_ITEMS, NewBatch


def likely_mistakes(now: Snapshot, request: NewBatch) -> list[Pick]:
    """The labels that a model fitted without them contradicts most, each reviewed only once."""
    study = now.study
    reviews = (batches.c.study_id == study.id) & (batches.c.purpose == "review")
    reviewed = now.tx.scalars(select(batch_items.c.row).join(batches).where(reviews))
    free = selected(now.documents, request.where)
    free[[*reviewed, *open_rows(now.tx, study)]] = False
    concepts = [study.number_of(name) for name in request.concepts or []] or study.active
    doubts = _doubts(now, free).filter(~pl.col("adjudicated"), pl.col("concept").is_in(concepts))
    return _picks(doubts, request.size)


def to_recode(now: Snapshot, meanings: Mapping[str, Meaning], negatives: int) -> list[Pick]:
    """A widened concept's old negatives that are most in doubt, and a narrowed one's positives."""
    doubts, wanted = _doubts(now, now.documents.has_text), []
    for name, meaning in meanings.items():
        number = now.study.number_of(name)
        old = doubts.filter(
            pl.col("meaning") < now.study.concepts[number].meanings[-1], concept=number
        )
        if meaning != "narrowed":
            wanted.append(old.filter(answer="no").head(negatives))
        if meaning != "widened":
            wanted.append(old.filter(answer="yes"))
    return _picks(pl.concat(wanted), MOST_ITEMS)


def _doubts(now: Snapshot, free: Mask) -> pl.DataFrame:
    """Current labels with the held-out probability that they are wrong, the highest first."""
    labels = now.labels.filter(
        pl.col("row") >= 0,
        pl.col("answer").is_in(["yes", "no"]),
        pl.col("concept").is_in(now.study.active),
    )
    labels = labels.filter(free[labels["row"].to_numpy()])
    position = np.searchsorted(now.training.rows, now.documents.originals[labels["row"].to_numpy()])
    logits: Floats = refit(now, now.training).held_out[position, labels["concept"].to_numpy()]
    doubt = expit(np.where((labels["answer"] == "yes").to_numpy(), -logits, logits))
    return labels.with_columns(doubt=doubt).sort("doubt", descending=True, maintain_order=True)


def _picks(doubts: pl.DataFrame, size: int) -> list[Pick]:
    first = doubts.unique("row", keep="first", maintain_order=True).head(size)
    return [Pick(*row) for row in first["row", "concept", "doubt"].rows()]
