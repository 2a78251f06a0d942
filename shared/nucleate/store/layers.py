"""Metadata that came after the documents, and is laid over their columns when they are read.

The documents' files never change, so a column can be had as it was at any time, and documents
that are appended later find their values too.
"""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import polars as pl

from nucleate.files.metadata import KEY, comparable


@dataclass(frozen=True)
class Layer:
    """`values` are looked up by the column `by`. The corpus then had so many `documents`."""

    values: pl.DataFrame
    by: str
    documents: int
    created_at: datetime

    @cached_property
    def columns(self) -> list[str]:
        return [name for name in self.values.columns if name != KEY]

    def positions(self, keys: pl.Series) -> pl.Series:
        """For each key, its row of the values, or null."""
        return positions_in(comparable(self.values[KEY], self.by), comparable(keys, self.by))

    def over(self, cells: pl.Series, keys: pl.Series, imported: pl.Series) -> pl.Series:
        """A later document keeps a value that it was `imported` with, unless that is the key."""
        positions = self.positions(keys)
        is_set = positions.is_not_null()
        if cells.name != self.by:
            is_set &= imported.is_null() | (pl.int_range(len(cells), eager=True) < self.documents)
        return self.values.get_column(cells.name).gather(positions).zip_with(is_set, cells)


def positions_in(distinct: pl.Series, keys: pl.Series) -> pl.Series:
    known = distinct.to_frame("key").with_row_index()
    return keys.to_frame("key").join(known, on="key", how="left", maintain_order="left")["index"]
