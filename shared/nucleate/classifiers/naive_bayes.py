"""Naive Bayes on the words, as in Markus et al."""

import numpy as np
from scipy.sparse import csr_array
lazy from sklearn.naive_bayes import MultinomialNB

from nucleate.classifiers.interface import Fitted, Texts, TrainingData, by_words
from nucleate.classifiers.one_vs_rest import OneVsRest
from nucleate.methods.arrays import Floats
from nucleate.methods.model import LinearModel

SMOOTHING = 0.1


class NaiveBayes(OneVsRest):
    name, description = "naive_bayes", "multinomial naive Bayes on TF-IDF word weights"
    reads = "words"

    def fit(self, data: TrainingData) -> Fitted[LinearModel]:
        labelled = data.features()
        terms = np.unique(labelled.words.indices)
        thresholds, words, intercepts = self.separate_all(labelled.words[:, terms], data)
        dense = np.zeros((labelled.dense.shape[1], len(thresholds)), np.float32)
        model = LinearModel(thresholds, data.exclusive, dense, terms, words, intercepts)
        return Fitted(model, self.score(model, data.corpus))

    def score(self, model: LinearModel, texts: Texts) -> Floats:
        return by_words(model, texts.features.words)

    def separate(self, x: csr_array, y: Floats, weights: Floats) -> tuple[Floats, float]:
        if not x.shape[1]:
            return np.zeros(0), 0.0
        fitted = MultinomialNB(alpha=SMOOTHING).fit(x, y, weights)
        return np.diff(fitted.feature_log_prob_, axis=0)[0], np.diff(fitted.class_log_prior_)[0]
