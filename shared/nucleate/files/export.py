"""Write a table as CSV, JSON Lines, Parquet or an Excel workbook, a slice at a time."""

import io
import math
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Literal, Self

import polars as pl
lazy import pyarrow.parquet as pq
lazy import xlsxwriter

from nucleate.methods.arrays import Rows
from nucleate.problems import Refused, quoted

Format = Literal["csv", "jsonl", "parquet", "xlsx"]
MEDIA_TYPES: dict[Format, str] = {
    "csv": "text/csv",
    "jsonl": "application/x-ndjson",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
# What a spreadsheet would run. A lone word or number after a sign, as ids often are, is harmless.
FORMULA = r"(?:[=\t\r]|[-+@](?s:.*)[^\w.-])"
# A cell that looks guarded already is guarded too, so that the guard can always be taken off.
TO_GUARD = rf"^('*{FORMULA})"
GUARDED = rf"^'('*{FORMULA}(?s:.*))$"  # group 1 is the cell as it was
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS, EXCEL_DIGITS = 1_048_575, 16_384, 32_767, 15
OTHER_FORMATS = "Ask for csv, jsonl or parquet."


def export(
    slices: Iterable[pl.DataFrame], form: Format, verbatim: bool, scratch: Path | None = None
) -> Iterator[bytes]:
    """There is at least one slice, so that an empty table still has its columns.

    A workbook is built in `scratch`, and is refused, if at all, before its first block.
    """
    if form in ("parquet", "xlsx"):
        yield from _parquet(slices) if form == "parquet" else _workbook(slices, scratch)
        return
    for number, rows in enumerate(slices):
        content = io.BytesIO()
        if form == "jsonl":
            rows.write_ndjson(content)
        else:
            rows = _flat(rows)
            rows = rows if verbatim else _without_formulas(rows)
            rows.write_csv(
                content, include_header=number == 0, include_bom=not (number or verbatim)
            )
        yield content.getvalue()


def _flat(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(
        pl.format("[{}]", pl.col(name).cast(pl.List(pl.String)).list.join(",")).alias(name)
        for name, kind in rows.schema.items()
        if kind.is_nested()
    )


def _without_formulas(rows: pl.DataFrame) -> pl.DataFrame:
    names = pl.Series(rows.columns).str.replace(TO_GUARD, "'$1")
    risky = [column.name for column in rows if _may_hold_formula(column)]
    rows = rows.with_columns(
        rows[name].cast(pl.String).str.replace(TO_GUARD, "'$1") for name in risky
    )
    return rows.rename(dict(zip(rows.columns, names, strict=True)))


def _may_hold_formula(column: pl.Series) -> bool:
    texts = column.dtype.categories if isinstance(column.dtype, pl.Enum) else column
    if texts.dtype != pl.String:
        return False
    return texts.cast(pl.Binary).bin.get(0, null_on_oob=True).is_in(list(b"=\t\r-+@'")).any()


def _parquet(slices: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    content, writer = io.BytesIO(), None
    for rows in slices:
        table = rows.to_arrow()
        choices = [name for name, kind in rows.schema.items() if kind == pl.Enum]
        writer = writer or pq.ParquetWriter(
            content,
            table.schema,
            use_dictionary=choices,
            store_schema=not choices,  # so that readers see strings, and not factors
            write_statistics=False,
        )
        if len(table):  # some readers fail on a group without rows
            writer.write_table(table)
        yield content.getvalue()
        content.seek(0)
        content.truncate()
    if writer is not None:
        writer.close()
    yield content.getvalue()


def check_fits_excel(rows: int, columns: int) -> None:
    for count, most, what in [(rows, EXCEL_ROWS, "rows"), (columns, EXCEL_COLUMNS, "columns")]:
        if count > most:
            raise Refused(f"The table has more {what} than Excel's {most:,}.", OTHER_FORMATS)


def _workbook(slices: Iterable[pl.DataFrame], scratch: Path | None) -> Iterator[bytes]:
    with tempfile.TemporaryFile(dir=scratch) as file:
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
            with xlsxwriter.Workbook(file, options) as book:
                _fill(book.add_worksheet(), slices)
        file.seek(0)
        yield from iter(partial(file.read, 2**20), b"")


def _fill(sheet: Any, slices: Iterable[pl.DataFrame]) -> None:
    sheet.freeze_panes(1, 0)
    row = 0
    for rows in slices:
        check_fits_excel(max(row - 1, 0) + rows.height, rows.width)
        header = [] if row else [rows.columns]
        for cells in chain(header, _flat(rows).iter_rows()):
            for column, cell in enumerate(cells):
                if isinstance(cell, str) and len(cell.encode("utf-16-le")) > 2 * EXCEL_CHARACTERS:
                    raise Refused(
                        f"Row {row:,} ({quoted(str(cells[0]))}) has more in the column "
                        f"{quoted(rows.columns[column])} than the {EXCEL_CHARACTERS:,} characters "
                        "of a cell in Excel.",
                        OTHER_FORMATS,
                    )
                _write(sheet, row, column, cell)
            row += 1


def _write(sheet: Any, row: int, column: int, cell: Any) -> None:
    match cell:
        case None:
            pass
        case bool():
            sheet.write_boolean(row, column, cell)
        case int() if abs(cell) < 10**EXCEL_DIGITS:
            sheet.write_number(row, column, cell)
        case float() if math.isfinite(cell):
            sheet.write_number(row, column, cell)
        case str() if cell.startswith("<r>") and cell.endswith("</r>"):
            # Whole, the library would take it for its own markup.
            sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
        case _:
            sheet.write_string(row, column, str(cell))


@dataclass(frozen=True)
class Export:
    """A table whose rows are made when they are asked for."""

    length: int
    take: Callable[[Rows], pl.DataFrame]

    @classmethod
    def of(cls, table: pl.DataFrame) -> Self:
        return cls(len(table), lambda positions: table[positions])
