"""What a term is worth to a linear model."""

import numpy as np
from scipy.sparse import csr_array

from nucleate.methods.arrays import Floats, Rows
from nucleate.methods.features import CONTEXT_SHARE, Space
from nucleate.methods.model import LinearModel

SAMPLE = 2_000


def term_weights(model: LinearModel, concept: int, space: Space, words: csr_array) -> Floats:
    """About the log-odds that each term adds to the texts that use it.

    A term has a weight of its own only if a labelled text uses it, and that is noisy. Every term
    also moves a text towards its context, which counts here to first order.
    """
    count = words.shape[1]
    contexts = words[:: 1 + words.shape[0] // SAMPLE] @ space.contexts - space.context_centre
    length = max(float(np.linalg.norm(contexts, axis=1).mean()), 1e-6)
    weights = CONTEXT_SHARE / length * (space.contexts @ model.dense[:, concept])
    weights[model.terms] += model.words[:, concept]
    uses = np.maximum(1, np.bincount(words.indices, minlength=count))
    return np.asarray(weights * np.bincount(words.indices, words.data, count) / uses)


def heaviest(weights: Floats, uses: Rows, size: int) -> Rows:
    """Terms for, and then against, by falling weight. A rare one must weigh more to be chosen."""
    order = np.argsort(-weights * np.log(np.maximum(2, uses)), kind="stable")
    chosen = np.append(order[weights[order] > 0][:size], order[weights[order] < 0][-size:])
    return chosen[np.argsort(-weights[chosen], kind="stable")]
