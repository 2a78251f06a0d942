"""Lists come in pages, and tables also whole, as a file."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Annotated, Any

import numpy as np
import polars as pl
from litestar import Response
from litestar.di import NamedDependency
from litestar.params import QueryParameter, SkipValidation
from litestar.response import Stream
from sqlalchemy import Connection, Row, Select

from nucleate.api.access import Caller
from nucleate.files.export import MEDIA_TYPES, Export, Format, check_fits_excel, export
from nucleate.store.folder import Folder

FIRST_SLICE, SLICE_BYTES = 200, 4_000_000


@dataclass(frozen=True)
class Page[T]:
    """Pass `next` as `cursor` for the next page; it is null on the last."""

    items: list[T]
    next: str | None


@dataclass(frozen=True)
class Window:
    start: int
    limit: int

    def page[T](self, items: list[T], has_more: bool) -> Page[T]:
        return Page(items, str(self.start + self.limit) if has_more else None)

    def part_of[T](self, items: list[T]) -> Page[T]:
        stop = self.start + self.limit
        return self.page(items[self.start : stop], len(items) > stop)

    def of_table[T](self, table: pl.DataFrame, make: Callable[[pl.DataFrame], list[T]]) -> Page[T]:
        some = table.slice(min(self.start, len(table)), self.limit)
        return self.page(make(some), len(table) > self.start + self.limit)

    def of[T](self, tx: Connection, query: Select[Any], make: Callable[[Row[Any]], T]) -> Page[T]:
        return self.of_all(tx, query, lambda rows: list(map(make, rows)))

    def of_all[T](
        self, tx: Connection, query: Select[Any], make: Callable[[Sequence[Row[Any]]], list[T]]
    ) -> Page[T]:
        columns = query.selected_columns
        query = query.order_by(columns.created_at, columns.id)
        rows = tx.execute(query.offset(self.start).limit(self.limit + 1)).all()
        return self.page(make(rows[: self.limit]), len(rows) > self.limit)


@dataclass(frozen=True)
class TableView:
    window: Window
    form: Format | None
    verbatim: bool
    scratch: Path

    def of(self, name: str, table: Export) -> Response[Any]:
        if self.form is None:
            start = min(self.window.start, table.length)
            stop = min(start + self.window.limit, table.length)
            rows = table.take(np.arange(start, stop)).to_dicts()
            return Response(self.window.page(rows, stop < table.length))
        first = table.take(np.arange(min(FIRST_SLICE, table.length)))
        size = max(1, int(SLICE_BYTES * FIRST_SLICE / (first.estimated_size() + 1)))
        rest = (
            table.take(np.arange(start, min(start + size, table.length)))
            for start in range(FIRST_SLICE, table.length, size)
        )
        blocks = export(chain([first], rest), self.form, self.verbatim, self.scratch)
        if self.form == "xlsx":  # a refusal must come before the answer has begun
            check_fits_excel(table.length, first.width)
            blocks = chain([next(blocks)], blocks)
        return Stream(
            blocks,
            media_type=MEDIA_TYPES[self.form],
            headers=download(f"{name}.{self.form}"),
        )


def download(filename: str) -> dict[str, str]:
    """The name is always ours, never a user's."""
    return {"Content-Disposition": f'attachment; filename="{filename}"'}


def zipped(folder: Folder, filename: str, write: Callable[[IO[bytes]], None]) -> Stream:
    """An archive, written to the private folder first, since it may be large."""
    file = tempfile.TemporaryFile(dir=folder.scratch)  # noqa: SIM115
    write(file)

    def blocks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from iter(partial(file.read, 2**20), b"")

    return Stream(blocks(), media_type="application/zip", headers=download(filename))


async def provide_window(
    limit: Annotated[int, QueryParameter(ge=1, le=10_000)] = 100,
    cursor: Annotated[str, QueryParameter(pattern="^[0-9]{1,15}$")] = "0",
) -> Window:
    return Window(int(cursor), limit)


Paging = NamedDependency[SkipValidation[Window]]


async def provide_view(
    call: Caller,
    window: Paging,
    form: Annotated[
        Format | None, QueryParameter(name="format", description="The whole table, as a file.")
    ] = None,
    verbatim: Annotated[
        bool, QueryParameter(description="CSV without the guard against spreadsheet formulas.")
    ] = False,
) -> TableView:
    return TableView(window, form, verbatim, call.service.store.folder.scratch)


View = NamedDependency[SkipValidation[TableView]]
