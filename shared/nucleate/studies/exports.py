"""The tables of a study, keyed by the user's ids and the concepts' names."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from sqlalchemy import Connection, select, true

from nucleate.methods.arrays import Rows
from nucleate.store.documents import Documents
from nucleate.store.tables import examples, validations
from nucleate.studies.answers import pasted_texts
from nucleate.studies.labels import VOTES, as_targets, current_labels, training_set
from nucleate.studies.log import read_log
from nucleate.studies.models import Scored
from nucleate.studies.study import Study


@dataclass(frozen=True)
class Export:
    """A table whose rows are made when they are asked for."""

    length: int
    take: Callable[[Rows], pl.DataFrame]

    @classmethod
    def of(cls, table: pl.DataFrame) -> Self:
        return cls(len(table), lambda positions: table[positions])


def label_log(tx: Connection, study: Study, documents: Documents) -> Export:
    log = named(read_log(tx, study, true()), study, documents)
    return Export.of(log.select("number", pl.exclude("number")))


def labels(tx: Connection, study: Study, documents: Documents) -> Export:
    current = current_labels(tx, study).select("row", "concept", "answer", *VOTES, "adjudicated")
    return Export.of(named(current, study, documents))


def pasted_examples(tx: Connection, study: Study) -> Export:
    own = select(examples.c.number, examples.c.text, examples.c.source).filter_by(study_id=study.id)
    schema = {"example": pl.Int64(), "text": pl.String(), "source": pl.String()}
    rows = [tuple(row) for row in tx.execute(own.order_by("number"))]
    return Export.of(pl.DataFrame(rows, schema, orient="row"))


def training_labels(tx: Connection, study: Study, documents: Documents) -> Export:
    training = training_set(current_labels(tx, study), documents.originals, study)
    pasted = pl.Series(pasted_texts(tx, study, training.rows), dtype=pl.String)
    texts = pl.concat([pasted, documents.texts.gather(training.rows[len(pasted) :])])
    position, concept = np.nonzero(~np.isnan(training.targets))
    table = pl.DataFrame(
        {
            "row": training.rows[position],
            "text": texts.gather(position),
            "concept": concept,
            "label": training.targets[position, concept] == 1,
        }
    )
    return Export.of(named(table, study, documents))


def predictions(tx: Connection, study: Study, documents: Documents, scored: Scored) -> Export:
    """A row for each document and concept. A copy of a coded text takes that text's label."""
    shape = len(scored.logits), len(study.concepts)
    validated = np.full(shape, np.nan, np.float32)
    for validation_id in tx.scalars(
        select(validations.c.id).filter_by(study_id=study.id).order_by("number")
    ).all():
        later = as_targets(current_labels(tx, study, validation_id), *shape)
        validated = np.where(np.isnan(later), validated, later)
    study = replace(study, log_length=scored.log_length)
    count = len(scored.logits)
    current = current_labels(tx, study)
    coded = as_targets(current, *shape)
    copied = training_set(current, documents.originals, study).spread(documents.originals[:count])
    names, active = (
        pl.Series(study.names),
        np.array([k for k in study.active if k < scored.logits.shape[1]]),
    )

    def take(positions: Rows) -> pl.DataFrame:
        row, concept = positions // len(active), active[positions % len(active)]
        rows, place = np.unique(row, return_inverse=True)
        logits = np.where(documents.has_text[rows, None], scored.logits[rows], np.nan)
        probabilities, calls = scored.model.predict(logits, study.exclusive)
        table = pl.DataFrame(
            {
                "document_id": documents.ids.gather(row),
                "concept": names.gather(concept),
                "probability": probabilities[place, concept],
                "predicted": calls[place, concept],
                "coder": coded[row, concept],
                "validation": validated[row, concept],
                "copy": copied[row, concept],
            },
            nan_to_null=True,
        ).with_columns(predicted=pl.when(pl.col("probability").is_not_null()).then("predicted"))
        sources = {
            "coder": pl.col("coder") == 1,
            "validation": pl.col("validation") == 1,
            "copy": pl.col("copy") == 1,
            "model": pl.col("predicted"),
        }
        return table.select(
            pl.exclude("coder", "validation", "copy"),
            label=pl.coalesce(sources.values()),
            source=pl.coalesce(
                pl.when(call.is_not_null()).then(pl.lit(name)) for name, call in sources.items()
            ),
        )

    return Export(count * len(active), take)


def classified(predicted: Export, documents: Documents, concepts: int) -> Export:
    """The same with a row for each document, beside its text and metadata."""

    def take(rows: Rows) -> pl.DataFrame:
        long = predicted.take((rows[:, None] * concepts + np.arange(concepts)).ravel())
        wide = documents.table(rows)
        for name, own in zip(
            names, (long.gather_every(concepts, k) for k in range(concepts)), strict=True
        ):
            columns = {
                "label": own["label"].cast(pl.Int8),
                "source": own["source"],
                "probability": own["probability"],
            }
            wide = wide.with_columns(
                values.alias(f"{name}: {what}") for what, values in columns.items()
            )
        return wide

    names = predicted.take(np.arange(concepts))["concept"]
    return Export(predicted.length // concepts, take)


def named(table: pl.DataFrame, study: Study, documents: Documents) -> pl.DataFrame:
    row = pl.col("row")
    return table.with_columns(concept=pl.Series(study.names).gather(table["concept"])).select(
        pl.lit(documents.ids).gather(pl.when(row >= 0).then(row)).alias("document_id"),
        pl.when(row < 0).then(-row).alias("example"),
        pl.exclude("row"),
    )
