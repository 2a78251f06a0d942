"""What the log says now: the current label of each document, and what may train a model."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl
from sqlalchemy import Connection

from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.studies.log import entry, read_log, standing
from nucleate.studies.study import Study

VOTES = ("yes", "no", "unsure")
VOTE_COLUMNS = ("number", "kind", "row", "concept", "answer", "coder", "codebook_version")
answer, is_decision = pl.col("answer"), pl.col("kind") == "adjudication"


def standing_entries(
    tx: Connection, study: Study, validation_id: str | None, *more: str
) -> pl.DataFrame:
    """Of the training log, or of one validation's. The two never meet."""
    where = standing(tx, study) & (entry.validation_id == validation_id)
    return read_log(tx, study, where, *VOTE_COLUMNS, *more)


def current_labels(tx: Connection, study: Study, validation_id: str | None = None) -> pl.DataFrame:
    return settle(counted_votes(standing_entries(tx, study, validation_id), study))


def votes(entries: pl.DataFrame, study: Study, keep: Literal["first", "last"]) -> pl.LazyFrame:
    """One answer for each row, concept and voter. All adjudications are of one voter.

    In an exclusive study a voter's yes is also their no for the other concepts that they saw.
    """
    voter = ["row", "voter"]
    given = (
        entries.lazy()
        .with_columns(voter=pl.when(is_decision).then(pl.lit("")).otherwise("coder"))
        .unique([*voter, "concept"], keep=keep, maintain_order=True)
    )
    if not study.exclusive:
        return given
    concepts = {
        "other": range(len(study.concepts)),
        "added": [c.meanings[0] for c in study.concepts],
    }
    implied = (
        given.filter(answer == "yes")
        .unique(voter, keep=keep)
        .join(pl.LazyFrame(concepts), how="cross")
        .filter(pl.col("other") != pl.col("concept"), pl.col("added") <= pl.col("codebook_version"))
        .with_columns(concept="other", answer=pl.lit("no"))
        .drop("other", "added")
    )
    is_later_no = (answer == "no") & (pl.col("number") == pl.max("number").over(*voter, "concept"))
    both = pl.concat([given.with_columns(rank=0), implied.with_columns(rank=1)])
    return both.sort(is_later_no, "rank").unique([*voter, "concept"], keep="last").drop("rank")


def counted_votes(entries: pl.DataFrame, study: Study) -> pl.LazyFrame:
    """Each voter's latest. Answers under a later meaning of a concept replace those before it."""
    under = [
        (number, version, concept.meaning_at(version))
        for number, concept in enumerate(study.concepts)
        for version in range(concept.meanings[0], study.codebook_version + 1)
    ]
    meanings = pl.LazyFrame(under, ["concept", "codebook_version", "meaning"], orient="row")
    meaning = pl.col("meaning")
    newest = pl.when(answer != "skipped").then(meaning).max().over("row", "concept")
    latest = votes(entries, study, "last").join(meanings, on=["concept", "codebook_version"])
    return latest.filter(meaning == newest.fill_null(meaning))


def settle(counted: pl.LazyFrame) -> pl.DataFrame:
    """row, concept, answer, the coders' votes (yes, no, unsure), adjudicated and meaning.

    The answer is the adjudication, or else that of most coders. A tie is unsure; a skip is no vote.
    """
    yes, no, unsure = map(pl.col, VOTES)
    majority = (
        pl.when((yes > no) & (yes > unsure))
        .then(pl.lit("yes"))
        .when((no > yes) & (no > unsure))
        .then(pl.lit("no"))
        .when(yes + no + unsure > 0)
        .then(pl.lit("unsure"))
        .otherwise(pl.lit("skipped"))
    )
    return (
        counted.group_by("row", "concept")
        .agg(
            *(((answer == vote) & ~is_decision).sum().alias(vote) for vote in VOTES),
            pl.when(is_decision).then(answer).max().alias("answer"),
            pl.max("meaning"),
        )
        .with_columns(answer=answer.fill_null(majority), adjudicated=answer.is_not_null())
        .sort("row", "concept")
        .collect()
    )


def as_targets(labels: pl.DataFrame, documents: int, concepts: int) -> Floats:
    """Shaped (documents, concepts): 1 or 0 where a document itself has a yes or no, else NaN."""
    own = labels.filter(answer.is_in(["yes", "no"]), pl.col("row").is_between(0, documents - 1))
    targets = np.full((documents, concepts), np.nan, np.float32)
    targets[own["row"].to_numpy(), own["concept"].to_numpy()] = (own["answer"] == "yes").to_numpy()
    return targets


@dataclass(frozen=True)
class TrainingSet:
    """One row for each distinct text; `targets` is 1, 0 or NaN, shaped (rows, concepts).

    Examples from outside the corpus come first, since their rows are negative.
    """

    rows: Rows
    targets: Floats

    @property
    def has_example(self) -> Mask:
        found: Mask = np.nansum(self.targets, axis=0) > 0
        return found

    def spread(self, originals: Rows) -> Floats:
        """The targets of every document, which copies share."""
        targets = np.full((len(originals), self.targets.shape[1]), np.nan, np.float32)
        inside = (self.rows >= 0) & (self.rows < len(originals))
        targets[self.rows[inside]] = self.targets[inside]
        return targets[originals]


def training_set(labels: pl.DataFrame, originals: Rows, study: Study) -> TrainingSet:
    """Copies of a text train as one, by the majority of their labels."""
    labels = labels.filter(answer.is_in(["yes", "no"]), pl.col("concept").is_in(study.active))
    rows = labels["row"].to_numpy().copy()
    rows[rows >= 0] = originals[rows[rows >= 0]]
    distinct, position = np.unique(rows, return_inverse=True)
    balance = np.zeros((len(distinct), len(study.concepts)))
    signs = np.where((labels["answer"] == "yes").to_numpy(), 1, -1)
    np.add.at(balance, (position, labels["concept"].to_numpy()), signs)
    return TrainingSet(distinct, np.where(balance == 0, np.nan, balance > 0))


def answered(labels: pl.DataFrame, originals: Rows, concepts: int) -> Mask:
    """Shaped (documents, concepts): whether the document or a copy of it has any answer."""
    labels = labels.filter(pl.col("row").is_between(0, len(originals) - 1))
    mask = np.zeros((len(originals), concepts), bool)
    mask[originals[labels["row"].to_numpy()], labels["concept"].to_numpy()] = True
    return mask[originals]
