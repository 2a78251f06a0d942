"""Two encoders' vectors as one that is no longer than the first's, so that a round is no slower.

Each keeps its leading principal components. Where the stronger encoder has not read a text, its
part is predicted from the first's by ridge regression.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nucleate.methods.arrays import Floats, unit

WIDTHS, SCALES = (128, 256), (0.55, 0.835)
PENALTY = 0.3


@dataclass(frozen=True)
class Joiner:
    first_centre: Floats
    first_basis: Floats
    stronger_centre: Floats
    stronger_basis: Floats
    guess: Floats

    @classmethod
    def fit(cls, first: Floats, stronger: Floats) -> Self:
        """From texts that both have read."""
        centres = [one.mean(axis=0, dtype=np.float64) for one in (first, stronger)]
        x, y = first - centres[0], stronger - centres[1]
        bases = _components(x, WIDTHS[0]), _components(y, WIDTHS[1])
        guess = np.linalg.solve(x.T @ x + PENALTY * np.eye(x.shape[1]), x.T @ unit(y @ bases[1]))
        arrays = centres[0], bases[0], centres[1], bases[1], guess
        return cls(*(one.astype(np.float32) for one in arrays))

    @property
    def width(self) -> int:
        return int(self.first_basis.shape[1] + self.stronger_basis.shape[1])

    def join(self, vectors: Floats) -> Floats:
        """From both vectors side by side, with zeros for one that is missing."""
        first, stronger = np.hsplit(vectors, [len(self.first_centre)])
        centred, is_unread = first - self.first_centre, ~stronger.any(axis=1)
        own = unit((stronger - self.stronger_centre) @ self.stronger_basis)
        own[is_unread] = centred[is_unread] @ self.guess
        joined = np.hstack([SCALES[0] * unit(centred @ self.first_basis), SCALES[1] * own])
        return np.asarray(joined * first.any(axis=1, keepdims=True))


def _components(centred: Floats, count: int) -> Floats:
    """The same on any machine: signs are fixed, and a direction without variance is left out."""
    variances, basis = (one[..., ::-1][..., :count] for one in np.linalg.eigh(centred.T @ centred))
    signs = np.sign(basis[np.abs(basis).argmax(axis=0), np.arange(basis.shape[1])])
    return np.asarray(basis * signs * (variances > 1e-8))
