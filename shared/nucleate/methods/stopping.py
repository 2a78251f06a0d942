"""Advice on when to stop coding for training."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.methods.calibration import area_under_curve
from nucleate.methods.intervals import Interval
from nucleate.methods.strata import movement

Verdict = Literal["continue", "validate", "rethink"]
MIN_LABELS, MIN_POSITIVES = 100, 10
RECENT_LABELS, RECENT_POSITIVES, RECENT_SHARE = 60, 12, 0.2
STEADY_PREDICTIONS, STEADY_CENTROID = 0.88, 0.01
HOPELESS_AUC, MAX_UNFOUND = 0.55, 0.5


@dataclass(frozen=True)
class Signs:
    """What the `recent` labels changed: predictions (Dice) and the centroid (1 - cosine).

    `auc` is of the labels' held-out scores. It and `expected_unfound` are never shown.
    """

    labels: int
    positives: int
    recent: int
    overlap: float | None
    movement: float | None
    auc: float
    expected_unfound: float
    validated_recall: Interval | None = None

    @classmethod
    def of(
        cls,
        targets: Floats,
        is_early: Mask,
        examples: Floats,
        p: Floats,
        predicted: Mask,
        held_out: Floats,
    ) -> Self:
        """For one concept. `p` is of the unlabelled documents, and so is `predicted`, which is
        shaped (2, documents): by the model of the early labels, and by that of all.
        """
        is_known, is_yes = ~np.isnan(targets), targets == 1
        yeses, noes = held_out[is_yes], held_out[targets == 0]
        return cls(
            labels=int(is_known.sum()),
            positives=int(is_yes.sum()),
            recent=int(np.sum(is_known & ~is_early)),
            overlap=float(2 * predicted.all(axis=0).sum() / predicted.sum())
            if predicted.any()
            else 1.0,
            movement=movement(examples, is_early[is_yes], is_yes[is_yes]),
            auc=area_under_curve(yeses, noes) if len(yeses) and len(noes) else 1.0,
            expected_unfound=float(p[~predicted[1]].sum() / (p.sum() + is_yes.sum())),
        )


@dataclass(frozen=True)
class Advice:
    verdict: Verdict
    reasons: list[str]


def early_labels(targets: Floats, joined: Rows) -> Mask:
    """Shaped like `targets`: all but the latest labels, given when each text `joined`.

    The latest must hold enough positives, since a run of easy negatives changes no model.
    """
    order = np.argsort(joined, kind="stable")[::-1]
    early = np.ones(targets.shape, bool)
    for counted, least in [(~np.isnan(targets), RECENT_LABELS), (targets == 1, RECENT_POSITIVES)]:
        later = np.cumsum(counted[order], axis=0) - counted[order]
        early[order] &= later >= np.maximum(least, RECENT_SHARE * counted.sum(axis=0))
    return early


def advise(signs: Signs) -> Advice:
    counts = f"{signs.labels} texts are labelled, {signs.positives} of them as the concept."
    if signs.labels < MIN_LABELS:
        return Advice("continue", [counts, f"Fewer than {MIN_LABELS} are too few to judge by."])
    if signs.positives < MIN_POSITIVES or signs.auc < HOPELESS_AUC:
        why = (
            "So few examples have turned up that the concept may be absent from this corpus."
            if signs.positives < MIN_POSITIVES
            else "The model cannot tell unseen examples from the rest."
        )
        remedy = "Check the definition and the agreement, add examples, or try another encoder."
        return Advice("rethink", [counts, f"The concept is not being learnt. {why}", remedy])
    if signs.overlap is None or signs.movement is None:
        return Advice("continue", [counts, "All examples are among the latest labels."])

    recall = signs.validated_recall
    if recall and recall.estimate is not None:
        misses_most = 1 - recall.estimate > MAX_UNFOUND
        unfound = (
            f"The latest validation's model left {1 - recall.estimate:.0%} of the positives "
            "unfound "
            f"({1 - recall.upper:.0%} to {1 - recall.lower:.0%})."
        )
    else:
        misses_most = signs.expected_unfound > MAX_UNFOUND
        unfound = (
            f"The model expects to {'miss' if misses_most else 'find'} most of the positives. "
            "Only a validation can measure that."
        )
    is_steady, is_stable = signs.overlap >= STEADY_PREDICTIONS, signs.movement <= STEADY_CENTROID
    reasons = [
        counts,
        f"The model's predictions overlap by {signs.overlap:.0%} with those before the last "
        f"{signs.recent} "
        f"labels, so they are {'steady' if is_steady else 'still changing'}.",
        # A mean converges by arithmetic as examples accumulate, so this alone never means stop.
        f"The centroid {'is stable' if is_stable else 'is still moving'} ({signs.movement:.3f}).",
        unfound,
    ]
    return Advice(
        "validate" if is_steady and is_stable and not misses_most else "continue", reasons
    )
