"""Answers that are kept with their job, since they change nothing in the study."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nucleate.methods.arrays import Floats
from nucleate.studies.models import Scored
from nucleate.studies.searches import Hit
from nucleate.studies.study import Study


@dataclass(frozen=True)
class Band:
    """From `lower` up to, but not including, `upper`; the top band includes it."""

    lower: float
    upper: float
    size: int
    items: list[Hit]


@dataclass(frozen=True)
class Strata:
    """The unlabelled documents by similarity to the centroid of so many `examples`."""

    concept: str
    examples: int
    seed: int
    bands: list[Band]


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
        probabilities, calls = scored.model.predict(logits, study.exclusive)
        items = [
            TextPrediction(index, name, None, None)
            if np.isnan(probabilities[index, k])
            else TextPrediction(index, name, float(probabilities[index, k]), bool(calls[index, k]))
            for index in range(len(calls))
            for k, name in enumerate(study.names)
            if k in study.active
        ]
        return cls(scored.id, items)
