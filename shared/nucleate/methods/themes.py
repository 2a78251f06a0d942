"""Sub-themes: clusters of texts, and the terms that set each apart."""

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array

from nucleate.methods.arrays import Floats, Rows, unit
from nucleate.methods.clusters import k_means

STARTS, MAX_FITTED, TEXTS_FOR_A_THEME = 10, 4_000, 5


def themes(vectors: Floats, most: int, rng: Generator) -> list[Rows]:
    """The positions in each cluster, the most typical first.

    What the texts share, which is the concept, is taken out first. The tightest start wins.
    """
    count = min(most, len(vectors) // TEXTS_FOR_A_THEME)
    if count < 2:
        return [np.argsort(-vectors @ vectors.mean(axis=0), kind="stable")]
    centred = unit(vectors - vectors.mean(axis=0))
    sample = centred[rng.permutation(len(centred))[:MAX_FITTED]]
    starts = (k_means(sample, np.ones(len(sample)), count, rng)[0] for _ in range(STARTS))
    centres = max(starts, key=lambda one: float((sample @ one.T).max(axis=1).sum()))
    similarities = centred @ centres.T
    owners, order = (
        similarities.argmax(axis=1),
        np.argsort(-similarities.max(axis=1), kind="stable"),
    )
    return [order[owners[order] == k] for k in np.unique(owners)]


def telling_terms(own: csr_array, everyone: csr_array, rarity: Floats, size: int) -> Rows:
    """The terms that most raise a cluster's divergence from `everyone`, its own texts included.

    Against all of the concept's texts alone, a cluster would be named by its "the" and "of", so the
    term's share of the corpus, which `rarity` gives, counts for half.
    """
    uses, all_uses = (np.bincount(one.indices, minlength=len(rarity)) for one in (own, everyone))
    terms = np.flatnonzero(uses >= min(2, own.shape[0]))
    share = uses[terms] / own.shape[0]
    usual = (all_uses[terms] / everyone.shape[0] + np.exp(1 - rarity[terms])) / 2
    scores = share * np.log(share / usual) * (rarity[terms] - 1)
    best = np.argsort(-scores, kind="stable")[:size]
    return np.asarray(terms[best[scores[best] > 0]])
