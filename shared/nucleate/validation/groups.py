"""Documents by the value of a metadata column, or by the period of a date."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl

from nucleate.files.table import name_key
from nucleate.files.values import as_spans
from nucleate.methods.arrays import Mask, Rows
from nucleate.problems import Refused, listed, quoted
from nucleate.store.documents import Documents
from nucleate.validation.requests import Period

MAX_GROUPS = 250
NO_VALUE = "(no value)"
PERIODS = {"month": "%Y-%m", "quarter": "%Y-Q%q", "year": "%Y"}


@dataclass(frozen=True)
class Groups:
    """`numbers` has a position in `names` for each document, or -1 if it is not counted."""

    names: list[str]
    numbers: Rows

    def reference(self, name: str | None) -> int:
        """The named group's position, or else that of the first with a value."""
        if name is None:
            return int(self.names[0] == NO_VALUE and len(self.names) > 1)
        return position_of(name, self.names)


def groups_of(
    documents: Documents,
    counted: Mask,
    by: str | None,
    period: Period | None,
    as_of: datetime | None = None,
) -> Groups:
    """Of those `counted` among the first documents. Values that differ only in case are one."""
    if by is None:
        return Groups(["all"], np.where(counted, 0, -1))
    parts = documents.column_by_import(documents.column_named(by), as_of)
    if period:
        parts = [_periods(part, period) for part in parts]
    return grouped(pl.concat(parts)[: len(counted)].alias(by).fill_null(NO_VALUE), counted)


def _periods(values: pl.Series, period: Period) -> pl.Series:
    spans = as_spans(values)
    distinct = (
        spans.drop_nulls()
        .unique()
        .with_columns(
            name=pl.col("first").dt.strftime(PERIODS[period]),
            end=pl.col("last").dt.strftime(PERIODS[period]),
        )
    )
    named = spans.join(distinct, ["first", "last"], "left", maintain_order="left")
    for value in values.filter(named["name"] != named["end"])[:1]:
        raise Refused(
            f"The column {quoted(values.name)} holds {quoted(value)}, which names no {period}.",
            "Group it by year.",
        )
    return named["name"]


def grouped(values: pl.Series, counted: Mask, most: int = MAX_GROUPS) -> Groups:
    kept = values.filter(counted)
    key = pl.col("name").str.normalize("NFC").str.to_lowercase()
    spellings = kept.unique(maintain_order=True).to_frame("name").with_columns(key=key)
    names = spellings.unique("key", keep="first").sort(
        pl.col("key").cast(float, strict=False), "key", nulls_last=True
    )
    if len(names) > most:
        raise Refused(
            f"The column {quoted(values.name)} makes {len(names):,} groups; {most} is the most.",
            "Choose another column, or group its dates by a period: month, quarter or year.",
        )
    places = spellings["key"].replace_strict(names["key"], range(len(names)))
    numbers = np.full(len(counted), -1)
    numbers[counted] = kept.replace_strict(spellings["name"], places).to_numpy()
    return Groups(names["name"].to_list(), numbers)


def position_of(name: str, names: list[str]) -> int:
    if name_key(name) not in (keys := [name_key(one) for one in names]):
        raise Refused(f"There is no group {quoted(name)}.", f"They are {listed(names)}.")
    return keys.index(name_key(name))
