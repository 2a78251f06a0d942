"""The order in which documents are embedded, so that a study can start before the end."""

import numpy as np
from sqlalchemy import Connection, select

from nucleate.labels.views import current_labels
from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.models.records import latest_scores
from nucleate.store.documents import Documents
from nucleate.store.folder import Folder
from nucleate.store.tables import searches, studies
from nucleate.studies.study import get_study

MAX_DOCUMENTS = 8_192
MAX_HITS = 100  # of a search; few read on beyond them


def seen_rows(tx: Connection, corpus_id: str) -> Rows:
    """The documents that are labelled in a study of the corpus, or that a search has shown."""
    rows: list[int] = []
    for study_id in _studies_of(tx, corpus_id):
        rows += current_labels(tx, get_study(tx, study_id))["row"].to_list()
        for hits in tx.scalars(select(searches.c.hits).filter_by(study_id=study_id)):
            rows += [row for row, _ in hits[:MAX_HITS]]
    return np.unique(np.array(rows, np.int64))


def next_rows(tx: Connection, folder: Folder, corpus_id: str, waiting: Mask) -> Rows:
    """What has been seen; then in turns the likeliest positive and a random document."""
    rows, seen = np.flatnonzero(waiting), seen_rows(tx, corpus_id)
    count = min(len(rows), MAX_DOCUMENTS)
    order = np.random.default_rng(len(rows)).choice(rows, count, replace=False)
    if (likelihood := _likelihood(tx, folder, corpus_id, len(waiting))) is not None:
        likeliest = rows[np.argsort(-likelihood[rows], kind="stable")[:count]]
        order = np.column_stack([likeliest, order]).ravel()
    order = np.concatenate([seen[waiting[seen]], order])
    return order[np.sort(np.unique(order, return_index=True)[1])][:MAX_DOCUMENTS]


def within(rows: Rows, documents: Documents, size: int, each: int | None = None) -> Rows:
    """The first rows that have `size` bytes of text, counting at most `each` of one; sorted."""
    lengths = documents.texts.gather(rows).str.len_bytes().clip(upper_bound=each or size)
    return np.sort(rows[: np.searchsorted(lengths.cum_sum(), size) + 1])


def _likelihood(tx: Connection, folder: Folder, corpus_id: str, documents: int) -> Floats | None:
    """The largest log-odds that any study's latest model gives each document."""
    best = np.full(documents, -np.inf)
    for study_id in _studies_of(tx, corpus_id):
        if (logits := latest_scores(folder, study_id)) is not None:
            own = best[: len(logits)]
            np.fmax(own, logits[:documents].max(axis=1), out=own)
    return best if np.isfinite(best).any() else None


def _studies_of(tx: Connection, corpus_id: str) -> list[str]:
    return list(tx.scalars(select(studies.c.id).filter_by(corpus_id=corpus_id)))
