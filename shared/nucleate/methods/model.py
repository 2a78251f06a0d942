"""A fitted model: for each concept, linear log-odds and a cut."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.methods.features import Features

VERSION = 1


@dataclass(frozen=True)
class Model:
    """The last axis is the concepts. `words` has a row for each of `terms`; the rest weigh nothing.

    A concept without an example has NaN for a cut: its scores guide a batch, but predict nothing.
    """

    dense: Floats
    terms: Rows
    words: Floats
    intercepts: Floats
    cuts: Floats

    def logits(self, features: Features) -> Floats:
        words = np.zeros((features.words.shape[1], len(self.cuts)), np.float32)
        words[self.terms] = self.words
        logits: Floats = features.dense @ self.dense + features.words @ words + self.intercepts
        return logits

    def predict(self, logits: Floats, exclusive: bool) -> tuple[Floats, Mask]:
        """Probabilities and calls. Where concepts exclude each other, one at most is called."""
        probabilities = np.where(np.isnan(self.cuts), np.nan, expit(logits))
        calls = logits >= self.cuts
        if exclusive:
            probabilities /= np.maximum(1, np.nansum(probabilities, axis=1, keepdims=True))
            likeliest = np.where(calls, logits, -np.inf).argmax(axis=1)
            calls &= np.arange(len(self.cuts)) == likeliest[:, None]
        return probabilities, calls
