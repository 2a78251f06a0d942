"""How well a study's coders agree, from the first answer that each gave alone."""

from dataclasses import dataclass

import polars as pl
from sqlalchemy import Connection, select

from nucleate.coding.second_coding import random_part
from nucleate.labels.views import all_entries, first_answers
from nucleate.labels.votes import answer
from nucleate.methods.agreement import agreement, with_the_rest
from nucleate.methods.intervals import Interval
from nucleate.problems import Missing
from nucleate.store.tables import batches, validations
from nucleate.studies.study import Study

CHOSEN = "chosen for training, which holds more hard cases than the corpus does"
SAMPLED = "a validation's sample, in which likely positives are over-represented"


@dataclass(frozen=True)
class CoderAgreement:
    """Their agreement with the others on the `shared` documents, and their habits on all."""

    coder: str
    answers: int
    positive_rate: float | None
    unsure_or_skipped: int
    median_seconds: float | None
    shared: int
    alpha: Interval | None
    on_positives: Interval | None


@dataclass(frozen=True)
class ConceptAgreement:
    """Krippendorff's alpha, on the `documents` that two coders or more answered yes or no."""

    concept: str
    documents: int
    alpha: Interval | None
    on_positives: Interval | None
    coders: list[CoderAgreement]


@dataclass(frozen=True)
class Reliability:
    sample: str
    items: list[ConceptAgreement]


def reliability(
    tx: Connection, study: Study, validation_id: str | None = None, batch_id: str | None = None
) -> Reliability:
    own = select(batches).filter_by(study_id=study.id)
    if batch_id is not None:
        if (batch := tx.execute(own.filter_by(id=batch_id)).first()) is None:
            raise Missing("batch", batch_id)
        validation_id = batch.validation_id
        is_wanted = pl.col("batch_id") == batch_id
        sample = f"Batch {batch.number} (strategy {batch.strategy})."
    else:
        reviews = list(tx.scalars(own.filter_by(purpose="review")))  # chosen for their answers
        is_wanted = ~pl.col("batch_id").is_in(reviews).fill_null(False)
        sample = f"Documents {f'of {SAMPLED}' if validation_id else CHOSEN}."
    if tx.scalar(select(validations.c.double_coding).filter_by(id=validation_id)):
        is_wanted &= pl.col("row").is_in(random_part(tx, study, str(validation_id)))
        sample += " Only those chosen at random for a second coder."
    log = all_entries(tx, study, validation_id).filter(is_wanted)
    items = [_of_concept(study.names[k], first_answers(log, study, k)) for k in study.active]
    return Reliability(f"{sample} Each coder's first answer under the present definition.", items)


def _of_concept(name: str, first: pl.DataFrame) -> ConceptAgreement:
    first = first.with_columns(yes=(answer == "yes").cast(int), no=(answer == "no").cast(int))
    first = first.with_columns(
        (pl.sum(vote).over("row") - pl.col(vote)).alias(f"other_{vote}") for vote in ("yes", "no")
    )
    decided, others = pl.col("yes") + pl.col("no"), pl.col("other_yes") + pl.col("other_no")
    coders = []
    for (coder,), own in sorted(first.partition_by("coder", as_dict=True).items()):
        shared = own.filter(decided > 0, others > 0)
        pair = shared["yes", "no"].to_numpy(), shared["other_yes", "other_no"].to_numpy()
        measured = with_the_rest(*pair) if len(shared) else None
        rate, unclear, seconds = own.select(
            pl.col("yes").filter(decided > 0).mean(),
            (decided == 0).sum().alias("n"),
            pl.median("seconds"),
        ).row(0)
        alpha, on_positives = (measured.alpha, measured.on_positives) if measured else (None, None)
        coders.append(
            CoderAgreement(
                coder, len(own), rate, unclear, seconds, len(shared), alpha, on_positives
            )
        )
    units = first.group_by("row").agg(pl.sum("yes", "no")).filter(decided > 1)
    if units.is_empty():
        return ConceptAgreement(name, 0, None, None, coders)
    measured = agreement(units["yes", "no"].to_numpy())
    return ConceptAgreement(name, len(units), measured.alpha, measured.on_positives, coders)
