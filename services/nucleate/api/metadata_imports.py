"""Metadata from a file, for documents that are in the corpus already."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Annotated, Any

from litestar import get, post
from litestar.params import FromPath, MultipartBody
from pydantic import Field, TypeAdapter, field_validator
from sqlalchemy import Connection, Row

from nucleate.api.access import Caller, routes_in
from nucleate.api.errors import MAX_UPLOAD_BYTES
from nucleate.api.pages import Page, Paging
from nucleate.api.uploads import TableUpload, read_now
from nucleate.files.metadata import read_metadata
from nucleate.files.table import MAX_COLUMNS
from nucleate.problems import Conflict, Refused
from nucleate.store import metadata_imports
from nucleate.store.database import from_row
from nucleate.store.metadata_imports import MetadataEffect, metadata_imports_of, plan
from nucleate.store.quota import check_room
from nucleate.tasks.metadata import check_no_validation_is_drawn


class MetadataUpload(TableUpload):
    by: Annotated[str, Field(description="The corpus's column to join by.")] = "id"
    id_column: Annotated[
        str, Field(description="The file's column of keys; by default the one named like `by`.")
    ] = ""
    columns: Annotated[
        list[str],
        Field(max_length=MAX_COLUMNS, description="Repeat it for each to take; by default all."),
    ] = []
    replace: Annotated[bool, Field(description="Allow values to change.")] = False
    preview: Annotated[bool, Field(description="Only say what would change.")] = False

    @field_validator("columns", mode="before")
    @classmethod
    def _as_list(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value


@dataclass(frozen=True)
class MetadataImport:
    """A preview has no id."""

    id: str | None
    filename: str
    sha256: str
    joined_by: str
    effect: MetadataEffect
    created_at: datetime | None


@post("/", request_max_body_size=MAX_UPLOAD_BYTES, sync_to_thread=True)
def import_metadata(
    call: Caller, corpus_id: FromPath[str], data: MultipartBody[MetadataUpload]
) -> MetadataImport:
    """Add or recode columns. Earlier validations keep the groups that they were drawn by."""
    store = call.service.store
    with call.read() as tx:
        seen = call.documents(tx, corpus_id)
    if not len(seen):
        raise Conflict("The corpus has no documents.", "Import them first.")
    by, wanted = seen.column_named(data.by or "id"), list(filter(None, data.columns))
    read = partial(read_metadata, layout=data.layout(), by=by, wanted=wanted)
    file, sha256 = read_now(call, data, read)
    about: dict[str, Any] = {"filename": data.filename, "sha256": sha256, "joined_by": by}
    if data.preview:
        return MetadataImport(None, effect=plan(seen, file, by), created_at=None, **about)

    # The join is made before the writers' lock, so that no label waits for it. A refusal waits
    # for the lock, since a repeated call must get its first answer.
    planned, draft = None, store.folder.draft()
    with suppress(Refused):
        planned = plan(seen, file, by)

    def add(tx: Connection) -> str:
        corpus, documents = call.corpus(tx, corpus_id), call.documents(tx, corpus_id)
        effect = planned if planned and documents is seen else plan(documents, file, by)
        if documents.columns != seen.columns:
            metadata_imports.spelt_as_in(documents, file).values.write_ipc(draft)
        if not data.replace:
            metadata_imports.check_nothing_is_replaced(effect)
        check_no_validation_is_drawn(tx, corpus)
        check_room(tx, store, corpus.lab, draft.stat().st_size)
        return metadata_imports.record(tx, store.folder, corpus, documents, draft, effect, **about)

    try:
        metadata_imports.spelt_as_in(seen, file).values.write_ipc(draft)
        import_id = call.once((sha256, data.model_dump(exclude={"file"})), add)
    finally:
        draft.unlink(missing_ok=True)
    with call.read() as tx:
        own = metadata_imports_of(call.corpus(tx, corpus_id))
        return _shown(tx.execute(own.filter_by(id=import_id)).one())


@get("/", sync_to_thread=True)
def list_metadata_imports(
    call: Caller, corpus_id: FromPath[str], window: Paging
) -> Page[MetadataImport]:
    with call.read() as tx:
        return window.of(tx, metadata_imports_of(call.corpus(tx, corpus_id)), _shown)


def _shown(row: Row[Any]) -> MetadataImport:
    effect = TypeAdapter(MetadataEffect).validate_python(row.effect)
    return from_row(MetadataImport, row, effect=effect)


router = routes_in(globals(), "/corpora/{corpus_id:str}/metadata-imports", "corpora")
