"""The kinds of array that the methods exchange."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Rows = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def unit(vectors: Floats) -> Floats:
    """Scale the last axis to length one, leaving zeros as they are."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    scaled: Floats = vectors / np.maximum(lengths, np.float32(1e-12))
    return scaled
