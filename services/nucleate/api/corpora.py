"""Corpora, their documents and their vectors."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl
from litestar import Response, get, post
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter
from pydantic import BaseModel, ConfigDict, Field

from nucleate.api.access import Caller, routes_in
from nucleate.api.pages import Page, Paging, View
from nucleate.encoders.choice import DEFAULTS, Pooling, Precision
from nucleate.files.export import Export
from nucleate.jobs.table import active_job
from nucleate.methods.arrays import Rows
from nucleate.problems import Conflict, Forbidden
from nucleate.store.corpora import CORPORA, Corpus, corpus_of, create_corpus
from nucleate.store.feature_sets import FeaturesLost, latest_feature_set
from nucleate.store.vector_files import open_stronger, open_vectors
from nucleate.studies.requests import Body, Name, Query
from nucleate.tasks.payloads import EmbedCorpus, RebuildFeatures, Strengthen


class NewCorpus(Body):
    name: Name
    encoder: Annotated[
        Query | None,
        Field(description="A sentence-transformers model or folder; by default by language."),
    ] = None
    pooling: Pooling = "windows"
    precision: Annotated[
        Precision | None, Field(description="Of the encoder; by default the fastest.")
    ] = None
    lab: Annotated[Name | None, Field(description="By default the caller's.")] = None


@dataclass(frozen=True)
class CorpusState(Corpus):
    """`embedding` says whether a job is at work on it, and `strengthening` the stronger encoder."""

    embedding: bool
    strengthening: bool


class Document(BaseModel):
    """Its other fields are the corpus's metadata columns."""

    model_config = ConfigDict(extra="allow")
    id: str
    text: str


@dataclass(frozen=True)
class Vector:
    document_id: str
    vector: list[float]


@dataclass(frozen=True)
class Copy:
    document_id: str
    group: str
    size: int


@dataclass(frozen=True)
class ColumnValue:
    value: str | None
    documents: int


@post("/", sync_to_thread=True)
def add_corpus(call: Caller, data: JSONBody[NewCorpus]) -> Corpus:
    lab = data.lab or call.account.lab
    if not call.account.sees(lab):
        raise Forbidden("A lead makes corpora only in their own lab.", "Leave out `lab`.")
    call.check_model(data.encoder, *DEFAULTS)
    id_ = call.once(
        data,
        lambda tx: create_corpus(
            tx, lab, data.name, data.encoder, data.pooling, precision=data.precision
        ),
    )
    with call.read() as tx:
        return call.corpus(tx, id_)


@get("/", sync_to_thread=True)
def list_corpora(call: Caller, window: Paging) -> Page[Corpus]:
    with call.read() as tx:
        return window.of(tx, call.in_sight(CORPORA), corpus_of)


@get("/{corpus_id:str}", sync_to_thread=True)
def get_corpus(call: Caller, corpus_id: FromPath[str]) -> CorpusState:
    with call.read() as tx:
        corpus = call.corpus(tx, corpus_id)
        first, stronger = (active_job(tx, corpus.id, kind) for kind in (EmbedCorpus, Strengthen))
        return CorpusState(**vars(corpus), embedding=bool(first), strengthening=bool(stronger))


@get("/{corpus_id:str}/documents", sync_to_thread=True)
def list_documents(call: Caller, corpus_id: FromPath[str], view: View) -> Response[Page[Document]]:
    with call.read() as tx:
        documents = call.documents(tx, corpus_id)
    return view.of("documents", Export(len(documents), documents.table))


@get("/{corpus_id:str}/values", sync_to_thread=True)
def list_values(
    call: Caller, corpus_id: FromPath[str], column: FromQuery[str], view: View
) -> Response[Page[ColumnValue]]:
    """Those of a metadata column, the commonest first."""
    with call.read() as tx:
        documents = call.documents(tx, corpus_id)
    cells = documents.column(documents.column_named(column)).alias("value")
    counts = cells.value_counts(name="documents")
    return view.of("values", Export.of(counts.sort("documents", "value", descending=[True, False])))


@get("/{corpus_id:str}/vectors", sync_to_thread=True)
def list_vectors(
    call: Caller,
    corpus_id: FromPath[str],
    view: View,
    stronger: Annotated[bool, QueryParameter(description="The stronger encoder's.")] = False,
) -> Response[Page[Vector]]:
    """Those that are stored so far, at unit length. An empty text has zeros."""
    with call.read() as tx:
        folder, corpus = call.service.store.folder, call.corpus(tx, corpus_id)
        if stronger:
            vectors = open_stronger(tx, folder, corpus, corpus.stronger_embedded)
        else:
            vectors = open_vectors(tx, folder, corpus)
        ids = call.documents(tx, corpus_id).ids

    stored = np.flatnonzero(vectors.stored)

    def take(positions: Rows) -> pl.DataFrame:
        rows = stored[positions]
        some = vectors.take(rows) if len(stored) else np.zeros((0, 1), np.float32)
        return pl.DataFrame(
            {"document_id": ids.gather(rows), "vector": pl.Series(some).arr.to_list()}
        )

    return view.of("vectors", Export(len(stored), take))


@get("/{corpus_id:str}/copies", sync_to_thread=True)
def list_copies(call: Caller, corpus_id: FromPath[str], view: View) -> Response[Page[Copy]]:
    """Each document's group of exact and near copies, named after its first document."""
    with call.read() as tx:
        lab, ids = call.corpus(tx, corpus_id).lab, call.documents(tx, corpus_id).ids
        prepared = latest_feature_set(tx, call.service.store.folder, corpus_id)
    if prepared is None or prepared.documents < len(ids):
        raise Conflict(
            "The copies are not grouped yet.", "Ask again soon after the import is done."
        )
    try:
        groups = prepared.groups
    except FeaturesLost:
        call.submit(lab, RebuildFeatures(subject=corpus_id, feature_set_id=prepared.id))
        raise Conflict("The copies are being grouped anew.", "Ask again soon.") from None
    table = {"document_id": ids, "group": ids.gather(groups), "size": np.bincount(groups)[groups]}
    return view.of("copies", Export.of(pl.DataFrame(table)))


router = routes_in(globals(), "/corpora", "corpora")
