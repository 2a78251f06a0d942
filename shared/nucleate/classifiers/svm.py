"""A linear SVM on the encoder's own vectors, as in Markus et al."""

import warnings

import numpy as np
lazy from sklearn.svm import LinearSVC

from nucleate.classifiers.interface import Fitted, Texts, TrainingData
from nucleate.classifiers.one_vs_rest import OneVsRest
from nucleate.methods.arrays import Floats
from nucleate.methods.features import plain
from nucleate.methods.model import LinearModel

MARGIN_LOG_ODDS = 3.0  # an SVM has no probabilities, so its margin is given these log-odds
SLICE = 20_000


class Svm(OneVsRest):
    name, description = "svm", "a linear support vector machine on the embeddings"
    reads = "vectors"

    def fit(self, data: TrainingData) -> Fitted[LinearModel]:
        thresholds, dense, intercepts = self.separate_all(data.vectors(), data)
        no_words = np.zeros(0, np.int64), dense[:0]
        model = LinearModel(thresholds, data.exclusive, dense, *no_words, intercepts)
        return Fitted(model, self.score(model, data.corpus))

    def score(self, model: LinearModel, texts: Texts) -> Floats:
        slices = np.array_split(np.arange(len(texts.features)), 1 + len(texts.features) // SLICE)
        return np.vstack([model.logits(plain(texts.vectors(rows))) for rows in slices])

    def separate(self, x: Floats, y: Floats, weights: Floats) -> tuple[Floats, float]:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of convergence
            fitted = LinearSVC(dual=True, tol=0.01, random_state=0).fit(x, y, weights)
        return MARGIN_LOG_ODDS * fitted.coef_[0], MARGIN_LOG_ODDS * fitted.intercept_[0]
