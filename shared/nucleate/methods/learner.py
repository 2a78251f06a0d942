"""The default learner: weighted ridge regression on 0/1 targets, one for each concept.

It is solved in the dual, where one inverse gives exact leave-one-out scores to calibrate on.
Beside the labels it learns from the concept's description, as one more example, and from random
unlabelled documents, as presumed negatives. So one example is enough to start.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import spotrf, strtri
from scipy.sparse import csr_array
from scipy.special import expit

from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.methods.calibration import best_cut, calibrate
from nucleate.methods.features import Features, stack
from nucleate.methods.model import Model

PENALTY, BIAS = 3.0, 0.1
WORDS_WEIGHT, TELLING_WORDS_WEIGHT = 0.64, 3.2
DESCRIPTION_WEIGHT = 2.0
PRESUMED, PRESUMED_WEIGHT = 600, 0.1
COMMON_SHARE, PRESUMPTION_ROUNDS = 0.2, 3
MOST_IN_A_BLOCK = 2_000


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

    model: Model
    logits: Floats
    held_out: Floats


def fit(evidence: Evidence, seed: int) -> Fit:
    """Fit every concept.

    The solution is cubic in the labels. So thousands of them are dealt into blocks whose models
    are averaged (Zhang, Duchi and Wainwright 2015), which makes the time linear.
    """
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(evidence.corpus))
    presumed = evidence.corpus[order[evidence.unlabelled[order]][:PRESUMED]]
    labelled, targets = evidence.labelled, evidence.targets
    blocks = max(1, -(-len(targets) // MOST_IN_A_BLOCK))
    dealt = np.lexsort([rng.random(len(targets)), *(targets == 1).T])  # evenly, positives too

    emphasis = _emphasis(labelled.words, presumed.words, targets)
    dense = np.zeros((labelled.dense.shape[1], targets.shape[1]), np.float32)
    words, bias = np.zeros_like(emphasis), np.zeros(targets.shape[1], np.float32)
    optimism = np.zeros(targets.shape)
    for block in range(blocks):
        rows = dealt[block::blocks]
        seen = stack([labelled[rows], presumed, evidence.descriptions])
        duals, own = _solve_block(seen, targets[rows], len(presumed), emphasis, blocks)
        dense += seen.dense.T @ duals / blocks
        words += (WORDS_WEIGHT + emphasis) * (seen.words.T @ duals) / blocks
        bias += BIAS * duals.sum(axis=0) / blocks
        optimism[rows] = own / blocks

    terms = np.flatnonzero(words.any(axis=1))
    ridge = Model(dense, terms, words[terms], bias, cuts=np.zeros_like(bias))
    held_out = ridge.logits(labelled) - optimism
    known = ~np.isnan(targets)
    curves = [calibrate(s[k], y[k]) for s, y, k in zip(held_out.T, targets.T, known.T, strict=True)]
    slopes, shifts = np.array(curves, np.float32).T
    model = Model(dense * slopes, terms, ridge.words * slopes, bias * slopes + shifts, ridge.cuts)
    logits = model.logits(evidence.corpus)
    cuts = [
        best_cut(logits[evidence.has_text, k]) if (targets[:, k] == 1).any() else np.nan
        for k in range(targets.shape[1])
    ]
    return Fit(replace(model, cuts=np.array(cuts, np.float32)), logits, held_out * slopes + shifts)


def _emphasis(labelled: csr_array, presumed: csr_array, targets: Floats) -> Floats:
    """More room, shaped (terms, concepts), for words that many positives and few others use."""
    uses = (labelled > 0).T.astype(np.float32)
    positives = uses @ (targets == 1).astype(np.float32)
    others = uses @ (targets == 0) + PRESUMED_WEIGHT * (presumed > 0).sum(axis=0)[:, None]
    precision = positives / (positives + others + 1)
    recall = positives / np.maximum(1, (targets == 1).sum(axis=0))
    return np.asarray(TELLING_WORDS_WEIGHT * precision * recall, np.float32)


def _solve_block(
    seen: Features, targets: Floats, presumed: int, emphasis: Floats, blocks: int
) -> tuple[Floats, Floats]:
    """The dual weights of all that is seen, and how much each label raised its own score.

    `seen` is the labelled texts, the presumed negatives, and any descriptions, in that order.
    """
    labels, concepts = targets.shape
    shared = seen.dense @ seen.dense.T + WORDS_WEIGHT * _gram(seen.words) + np.float32(BIAS)
    duals, own = np.zeros((len(seen), concepts), np.float32), np.zeros(targets.shape)
    for k in range(concepts):
        known = np.flatnonzero(~np.isnan(targets[:, k]))
        described = [labels + presumed + k] if len(seen) > labels + presumed else []
        rows = np.concatenate([known, labels + np.arange(presumed), described]).astype(int)
        if not len(rows):
            continue
        counts = [len(known), presumed, len(described)]
        # A block stands for all the labels, so each of its own counts that many times.
        weights = np.repeat([blocks, PRESUMED_WEIGHT, DESCRIPTION_WEIGHT], counts)
        telling = np.flatnonzero(emphasis[:, k])
        words = seen.words[rows][:, telling] * np.sqrt(emphasis[telling, k])
        kernel = _gram(words.tocsr())
        kernel += shared.take(rows, axis=0).take(rows, axis=1)
        kernel[np.diag_indices(len(rows))] += PENALTY / weights
        y = np.concatenate([targets[known, k], np.zeros(presumed), np.ones(len(described))])
        duals[rows, k], held_out = _solve(kernel, y.astype(np.float32), len(known), presumed)
        fitted = y - duals[rows, k] * PENALTY / weights
        own[known, k] = (fitted - held_out)[: len(known)]
    return duals, own


def _solve(kernel: Floats, y: Floats, labels: int, presumed: int) -> tuple[Floats, Floats]:
    """Dual weights and leave-one-out scores.

    Presumed negatives would ruin a common concept. So in the measure that the concept seems
    common, their targets move from zero to their own probabilities.
    """
    factor, _ = spotrf(kernel.T, lower=True, overwrite_a=True)
    root, _ = strtri(factor, lower=True, overwrite_c=True)
    diagonal = np.einsum("ij,ij->j", root, root)
    guessed = slice(labels, labels + presumed)
    for rounds_left in range(PRESUMPTION_ROUNDS if presumed else 0, -1, -1):
        duals = (root @ y) @ root
        held_out = y - duals / diagonal
        if rounds_left:
            slope, shift = calibrate(held_out[:labels], y[:labels])
            p = expit(slope * held_out[guessed] + shift)
            y[guessed] = p * min(1, p.mean() / COMMON_SHARE)
    return duals, held_out


def _gram(words: csr_array) -> Floats:
    """Frequent terms go through the dense product, which is far quicker for them."""
    frequent = np.bincount(words.indices, minlength=words.shape[1]) > words.shape[0] / 25
    full, sparse = words[:, frequent].toarray(), words[:, ~frequent]
    gram: Floats = (sparse @ sparse.T).toarray()
    gram += full @ full.T
    return gram
