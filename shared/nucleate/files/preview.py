"""The top of a table, so that its columns can be picked by eye."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from nucleate.files.formats import opened_table
from nucleate.files.table import Layout, name_key
from nucleate.problems import Refused

ROWS, CHARACTERS = 5, 160


@dataclass(frozen=True)
class Preview:
    """Long cells are cut. The format may say which columns are the text and the id.

    With `may_lack_header`, nothing shows that the first row holds names and not a text.
    """

    columns: list[str]
    rows: list[list[str]]
    text_columns: list[str]
    id_column: str | None
    may_lack_header: bool
    notes: list[str]


def preview(path: Path, filename: str, layout: Layout) -> Preview:
    with opened_table(path, filename, layout, path.parent) as table:
        if (first := next(iter(table.slices), None)) is None:
            alone = (
                "If its only row is a text, say that it has no header row. Else export it again."
            )
            raise Refused("The file has no rows.", alone if table.columns else "Export it again.")
        names = {str(k): name for k, name in enumerate(table.names)}
        if table.is_prose:
            names = {k: n for k, n in names.items() if n == "text" or (first[k] != "").any()}
        top = first.head(ROWS).select(pl.col(*names).str.head(CHARACTERS))
        spelt = {name_key(name): name for name in names.values()}
        texts = [spelt[key] for key in map(name_key, table.text_columns(layout)) if key in spelt]
        return Preview(
            list(names.values()),
            [list(row) for row in top.rows()],
            texts,
            spelt.get(name_key(table.id_column(layout) or "")),
            table.may_lack_header,
            table.notes,
        )
