"""A prediction for each document, from a model of its sentences or paragraphs."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from nucleate.files.export import Export
from nucleate.methods.arrays import Rows
from nucleate.methods.parents import rolled_up
from nucleate.validation.parents import parents_of
from nucleate.validation.returns import Returns


@dataclass(frozen=True)
class DocumentPrediction:
    """A count of these is not a prevalence."""

    document_id: str
    concept: str
    probability: float | None
    predicted: bool | None


def document_predictions(returns: Returns) -> Export:
    frozen, documents = returns.frozen, returns.documents
    probabilities, predicted = frozen.probabilities, frozen.predicted
    if frozen.parents is None:
        documents, parents = parents_of(documents, len(predicted))
        probabilities, predicted = rolled_up(probabilities, parents)
    concepts, names = np.array(returns.concepts), pl.Series(returns.study.names)

    def take(positions: Rows) -> pl.DataFrame:
        rows, own = positions // len(concepts), concepts[positions % len(concepts)]
        probability = pl.Series(probabilities[rows, own], nan_to_null=True)
        return pl.select(
            document_id=documents.ids.gather(rows),
            concept=names.gather(own),
            probability=probability,
            predicted=pl.when(probability.is_not_null()).then(pl.Series(predicted[rows, own])),
        )

    return Export(len(predicted) * len(concepts), take)
