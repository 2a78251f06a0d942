"""The top of a table, so that its columns can be picked by eye."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from nucleate.files.formats import opened_table
from nucleate.files.table import PLACE, Layout
from nucleate.problems import Refused

ROWS, CHARACTERS = 5, 160


@dataclass(frozen=True)
class Preview:
    """Long cells are cut."""

    columns: list[str]
    rows: list[list[str]]


def preview(path: Path, filename: str, layout: Layout) -> Preview:
    with opened_table(path, filename, layout, path.parent) as table:
        if (first := next(iter(table.slices), None)) is None:
            raise Refused("The file has no rows.", "Export it again.")
        top = first.head(ROWS).select(pl.exclude(PLACE).str.head(CHARACTERS))
        return Preview(table.names, [list(row) for row in top.rows()])
