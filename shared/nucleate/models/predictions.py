"""A model's predictions, for the corpus and for new texts."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
from sqlalchemy import Connection, select

from nucleate.files.export import Export
from nucleate.files.table import name_key
from nucleate.labels.training_set import training_set
from nucleate.labels.views import as_targets, current_labels
from nucleate.methods.arrays import Floats, Rows
from nucleate.models.records import Scored
from nucleate.store.documents import Documents
from nucleate.store.tables import validations
from nucleate.studies.study import Study

SOURCES = ["coder", "validation", "copy", "model"]


@dataclass(frozen=True)
class TextPrediction:
    """`index` counts the texts from 0. A concept without an example has no prediction."""

    index: int
    concept: str
    probability: float | None
    predicted: bool | None


@dataclass(frozen=True)
class TextPredictions:
    model_id: str
    items: list[TextPrediction]

    @classmethod
    def of(cls, study: Study, scored: Scored, logits: Floats) -> Self:
        probabilities, predicted = scored.model.predict(logits, study.exclusive)
        items = [
            TextPrediction(index, name, None, None)
            if np.isnan(probabilities[index, k])
            else TextPrediction(
                index, name, float(probabilities[index, k]), bool(predicted[index, k])
            )
            for index in range(len(predicted))
            for k, name in enumerate(study.names)
            if k in study.active
        ]
        return cls(scored.id, items)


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

    training = training_set(tx, study, current, documents.originals)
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
        probability, prediction, label, source = (
            values[:, active].ravel()[cells]
            for values in (
                *scored.model.predict(logits, study.exclusive),
                given[rows],
                sources[rows],
            )
        )
        by_model = source == SOURCES.index("model")
        has_prediction = pl.lit(pl.Series(~np.isnan(probability)))
        has_label = has_prediction | pl.Series(~by_model)
        return pl.select(
            document_id=documents.ids.gather(row),
            concept=names.gather(concept),
            probability=pl.Series(probability, nan_to_null=True),
            predicted=pl.when(has_prediction).then(pl.Series(prediction)),
            label=pl.when(has_label).then(pl.Series(label | by_model & prediction)),
            source=pl.when(has_label).then(_choices(SOURCES).gather(source)),
        )

    return Export(count * len(active), take)


def _choices(names: list[str]) -> pl.Series:
    """Far quicker to repeat and to write than strings are."""
    return pl.Series(names, dtype=pl.Enum(names))


def classified(predicted: Export, documents: Documents, concepts: int) -> Export:
    """The same with a row for each document, beside its text and metadata.

    Where the user has a column like ours, it keeps its name, and all of ours take a number.
    """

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
                values.alias(f"{name}: {what}{suffix}") for what, values in columns.items()
            )
        return wide

    names = predicted.take(np.arange(concepts))["concept"]
    ours = [f"{name}: {what}" for name in names for what in ("label", "source", "probability")]
    theirs, suffix, number = set(map(name_key, documents.columns)), "", 1
    while any(name_key(name + suffix) in theirs for name in ours):
        suffix = f" ({(number := number + 1)})"
    return Export(predicted.length // concepts, take)
