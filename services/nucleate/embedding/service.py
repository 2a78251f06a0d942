"""The embedding service's handlers."""

from dataclasses import replace

import numpy as np
from sqlalchemy import select

from nucleate.embedding.importing import Importer
from nucleate.embedding.work import Machine, split
from nucleate.encoders.choice import Hardware
from nucleate.files.table import Layout
from nucleate.jobs.child import Child
from nucleate.jobs.payloads import (
    CopyCorpus,
    EmbedCorpus,
    EncodeTexts,
    ImportFile,
    PrepareFeatures,
    SplitCorpus,
)
from nucleate.jobs.running import Handlers, Later, Run
from nucleate.jobs.table import next_ready
from nucleate.methods.features import VERSION
from nucleate.store.access import Store
from nucleate.store.corpora import get_corpus
from nucleate.store.documents import open_documents
from nucleate.store.feature_sets import drop_features, latest_feature_set, write_feature_set
from nucleate.store.tables import feature_sets, new_id
from nucleate.store.text_vectors import store_vectors
from nucleate.store.vector_files import open_vectors, record_chunk
from nucleate.vectors.edge import EdgeIndex

CHUNK_DOCUMENTS, CHUNK_BYTES = 8_192, 600_000  # a few seconds on a laptop


class EmbeddingService:
    def __init__(self, store: Store, index: EdgeIndex, hardware: Hardware) -> None:
        self.database, self.folder, self.index = store.database, store.folder, index
        self.bulk, self.bulk_machine = Child(niceness=5), Machine(hardware)
        self.quick, self.quick_machine = Child(), Machine(replace(hardware, device="cpu"))
        self.importer = Importer(store, self.bulk, self.bulk_machine)

    @property
    def handlers(self) -> Handlers:
        return {
            ImportFile: self.import_file,
            SplitCorpus: self.split_corpus,
            CopyCorpus: self.copy_corpus,
            EmbedCorpus: self.embed_corpus,
            PrepareFeatures: self.prepare_features,
            EncodeTexts: self.encode_texts,
        }

    def close(self) -> None:
        self.bulk.close()
        self.quick.close()

    def import_file(self, job: ImportFile, run: Run) -> None:
        self.importer.add(job, run)
        self.embed_corpus(job, run)

    def split_corpus(self, job: SplitCorpus, run: Run) -> None:
        with self.database.read() as tx:
            corpus = get_corpus(tx, job.subject)
            whole = open_documents(tx, self.folder, corpus).parent
        if whole is not None and not corpus.documents:
            with self.folder.creating(self.folder.uploads / job.import_id) as draft:
                self.bulk.call(split, whole.paths, whole.columns, corpus.unit, draft)
            made = {"filename": f"{corpus.unit}s.jsonl", "sha256": "", "layout": Layout()}
            self.importer.add(ImportFile(**job.model_dump(), **made), run)
        self.embed_corpus(job, run)

    def copy_corpus(self, job: CopyCorpus, run: Run) -> None:
        self.importer.copy(job, run)
        self.embed_corpus(job, run)

    def embed_corpus(self, job: EmbedCorpus, run: Run) -> None:
        while self._embed_chunk(job.subject, run):
            with self.database.read() as tx:
                if next_ready(tx, job.lane):
                    raise Later  # a small job need not wait for the whole of a large one
        with run.commit() as tx:
            corpus = get_corpus(tx, job.subject)
            if corpus.embedded < corpus.documents:
                raise Later
            if corpus.documents:
                run.submit(tx, PrepareFeatures(subject=corpus.id, documents=corpus.documents))
            run.done(tx, corpus.url)

    def _embed_chunk(self, corpus_id: str, run: Run) -> bool:
        """Embed the first documents that have no vector. Returns whether more are left."""
        with self.database.read() as tx:
            corpus = get_corpus(tx, corpus_id)
            gap = open_vectors(tx, self.folder, corpus).first_gap(corpus.documents)
            documents = open_documents(tx, self.folder, corpus)
        if not gap:
            return False
        texts = documents.texts.slice(gap.start, min(len(gap), CHUNK_DOCUMENTS))
        texts = texts[: np.searchsorted(texts.str.len_bytes().cum_sum(), CHUNK_BYTES) + 1]
        vectors = self.bulk.call(self.bulk_machine.embed, corpus.encoding(), texts.to_list())
        chunk_id = new_id()
        with self.folder.creating(self.folder.vectors(corpus_id, chunk_id)) as draft:
            vectors.astype("<f4").tofile(draft)
        with run.commit() as tx:
            record_chunk(tx, corpus_id, chunk_id, gap[: len(texts)])
            run.advance(tx, (corpus.embedded + len(texts)) / corpus.documents)
        return corpus.embedded + len(texts) < corpus.documents

    def prepare_features(self, job: PrepareFeatures, run: Run) -> None:
        with self.database.read() as tx:
            corpus = get_corpus(tx, job.subject)
            latest = latest_feature_set(tx, corpus.id)
            parts = list(open_documents(tx, self.folder, corpus).paths)
            vectors = open_vectors(tx, self.folder, corpus)
            earlier = tx.scalars(select(feature_sets.c.id).filter_by(corpus_id=corpus.id)).all()
        if latest and latest.documents >= job.documents:
            with run.commit() as tx:
                return run.done(tx, corpus.url)
        set_id = new_id()
        with self.folder.creating_folder(self.folder.feature_set(corpus.id, set_id)) as draft:
            self.bulk.call(write_feature_set, parts, vectors, job.documents, draft)
        with run.commit() as tx:
            made = {"corpus_id": corpus.id, "version": VERSION, "documents": job.documents}
            tx.execute(feature_sets.insert().values(id=set_id, **made))
            run.done(tx, corpus.url)
        for old in earlier:
            drop_features(self.folder.feature_set(corpus.id, old))
        self.index.catch_up(vectors, job.documents)  # else the first search would have to
        return None

    def encode_texts(self, job: EncodeTexts, run: Run) -> None:
        with self.database.read() as tx:
            corpus = get_corpus(tx, job.subject)
        vectors = self.quick.call(
            self.quick_machine.embed, corpus.encoding(), job.texts, job.as_query
        )
        with run.commit() as tx:
            store_vectors(tx, corpus.id, job.texts, job.as_query, vectors)
            run.done(tx, corpus.url)
