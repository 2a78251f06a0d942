"""The stronger encoder reads a corpus in the background, at the lowest priority."""

import logging
from dataclasses import asdict, dataclass, replace

from sqlalchemy import Connection

from nucleate.embedding.preparing import MIN_STRONGER, Preparer
from nucleate.embedding.priority import next_rows, within
from nucleate.embedding.work import Encoders
from nucleate.encoders.choice import OPENING
from nucleate.jobs.child import Child
from nucleate.jobs.running import Later, Run
from nucleate.jobs.table import active_job, next_ready
from nucleate.problems import Problem
from nucleate.store.access import Store
from nucleate.store.corpora import Corpus, Stronger, get_corpus, update_corpus
from nucleate.store.documents import open_documents
from nucleate.store.feature_sets import latest_feature_set
from nucleate.store.quota import check_room
from nucleate.store.vector_files import open_stronger, record_stronger_chunk, write_chunk
from nucleate.tasks.payloads import EmbedCorpus, PrepareFeatures, Strengthen

CHUNK_BYTES = 200_000
GROWTH = 4  # of the documents read, from one feature set to the next
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Strengthener:
    store: Store
    child: Child
    encoders: Encoders

    def strengthen(self, job: Strengthen, run: Run) -> None:
        try:
            while self._step(job.subject, run):
                with self.store.database.read() as tx:
                    if next_ready(tx, "strengthening"):
                        raise Later  # corpora take turns
        except Problem as problem:
            with run.commit() as tx:
                _update(tx, get_corpus(tx, job.subject), note=str(problem))
            log.warning("Corpus %s has no stronger features: %s", job.subject, problem)
            raise

    def _step(self, corpus_id: str, run: Run) -> bool:
        """Returns whether more is left."""
        folder = self.store.folder
        with run.commit() as tx:
            for first in (EmbedCorpus, PrepareFeatures):
                if other := active_job(tx, corpus_id, first):
                    raise Later(other)
            corpus, latest = get_corpus(tx, corpus_id), latest_feature_set(tx, folder, corpus_id)
            if latest is None or latest.stronger >= latest.documents:
                run.done(tx, corpus.url)
                return False
            run.advance(tx, (read := corpus.stronger_embedded) / latest.documents)
        if read >= min(latest.documents, max(MIN_STRONGER, GROWTH * latest.stronger)):
            Preparer(self.store, self.child).add(corpus_id, latest.documents, run)
        else:
            self._read_chunk(corpus, latest.documents, run)
        return True

    def _read_chunk(self, corpus: Corpus, count: int, run: Run) -> None:
        folder, stronger = self.store.folder, self._loaded(corpus)
        with self.store.database.read() as tx:
            waiting = ~open_stronger(tx, folder, corpus, corpus.stronger_embedded).stored
            waiting[count:] = False
            documents = open_documents(tx, folder, corpus)
            rows = within(
                next_rows(tx, folder, corpus.id, waiting), documents, CHUNK_BYTES, OPENING
            )
            check_room(tx, self.store, corpus.lab, 4 * stronger.dimensions * len(rows))
        texts = documents.texts.gather(rows).to_list()
        vectors = self.child.call(self.encoders.embed, stronger.encoding(), texts)
        chunk_id = write_chunk(folder, corpus.id, vectors)
        with run.commit() as tx:
            record_stronger_chunk(tx, corpus, chunk_id, rows)
            _update(tx, corpus, **asdict(stronger))

    def _loaded(self, corpus: Corpus) -> Stronger:
        stronger = corpus.stronger
        assert stronger
        if stronger.revision is None:
            revision = self.child.call(self.encoders.revision, stronger.encoder)
            stronger = replace(stronger, revision=revision)
        report = self.child.call(self.encoders.engine, stronger.encoding())
        return replace(
            stronger,
            precision=stronger.precision or report.precision,
            dimensions=self.child.call(self.encoders.embed, stronger.encoding(), []).shape[1],
            note=report.engine_note,
        )


def _update(tx: Connection, corpus: Corpus, **values: object) -> None:
    assert corpus.stronger
    update_corpus(tx, corpus.id, stronger=asdict(corpus.stronger) | values)
