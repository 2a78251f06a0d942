"""A corpus at one moment, valid while its transaction is open.

Only the methods named `need_` can stop a job: they raise `Later` or `Needs` for what another job
must make first. A handler calls them at its start.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np
import polars as pl
from sqlalchemy import Connection

from nucleate.classifiers.interface import Texts
from nucleate.jobs.running import Later, Needs
from nucleate.jobs.table import active_job
from nucleate.methods.arrays import Floats, Rows
from nucleate.methods.features import Features
from nucleate.problems import Conflict
from nucleate.store.corpora import get_corpus
from nucleate.store.documents import open_documents
from nucleate.store.feature_sets import FeatureSet, latest_feature_set
from nucleate.store.folder import Folder
from nucleate.store.text_vectors import known_vectors, role_of
from nucleate.store.vector_files import VectorFiles, open_stronger, open_vectors
from nucleate.tasks.payloads import (
    EmbedCorpus,
    EncodeTexts,
    PrepareEarly,
    PrepareFeatures,
    RebuildFeatures,
    Strengthen,
)


class CorpusSnapshot:
    def __init__(self, tx: Connection, folder: Folder, corpus_id: str) -> None:
        self.tx, self.folder = tx, folder
        self.corpus = get_corpus(tx, corpus_id)
        self.documents = open_documents(tx, folder, self.corpus)

    @cached_property
    def vectors(self) -> VectorFiles:
        return open_vectors(self.tx, self.folder, self.corpus)

    def need_features(self, last_row: int = 0) -> FeatureSet:
        """Of every finished import and up to `last_row`, but not the rest of a running import."""
        if preparing := active_job(self.tx, self.corpus.id, PrepareFeatures):
            raise Later(preparing)
        latest = latest_feature_set(self.tx, self.folder, self.corpus.id)
        embedding = active_job(self.tx, self.corpus.id, EmbedCorpus)
        if latest and latest.documents >= (1 + last_row if embedding else self.corpus.documents):
            return self.need_whole(latest)
        if embedding:
            raise Later(embedding)
        self.need_vectors()
        raise Needs(PrepareFeatures(subject=self.corpus.id, documents=len(self.vectors)))

    def need_some_features(self) -> FeatureSet:
        """Those of `need_features`, or early ones in place of a wait for the embedding."""
        try:
            return self.need_features()
        except Later:
            corpus = self.corpus
            early = latest_feature_set(self.tx, self.folder, corpus.id, early=True)
            if early and early.unembedded and early.documents == corpus.documents:
                return self.need_whole(early)
            if corpus.embedded == corpus.documents:
                raise
            if preparing := active_job(self.tx, corpus.id, PrepareEarly):
                raise Later(preparing) from None
            raise Needs(PrepareEarly(subject=corpus.id)) from None

    def need_whole(self, feature_set: FeatureSet) -> FeatureSet:
        if not feature_set.is_whole:
            raise Needs(RebuildFeatures(subject=self.corpus.id, feature_set_id=feature_set.id))
        return feature_set

    def need_vectors(self, rows: Rows | None = None) -> None:
        """Of every finished import, and of these rows."""
        if embedding := active_job(self.tx, self.corpus.id, EmbedCorpus):
            is_first = latest_feature_set(self.tx, self.folder, self.corpus.id) is None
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

    def need_encoded(
        self, texts: Sequence[str], as_query: bool = False, by_stronger: bool = False
    ) -> Floats:
        """Vectors of texts from outside the corpus."""
        corpus, way = self.corpus, {"as_query": as_query, "by_stronger": by_stronger}
        known = known_vectors(self.tx, corpus.id, texts, role_of(**way))
        if unknown := [text for text in dict.fromkeys(texts) if text not in known]:
            raise Needs(EncodeTexts(subject=corpus.id, texts=unknown, **way))
        vectors = np.array([known[text] for text in texts], np.float32)
        source = corpus.stronger if by_stronger and corpus.stronger else corpus
        return vectors.reshape(len(texts), source.dimensions or 0)

    def need_texts(self, feature_set: FeatureSet, texts: Sequence[str]) -> Texts:
        """Texts from outside the corpus, as a classifier reads them."""
        vectors = both = self.need_encoded(texts)
        if feature_set.stronger:
            both = np.hstack([vectors, self.need_encoded(texts, by_stronger=True)])
        features = _transformed(feature_set, tuple(texts), both.tobytes(), both.shape[1])
        return Texts.of(features, vectors)

    def need_later_texts(self, feature_set: FeatureSet, first: int) -> Iterator[Texts]:
        """The documents from `first` on, in slices, as a model of that feature set reads them."""
        corpus = self.corpus
        self.need_vectors(np.array([corpus.documents - 1]))
        if feature_set.stronger and corpus.stronger_embedded < corpus.documents:
            self.need_features(corpus.documents - 1)
            if reading := active_job(self.tx, corpus.id, Strengthen):
                raise Later(reading)
            raise Needs(Strengthen(subject=corpus.id))
        space = self.need_whole(feature_set).space
        read = corpus.stronger_embedded if feature_set.stronger else 0
        stronger = open_stronger(self.tx, self.folder, corpus, read)
        for rows, vectors in self.vectors.slices(first, corpus.documents, 1_024):
            both = np.hstack([vectors, stronger.take(rows)])
            yield Texts.of(space.transform(self.documents.texts.gather(rows), both), vectors)


@lru_cache(maxsize=8)
def _transformed(
    feature_set: FeatureSet, texts: tuple[str, ...], vectors: bytes, width: int
) -> Features:
    """A study's descriptions and pasted examples are the same in every round."""
    dense = np.frombuffer(vectors, np.float32).reshape(len(texts), width)
    return feature_set.space.transform(pl.Series(texts, dtype=pl.String), dense)
