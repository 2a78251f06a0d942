"""The record of how the nucleus was found: each search, its hits, and what was read of them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from sqlalchemy import Connection, exists, func, select

from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.problems import Missing
from nucleate.store.database import from_row, insert
from nucleate.store.documents import Documents
from nucleate.store.tables import batches, label_log, searches
from nucleate.studies.assignments import open_rows
from nucleate.studies.filters import selected
from nucleate.studies.items import Item, items_of, one_of_each_text
from nucleate.studies.keywords import matching
from nucleate.studies.labels import answered, current_labels
from nucleate.studies.requests import NewSearch
from nucleate.studies.study import Study


@dataclass(frozen=True)
class Hit(Item):
    similarity: float | None


@dataclass(frozen=True)
class SearchRecord:
    """`matches` counts all that a keyword search found; `read` hits were answered, `found` yes."""

    id: str
    asked_by: str
    request: dict[str, Any]
    matches: int | None
    read: int
    found: int
    created_at: datetime


@dataclass(frozen=True)
class Search(SearchRecord):
    items: list[Hit]


@dataclass(frozen=True)
class Found:
    rows: Rows
    similarities: Floats | None = None
    matches: int | None = None


def worth_showing(
    tx: Connection, study: Study, documents: Documents, request: NewSearch, wanted: Mask
) -> Mask:
    if request.unread:
        read = answered(current_labels(tx, study), documents.originals, len(study.concepts))
        concept = request.concept
        wanted = wanted & ~(read[:, study.number_of(concept)] if concept else read.any(axis=1))
    wanted = wanted.copy()
    wanted[list(open_rows(tx, study, batches.c.validation_id.is_not(None)))] = False
    return one_of_each_text(wanted, documents.originals)


def by_keywords(tx: Connection, study: Study, documents: Documents, request: NewSearch) -> Found:
    """Matches in a seeded random order, since a nucleus should be varied."""
    wanted = selected(documents, request.where)
    if request.keywords:
        wanted &= matching(documents.texts, request.keywords)
    order = np.random.default_rng(study.seed).permutation(len(documents))
    rows = order[worth_showing(tx, study, documents, request, wanted)[order]]
    return Found(rows[: request.size], matches=int(wanted.sum()))


def record_search(
    tx: Connection, study: Study, asked_by: str, request: NewSearch, found: Found
) -> str:
    similarities = (
        [None] * len(found.rows) if found.similarities is None else found.similarities.tolist()
    )
    search_id: str = insert(
        tx,
        searches,
        study_id=study.id,
        asked_by=asked_by,
        request=request.model_dump(exclude_none=True),
        concept=study.number_of(request.concept) if request.concept else None,
        matches=found.matches,
        hits=list(zip(found.rows.tolist(), similarities, strict=True)),
    ).id
    return search_id


def _reads(*conditions: Any) -> Any:
    own = (label_log.c.study_id == searches.c.study_id, label_log.c.search_id == searches.c.id)
    return select(func.count(label_log.c.row.distinct())).where(*own, *conditions).scalar_subquery()


_later = label_log.alias().c
_is_last = ~exists().where(
    *(_later[name] == label_log.c[name] for name in ("study_id", "row", "concept", "search_id")),
    _later.number > label_log.c.number,
)
SEARCHES = select(
    searches, _reads().label("read"), _reads(label_log.c.answer == "yes", _is_last).label("found")
)


def get_search(tx: Connection, study: Study, documents: Documents, search_id: str) -> Search:
    row = tx.execute(SEARCHES.where(searches.c.id == search_id)).first()
    if row is None or row.study_id != study.id:
        raise Missing("search", search_id)
    items = items_of(documents, np.array([hit[0] for hit in row.hits], np.int64))
    hits = [Hit(**item, similarity=hit[1]) for item, hit in zip(items, row.hits, strict=True)]
    return from_row(Search, row, items=hits)
