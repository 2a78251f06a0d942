"""Weighted ridge regression in the dual, with held-out scores to calibrate on.

Up to a thousand labels, one inverse gives the solution and exact leave-one-out scores. That is
cubic, so more labels go to conjugate gradients and cross-validation, whose time is linear.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import spotrf, strtri
from scipy.sparse import csr_array
from scipy.special import expit

from nucleate.methods.arrays import THREADS, Floats, Rows
from nucleate.methods.calibration import calibrate
from nucleate.methods.features import Features

PENALTY, BIAS, WORDS_WEIGHT = 3.0, 0.1, 0.64
COMMON_SHARE, PRESUMPTION_ROUNDS = 0.2, 3
MAX_FOR_AN_INVERSE, FOLDS = 1_000, 4
STEPS = (6, 40)  # at most, before and after the presumed negatives get their targets
TOLERANCE = 0.02


@dataclass(frozen=True)
class Problem:
    """One concept's `rows` of what is seen: its labelled texts, the presumed negatives, the rest.

    `emphasis` is each term's weight on top of the usual.
    """

    rows: Rows
    targets: Floats
    weights: Floats
    labels: int
    presumed: int
    emphasis: Floats

    def presuming(self, held_out: Floats) -> Floats:
        """Presumed negatives would ruin a common concept.

        So in the measure that it seems common, their targets move to their own probabilities.
        """
        targets, guessed = self.targets.copy(), slice(self.labels, self.labels + self.presumed)
        if self.presumed:
            slope, shift = calibrate(held_out[: self.labels], targets[: self.labels])
            p = expit(slope * held_out[guessed] + shift)
            targets[guessed] = p * min(1, p.mean() / COMMON_SHARE)
        return targets


def solve(seen: Features, problems: list[Problem]) -> list[tuple[Floats, Floats]]:
    """For each problem, the dual weights and the held-out scores of its rows."""
    few = {k for k, one in enumerate(problems) if one.labels <= MAX_FOR_AN_INVERSE}
    rows = np.unique(np.concatenate([np.zeros(0, int), *(problems[k].rows for k in few)]))
    shared = kernel(seen[rows]) if len(rows) <= 3 * MAX_FOR_AN_INVERSE else None

    def base(own: Rows) -> Floats:
        if shared is None:
            return kernel(seen[own])
        places = np.searchsorted(rows, own)
        return shared.take(places, axis=0).take(places, axis=1, mode="clip")

    with ThreadPoolExecutor(THREADS) as threads:
        many = {
            k: threads.submit(_by_steps, seen, one)
            for k, one in enumerate(problems)
            if k not in few
        }
        return [
            _by_inverse(base(one.rows), seen.words[one.rows], one) if k in few else many[k].result()
            for k, one in enumerate(problems)
        ]


def kernel(seen: Features) -> Floats:
    gram: Floats = seen.dense @ seen.dense.T
    gram += _gram(seen.words * np.float32(WORDS_WEIGHT**0.5))
    gram += BIAS
    return gram


def _by_inverse(gram: Floats, words: csr_array, problem: Problem) -> tuple[Floats, Floats]:
    if not len(y := problem.targets):
        return y, y
    telling = np.flatnonzero(problem.emphasis)
    words = words[:, telling]
    words.data *= np.sqrt(problem.emphasis[telling])[words.indices]
    gram += _gram(words)
    gram[np.diag_indices(len(y))] += PENALTY / problem.weights
    factor, _ = spotrf(gram.T, lower=True, overwrite_a=True)
    root, _ = strtri(factor, lower=True, overwrite_c=True)
    diagonal = np.einsum("ij,ij->j", root, root)
    for _ in range(PRESUMPTION_ROUNDS):
        y = problem.presuming(y - (root @ y) @ root / diagonal)
    duals = (root @ y) @ root
    return duals, y - duals / diagonal


def _by_steps(seen: Features, problem: Problem) -> tuple[Floats, Floats]:
    """The whole problem and each fold of it are the rows of one array."""
    dense, words = seen.dense[problem.rows], seen.words[problem.rows]
    terms, columns = np.unique(words.indices, return_inverse=True)
    scaled = words.data * np.sqrt(WORDS_WEIGHT + problem.emphasis[words.indices])
    words = csr_array((scaled, columns, words.indptr), (len(dense), len(terms)))
    by_term, noise = words.T.tocsr(), (PENALTY / problem.weights).astype(np.float32)

    def scores(duals: Floats) -> Floats:
        of_dense = np.vecdot(dense[:, None], duals @ dense).T  # reads each text's row only once
        of_words = (words @ (by_term @ duals.T)).T
        return np.asarray(of_dense + of_words + BIAS * duals.sum(axis=1, keepdims=True))

    fold = np.full(len(dense), FOLDS)
    dealt = np.argsort(problem.targets[: problem.labels], kind="stable")
    fold[dealt] = np.arange(problem.labels) % FOLDS
    is_used = np.vstack([*(fold != k for k in range(FOLDS)), fold >= 0])
    duals, fitted = np.zeros((2, *is_used.shape), np.float32)
    y = problem.targets
    for steps in STEPS:
        direction = (residual := is_used * (y - fitted - noise * duals)) / noise
        size = np.vecdot(residual, direction)[:, None]
        for _ in range(steps):
            if size.max() <= TOLERANCE**2 * (y @ (y / noise)) + 1e-12:
                break
            moved = scores(direction)
            change = is_used * (moved + noise * direction)
            length = size / (np.vecdot(direction, change)[:, None] + 1e-30)
            duals, fitted = duals + length * direction, fitted + length * moved
            residual = residual - length * change
            before, size = size, np.vecdot(residual, residual / noise)[:, None]
            direction = residual / noise + size / (before + 1e-30) * direction
        held_out = fitted[fold, np.arange(len(fold))]
        y = problem.presuming(held_out)
    return duals[-1], held_out


def _gram(words: csr_array) -> Floats:
    """Frequent terms go through the dense product, which is far quicker for them."""
    frequent = np.bincount(words.indices, minlength=words.shape[1]) > words.shape[0] / 25
    full, sparse = words[:, frequent].toarray(), words[:, ~frequent]
    gram: Floats = full @ full.T
    rest = (sparse @ sparse.T).tocoo()
    gram[rest.row, rest.col] += rest.data
    return gram
