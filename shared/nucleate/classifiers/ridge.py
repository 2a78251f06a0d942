"""The default classifier; `methods.learner` and `methods.stacking` have its science."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from nucleate.classifiers.interface import Classifier, Fitted, Texts, TrainingData
from nucleate.methods import learner, stacking
from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.methods.model import LinearModel
from nucleate.methods.ridge import FOLDS, MAX_FOR_AN_INVERSE


@dataclass(frozen=True)
class Ridge(Classifier[LinearModel]):
    """Ridge regression. It has no class weights, unless it is `balanced` for recall."""

    name = "ridge"
    needs_negatives = False
    balanced: bool = False

    @property
    def key(self) -> str:
        return "ridge balanced" if self.balanced else "ridge"

    def for_recall(self) -> Self:
        return replace(self, balanced=True)

    def fit(self, data: TrainingData) -> Fitted[LinearModel]:
        return Fitted(*self.fit_held_out(data)[:2])

    def fit_held_out(self, data: TrainingData) -> learner.Fit:
        return learner.fit(_evidence(data, data.rows), data.seed, self.balanced)

    def with_machines(self) -> Classifier[Any]:
        return RidgeWithMachines(balanced=self.balanced)

    def score(self, model: LinearModel, texts: Texts) -> Floats:
        return model.logits(texts.features)

    def describe(self, labels: Sequence[int]) -> str:
        ways = {
            "leave-one-out": min(labels) <= MAX_FOR_AN_INVERSE,
            f"{FOLDS}-fold cross-validated": max(labels) > MAX_FOR_AN_INVERSE,
        }
        return (
            "a ridge regression for each concept on the embeddings and TF-IDF word weights, with "
            f"probabilities calibrated on {' or '.join(filter(ways.get, ways))} scores"
        )


@dataclass(frozen=True)
class StackedModel(LinearModel):
    """Its weights are for texts that no machine has read. `trusted` is (machines, concepts)."""

    trusted: Mask


class RidgeWithMachines(Ridge):
    """The same, stacked with the machines whose answers agree with it well above chance."""

    model_type, uses_machines = StackedModel, True

    @property
    def key(self) -> str:
        return f"{super().key} with machines"

    def fit(self, data: TrainingData) -> Fitted[LinearModel]:
        own, machines = self.fit_held_out(data), data.machines
        assert machines
        trusted = np.array(
            [
                list(map(stacking.is_informative, one.T, own.logits.T, strict=True))
                for one in machines.scores
            ]
        )
        model = StackedModel(**vars(own.model), trusted=trusted)
        if not trusted.any():
            return Fitted(model, own.logits)
        if (derived := machines.derived.get(trusted.tobytes())) is None:
            scores = stacking.pooled(machines.scores, trusted)
            derived = scores, stacking.distil(_evidence(data, data.rows[:0]), scores, data.seed)
            machines.derived.clear()
            machines.derived[trusted.tobytes()] = derived
        (scores, distilled), used = derived, trusted.any(axis=0)
        logits, thresholds = own.logits, model.thresholds.copy()
        pasted, evidence = len(data.examples.features), _evidence(data, data.rows)
        for k in np.flatnonzero(used):
            labelled = own.held_out[pasted:, k], scores[data.rows, k], data.targets[pasted:, k]
            weights = stacking.stack_weights(*labelled)
            logits[:, k] = stacking.stacked(
                logits[:, k], distilled.logits[:, k], scores[:, k], weights
            )
            thresholds[k] = learner.threshold_for(evidence, int(k), logits[:, k])
        unread = stacking.without_scores(own.model, distilled.model, used)
        return Fitted(replace(model, thresholds=thresholds, **unread), logits)

    def rescore(self, model: LinearModel, data: TrainingData) -> Floats:
        return self.fit(data).logits

    def describe(self, labels: Sequence[int]) -> str:
        return (
            f"{super().describe(labels)}, and joined by logistic stacking with the answers of any "
            "machine that agreed with it well above chance"
        )


def _evidence(data: TrainingData, labelled: Rows) -> learner.Evidence:
    unlabelled = learner.still_unlabelled(data.has_text, data.originals, labelled)
    seen = data.features(), data.targets, data.descriptions
    return learner.Evidence(data.corpus.features, data.has_text, unlabelled, *seen)
