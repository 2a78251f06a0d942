"""Files into a corpus."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal

from litestar import get, post
from litestar.params import FromPath, JSONBody, MultipartBody
from pydantic import Field, field_validator
from sqlalchemy import Connection

from nucleate.api.access import Caller, routes_in
from nucleate.api.errors import MAX_UPLOAD_BYTES
from nucleate.api.jobs import Job
from nucleate.api.pages import Page, Paging
from nucleate.api.uploads import TableUpload
from nucleate.encoders.choice import DEFAULTS, Pooling, Precision
from nucleate.files.table import Layout
from nucleate.jobs.queues import Payload
from nucleate.problems import Conflict
from nucleate.store.corpora import Corpus, create_corpus, imports_of
from nucleate.store.database import from_row
from nucleate.store.quota import check_room
from nucleate.studies.requests import Body, Query
from nucleate.tasks.payloads import CopyCorpus, EmbedCorpus, SplitCorpus
from nucleate.tasks.uploads import new_import_id, receive


class Upload(TableUpload):
    text_column: Annotated[
        list[str], Field(max_length=20, description="Repeat it to join several columns.")
    ] = ["text"]
    number_rows: Annotated[bool, Field(description="Use 1, 2, 3, ... as ids.")] = False
    vector_column: Annotated[str, Field(description="Vectors computed elsewhere.")] = ""

    @field_validator("text_column", mode="before")
    @classmethod
    def _as_list(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    def layout(self) -> Layout:
        return replace(
            super().layout(),
            text_columns=[name for name in self.text_column if name] or ["text"],
            vector_column=self.vector_column or None,
            number_rows=self.number_rows,
        )


class NewUnits(Body):
    unit: Literal["paragraph", "sentence"]


class NewEncoding(Body):
    encoder: Query
    pooling: Pooling = "windows"
    precision: Precision | None = None


@dataclass(frozen=True)
class Import:
    """`notes` say what of the file was not taken as a document."""

    id: str
    filename: str
    sha256: str
    layout: dict[str, Any]
    documents: int
    notes: list[str]
    created_at: datetime


@post("/imports", status_code=202, request_max_body_size=MAX_UPLOAD_BYTES, sync_to_thread=True)
def import_file(call: Caller, corpus_id: FromPath[str], data: MultipartBody[Upload]) -> Job:
    """Append a file's documents. The job is done when their vectors are stored."""
    folder = call.service.store.folder
    with call.read() as tx:
        corpus = call.corpus(tx, corpus_id)
    if corpus.parent_id:
        raise Conflict(
            "This corpus holds the units of another.", "Append to that, and split it anew."
        )
    payload = receive(folder, corpus.id, data.file.file, data.filename, data.layout())
    job = None
    try:
        with call.read() as tx:
            size = (folder.uploads / payload.import_id).stat().st_size
            check_room(tx, call.service.store, corpus.lab, size)
        job_id = call.submit(corpus.lab, payload, (payload.sha256, payload.layout))
        with call.read() as tx:
            job = call.job(tx, job_id)
    finally:
        if job is None or job.payload.get("import_id") != payload.import_id:  # refused or repeated
            (folder.uploads / payload.import_id).unlink(missing_ok=True)
    return Job.of(job)


@get("/imports", sync_to_thread=True)
def list_imports(call: Caller, corpus_id: FromPath[str], window: Paging) -> Page[Import]:
    with call.read() as tx:
        own = imports_of(call.corpus(tx, corpus_id))
        return window.of(tx, own, partial(from_row, Import))


@post("/embeddings", status_code=202, sync_to_thread=True)
def resume_embedding(call: Caller, corpus_id: FromPath[str]) -> Job:
    """Embed what a cancelled or failed job left without vectors, of either encoder."""
    job = EmbedCorpus(subject=corpus_id)
    return Job.of(call.start(job, lambda tx: (call.corpus(tx, corpus_id).lab, job)))


@post("/units", status_code=202, sync_to_thread=True)
def split_corpus(call: Caller, corpus_id: FromPath[str], data: JSONBody[NewUnits]) -> Job:
    """Make a new corpus of this one's paragraphs or sentences, each with its `parent_id`."""

    def make(tx: Connection) -> tuple[str, Payload]:
        whole = _filled(call.corpus(tx, corpus_id))
        same = ("revision", "precision", "encoder_named", "language")
        link = {"unit": data.unit, "parent_id": whole.id} | {k: getattr(whole, k) for k in same}
        name = f"{whole.name} ({data.unit}s)"
        units = create_corpus(tx, whole.lab, name, whole.encoder, whole.pooling, **link)
        return whole.lab, SplitCorpus(subject=units, import_id=new_import_id(units))

    return Job.of(call.start(data, make))


@post("/encodings", status_code=202, sync_to_thread=True)
def embed_anew(call: Caller, corpus_id: FromPath[str], data: JSONBody[NewEncoding]) -> Job:
    """Make a new corpus of the same documents with another encoder. Studies can move to it."""
    call.check_model(data.encoder, *DEFAULTS)

    def make(tx: Connection) -> tuple[str, Payload]:
        old = _filled(call.corpus(tx, corpus_id))
        name = f"{old.name} ({data.encoder.rpartition('/')[2]}, {data.pooling})"
        same = {"unit": old.unit, "parent_id": old.parent_id, "language": old.language}
        new = create_corpus(
            tx, old.lab, name, data.encoder, data.pooling, precision=data.precision, **same
        )
        return old.lab, CopyCorpus(subject=new, source=old.id)

    return Job.of(call.start(data, make))


def _filled(corpus: Corpus) -> Corpus:
    if not corpus.documents:
        raise Conflict("The corpus has no documents.", "Import a file first.")
    return corpus


router = routes_in(globals(), "/corpora/{corpus_id:str}", "corpora")
