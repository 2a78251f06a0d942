"""Select documents by their metadata."""

import re
from calendar import monthrange
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date

import numpy as np
import polars as pl

from nucleate.files.table import as_text, tidy
from nucleate.files.values import as_numbers, as_spans
from nucleate.methods.arrays import Mask
from nucleate.problems import Refused, quoted
from nucleate.store.documents import Documents
from nucleate.studies.requests import Between, Condition, Value

ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d)?")


def selected(documents: Documents, where: Mapping[str, Condition] | None) -> Mask:
    """The documents that have a text and meet every condition."""
    mask = documents.has_text.copy()
    for name, condition in (where or {}).items():
        column = documents.column_named(name)
        # Each file may have its own way to spell dates and numbers.
        parts = [_meets(part, condition) for part in documents.column_by_import(column)]
        mask &= np.concatenate(parts) if parts else False
    return mask


def _meets(cells: pl.Series, condition: Condition) -> Mask:
    values = cells.unique(maintain_order=True).drop_nulls()
    if isinstance(condition, Between):
        kept = _between(values, condition)
    else:
        kept = _among(values, condition if isinstance(condition, list) else [condition])
    return cells.is_in(values.filter(kept).implode()).fill_null(False).to_numpy()


def _among(values: pl.Series, wanted: Sequence[Value]) -> pl.Series:
    texts = pl.Series([tidy(as_text(value)) for value in wanted], dtype=pl.String)
    if values.name == "id":
        return values.is_in(texts.implode())
    kept = values.str.normalize("NFC").str.to_lowercase().is_in(texts.str.to_lowercase().implode())
    # A value like 2019-20 may be a season, spelt so in the column.
    for text in texts.filter(texts.str.contains(f"^{ISO_DATE.pattern}$")):
        if len(text) > len("2024-01") or text not in values:
            kept |= _within(values, *_days(text))
    if numbers := [_number(v) for v in wanted if not isinstance(v, str | bool)]:
        try:
            kept |= as_numbers(values).is_in(numbers)
        except Refused:
            if not kept.any():  # else it is a column of codes, of which some look like numbers
                raise
    return kept


def _between(values: pl.Series, ends: Between) -> pl.Series:
    given = [end for end in (ends.min, ends.max) if end is not None]
    if any(ISO_DATE.fullmatch(str(end)) for end in given):
        first = date.min if ends.min is None else _days(ends.min)[0]
        last = date.max if ends.max is None else _days(ends.max)[1]
        return _within(values, first, last)
    low = -np.inf if ends.min is None else _number(ends.min)
    high = np.inf if ends.max is None else _number(ends.max)
    return as_numbers(values).is_between(low, high) if given else values.is_not_null()


def _within(values: pl.Series, first: date, last: date) -> pl.Series:
    spans = as_spans(values)
    inside = (spans["first"] >= first) & (spans["last"] <= last)
    for value in values.filter((spans["last"] >= first) & (spans["first"] <= last) & ~inside)[:1]:
        raise Refused(
            f"The column {quoted(values.name)} holds {quoted(value)}, which is only partly within "
            "the dates asked for.",
            "Ask for whole months or years, as the column has them.",
        )
    return inside


def _days(value: Value) -> tuple[date, date]:
    """The first and last day of a day or a month."""
    with suppress(ValueError):
        if len(text := str(value)) > len("2024-01"):
            return date.fromisoformat(text), date.fromisoformat(text)
        first = date.fromisoformat(f"{text}-01")
        return first, first.replace(day=monthrange(first.year, first.month)[1])
    raise Refused(f"{quoted(str(value))} is not a date.", "Write dates like 2024-01-31 or 2024-01.")


def _number(value: Value) -> float:
    with suppress(ValueError, OverflowError):
        return float(value)
    raise Refused(
        f"{quoted(str(value))} is not a number or a date.", "Write it like 12.5 or 2024-01-31."
    )
