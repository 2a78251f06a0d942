"""The embedding service's handlers."""

from dataclasses import asdict, replace

from sqlalchemy import Connection, select

from nucleate.embedding.chunks import Embedder
from nucleate.embedding.erasing import erase
from nucleate.embedding.importing import Importer
from nucleate.embedding.preparing import Preparer
from nucleate.embedding.strengthening import Strengthener
from nucleate.embedding.work import Encoders, split
from nucleate.encoders.choice import STRONGER, Hardware, Precision
from nucleate.files.table import Layout
from nucleate.files.units import PARENT
from nucleate.jobs.child import Child
from nucleate.jobs.running import Later, Run
from nucleate.jobs.table import active_job, reservations
from nucleate.methods.features import VERSION
from nucleate.problems import Conflict
from nucleate.store.access import Store
from nucleate.store.corpora import Corpus, Stronger, get_corpus, update_corpus
from nucleate.store.documents import open_documents
from nucleate.store.feature_sets import (
    get_feature_set,
    latest_feature_set,
)
from nucleate.store.mapped import release
from nucleate.store.tables import imports
from nucleate.store.text_vectors import role_of, store_vectors
from nucleate.store.vector_files import open_vectors
from nucleate.tasks.payloads import (
    CopyCorpus,
    EncodeTexts,
    Erase,
    ImportFile,
    IndexCorpus,
    PrepareFeatures,
    RebuildFeatures,
    SplitCorpus,
    Strengthen,
)
from nucleate.vectors.index import Index

NO_ROWS: list[int] = []  # reserved by the one job that prepares a corpus's features
INDEX_STEP = 20_000


class EmbeddingService:
    def __init__(self, store: Store, index: Index, hardware: Hardware, strengthens: bool) -> None:
        self.database, self.folder, self.index = store.database, store.folder, index
        self.bulk, self.bulk_encoders = Child(niceness=5), Encoders(hardware)
        self.quick, self.quick_encoders = Child(), Encoders(replace(hardware, device="cpu"))
        self.store, self.embedder = store, Embedder(store, self.bulk, self.bulk_encoders)
        self.importer = Importer(store, self.bulk, self.bulk_encoders)
        self.strengthener = Strengthener(store, Child(niceness=19), self.bulk_encoders)
        self.preparer, self.strengthens = Preparer(store, self.bulk), strengthens

    def close(self) -> None:
        for child in (self.bulk, self.quick, self.strengthener.child):
            child.close()

    def erase(self, job: Erase, run: Run) -> None:
        erase(self.store, self.index, job, run)

    def import_file(self, job: ImportFile, run: Run) -> None:
        self.importer.add(job, run)
        self.embedder.lead(job, run)

    def split_corpus(self, job: SplitCorpus, run: Run) -> None:
        """The documents after the last one that has units."""
        with self.database.read() as tx:
            corpus = get_corpus(tx, job.subject)
            units = open_documents(tx, self.folder, corpus)
            is_added = tx.scalar(select(imports.c.id).filter_by(id=job.import_id))
        if (whole := units.parent) is not None and not is_added:
            first = 1 + whole.rows_of([units.column(PARENT)[-1]])[0] if len(units) else 0
            if whole.has_text[first:].any():
                with self.folder.creating(self.folder.uploads / job.import_id) as draft:
                    notes = self.bulk.call(
                        split, whole.paths, whole.columns, first, corpus.unit, draft
                    )
                made = {"filename": f"{corpus.unit}s.jsonl", "sha256": "", "layout": Layout()}
                self.importer.add(ImportFile(**job.model_dump(), **made), run, notes)
        self.embedder.lead(job, run)

    def copy_corpus(self, job: CopyCorpus, run: Run) -> None:
        self.importer.copy(job, run)
        self.embedder.lead(job, run)

    def prepare_features(self, job: PrepareFeatures, run: Run) -> None:
        with run.commit() as tx:
            corpus = get_corpus(tx, job.subject)
            latest = latest_feature_set(tx, self.folder, corpus.id)
            _reserve_features(tx, corpus.id, run)
        if not latest or latest.documents < job.documents:
            self.preparer.add(corpus.id, job.documents, run)
        with run.commit() as tx:
            run.submit(tx, IndexCorpus(subject=corpus.id))
            if self.strengthens:
                _start_stronger(tx, get_corpus(tx, corpus.id), run)
            run.done(tx, corpus.url)

    def rebuild_features(self, job: RebuildFeatures, run: Run) -> None:
        with run.commit() as tx:
            corpus = get_corpus(tx, job.subject)
            wanted = get_feature_set(tx, self.folder, job.feature_set_id)
            _reserve_features(tx, corpus.id, run)
            given = self.preparer.ingredients(tx, corpus, wanted.documents, wanted.stronger)
        if not wanted.is_whole:
            if wanted.version != VERSION:
                raise Conflict(
                    "This model read features that only an earlier version of Nucleate can make.",
                    "Make a new validation, or take the predictions of the study's present model.",
                )
            release(wanted.path)
            self.preparer.write(given, wanted.id)
        with run.commit() as tx:
            run.done(tx, corpus.url)

    def index_corpus(self, job: IndexCorpus, run: Run) -> None:
        """Else the first search would have to."""
        with self.database.read() as tx:
            corpus = get_corpus(tx, job.subject)
            vectors = open_vectors(tx, self.folder, corpus)
        first = INDEX_STEP + int(run.job.progress * len(vectors))
        for stop in [*range(first, len(vectors), INDEX_STEP), len(vectors)]:
            self.index.catch_up(vectors, stop)
            with run.commit() as tx:
                run.advance(tx, stop / len(vectors))
                if stop == len(vectors):
                    return run.done(tx, corpus.url)
            if self.embedder.others_wait():
                raise Later
        return None

    def encode_texts(self, job: EncodeTexts, run: Run) -> None:
        with self.database.read() as tx:
            corpus = get_corpus(tx, job.subject)
        role = role_of(job.as_query, job.by_stronger)
        source = corpus.stronger if job.by_stronger and corpus.stronger else corpus
        vectors = self.quick.call(
            self.quick_encoders.embed, source.encoding(), job.texts, job.as_query
        )
        with run.commit() as tx:
            store_vectors(tx, corpus.id, job.texts, role, vectors)
            run.done(tx, corpus.url)


def _start_stronger(tx: Connection, corpus: Corpus, run: Run) -> None:
    """A corpus that names its encoder gets only that."""
    if corpus.encoder_named or corpus.encoder not in STRONGER:
        return
    if corpus.stronger is None:
        precision: Precision | None = "full" if corpus.precision == "full" else None
        stronger = Stronger(STRONGER[corpus.encoder], precision=precision)
        update_corpus(tx, corpus.id, stronger=asdict(stronger))
    if not active_job(tx, corpus.id, Strengthen):
        run.submit(tx, Strengthen(subject=corpus.id))


def _reserve_features(tx: Connection, corpus_id: str, run: Run) -> None:
    for other, held in reservations(tx, corpus_id).items():
        if held == NO_ROWS:
            raise Later(other)
    run.reserve(tx, NO_ROWS)
