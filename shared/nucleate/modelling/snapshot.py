"""A study as it stands at one moment, with all that a job computes from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from sqlalchemy import Connection

from nucleate.jobs.payloads import EmbedCorpus, EncodeTexts, PrepareFeatures
from nucleate.jobs.running import Later, Needs
from nucleate.jobs.table import active_job
from nucleate.methods.arrays import Floats, Rows
from nucleate.methods.features import Features, Space
from nucleate.methods.strategies import batch_seed
from nucleate.problems import Conflict
from nucleate.store.access import Store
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
from nucleate.studies.answers import pasted_texts
from nucleate.studies.batches import next_number
from nucleate.studies.labels import TrainingSet, current_labels, training_set
from nucleate.studies.study import get_study


class Snapshot:
    """Valid while its transaction is open. What another job must make first raises `Later`."""

    def __init__(self, tx: Connection, folder: Folder, study_id: str) -> None:
        self.tx, self.folder = tx, folder
        self.study = get_study(tx, study_id)
        self.corpus = get_corpus(tx, self.study.corpus_id)
        self.documents = open_documents(tx, folder, self.corpus)

    @cached_property
    def batch_number(self) -> int:
        return next_number(self.tx, self.study)

    @property
    def batch_seed(self) -> int:
        return batch_seed(self.study.seed, self.batch_number)

    @cached_property
    def vectors(self) -> VectorFiles:
        return open_vectors(self.tx, self.folder, self.corpus)

    @cached_property
    def labels(self) -> pl.DataFrame:
        return current_labels(self.tx, self.study)

    @cached_property
    def training(self) -> TrainingSet:
        return training_set(self.labels, self.documents.originals, self.study)

    @cached_property
    def feature_set(self) -> FeatureSet:
        """It covers every finished import and every labelled document, but not a running import."""
        if preparing := active_job(self.tx, self.corpus.id, PrepareFeatures):
            raise Later(preparing)
        latest = latest_feature_set(self.tx, self.corpus.id)
        embedding = active_job(self.tx, self.corpus.id, EmbedCorpus)
        needed = 1 + self.training.rows.max(initial=0) if embedding else self.corpus.documents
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
    def _prepared(self) -> Path:
        return self.folder.feature_set(self.corpus.id, self.feature_set.id)

    @property
    def space(self) -> Space:
        return read_space(self._prepared)

    @property
    def features(self) -> Features:
        return read_features(self._prepared)

    @cached_property
    def groups(self) -> Rows:
        return read_groups(self._prepared)

    def encoded(self, texts: Sequence[str], as_query: bool = False) -> Floats:
        """Vectors of texts from outside the corpus."""
        known = known_vectors(self.tx, self.corpus.id, texts, as_query)
        if unknown := [text for text in dict.fromkeys(texts) if text not in known]:
            raise Needs(EncodeTexts(subject=self.corpus.id, texts=unknown, as_query=as_query))
        vectors = np.array([known[text] for text in texts], np.float32)
        return vectors.reshape(len(texts), self.vectors.dimensions)

    def features_of(self, texts: Sequence[str]) -> Features:
        return self.space.transform(pl.Series(texts, dtype=pl.String), self.encoded(texts))

    def nucleus(self, concept: int) -> Floats:
        """The vectors of the concept's examples, or of its description while it has none."""
        rows = self.training.rows[self.training.targets[:, concept] == 1]
        if not len(rows):
            return self.encoded([self.study.concepts[concept].description], as_query=True)
        return np.vstack(
            [
                self.encoded(pasted_texts(self.tx, self.study, rows)),
                self.vectors.take(rows[rows >= 0]),
            ]
        )


@contextmanager
def snapshot(store: Store, study_id: str) -> Iterator[Snapshot]:
    with store.database.read() as tx:
        yield Snapshot(tx, store.folder, study_id)
