"""Cosine queries to Qdrant, narrowed to the documents that may be shown."""

from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.methods.strata import centroid
from nucleate.modelling.snapshot import Snapshot
from nucleate.vectors.edge import EdgeIndex


def stored_centroid(now: Snapshot, index: EdgeIndex, concept: int) -> Floats:
    name = f"{now.study.id}/{concept}"
    index.store_centroid(now.vectors, name, centroid(now.nucleus(concept)))
    return index.centroid(now.vectors, name)


def most_similar(
    now: Snapshot,
    index: EdgeIndex,
    vector: Floats,
    wanted: Mask,
    count: int,
    least: float | None = None,
) -> tuple[Rows, Floats]:
    """Up to `count` wanted rows with their similarities, of at least `least`."""
    # Rows past the mask were embedded after the caller's view of the corpus.
    total = len(now.vectors) + 1
    limit = min(total, int(1.2 * count * total / max(1, wanted.sum())) + 10)
    while True:
        rows, similarities = index.nearest(now.vectors, vector, limit, least)
        kept = rows < len(wanted)
        kept[kept] = wanted[rows[kept]]
        if kept.sum() >= count or len(rows) < limit:
            return rows[kept][:count], similarities[kept][:count]
        limit *= 4
