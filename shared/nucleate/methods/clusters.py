"""A varied choice of documents: one from each cluster. scikit-learn has no spherical k-means."""

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array

from nucleate.methods.arrays import Floats, Rows, unit

STEPS, SLICE = 8, 2_048


def k_means(vectors: Floats, weights: Floats, count: int, rng: Generator) -> tuple[Floats, Rows]:
    """Centres on the sphere, and the one that each vector belongs to. A cluster may be empty."""
    centres = vectors[rng.choice(len(vectors), count, replace=False)]
    slices = np.array_split(vectors, 1 + len(vectors) // SLICE)
    for _ in range(STEPS):
        owners = np.concatenate([(some @ centres.T).argmax(axis=1) for some in slices])
        members = csr_array((weights, (owners, np.arange(len(owners)))), (count, len(owners)))
        centres = unit(members @ vectors).astype(np.float32)
    return centres, owners


def representatives(vectors: Floats, weights: Floats, count: int, rng: Generator) -> Rows:
    """Distinct positions, each nearest to a centre of weighted k-means on the sphere."""
    if len(vectors) <= count:
        return np.arange(len(vectors))
    centres, owners = k_means(vectors, weights, count, rng)
    order = np.lexsort((rng.random(len(owners)), -np.vecdot(vectors, centres[owners])))
    nearest = order[np.unique(owners[order], return_index=True)[1]]
    spare = order[~np.isin(order, nearest)][::-1]  # in place of clusters that came out empty
    return np.concatenate([nearest, spare])[:count]
