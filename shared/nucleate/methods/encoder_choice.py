"""For each concept, whether the labels are better explained with the stronger encoder or without.

The two are compared by the leave-one-out errors of a ridge regression on the vectors alone. The
stronger one helped on every task that was tried, so it stays unless the labels speak against it.
"""

from collections.abc import Iterator

import numpy as np

from nucleate.methods.arrays import Floats, Rows
from nucleate.methods.features import Features
from nucleate.methods.joining import SCALES
from nucleate.methods.ridge import BIAS, PENALTY

MAX_COMPARED, MIN_EACH, MAX_Z = 200, 10, 2.5
JOINT_SCALE = 1.14


def column_scales(labelled: Features, targets: Floats) -> Iterator[tuple[Rows, Floats]]:
    """Groups of concepts, each with its factors on the dense columns."""
    width = labelled.dense.shape[1]
    if not labelled.stronger:
        yield np.arange(targets.shape[1]), np.ones(width, np.float32)
        return
    joint = np.full(width, JOINT_SCALE, np.float32)
    alone = np.where(np.arange(width) < width - labelled.stronger, 1 / SCALES[0], 0)
    alone = alone.astype(np.float32)
    harms = np.array([_harms(labelled.dense, y, joint, alone) for y in targets.T])
    for concepts, scales in ((np.flatnonzero(~harms), joint), (np.flatnonzero(harms), alone)):
        if len(concepts):
            yield concepts, scales


def _harms(dense: Floats, targets: Floats, joint: Floats, alone: Floats) -> bool:
    yeses, noes = (np.flatnonzero(targets == answer) for answer in (1, 0))
    if min(len(yeses), len(noes)) < MIN_EACH:
        return False
    rows = np.concatenate([own[:: 1 + 2 * len(own) // MAX_COMPARED] for own in (yeses, noes)])
    x, y = dense[rows], targets[rows]
    loss = _errors(x * joint, y) ** 2 - _errors(x * alone, y) ** 2
    return bool(loss.mean() > MAX_Z * loss.std() / np.sqrt(len(loss)))


def _errors(x: Floats, y: Floats) -> Floats:
    inverse = np.linalg.inv(x @ x.T + BIAS + PENALTY * np.eye(len(y), dtype=np.float32))
    return np.asarray(inverse @ y / inverse.diagonal())
