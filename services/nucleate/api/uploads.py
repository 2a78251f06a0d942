"""A table that is sent as a file, and a look at it before it is imported."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from litestar import post
from litestar.datastructures import UploadFile
from litestar.params import MultipartBody
from pydantic import ConfigDict, Field, WithJsonSchema

from nucleate.api.access import Caller, routes_in
from nucleate.api.context import Call
from nucleate.api.errors import MAX_UPLOAD_BYTES
from nucleate.files.labels import ID_NAMES, LabelFile, read_labels
from nucleate.files.preview import Preview, preview
from nucleate.files.table import Layout, tidy
from nucleate.problems import Refused
from nucleate.studies.requests import Body
from nucleate.studies.study import Study
from nucleate.tasks.uploads import save


class TableUpload(Body):
    model_config = ConfigDict(arbitrary_types_allowed=True)

    file: Annotated[UploadFile, WithJsonSchema({"type": "string", "format": "binary"})]
    id_column: Annotated[str, Field(description="By default the column named id, if any.")] = ""
    encoding: Annotated[str, Field(max_length=50)] = "utf-8"
    header: Annotated[bool, Field(description="If false, columns are named 1, 2, ...")] = True
    separator: Annotated[
        str, Field(pattern='^([^"\r\n]|tab|)$', description="By default found from the file.")
    ] = ""
    sheet: Annotated[
        str, Field(description="Or R object; by default the one with the columns.")
    ] = ""
    time_zone: Annotated[
        str, Field(max_length=100, description="Of R's times that name none, like Europe/Berlin.")
    ] = ""
    raw_text: Annotated[
        bool, Field(description="Keep HTML, escapes, lists and single quotes as the file has them.")
    ] = False

    @property
    def filename(self) -> str:
        return tidy(self.file.filename)[-200:]

    def layout(self) -> Layout:
        return Layout(
            id_column=self.id_column or None,
            encoding=self.encoding or "utf-8",
            header=self.header,
            separator=self.separator.replace("tab", "\t") or None,
            sheet=self.sheet or None,
            time_zone=self.time_zone or None,
            raw_text=self.raw_text,
        )


def read_now[T](call: Call, upload: TableUpload, read: Callable[[Path, str], T]) -> tuple[T, str]:
    """What `read` makes of the file's path and name, in another process; and the file's SHA-256."""
    path = call.service.store.folder.draft()
    try:
        sha256 = save(upload.file.file, path)
        return call.service.reader.call(read, path, upload.filename), sha256
    except BrokenExecutor:
        raise Refused(f"{upload.filename} cannot be read.", "Save it again, as CSV.") from None
    finally:
        path.unlink(missing_ok=True)


def read_answers(
    call: Call,
    study: Study,
    upload: TableUpload,
    coder: str | None,
    category: str,
    as_scores: bool = False,
    text: str | None = None,
) -> tuple[LabelFile, str]:
    """A file of answers on a study's concepts, with the columns of its coders and categories."""
    concepts = {key: number for key, number in study.numbers.items() if number in study.active}
    marks = [upload.id_column] if upload.id_column else [*ID_NAMES, *filter(None, [text])]
    read = partial(
        read_labels,
        layout=replace(upload.layout(), header_names=marks),
        concepts=concepts,
        coder_column=coder or None,
        category_column=category or None,
        as_scores=as_scores,
        text_column=text,
    )
    return read_now(call, upload, read)


@post("/previews", status_code=200, request_max_body_size=MAX_UPLOAD_BYTES, sync_to_thread=True)
def preview_file(call: Caller, data: MultipartBody[TableUpload]) -> Preview:
    """A file's columns and first rows. Nothing is kept."""
    return read_now(call, data, partial(preview, layout=data.layout()))[0]


router = routes_in(globals(), "", "corpora")
