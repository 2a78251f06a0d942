"""Take off the apostrophes that our CSV export puts before what a spreadsheet would run."""

import codecs
import mmap
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import polars as pl

from nucleate.files.export import FORMULA, GUARDED
from nucleate.files.table import KEEP_RAW, PLACE, Table


def unguarded(path: Path, read: Callable[[], Table]) -> Table:
    """Our export has a byte order mark and no bare formula. Other files keep their apostrophes."""
    if not _may_be_guarded(path):
        return read()
    cells, table = pl.exclude(PLACE), read()
    is_bare = cells.str.contains(f"^{FORMULA}") & cells.cast(pl.Float64, strict=False).is_null()
    names = pl.Series(table.columns, dtype=pl.String)
    has_guards = names.str.contains(GUARDED).any()
    for rows in table.slices:
        if rows.select(pl.any_horizontal(is_bare).any()).item():
            return read()
        has_guards |= rows.select(pl.any_horizontal(cells.str.contains(GUARDED)).any()).item()
    table = read()
    if has_guards:
        table.note(f"Apostrophes that guard against formulas were taken off. {KEEP_RAW}")
    return replace(
        table,
        columns=names.str.replace(GUARDED, "$1").to_list(),
        slices=(rows.with_columns(cells.str.replace(GUARDED, "$1")) for rows in table.slices),
    )


def _may_be_guarded(path: Path) -> bool:
    with path.open("rb") as file:
        if file.read(3) != codecs.BOM_UTF8:
            return False
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return bool(re.search(rb"""'(?<=[\n,;"\xbf]')'*[-=+@\t]""", content))
