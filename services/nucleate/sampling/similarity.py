"""Cosine queries, narrowed to the documents that may be shown."""

import numpy as np

from nucleate.methods.arrays import Floats, Mask, Rows, unit
from nucleate.methods.strata import centroid
from nucleate.snapshots.study import Snapshot
from nucleate.store.vector_files import VectorFiles
from nucleate.vectors.index import Index, threshold

MAX_FROM_INDEX = 20_000  # Qdrant returns each point as an object, so for more a scan is quicker


def need_centroid(snapshot: Snapshot, index: Index, concept: int) -> Floats:
    name = f"{snapshot.study.id}/{concept}"
    return index.store_centroid(snapshot.vectors, name, centroid(snapshot.need_nucleus(concept)))


def most_similar(
    snapshot: Snapshot,
    index: Index,
    vector: Floats,
    wanted: Mask,
    count: int,
    least: float | None = None,
) -> tuple[Rows, Floats]:
    """Up to `count` wanted rows with their similarities, of at least `least`."""
    # Rows past the mask were embedded after the caller's view of the corpus.
    total = len(snapshot.vectors) + 1
    limit = min(total, int(1.1 * count * total / max(1, int(wanted.sum()))) + 10)
    while limit <= MAX_FROM_INDEX:
        rows, similarities = index.nearest(snapshot.vectors, vector, limit, least)
        kept = rows < len(wanted)
        kept[kept] = wanted[rows[kept]]
        if kept.sum() >= count or len(rows) < limit:
            return rows[kept][:count], similarities[kept][:count]
        limit *= 4
    return scanned(snapshot.vectors, vector, wanted, count, least)


def scanned(
    files: VectorFiles, vector: Floats, wanted: Mask, count: int, least: float | None
) -> tuple[Rows, Floats]:
    """What the index would give, from one pass over the files."""
    rows = np.flatnonzero(wanted[: len(files)])
    cosines = np.clip(files.dot(unit(vector))[rows], -1, 1).astype(float)
    lowest = -1.0 if (edge := threshold(least)) is None else edge
    if count < len(rows):
        lowest = max(lowest, np.partition(cosines, -count)[-count])
    rows, cosines = rows[cosines >= lowest], cosines[cosines >= lowest]
    order = np.argsort(-cosines, kind="stable")[:count]
    return rows[order], cosines[order]
