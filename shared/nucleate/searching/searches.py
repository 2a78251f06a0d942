"""The record of how the nucleus was found: each search, its hits, and what was read of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import polars as pl
from sqlalchemy import Connection, Row, Select, select

from nucleate.coding.assignments import open_rows
from nucleate.labels.log import counting
from nucleate.labels.views import answered, current_labels
from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.problems import Missing
from nucleate.searching.filters import selected
from nucleate.searching.keywords import marks_in, matching
from nucleate.searching.terms import Mark
from nucleate.store.database import from_row, insert
from nucleate.store.documents import Documents
from nucleate.store.tables import batches, searches
from nucleate.studies.items import Item, items_of, one_of_each_text
from nucleate.studies.requests import Answer, NewSearch
from nucleate.studies.study import Study


@dataclass(frozen=True)
class Hit(Item):
    similarity: float | None


@dataclass(frozen=True)
class MarkedHit(Hit):
    """With the places of the keywords, and its current `label` for the concept searched for."""

    marks: list[Mark]
    label: Answer | None


@dataclass(frozen=True)
class SearchRecord:
    """A search. Keywords had so many `matches`; `read` hits were answered, and `found` with yes."""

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


def showable(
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
    rows = order[showable(tx, study, documents, request, wanted)[order]]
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


def searches_of(study: Study) -> Select[Any]:
    return select(searches).filter_by(study_id=study.id)


def search_records(tx: Connection, study: Study, rows: Sequence[Row[Any]]) -> list[SearchRecord]:
    ids, records = [row.id for row in rows], []
    log = counting(tx, study, "search_id", "row", "concept", "answer", search_id=ids)
    log = log.unique(["search_id", "row", "concept"], keep="last")
    for row in rows:
        own = log.filter(search_id=row.id)
        read, found = (some["row"].n_unique() for some in (own, own.filter(answer="yes")))
        records.append(from_row(SearchRecord, row, read=read, found=found))
    return records


def get_search(
    tx: Connection, study: Study, documents: Documents, search_id: str, most: int | None = None
) -> Search:
    row = _search(tx, study, search_id)
    return Search(
        **vars(search_records(tx, study, [row])[0]), items=_hits(documents, row.hits[:most])
    )


def hits_of(tx: Connection, study: Study, search_id: str) -> pl.DataFrame:
    """With the `keywords` that found them, and the `concept` that they were sought for."""
    row = _search(tx, study, search_id)
    hits = pl.DataFrame(row.hits, {"row": pl.Int64, "similarity": pl.Float64}, orient="row")
    keywords = pl.lit(row.request.get("keywords"), pl.String)
    return hits.with_columns(keywords=keywords, concept=pl.lit(row.concept, pl.Int64))


def marked(
    tx: Connection, study: Study, documents: Documents, some: pl.DataFrame
) -> list[MarkedHit]:
    labels = some.join(current_labels(tx, study), ["row", "concept"], "left", maintain_order="left")
    marks = marks_in(documents.texts.gather(some["row"]), next(iter(some["keywords"]), None))
    hits = _hits(documents, some["row", "similarity"].rows())
    return [
        MarkedHit(**vars(hit), marks=own, label=label)
        for hit, own, label in zip(hits, marks, labels["answer"], strict=True)
    ]


def _search(tx: Connection, study: Study, search_id: str) -> Row[Any]:
    if (row := tx.execute(searches_of(study).filter_by(id=search_id)).first()) is None:
        raise Missing("search", search_id)
    return row


def _hits(documents: Documents, found: Sequence[Sequence[Any]]) -> list[Hit]:
    items = items_of(documents, np.array([hit[0] for hit in found], np.int64))
    return [Hit(**item, similarity=hit[1]) for item, hit in zip(items, found, strict=True)]
