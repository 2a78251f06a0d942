"""A study's progress, for a front end that shows the next step."""

from dataclasses import dataclass

import polars as pl
from sqlalchemy import Connection, func, select

from nucleate.coding.adjudication import disputes, one_question
from nucleate.coding.assignments import left_for, open_rows, slot
from nucleate.labels.views import current_labels, example_labels
from nucleate.store.tables import batches, validations
from nucleate.studies.study import Study


@dataclass(frozen=True)
class LabelCounts:
    """Of the current training labels. They say nothing of the concept's prevalence."""

    concept: str
    yes: int
    no: int


@dataclass(frozen=True)
class Progress:
    """`waiting` counts the texts that want an answer, and `yours` those open to the caller.

    Of `disputes`, an exclusive study has one for each text.
    """

    concepts: list[LabelCounts]
    batches: int
    waiting: int
    yours: int
    disputes: int
    validations: int


def progress(tx: Connection, study: Study, caller: str) -> Progress:
    labels = pl.concat([current_labels(tx, study), example_labels(tx, study)], how="diagonal")
    counts = labels.group_by("concept", "answer").len()
    known = {(concept, answer): count for concept, answer, count in counts.rows()}
    count = select(func.count())
    held = slot.study_id == study.id, slot.state == "out", slot.coder == caller
    return Progress(
        [
            LabelCounts(study.names[k], known.get((k, "yes"), 0), known.get((k, "no"), 0))
            for k in study.active
        ],
        batches=tx.scalars(count.where(batches.c.study_id == study.id)).one(),
        waiting=len(open_rows(tx, study)),
        yours=left_for(tx, study, caller) + tx.scalars(count.where(*held)).one(),
        disputes=disputes(tx, study).n_unique(one_question(study)),
        validations=tx.scalars(count.where(validations.c.study_id == study.id)).one(),
    )
