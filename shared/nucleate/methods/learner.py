"""The default learner: weighted ridge regression on 0/1 targets, one for each concept.

Beside the labels it learns from the concept's description, as one more example, and from random
unlabelled documents, as presumed negatives. So one example is enough to start.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.methods.calibration import best_threshold, calibrate
from nucleate.methods.encoder_choice import column_scales
from nucleate.methods.features import Features, stack
from nucleate.methods.model import LinearModel
from nucleate.methods.ridge import BIAS, WORDS_WEIGHT, Problem, solve

TELLING_WORDS_WEIGHT = 3.2
DESCRIPTION_WEIGHT = 2.0
PRESUMED, PRESUMED_WEIGHT = 300, 60.0  # their least number, and what they weigh together
CAUTION, CAUTION_LABELS = 0.5, 200  # in log-odds; and the labels over which it falls to 1/e
LEAST_THRESHOLD = -2.2  # a probability of a tenth, so that nothing is predicted once all is found
FEW = 20  # unlabelled documents, which are too few to set a threshold by


@dataclass(frozen=True)
class Evidence:
    """`targets` is 1, 0 or NaN, shaped (labelled, concepts). `descriptions` may be empty."""

    corpus: Features
    has_text: Mask
    unlabelled: Mask
    labelled: Features
    targets: Floats
    descriptions: Features


def still_unlabelled(has_text: Mask, originals: Rows, labelled: Rows) -> Mask:
    """The documents that may be presumed negative: one of each text that has no label."""
    unlabelled: Mask = has_text & (originals == np.arange(len(originals)))
    unlabelled[labelled] = False
    return unlabelled


class Fit(NamedTuple):
    """Log-odds for the corpus, and for each labelled text as if its label were unknown."""

    model: LinearModel
    logits: Floats
    held_out: Floats


def fit(evidence: Evidence, seed: int, balanced: bool = False) -> Fit:
    """`balanced` lets the negatives weigh no more than the positives, which finds the last ones."""
    order = _shuffled(len(evidence.corpus), seed)
    labelled, targets = evidence.labelled, evidence.targets
    count, weight = _presumption(len(labelled), balanced)
    first = order[: count + np.count_nonzero(~evidence.unlabelled)]
    presumed = evidence.corpus[first[evidence.unlabelled[first]][:count]]
    seen = stack([labelled, presumed, evidence.descriptions])
    emphasis = _emphasis(labelled.words, presumed.words, weight, targets)
    problems = [
        _problem(targets, k, len(presumed), weight, len(seen), own)
        for k, own in enumerate(emphasis.T)
    ]
    problems = [_balanced(one) for one in problems] if balanced else problems
    duals, held_out = np.zeros((2, len(seen), len(problems)), np.float32)
    dense = np.zeros((seen.dense.shape[1], len(problems)), np.float32)
    for concepts, scales in column_scales(labelled, targets):
        scaled = replace(seen, dense=seen.dense * scales)
        for k, solution in zip(
            concepts, solve(scaled, [problems[k] for k in concepts]), strict=True
        ):
            duals[problems[k].rows, k], held_out[problems[k].rows, k] = solution
        dense[:, concepts] = scales[:, None] * (scaled.dense.T @ duals[:, concepts])

    words = (WORDS_WEIGHT + emphasis) * (seen.words.T @ duals)
    terms = np.unique(seen.words.indices).astype(np.int64)
    bias, held_out = BIAS * duals.sum(axis=0), held_out[: len(targets)]
    known = ~np.isnan(targets)
    curves = [calibrate(s[k], y[k]) for s, y, k in zip(held_out.T, targets.T, known.T, strict=True)]
    slopes, shifts = np.array(curves, np.float32).T
    weights = dense * slopes, terms, words[terms] * slopes, bias * slopes + shifts
    model = LinearModel(0 * bias, False, *weights)
    logits = model.logits(evidence.corpus)
    thresholds = [threshold_for(evidence, k, logits[:, k]) for k in range(targets.shape[1])]
    return Fit(
        replace(model, thresholds=np.array(thresholds, np.float32)),
        logits,
        held_out * slopes + shifts,
    )


def threshold_for(evidence: Evidence, concept: int, logits: Floats) -> float:
    """The best for the documents that need a prediction, which are those without a label.

    Early probabilities are too high, since a nucleus is found by search, so it starts higher.
    """
    targets = evidence.targets[:, concept]
    if not (targets == 1).any():
        return np.nan
    wanted = evidence.unlabelled if evidence.unlabelled.sum() >= FEW else evidence.has_text
    caution = CAUTION * np.exp(-np.sum(~np.isnan(targets)) / CAUTION_LABELS)
    return float(max(best_threshold(logits[wanted]), LEAST_THRESHOLD) + caution)


def _presumption(labels: int, balanced: bool) -> tuple[int, float]:
    """How many documents are presumed negative, and the weight of each.

    The last positives hide among them, so a search for those lets labels take their place.
    """
    if balanced:
        return max(FEW, PRESUMED - labels), PRESUMED_WEIGHT / PRESUMED
    count = max(PRESUMED, 2 * PRESUMED - labels)
    return count, PRESUMED_WEIGHT / count


@lru_cache(maxsize=4)
def _shuffled(count: int, seed: int) -> Rows:
    """The same order in every round, so that the presumed negatives stay the same."""
    return np.random.default_rng(seed).permutation(count)


def _problem(
    targets: Floats, concept: int, presumed: int, weight: float, seen: int, emphasis: Floats
) -> Problem:
    """What is seen is the labelled texts, the presumed negatives, and any descriptions."""
    known, first = np.flatnonzero(~np.isnan(targets[:, concept])), len(targets)
    described = [first + presumed + concept] if seen > first + presumed else []
    rows = np.concatenate([known, first + np.arange(presumed), described]).astype(int)
    y = np.concatenate([targets[known, concept], np.zeros(presumed), np.ones(len(described))])
    counts = [len(known), presumed, len(described)]
    weights = np.repeat([1, weight, DESCRIPTION_WEIGHT], counts)
    return Problem(rows, y.astype(np.float32), weights, len(known), presumed, emphasis)


def _balanced(problem: Problem) -> Problem:
    weights, is_no = problem.weights.copy(), problem.targets[: problem.labels] == 0
    weights[: problem.labels][is_no] = min(1, max(1, np.sum(~is_no)) / max(1, is_no.sum()))
    return replace(problem, weights=weights)


def _emphasis(labelled: csr_array, presumed: csr_array, weight: float, targets: Floats) -> Floats:
    """More room, shaped (terms, concepts), for words that many positives and few others use."""
    uses = (labelled > 0).T.astype(np.float32)
    positives = uses @ (targets == 1).astype(np.float32)
    others = uses @ (targets == 0) + weight * (presumed > 0).sum(axis=0)[:, None]
    precision = positives / (positives + others + 1)
    recall = positives / np.maximum(1, (targets == 1).sum(axis=0))
    return np.asarray(TELLING_WORDS_WEIGHT * precision * recall, np.float32)
