"""Labels from a file."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Annotated, Any

from litestar import get, post
from litestar.params import FromPath, MultipartBody
from pydantic import Field
from sqlalchemy import Connection, Row

from nucleate.api.access import Caller, routes_in
from nucleate.api.pages import Page, Paging
from nucleate.api.uploads import TableUpload, read_answers
from nucleate.coding.label_imports import Effect, imports_in_force, label_imports_of, plan, record
from nucleate.store.database import from_row
from nucleate.studies.requests import Note


class LabelUpload(TableUpload):
    id_column: Annotated[str, Field(description="By default document_id or id.")] = ""
    coder: Annotated[Note, Field(max_length=200, description="Whose labels they are.")] = ""
    coder_column: Annotated[str, Field(description="By default the column named coder.")] = ""
    category_column: Annotated[str, Field(description="Holds the names of concepts.")] = ""
    source: Annotated[Note, Field(description="Where the labels come from.")] = ""
    outside_examples: Annotated[
        bool, Field(description="Take texts that are not in the corpus as outside examples.")
    ] = False
    text_column: Annotated[str, Field(description="Holds the texts, for outside_examples.")] = (
        "text"
    )
    preview: Annotated[bool, Field(description="Only say what would change.")] = False


@dataclass(frozen=True)
class LabelImport:
    """A preview has no id. It is `in_force` while any of its answers is not withdrawn."""

    id: str | None
    filename: str
    sha256: str
    source: str | None
    effect: Effect
    created_at: datetime | None
    in_force: bool


@post("/", sync_to_thread=True)
def import_labels(
    call: Caller, study_id: FromPath[str], data: MultipartBody[LabelUpload]
) -> LabelImport:
    """All of the file's answers are stored, or none. A blank cell stays not asked."""
    with call.read() as tx:
        study = call.study(tx, study_id)
    text = (data.text_column or "text") if data.outside_examples else None
    columns = data.coder_column, data.category_column
    file, sha256 = read_answers(call, study, data, *columns, text=text)
    planned = partial(
        plan, file=file, coder=data.coder or None, source=data.source or data.filename
    )
    about: dict[str, Any] = {
        "filename": data.filename,
        "sha256": sha256,
        "source": data.source or None,
    }
    if data.preview:
        effect = call.of_study(study_id, planned).effect
        return LabelImport(None, effect=effect, created_at=None, in_force=False, **about)

    def add(tx: Connection) -> str:
        study = call.study(tx, study_id)
        documents = call.documents(tx, study.corpus_id)
        return record(tx, study, call.account, planned(tx, study, documents), **about)

    import_id = call.once((sha256, data.model_dump(exclude={"file"})), add, study_id)
    with call.read() as tx:
        study = call.study(tx, study_id)
        own = tx.execute(label_imports_of(study).filter_by(id=import_id)).one()
        return _shown(imports_in_force(tx, study), own)


@get("/", sync_to_thread=True)
def list_label_imports(call: Caller, study_id: FromPath[str], window: Paging) -> Page[LabelImport]:
    with call.read() as tx:
        study = call.study(tx, study_id)
        return window.of(tx, label_imports_of(study), partial(_shown, imports_in_force(tx, study)))


def _shown(in_force: set[str], row: Row[Any]) -> LabelImport:
    return from_row(LabelImport, row, effect=Effect(**row.effect), in_force=row.id in in_force)


router = routes_in(globals(), "/studies/{study_id:str}/label-imports", "labels")
