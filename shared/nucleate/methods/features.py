"""What the learner sees of a text: its vector, smoothed over the corpus, and its words.

A text's vector is noisy. Mixing it with those of its neighbours, and with the typical vectors of
the texts that use its words, lets the unlabelled corpus stand in for some labels.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack
from threadpoolctl import threadpool_limits

from nucleate.methods.arrays import THREADS, Floats, Rows, unit
from nucleate.methods.joining import Joiner
from nucleate.methods.words import Vocabulary

VERSION = 1
NEIGHBOURS, NEIGHBOURS_SHARE = 10, 0.45
CONTEXT_SHARE, CONTEXT_DAMPING = 0.35, 8
MAX_ANCHORS = 16_384  # neighbours are sought among these, so that time grows linearly
SLICE = 1_024


@dataclass(frozen=True)
class Features:
    """The last `stronger` columns of `dense` come from the stronger encoder."""

    dense: Floats
    words: csr_array
    stronger: int = 0

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, rows: Rows) -> Features:
        return Features(self.dense[rows], self.words[rows], self.stronger)


def stack(parts: Sequence[Features]) -> Features:
    words = vstack([part.words for part in parts], format="csr")
    return Features(np.vstack([part.dense for part in parts]), words, parts[0].stronger)


@dataclass(frozen=True)
class Space:
    """`contexts` has, for each term, the mean vector of the texts that use it."""

    vocabulary: Vocabulary
    centre: Floats
    anchors: Floats
    contexts: Floats
    context_centre: Floats
    joiner: Joiner | None = None

    @property
    def stronger(self) -> int:
        return self.joiner.stronger_basis.shape[1] if self.joiner else 0

    def transform(self, texts: pl.Series, vectors: Floats) -> Features:
        """With a joiner, `vectors` has both encoders' side by side."""
        words = self.vocabulary.transform(texts)
        near = self.with_neighbours(self.joiner.join(vectors) if self.joiner else vectors)
        return Features(self.with_contexts(near, words), words, self.stronger)

    def with_neighbours(self, vectors: Floats) -> Floats:
        centred = unit(vectors - self.centre)
        # In a small corpus, ten neighbours would reach far beyond a rare concept.
        count = min(NEIGHBOURS, 1 + len(self.anchors) // 50)
        similarities = centred @ self.anchors.T
        nearest = _largest(similarities, count)
        around = self.anchors[nearest]
        # A text is one of its own neighbours, in place of the farthest unless it is an anchor.
        outside = np.take_along_axis(similarities, nearest[:, :1], 1)[:, 0] < 0.9999
        around[outside, -1] = centred[outside]
        return unit((1 - NEIGHBOURS_SHARE) * centred + NEIGHBOURS_SHARE * around.mean(axis=1))

    def with_contexts(self, dense: Floats, words: csr_array) -> Floats:
        context = unit(words @ self.contexts - self.context_centre)
        return unit((1 - CONTEXT_SHARE) * dense + CONTEXT_SHARE * context)


def fit_space(
    texts: pl.Series,
    vectors: Floats,
    joiner: Joiner | None = None,
    counted: tuple[Vocabulary, csr_array] | None = None,
) -> tuple[Space, Features]:
    """Overwrites `vectors`, which may be mapped from a file, with the dense features.

    They are those that `joiner` gave, if there is one. A text whose vector is still missing has
    zeros, and is placed by its words alone. `counted` saves counting the words again.
    """
    has_text = (texts != "").to_numpy()
    known = np.flatnonzero(has_vector := has_text & vectors.any(axis=1))
    distinct = np.flatnonzero(has_vector & texts.is_first_distinct().to_numpy())
    centre = (vectors.sum(axis=0, dtype=np.float64) / len(known)).astype(np.float32)
    chosen = np.sort(np.random.default_rng(0).permutation(distinct)[:MAX_ANCHORS])
    vocabulary, words = counted or Vocabulary.fit(texts)
    space = Space(vocabulary, centre, unit(vectors[chosen] - centre), centre, centre, joiner)

    def smooth(rows: Rows) -> None:
        vectors[rows] = space.with_neighbours(vectors[rows])

    with ThreadPoolExecutor(THREADS) as threads, threadpool_limits(1, "blas"):
        list(threads.map(smooth, _slices(known)))
    usage = (has_vector.astype(np.float64) @ words).astype(np.float32)
    contexts = np.asarray(words.T @ vectors) / (usage[:, None] + CONTEXT_DAMPING)
    space = replace(space, contexts=contexts, context_centre=usage @ contexts / len(known))
    for rows in _slices(np.flatnonzero(has_text)):
        vectors[rows] = space.with_contexts(vectors[rows], words[rows])
    return space, Features(vectors, words, space.stronger)


def _largest(values: Floats, count: int) -> Rows:
    """The columns of each row's largest values, largest first.

    They all lie in the `count` groups of columns with the largest maxima, so only those are sorted.
    """
    rows, width = values.shape
    columns = np.broadcast_to(np.arange(width), values.shape)
    if width > 64 * count:
        groups = width // 32
        maxima = values[:, : 32 * groups].reshape(rows, 32, groups).max(axis=1)
        best = np.argpartition(maxima, -count, axis=1)[:, -count:]
        members = (best[:, :, None] + groups * np.arange(32)).reshape(rows, 32 * count)
        columns = np.hstack([members, columns[:, 32 * groups :]])
    order = np.argsort(-np.take_along_axis(values, columns, 1), axis=1)[:, :count]
    return np.take_along_axis(columns, order, 1)


def _slices(rows: Rows) -> Iterator[Rows]:
    return (rows[start : start + SLICE] for start in range(0, len(rows), SLICE))


def plain(vectors: Floats) -> Features:
    """The vectors as the encoder gave them, with no words."""
    return Features(vectors, csr_array((len(vectors), 0), dtype=np.float32))


def only_words(words: csr_array) -> Features:
    return Features(np.zeros((words.shape[0], 0), np.float32), words)
