"""From ridge scores to probabilities, and from probabilities to a yes or no.

The libraries' logistic regressions take no prior mean, which matters most with few labels.
"""

import numpy as np
from scipy.special import expit, logit

from nucleate.methods.arrays import Floats

# Across concepts, the log-odds are close to SLOPE * (score - EVEN_SCORE). With few labels this
# prior is worth more than they are; with a few hundred they outweigh it.
EVEN_SCORE, SLOPE = 0.29, 19.0
PRIOR_PRECISION = np.diag([70.0, 2.0])  # of a factor on the slope, and of a shift in log-odds


def logistic(
    design: Floats, targets: Floats, prior: Floats, precision: Floats, scales: Floats
) -> Floats:
    """Weights under a normal prior. No step moves one by more than the inverse of its scale."""
    fitted = prior.copy()
    for _ in range(50):
        p = expit(design @ fitted)
        gradient = design.T @ (targets - p) - precision @ (fitted - prior)
        step = np.linalg.solve(design.T * (p * (1 - p)) @ design + precision, gradient)
        fitted += step / max(1, np.abs(scales * step).max())  # a full step can overshoot
        if np.abs(step).max() < 1e-5:
            break
    return fitted


def calibrate(scores: Floats, targets: Floats) -> tuple[float, float]:
    """The slope and intercept of a logistic curve, from held-out scores and their 0/1 targets."""
    design = np.column_stack([SLOPE * (scores - EVEN_SCORE), np.ones(len(scores))])
    fitted = logistic(design, targets, np.array([1.0, 0.0]), PRIOR_PRECISION, np.array([3, 1]))
    slope = SLOPE * max(fitted[0], 0.01)  # labels that the scores cannot explain keep their order
    return float(slope), float(fitted[1] - slope * EVEN_SCORE)


def best_threshold(logits: Floats) -> float:
    """The log-odds from which predicting yes gives the largest expected F1.

    That is where the probability is half of that F1; Lipton, Elkan and Naryanaswamy (2014).
    """
    predicted = 1 / (1 + np.exp(-np.maximum(logits, -80)))
    positives, count = predicted.sum(dtype=np.float64), -1
    while len(predicted) != count:  # each step raises F1, and so only drops documents
        half = predicted.sum(dtype=np.float64) / ((count := len(predicted)) + positives)
        predicted = predicted[predicted >= np.float32(half)]
    return float(logit(half))


def area_under_curve(yeses: Floats, noes: Floats) -> float:
    """The chance that a yes scores above a no."""
    noes = np.sort(noes)
    below = np.searchsorted(noes, yeses, "left") + np.searchsorted(noes, yeses, "right")
    return float(below.mean() / (2 * len(noes)))
