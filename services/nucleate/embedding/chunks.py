"""Embed a corpus a chunk at a time, on as many workers as are free."""

import logging
import time
from dataclasses import dataclass, field

from sqlalchemy import Connection

from nucleate.embedding.preparing import Preparer
from nucleate.embedding.priority import next_rows, seen_rows, within
from nucleate.embedding.work import Encoders
from nucleate.jobs.child import Child
from nucleate.jobs.running import Later, Run
from nucleate.jobs.table import ACTIVE, CLOCKS_APART, active_job, get_job, next_ready, reservations
from nucleate.methods.arrays import Mask, Rows
from nucleate.store.access import Store
from nucleate.store.corpora import Corpus, get_corpus, update_corpus
from nucleate.store.documents import open_documents
from nucleate.store.feature_sets import latest_feature_set
from nucleate.store.tables import jobs
from nucleate.store.vector_files import open_vectors, record_chunk, write_chunk
from nucleate.tasks.payloads import (
    EmbedCorpus,
    EncodeTexts,
    HelpEmbed,
    PrepareEarly,
    PrepareFeatures,
)

CHUNK_BYTES = 600_000  # a few seconds on a laptop
FIRST_CHUNK_BYTES = 200_000
MOST_CHUNK_BYTES, CHUNK_SECONDS = 6_000_000, 1.0
LARGE_BYTES = 5_000_000  # from which a corpus gets early features before any study asks
GROWTH = 4  # of the vectors, from one early feature set to the next
log = logging.getLogger(__name__)


def next_chunk_bytes(size: int, seconds: float) -> int:
    """Chunks grow while they take less than a second, or a GPU would mostly wait for the store."""
    growth = CHUNK_SECONDS / max(seconds, CHUNK_SECONDS / 2)
    return min(MOST_CHUNK_BYTES, max(CHUNK_BYTES, int(size * growth)))


@dataclass(frozen=True)
class Embedder:
    store: Store
    child: Child
    encoders: Encoders
    chunk_bytes: dict[str, int] = field(default_factory=dict)  # by corpus, on this worker

    def lead(self, job: EmbedCorpus, run: Run) -> None:
        while self._embed_next(job.subject, run.job.id, run):
            if self.others_wait():
                raise Later  # a small job need not wait for the whole of a large one
        with run.commit() as tx:
            corpus = get_corpus(tx, job.subject)
            if corpus.embedded < corpus.documents:
                raise Later(next(iter(reservations(tx, corpus.id)), None))
            if corpus.documents:
                run.submit(tx, PrepareFeatures(subject=corpus.id, documents=corpus.documents))
            run.done(tx, corpus.url)

    def help(self, job: HelpEmbed, run: Run) -> None:
        while not self.others_wait() and self._embed_next(job.subject, job.lead, run):
            pass
        with run.commit() as tx:
            run.done(tx, f"/v1/jobs/{job.lead}")

    def prepare_early(self, job: PrepareEarly, run: Run) -> None:
        with run.commit() as tx:
            corpus, seen = get_corpus(tx, job.subject), seen_rows(tx, job.subject)
            if not corpus.embedded and active_job(tx, corpus.id, EmbedCorpus):
                raise Later(pause=CLOCKS_APART.total_seconds() + 0.5)
            rows = self._reserve(tx, corpus, seen[self._waiting(tx, corpus)[seen]], run)
            # The study's descriptions come next, and should find their encoder loaded.
            run.submit(tx, EncodeTexts(subject=corpus.id, texts=[], as_query=False))
        if len(rows):
            self._embed(corpus, rows, run)
        if 0 < corpus.embedded + len(rows) < corpus.documents:
            Preparer(self.store, self.child).add(corpus.id, corpus.documents, run)
        with run.commit() as tx:
            run.done(tx, corpus.url)

    def others_wait(self) -> bool:
        with self.store.database.read() as tx:
            return bool(next_ready(tx, "embedding", jobs.c.kind != HelpEmbed.__name__))

    def _embed_next(self, corpus_id: str, lead_id: str, run: Run) -> bool:
        """Embed documents that no worker has taken. Returns whether more may be left."""
        with self.store.database.read() as tx:  # outside the writers' lock, since it reads labels
            corpus = get_corpus(tx, corpus_id)
            order = next_rows(tx, self.store.folder, corpus_id, self._waiting(tx, corpus))
        with run.commit() as tx:
            if (lead := get_job(tx, lead_id)).cancel or lead.state not in ACTIVE:
                return False
            waiting = self._waiting(tx, corpus := get_corpus(tx, corpus_id))
            rows = self._reserve(tx, corpus, order[waiting[order]], run)
            has_more = bool(waiting.sum() > len(rows))
            # One helper stands in the queue. A free worker takes it, and puts the next there.
            if has_more and not next_ready(tx, "embedding", jobs.c.subject == corpus_id):
                run.submit(tx, HelpEmbed(subject=corpus_id, lead=lead_id))
        if len(rows):
            self._embed(corpus, rows, run)
        with run.commit() as tx:
            corpus = get_corpus(tx, corpus_id)
            run.advance(tx, corpus.embedded / max(1, corpus.documents))
            if has_more and self._is_due_early(tx, corpus):
                run.submit(tx, PrepareEarly(subject=corpus_id))
        return has_more

    def _waiting(self, tx: Connection, corpus: Corpus) -> Mask:
        waiting = ~open_vectors(tx, self.store.folder, corpus).stored
        for rows in reservations(tx, corpus.id).values():
            waiting[rows] = False
        return waiting

    def _reserve(self, tx: Connection, corpus: Corpus, order: Rows, run: Run) -> Rows:
        documents = open_documents(tx, self.store.folder, corpus)
        size = self.chunk_bytes.get(corpus.id, CHUNK_BYTES)
        rows = within(order, documents, size if corpus.embedded else FIRST_CHUNK_BYTES)
        run.reserve(tx, rows.tolist() or None)
        return rows

    def _embed(self, corpus: Corpus, rows: Rows, run: Run) -> None:
        with self.store.database.read() as tx:
            texts = open_documents(tx, self.store.folder, corpus).texts.gather(rows)
        size, start = int(texts.str.len_bytes().sum()), time.monotonic()
        vectors = self.child.call(self.encoders.embed, corpus.encoding(), texts.to_list())
        self.chunk_bytes[corpus.id] = next_chunk_bytes(size, time.monotonic() - start)
        report = self.child.call(self.encoders.engine, corpus.encoding())
        if report.engine_note and report.engine_note != corpus.engine_note:
            log.warning("Corpus %s: %s", corpus.id, report.engine_note)
        chunk_id = write_chunk(self.store.folder, corpus.id, vectors)
        with run.commit() as tx:
            record_chunk(tx, corpus.id, chunk_id, rows)
            update_corpus(tx, corpus.id, engine=report.engine, engine_note=report.engine_note)
            run.reserve(tx, None)

    def _is_due_early(self, tx: Connection, corpus: Corpus) -> bool:
        """Past half of the corpus, the final features are near."""
        if active_job(tx, corpus.id, PrepareEarly) or 2 * corpus.embedded > corpus.documents:
            return False
        latest = latest_feature_set(tx, self.store.folder, corpus.id, early=True)
        if latest is None:
            texts = open_documents(tx, self.store.folder, corpus).texts
            return bool(texts.str.len_bytes().cast(int).sum() >= LARGE_BYTES)
        embedded = latest.documents - latest.unembedded
        return latest.unembedded > 0 and corpus.embedded >= GROWTH * embedded
