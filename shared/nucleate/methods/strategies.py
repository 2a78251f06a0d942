"""Ways to pick the documents to code next."""

from collections.abc import Callable
from itertools import cycle

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.methods.picks import Pick, Pool
from nucleate.methods.strata import BANDS, Stratum, cut, fitted_edges, shares

FITTED_REACH = 0.2  # fitted bands cover this share of the documents, the most similar


def auto(pool: Pool, size: int, rng: Generator) -> list[Pick]:
    """For each concept in turn, the document whose probability is nearest one half."""
    logits = pool.logits()
    queues = {
        k: iter(_smallest(np.abs(logits[:, k]), pool.eligible[:, k], size, rng).tolist())
        for k in rng.permutation(pool.concepts).tolist()
    }
    picks: dict[int, Pick] = {}
    for k in cycle(list(queues)):
        if len(picks) == size or not queues:
            break
        row = next((row for row in queues.get(k, ()) if row not in picks), None)
        if row is None:
            queues.pop(k, None)
        else:
            picks[row] = Pick(row, k, float(expit(logits[row, k])))
    return list(picks.values())


def margin(pool: Pool, size: int, rng: Generator) -> list[Pick]:
    """The smallest gaps between the two largest logits; Weeber et al. (2021).

    The logit of "none of them" is zero. Concepts that overlap each compete with it alone.
    """
    concepts = list(pool.concepts)
    logits, eligible = pool.logits()[:, concepts], pool.eligible[:, concepts]
    if pool.exclusive:
        runner_up, winner = np.sort(np.pad(logits, [(0, 0), (0, 1)]), axis=1)[:, -2:].T
        gaps = winner - runner_up
    else:
        gaps = np.where(eligible, np.abs(logits), np.inf).min(axis=1)
    rows = _smallest(gaps, np.logical_or.reduce(eligible, axis=1), size, rng)
    return [Pick(row, score=float(gaps[row])) for row in rows.tolist()]


def random(pool: Pool, size: int, rng: Generator) -> list[Pick]:
    candidates = np.flatnonzero(pool.eligible[:, list(pool.concepts)].any(axis=1))
    rows = rng.choice(candidates, min(size, len(candidates)), replace=False).tolist()
    return [Pick(row, inclusion_probability=len(rows) / len(candidates)) for row in rows]


def strata(pool: Pool, size: int, rng: Generator) -> list[Pick]:
    """An equal share for each concept, and within it a uniform sample of each band."""
    picks: list[Pick] = []
    eligible = pool.eligible.copy()
    for turn, concept in enumerate(rng.permutation(pool.concepts).tolist()):
        share = -(-(size - len(picks)) // (len(pool.concepts) - turn))
        bands = strata_of(pool, concept, eligible[:, concept], share) if share else []
        counts = shares(share, [len(band.rows) for band in bands], rng).tolist()
        for number, (band, count) in enumerate(zip(bands, counts, strict=True), 1):
            rows, similarities = band.sample(count, rng)
            eligible[rows] = False
            picks += [
                Pick(row, concept, score, number, band.lower, band.upper, count / len(band.rows))
                for row, score in zip(rows.tolist(), similarities.tolist(), strict=True)
            ]
    return picks


def strata_of(pool: Pool, concept: int, wanted: Mask, size: int) -> list[Stratum]:
    """The wanted documents in the pool's bands, or in fitted ones that can give `size`."""
    edges = pool.edges
    if edges is None:
        reach = max(int(FITTED_REACH * wanted.sum()), BANDS * max(1, size))
        _, similarities = pool.similar(concept, wanted, reach, None)
        if not len(similarities):
            return []
        edges = fitted_edges(similarities)
    return cut(*pool.similar(concept, wanted, len(wanted), min(edges)), edges)


def _smallest(values: Floats, wanted: Mask, size: int, rng: Generator) -> Rows:
    """The wanted rows with the smallest values, in order; ties fall at random."""
    rows = np.flatnonzero(wanted)
    if len(rows) > size:
        rows = rows[values[rows] <= np.partition(values[rows], size - 1)[size - 1]]
    return rows[np.lexsort((rng.random(len(rows)), values[rows]))[:size]]


STRATEGIES: dict[str, Callable[[Pool, int, Generator], list[Pick]]] = {
    "auto": auto,
    "strata": strata,
    "margin": margin,
    "random": random,
}


def batch_seed(study_seed: int, number: int) -> int:
    return int(np.random.default_rng([study_seed, number]).integers(2**31))


def draw(strategy: str, pool: Pool, size: int, seed: int) -> list[Pick]:
    return STRATEGIES[strategy](pool, size, np.random.default_rng(seed))
