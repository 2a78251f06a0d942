"""A user's table of metadata, as values to look up by a key."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from nucleate.files.documents import ROUNDED, in_full, tidied
from nucleate.files.formats import opened_table
from nucleate.files.labels import ID_NAMES
from nucleate.files.table import MAX_BYTES_READ_WHOLE, PLACE, Layout, Table, check_size, name_key
from nucleate.problems import Refused, listed, quoted

KEY = " key"  # as the file spelt it
PATTERN = r"\*|\^.*\$"  # Polars takes such a name for a choice of columns
CHOOSE = "Leave it out of the file, or name the columns to take with columns."


@dataclass(frozen=True)
class MetadataFile:
    """`values` has a row for each distinct `KEY`, and null for a blank cell."""

    values: pl.DataFrame
    notes: list[str]


def comparable(keys: pl.Series, by: str) -> pl.Series:
    """Ids match exactly. Other values match whatever their case, as in filters and groups."""
    return keys if by == "id" else keys.str.normalize("NFC").str.to_lowercase()


def read_metadata(
    path: Path, filename: str, layout: Layout, by: str, wanted: Sequence[str]
) -> MetadataFile:
    """The `wanted` columns or all, by the keys that the corpus has in its column `by`."""
    marks = [layout.id_column] if layout.id_column else ID_NAMES if by == "id" else [by]
    with opened_table(path, filename, replace(layout, header_names=marks), path.parent) as table:
        present = set(map(name_key, table.names))
        named = next((name for name in marks if name_key(name) in present), marks[-1])
        key = table.find(named, "id_column")
        columns = _columns(table, key, wanted)
        parts, size = [], 0
        for rows in table.slices:
            rows = rows.select(PLACE, tidied(pl.col(*{key, *columns.values()})))
            cells = pl.col(*columns.values()).replace("", None)
            keys = in_full(rows[key]) if by == "id" else rows[key]
            parts.append(rows.select(PLACE, keys.replace("", None).alias(KEY), cells))
            check_size(size := size + int(parts[-1].estimated_size()), MAX_BYTES_READ_WHOLE)
        if not any(part[KEY].count() for part in parts):
            raise Refused(f"The column {quoted(named)} holds no keys.", "Check the file.")
        values = pl.concat(parts).filter(pl.any_horizontal(pl.exclude(PLACE).is_not_null()))
        if places := values.filter(pl.col(KEY).is_null())[PLACE].cast(pl.String).to_list():
            more = " and more" if len(places) > 10 else ""
            table.notes.append(f"Left out {table.place} {', '.join(places[:10])}{more}: no key.")
        values = values.drop_nulls(KEY)
        if by == "id":
            for place in values.filter(pl.col(KEY).str.contains(ROUNDED))[PLACE].head(1):
                raise Refused(
                    f"The id in {table.place} {place} was stored as a rounded number, so its last "
                    "digits are lost.",
                    "Export the ids as text.",
                )
        values = _distinct(values, by, table.place)
        values.columns = [KEY, *columns]
        return MetadataFile(values, table.notes)


def _columns(table: Table, key: str, wanted: Sequence[str]) -> dict[str, str]:
    """The position of each column to take."""
    names = table.names
    others = [name for k, name in enumerate(names) if name and str(k) != key]
    if not wanted and "" in names:
        table.notes.append("Left out the columns that have no name.")
    found = {}
    for name in wanted or others:
        position = table.find(name, "columns")
        if name_key(name) in ("id", "text"):
            raise Refused(
                f"The column {quoted(name)} would replace the documents' {name_key(name)}, which "
                "never changes.",
                CHOOSE,
            )
        if re.fullmatch(PATTERN, name):
            raise Refused(f"A column cannot be named {quoted(name)}.", "Rename it.")
        found[names[int(position)]] = position
    if not found:
        raise Refused("It has no column beside its keys.", "Add the metadata to the file.")
    uses = Counter(map(name_key, found))
    if alike := [name for name in found if uses[name_key(name)] > 1]:
        raise Refused(f"The columns {listed(alike)} have the same name.", "Rename all but one.")
    return found


def _distinct(values: pl.DataFrame, by: str, place: str) -> pl.DataFrame:
    """A key may be repeated with the same values, as in a table with a row for each article."""
    same = pl.struct(pl.exclude(PLACE)).is_first_distinct()
    keys = comparable(values[KEY], by)
    values = values.filter(values.with_columns(keys).select(same).to_series())
    keys = comparable(values[KEY], by)
    if len(repeated := keys.filter(keys.is_duplicated())):
        first, second = values.filter(keys == repeated[0]).head(2).to_dicts()
        raise Refused(
            f"The key {quoted(first[KEY])} has different values in {place} {first[PLACE]} and "
            f"{place} {second[PLACE]}.",
            "Keep one row for each key.",
        )
    return values.drop(PLACE)
