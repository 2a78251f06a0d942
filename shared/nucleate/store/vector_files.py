"""The vectors of a corpus: immutable chunks of little-endian float32 rows at unit length."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from sqlalchemy import Connection, select

from nucleate.methods.arrays import THREADS, Floats, Mask, Rows
from nucleate.problems import Damaged
from nucleate.store.corpora import Corpus, update_corpus
from nucleate.store.database import insert
from nucleate.store.disk import size_of
from nucleate.store.folder import Folder
from nucleate.store.tables import corpora, new_id, stronger_chunks, vector_chunks


@dataclass(frozen=True, eq=False)
class Chunk:
    rows: Rows
    path: Path

    def read(self, dimensions: int) -> Floats:
        if size_of(self.path) != 4 * len(self.rows) * dimensions:
            raise Damaged(self.path)
        return np.memmap(self.path, "<f4", "r").reshape(len(self.rows), dimensions)


@dataclass(frozen=True, eq=False)
class VectorFiles:
    """A chunk's rows are in rising order, but need not be consecutive."""

    corpus_id: str
    documents: int
    dimensions: int
    chunks: list[Chunk]

    @cached_property
    def _owners(self) -> Rows:
        """The chunk of each row, or -1."""
        owners = np.full(self.documents, -1, np.int32)
        for number, chunk in enumerate(self.chunks):
            owners[chunk.rows] = number
        return owners

    @property
    def stored(self) -> Mask:
        return self._owners >= 0

    def __len__(self) -> int:
        """The number of rows before the first that has no vector yet."""
        return int(np.append(self.stored, False).argmin())

    def take(self, rows: Rows) -> Floats:
        """Zeros for a row that has no vector yet."""
        vectors, owners = np.zeros((len(rows), self.dimensions), np.float32), self._owners[rows]
        for owner in np.unique(owners[owners >= 0]):
            chunk, mine = self.chunks[owner], owners == owner
            vectors[mine] = chunk.read(self.dimensions)[np.searchsorted(chunk.rows, rows[mine])]
        return vectors

    def dot(self, vector: Floats) -> Floats:
        """With each row. It does not depend on how the rows fall into chunks."""
        products, vector = np.zeros(self.documents, np.float32), vector.astype(np.float32)

        def fill(chunk: Chunk) -> None:
            products[chunk.rows] = np.vecdot(chunk.read(self.dimensions), vector)

        with ThreadPoolExecutor(THREADS) as threads:
            list(threads.map(fill, self.chunks))
        return products

    def slices(self, start: int, stop: int, size: int) -> Iterator[tuple[Rows, Floats]]:
        for first in range(start, stop, size):
            rows = np.arange(first, min(first + size, stop))
            yield rows, self.take(rows)


def open_vectors(tx: Connection, folder: Folder, corpus: Corpus) -> VectorFiles:
    chunks = [
        Chunk(
            _unpacked(row.rows) if row.rows else row.first_row + np.arange(row.documents),
            folder.vectors(corpus.id, row.id),
        )
        for row in tx.execute(select(vector_chunks).filter_by(corpus_id=corpus.id))
    ]
    return VectorFiles(corpus.id, corpus.documents, corpus.dimensions or 0, chunks)


def open_stronger(tx: Connection, folder: Folder, corpus: Corpus, count: int) -> VectorFiles:
    """The stronger encoder's, as they were when it had read `count` documents."""
    own = select(stronger_chunks).filter_by(corpus_id=corpus.id)
    chunks = [
        Chunk(_unpacked(row.rows), folder.vectors(corpus.id, row.id))
        for row in tx.execute(own.where(stronger_chunks.c.earlier < count))
    ]
    dimensions = corpus.stronger.dimensions if corpus.stronger and count else 0
    return VectorFiles(corpus.id, corpus.documents, dimensions, chunks)


def side_by_side(first: VectorFiles, stronger: VectorFiles, rows: Rows) -> Floats:
    return np.hstack([first.take(rows), stronger.take(rows)])


def write_chunk(folder: Folder, corpus_id: str, vectors: Floats) -> str:
    with folder.creating(folder.vectors(corpus_id, chunk_id := new_id())) as draft:
        vectors.astype("<f4").tofile(draft)
    return chunk_id


def record_chunk(tx: Connection, corpus_id: str, chunk_id: str, rows: Rows) -> None:
    place = {"corpus_id": corpus_id, "first_row": int(rows[0]), "documents": len(rows)}
    is_scattered = rows[-1] - rows[0] >= len(rows)
    insert(tx, vector_chunks, id=chunk_id, rows=_packed(rows) if is_scattered else None, **place)
    update_corpus(tx, corpus_id, embedded=corpora.c.embedded + len(rows))


def record_stronger_chunk(tx: Connection, corpus: Corpus, chunk_id: str, rows: Rows) -> None:
    place = {"corpus_id": corpus.id, "earlier": corpus.stronger_embedded, "rows": _packed(rows)}
    insert(tx, stronger_chunks, id=chunk_id, **place)
    update_corpus(tx, corpus.id, stronger_embedded=corpus.stronger_embedded + len(rows))


def _packed(rows: Rows) -> bytes:
    return rows.astype("<i4").tobytes()


def _unpacked(rows: bytes) -> Rows:
    return np.frombuffer(rows, "<i4")
