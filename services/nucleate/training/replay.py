"""A study replayed on arrays, with known labels for a coder. It draws what a live study would."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nucleate.methods.arrays import Floats, Mask, Rows, unit
from nucleate.methods.classic import CLASSIC, plain
from nucleate.methods.features import Features
from nucleate.methods.learner import Evidence, fit, still_unlabelled
from nucleate.methods.model import Model
from nucleate.methods.picks import Pick
from nucleate.methods.strata import centroid
from nucleate.methods.strategies import batch_seed, draw
from nucleate.studies.items import one_of_each_text


@dataclass(frozen=True)
class Material:
    """A prepared corpus. The concepts' `descriptions`, and `queries` for them, may be empty."""

    features: Features
    vectors: Floats
    has_text: Mask
    originals: Rows
    groups: Rows
    descriptions: Features
    queries: Floats


class Fitted(NamedTuple):
    model: Model
    logits: Floats


class Replay:
    """`answers` is the coder's, shaped (documents, concepts). Batches come from the `pool`."""

    def __init__(
        self,
        material: Material,
        answers: Mask,
        pool: Mask,
        exclusive: bool,
        seed: int,
        classifier: str = "ridge",
        class_weights: bool = True,
    ) -> None:
        self.material, self.answers, self.exclusive, self.seed = material, answers, exclusive, seed
        self.classifier, self.class_weights = classifier, class_weights
        self.concepts: Sequence[int] = range(answers.shape[1])
        self.edges: Sequence[float] | None = None
        self.far = 0.0
        self.read: Rows = np.zeros(0, np.int64)
        self.batches = 0
        free = one_of_each_text(pool & material.has_text, material.groups)
        self.eligible: Mask = np.repeat(free[:, None], answers.shape[1], axis=1)
        self._fitted: Fitted | None = None

    def label(self, rows: Rows) -> None:
        groups = self.material.groups
        self.read = np.concatenate([self.read, rows])
        self.eligible[np.isin(groups, groups[rows])] = False
        self._fitted = None

    def round(self, strategy: str, size: int) -> list[Pick]:
        self.batches += 1
        picks = draw(strategy, self, size, batch_seed(self.seed, self.batches))
        self.label(np.array([pick.row for pick in picks], np.int64))
        return picks

    def f1(self, truth: Mask, among: Mask) -> Floats:
        """Of each concept."""
        model, logits = self.fitted()
        calls, true = model.predict(logits[among], self.exclusive)[1], truth[among]
        return np.asarray(2 * (calls & true).sum(0) / np.maximum(1, calls.sum(0) + true.sum(0)))

    def fitted(self) -> Fitted:
        self._fitted = self._fitted or self._fit()
        return self._fitted

    def _training(self) -> tuple[Rows, Floats]:
        rows, first = np.unique(self.material.originals[self.read], return_index=True)
        return rows, self.answers[self.read[first]].astype(np.float64)

    def _fit(self, balanced: bool = False) -> Fitted:
        known, (rows, targets) = self.material, self._training()
        if self.classifier in CLASSIC:
            corpus = plain(known.vectors) if self.classifier == "svm" else known.features
            learn = CLASSIC[self.classifier]
            model = learn(corpus[rows], targets, self.exclusive, self.class_weights)
            return Fitted(model, model.logits(corpus))
        unlabelled = still_unlabelled(known.has_text, known.originals, rows)
        labelled, described = known.features[rows], known.descriptions
        evidence = Evidence(
            known.features, known.has_text, unlabelled, labelled, targets, described
        )
        return Fitted(*fit(evidence, self.seed, balanced)[:2])

    def logits(self, finding: bool = False) -> Floats:
        return (self._fit(balanced=True) if finding else self.fitted()).logits

    @property
    def labelled(self) -> Rows:
        return self._training()[0]

    def features(self, rows: Rows) -> Features:
        return self.material.features[rows]

    def similar(
        self, concept: int, wanted: Mask, count: int, least: float | None
    ) -> tuple[Rows, Floats]:
        rows, targets = self._training()
        examples = self.material.vectors[rows[targets[:, concept] == 1]]
        if not len(examples := examples if len(examples) else self.material.queries[concept:][:1]):
            return rows[:0], np.zeros(0)
        cosines = np.clip(self.material.vectors @ unit(centroid(examples)), -1, 1).astype(float)
        rows = np.flatnonzero(wanted & (cosines >= (-1 if least is None else least)))
        rows = rows[np.argsort(-cosines[rows], kind="stable")[:count]]
        return rows, cosines[rows]
