"""A corpus as it stands at one moment, with its vectors and features."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import polars as pl
from sqlalchemy import Connection

from nucleate.jobs.payloads import EmbedCorpus, EncodeTexts, PrepareFeatures
from nucleate.jobs.running import Later, Needs
from nucleate.jobs.table import active_job
from nucleate.methods.arrays import Floats, Rows
from nucleate.methods.features import Features, Space
from nucleate.problems import Conflict
from nucleate.store.corpora import get_corpus
from nucleate.store.documents import open_documents
from nucleate.store.feature_sets import (
    FeatureSet,
    latest_feature_set,
    read_features,
    read_groups,
    read_space,
)
from nucleate.store.folder import Folder
from nucleate.store.text_vectors import known_vectors
from nucleate.store.vector_files import VectorFiles, open_vectors


class PreparedCorpus:
    """Valid while its transaction is open. What another job must make first raises `Later`."""

    def __init__(self, tx: Connection, folder: Folder, corpus_id: str) -> None:
        self.tx, self.folder = tx, folder
        self.corpus = get_corpus(tx, corpus_id)
        self.documents = open_documents(tx, folder, self.corpus)

    @property
    def last_labelled(self) -> int:
        return 0

    @cached_property
    def vectors(self) -> VectorFiles:
        return open_vectors(self.tx, self.folder, self.corpus)

    @cached_property
    def feature_set(self) -> FeatureSet:
        """It covers every finished import and every labelled document, but not a running import."""
        if preparing := active_job(self.tx, self.corpus.id, PrepareFeatures):
            raise Later(preparing)
        latest = latest_feature_set(self.tx, self.corpus.id)
        embedding = active_job(self.tx, self.corpus.id, EmbedCorpus)
        needed = 1 + self.last_labelled if embedding else self.corpus.documents
        if latest and latest.documents >= needed:
            return latest
        if embedding:
            raise Later(embedding)
        self.need_vectors()
        raise Needs(PrepareFeatures(subject=self.corpus.id, documents=len(self.vectors)))

    def need_vectors(self, rows: Rows | None = None) -> None:
        """Of every finished import, and of these rows."""
        if embedding := active_job(self.tx, self.corpus.id, EmbedCorpus):
            is_first = latest_feature_set(self.tx, self.corpus.id) is None
            if is_first or (rows is not None and (rows >= len(self.vectors)).any()):
                raise Later(embedding)
            return
        if len(self.vectors) == self.corpus.documents > 0:
            return
        if not self.corpus.documents:
            raise Conflict("The corpus has no documents.", "Import a file first.")
        raise Conflict(
            "The embedding of the corpus was stopped before its end.",
            f"Resume it with POST {self.corpus.url}/embeddings.",
        )

    @property
    def prepared(self) -> Path:
        return self.folder.feature_set(self.corpus.id, self.feature_set.id)

    @property
    def space(self) -> Space:
        return read_space(self.prepared)

    @property
    def features(self) -> Features:
        return read_features(self.prepared)

    @cached_property
    def groups(self) -> Rows:
        return read_groups(self.prepared)

    def encoded(self, texts: Sequence[str], as_query: bool = False) -> Floats:
        """Vectors of texts from outside the corpus."""
        known = known_vectors(self.tx, self.corpus.id, texts, as_query)
        if unknown := [text for text in dict.fromkeys(texts) if text not in known]:
            raise Needs(EncodeTexts(subject=self.corpus.id, texts=unknown, as_query=as_query))
        vectors = np.array([known[text] for text in texts], np.float32)
        return vectors.reshape(len(texts), self.vectors.dimensions)

    def features_of(self, texts: Sequence[str]) -> Features:
        return _transformed(self.prepared, tuple(texts), self.encoded(texts).tobytes())


@lru_cache(maxsize=8)
def _transformed(prepared: Path, texts: tuple[str, ...], vectors: bytes) -> Features:
    """A study's descriptions and pasted examples are the same in every round."""
    space = read_space(prepared)
    dense = np.frombuffer(vectors, np.float32).reshape(len(texts), len(space.centre))
    return space.transform(pl.Series(texts, dtype=pl.String), dense)
