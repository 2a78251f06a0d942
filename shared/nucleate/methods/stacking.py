"""One prediction from the learner and a machine, such as a language model.

Where the machine has read a text, a logistic stack joins its score with the learner's log-odds.
Elsewhere a second learner stands in, which is distilled from the machine's answers. No label trains
that one, so it is fitted again only when the machine has answered more.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit

from nucleate.methods import learner
from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.methods.calibration import area_under_curve, logistic
from nucleate.methods.estimates import MACHINE_YES
from nucleate.methods.model import LinearModel

MAX_TAUGHT, MAX_COMPARED = 3_000, 4_000
MIN_YESES, MIN_AUC, MIN_Z = 3, 0.6, 3.0
DISTILLED_SHARE = 0.5  # of the log-odds of a text that the machine has not read
# Of the weights of a constant, of the learner's log-odds, and of the root of the score.
PRIOR, PRECISION = np.array([-3.3, 0.4, 5.5]), np.diag([3.0, 40, 2])
STEP_SCALES = np.array([1, 3, 0.5])
PAYING_WINDOW = 200  # documents, among which reading must find a yes to go on


def is_informative(scores: Floats, logits: Floats) -> bool:
    """Whether a learner that never saw the machine's answers ranks its yeses well above chance."""
    yeses, noes = (
        logits[rows[:: 1 + len(rows) // MAX_COMPARED]]
        for rows in (np.flatnonzero(scores >= MACHINE_YES), np.flatnonzero(scores < MACHINE_YES))
    )
    if len(yeses) < MIN_YESES or not len(noes):
        return False
    by_chance = 0.5 + MIN_Z * np.sqrt((1 / len(yeses) + 1 / len(noes)) / 12)
    return bool(area_under_curve(yeses, noes) >= max(MIN_AUC, by_chance))


def pooled(scores: Floats, trusted: Mask) -> Floats:
    """The mean of the trusted machines that answered, from (machines, documents, concepts)."""
    counts = ~np.isnan(scores) & trusted[:, None]
    with np.errstate(invalid="ignore"):
        return np.asarray(np.sum(scores, axis=0, where=counts) / counts.sum(axis=0), np.float32)


def distil(evidence: learner.Evidence, scores: Floats, seed: int) -> learner.Fit:
    """The learner on the machine's answers. `evidence.unlabelled` has one document of each text."""
    is_unread = np.isnan(scores).all(axis=1)
    read, rng = np.flatnonzero(evidence.unlabelled & ~is_unread), np.random.default_rng(seed)
    is_likely, places = np.nanmax(scores[read], axis=1) >= MACHINE_YES / 2, np.empty(len(read))
    for own in (is_likely, ~is_likely):  # in turns, so that neither kind crowds out the other
        places[own] = rng.permutation(own.sum())
    rows = np.sort(read[np.argsort(places, kind="stable")[:MAX_TAUGHT]])
    targets = np.where(np.isnan(scores[rows]), np.nan, scores[rows] >= MACHINE_YES)
    unread, taught = evidence.unlabelled & is_unread, evidence.corpus[rows]
    return learner.fit(replace(evidence, unlabelled=unread, labelled=taught, targets=targets), seed)


def stack_weights(held_out: Floats, scores: Floats, targets: Floats) -> Floats:
    """From the labelled texts. Most of what a score tells lies near zero, hence its root."""
    known = ~np.isnan(targets) & ~np.isnan(scores)
    design = np.column_stack([np.ones(len(scores)), held_out, np.sqrt(scores)])[known]
    return logistic(design, targets[known], PRIOR, PRECISION, STEP_SCALES)


def stacked(own: Floats, distilled: Floats, scores: Floats, weights: Floats) -> Floats:
    constant, of_own, of_score = weights.astype(np.float32)
    read = constant + of_own * own + of_score * np.sqrt(scores)
    return np.where(np.isnan(scores), own + DISTILLED_SHARE * (distilled - own), read)


def without_scores(own: LinearModel, distilled: LinearModel, used: Mask) -> dict[str, Any]:
    """The weights that `stacked` comes to for texts that no machine has read."""
    shares = (DISTILLED_SHARE * used).astype(np.float32)
    terms = np.union1d(own.terms, distilled.terms)
    words = np.zeros((len(terms), len(used)), np.float32)
    for model, share in ((own, 1 - shares), (distilled, shares)):
        words[np.searchsorted(terms, model.terms)] += share * model.words
    return {
        "dense": (1 - shares) * own.dense + shares * distilled.dense,
        "intercepts": (1 - shares) * own.intercepts + shares * distilled.intercepts,
        "terms": terms,
        "words": words,
    }


def worth_reading(logits: Floats, unread: Mask, size: int) -> Rows:
    """The unread documents that are likeliest to have some concept, the likeliest first."""
    rows = np.flatnonzero(unread)
    return rows[np.argsort(-expit(logits[rows]).sum(axis=1), kind="stable")[:size]]
