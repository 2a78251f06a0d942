"""What the log says now: the current label of each document, and what may train a model."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from sqlalchemy import Connection

from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.studies.log import read_log
from nucleate.studies.study import Study

VOTES = ("yes", "no", "unsure")


def current_labels(tx: Connection, study: Study) -> pl.DataFrame:
    """row, concept, answer, and the coders' votes: yes, no, unsure."""
    log = read_log(tx, study, "number", "row", "concept", "answer", "coder")
    return settle(log, len(study.concepts), study.exclusive)


def settle(log: pl.DataFrame, concepts: int, exclusive: bool) -> pl.DataFrame:
    """The answer of most coders, each by their latest. A tie is unsure, and a skip is no vote."""
    answer = pl.col("answer")
    latest = log.lazy().unique(["row", "concept", "coder"], keep="last", maintain_order=True)
    if exclusive:
        chosen = latest.filter(answer == "yes").unique(["row", "coder"], keep="last")
        implied = chosen.select("row", "coder", chosen="concept").join(
            pl.LazyFrame({"concept": range(concepts)}), how="cross"
        )
        is_chosen = pl.col("concept") == pl.col("chosen")
        latest = pl.concat(
            [
                latest.join(chosen, on=["row", "coder"], how="anti"),
                implied.with_columns(
                    answer=pl.when(is_chosen).then(pl.lit("yes")).otherwise(pl.lit("no"))
                ),
            ],
            how="diagonal",
        )
    yes, no, unsure = map(pl.col, VOTES)
    return (
        latest.group_by("row", "concept")
        .agg((answer == vote).sum().alias(vote) for vote in VOTES)
        .with_columns(
            answer=pl.when((yes > no) & (yes > unsure))
            .then(pl.lit("yes"))
            .when((no > yes) & (no > unsure))
            .then(pl.lit("no"))
            .when(yes + no + unsure > 0)
            .then(pl.lit("unsure"))
            .otherwise(pl.lit("skipped"))
        )
        .sort("row", "concept")
        .collect()
    )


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


def training_set(labels: pl.DataFrame, originals: Rows, concepts: int) -> TrainingSet:
    """Copies of a text train as one, by the majority of their labels."""
    labels = labels.filter(pl.col("answer").is_in(["yes", "no"]))
    rows = labels["row"].to_numpy().copy()
    rows[rows >= 0] = originals[rows[rows >= 0]]
    distinct, position = np.unique(rows, return_inverse=True)
    balance = np.zeros((len(distinct), concepts))
    signs = np.where((labels["answer"] == "yes").to_numpy(), 1, -1)
    np.add.at(balance, (position, labels["concept"].to_numpy()), signs)
    return TrainingSet(distinct, np.where(balance == 0, np.nan, balance > 0))


def answered(labels: pl.DataFrame, originals: Rows, concepts: int) -> Mask:
    """Shaped (documents, concepts): whether the document or a copy of it has any answer."""
    labels = labels.filter(pl.col("row").is_between(0, len(originals) - 1))
    mask = np.zeros((len(originals), concepts), bool)
    mask[originals[labels["row"].to_numpy()], labels["concept"].to_numpy()] = True
    return mask[originals]
