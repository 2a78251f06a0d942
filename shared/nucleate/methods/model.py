"""A fitted model: for each concept, log-odds and a threshold."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, log_softmax

from nucleate.methods.arrays import Floats, Mask, Rows, times
from nucleate.methods.features import Features

VERSION = 3
ABSENT = -30.0  # the score of a class that has no example


@dataclass(frozen=True)
class Model:
    """What turns log-odds into predictions. The last axis of each array is the concepts.

    A concept without an example has no threshold (NaN): its scores only guide a batch.
    With `softmax` the scores are of classes that compete, "none" at zero, and the highest wins.
    """

    thresholds: Floats
    softmax: bool

    def leaning(self, recall_weight: float) -> Self:
        """The same model for someone to whom a miss is so many times worse."""
        return replace(self, thresholds=self.thresholds - np.float32(np.log(recall_weight)))

    def predict(self, logits: Floats, exclusive: bool) -> tuple[Floats, Mask]:
        """Probabilities and predictions. Of exclusive concepts, one at most is predicted."""
        probabilities = np.where(np.isnan(self.thresholds), np.nan, expit(logits))
        predicted = logits >= self.thresholds
        if self.softmax:
            predicted = probabilities > np.exp(self.thresholds) * (
                1 - np.nansum(probabilities, axis=1, keepdims=True)
            )
        if exclusive:
            probabilities /= np.maximum(1, np.nansum(probabilities, axis=1, keepdims=True))
            likeliest = np.where(predicted, logits, -np.inf).argmax(axis=1)
            predicted &= np.arange(len(self.thresholds)) == likeliest[:, None]
        return probabilities, predicted


@dataclass(frozen=True)
class LinearModel(Model):
    """Weights of the features. `words` has a row for each of `terms`; the rest weigh nothing."""

    dense: Floats
    terms: Rows
    words: Floats
    intercepts: Floats

    def logits(self, features: Features) -> Floats:
        words = np.zeros((features.words.shape[1], len(self.thresholds)), np.float32)
        words[self.terms] = self.words
        scores: Floats = times(features.dense, self.dense)
        scores += features.words @ words
        scores += self.intercepts
        return log_odds(np.pad(scores, [(0, 0), (0, 1)])) if self.softmax else scores


def log_odds(scores: Floats) -> Floats:
    """Of each concept against all else, from scores shaped (documents, concepts + none)."""
    logs = np.minimum(log_softmax(scores.astype(np.float64), axis=1)[:, :-1], -1e-15)
    odds: Floats = (logs - np.log(-np.expm1(logs))).astype(np.float32)
    return odds


def as_classes(targets: Floats, exclusive: bool) -> Floats:
    """Where concepts exclude each other, a yes is a no for all others, and "none" comes last."""
    if not exclusive:
        return targets
    has_yes, is_asked = (targets == 1).any(axis=1), ~np.isnan(targets).all(axis=0)
    is_none = (targets[:, is_asked] == 0).all(axis=1)
    if not is_none.any():  # as after a concept is added; then some noes have to do
        is_none = ~has_yes
    none = np.where(has_yes, 0, np.where(is_none, 1, np.nan))
    return np.column_stack([np.where(has_yes[:, None], targets == 1, targets), none])


def learnable(targets: Floats, exclusive: bool) -> Mask:
    """The concepts with both a yes and a no, which all but the default learner need."""
    classes = as_classes(targets, exclusive)[:, : targets.shape[1]]
    return np.asarray((classes == 1).any(axis=0) & (classes == 0).any(axis=0))
