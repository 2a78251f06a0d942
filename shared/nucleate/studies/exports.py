"""The tables of a study, keyed by the user's ids and the concepts' names."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from sqlalchemy import Connection, select, true

from nucleate.methods.arrays import Floats, Rows
from nucleate.store.documents import Documents
from nucleate.store.tables import examples, validations
from nucleate.studies.answers import pasted_texts
from nucleate.studies.labels import VOTES, as_targets, current_labels, training_set
from nucleate.studies.log import read_log
from nucleate.studies.models import Scored
from nucleate.studies.study import Study

SOURCES = ["coder", "validation", "copy", "model"]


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
    drawn = select(validations.c.id).filter_by(study_id=study.id).order_by("number")
    validated = [current_labels(tx, study, one) for one in tx.scalars(drawn).all()]
    count = len(scored.logits)
    study = replace(study, log_length=scored.log_length)
    current, shape = current_labels(tx, study), (count, len(study.concepts))
    given, sources = np.zeros(shape, bool), np.full(shape, SOURCES.index("model"), np.uint8)

    def overrule(source: str, targets: Floats) -> None:
        is_known = ~np.isnan(targets)
        given[is_known], sources[is_known] = targets[is_known] == 1, SOURCES.index(source)

    training = training_set(current, documents.originals, study)
    overrule("copy", training.spread(documents.originals[:count]))
    for own in validated:
        overrule("validation", as_targets(own, *shape))
    overrule("coder", as_targets(current, *shape))
    active = [k for k in study.active if k < scored.logits.shape[1]]
    names = _choices([study.names[k] for k in active])

    def take(positions: Rows) -> pl.DataFrame:
        row, concept = np.divmod(positions, len(active))
        rows = slice(row.min(initial=count), row.max(initial=0) + 1)
        logits = np.where(documents.has_text[:count][rows, None], scored.logits[rows], np.nan)
        cells = positions - int(rows.start) * len(active)
        probability, call, label, source = (
            values[:, active].ravel()[cells]
            for values in (
                *scored.model.predict(logits, study.exclusive),
                given[rows],
                sources[rows],
            )
        )
        by_model = source == SOURCES.index("model")
        has_call = pl.lit(pl.Series(~np.isnan(probability)))
        has_label = has_call | pl.Series(~by_model)
        return pl.select(
            document_id=documents.ids.gather(row),
            concept=names.gather(concept),
            probability=pl.Series(probability, nan_to_null=True),
            predicted=pl.when(has_call).then(pl.Series(call)),
            label=pl.when(has_label).then(pl.Series(label | by_model & call)),
            source=pl.when(has_label).then(_choices(SOURCES).gather(source)),
        )

    return Export(count * len(active), take)


def _choices(names: list[str]) -> pl.Series:
    """Far quicker to repeat and to write than strings are."""
    return pl.Series(names, dtype=pl.Enum(names))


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
