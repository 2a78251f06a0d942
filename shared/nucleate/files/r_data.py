"""R's data frames and quanteda's corpora, as saveRDS and save write them."""

import bz2
import gzip
import lzma
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
lazy import rdata

from nucleate.files.table import (
    MAX_BYTES_READ_WHOLE,
    Layout,
    Table,
    as_text,
    check_size,
    name_key,
    slices_of,
)
from nucleate.problems import Refused, listed, quoted

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
ZONELESS = sentinel("ZONELESS")  # stands for a time in its author's zone, which no file holds
SAVE_A_TABLE = "Save it as Parquet or CSV."
PACKINGS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
NAME_A_ZONE = "Set time_zone to the zone that the file was made in, such as Europe/Berlin."


@dataclass(frozen=True)
class _Frame:
    columns: dict[str, list[Any]]


def read_rds(path: Path, layout: Layout) -> Table:
    frame = _load(rdata.read_rds, path, layout)
    if not isinstance(frame, _Frame):
        raise Refused(
            "The R object is not a data frame or a quanteda corpus.",
            "Save one with saveRDS(data.frame(x)).",
        )
    return _table(frame)


def read_rdata(path: Path, layout: Layout) -> Table:
    """Of several objects, the one that `sheet` names or that has the text column."""
    objects = _load(_read_workspace, path, layout)
    frames = {str(name): one for name, one in objects.items() if isinstance(one, _Frame)}
    if not frames:
        raise Refused("It holds no data frame or quanteda corpus.", "Save one with saveRDS.")
    if layout.sheet is None:
        marks = layout.marks_of_header
        names = [n for n, one in frames.items() if marks & set(map(name_key, one.columns))]
        names = names or list(frames)
    else:
        names = [n for n in frames if n == layout.sheet]
        names = names or [n for n in frames if name_key(n) == name_key(layout.sheet)]
    if len(names) != 1:
        raise Refused(f"It holds the tables {listed(frames)}.", "Name one of them with sheet.")
    table = _table(frames[names[0]])
    if len(frames) > 1:
        table.note(f"Of the tables {listed(frames)}, only {quoted(names[0])} was read.")
    return table


def _read_workspace(path: Path, **options: Any) -> Any:
    """Only what may be a table is converted, since rdata fails on a workspace's functions."""
    kinds, parsed = rdata.parser.RObjectType, rdata.parser.parse_file(path)
    links, link = [], parsed.object
    while link.info.type == kinds.LIST:
        links.append(link)
        link = link.value[1]
    for one in links:
        value, rest = one.value
        if not (value.attributes and value.info.type in (kinds.VEC, kinds.STR)):
            one.value = (link, rest)  # the list's end, which is NULL
    return rdata.conversion.convert(parsed, **options) if links else {}


def _check_unpacked(path: Path) -> None:
    """rdata unpacks in memory, and again for as long as the result is packed."""
    check_size(path.stat().st_size, MAX_BYTES_READ_WHOLE, SAVE_A_TABLE)
    with path.open("rb") as file:
        start = file.read(8)
    for magic, unpacking in PACKINGS.items():
        if start.startswith(magic):
            with unpacking(path) as content:
                if content.read(8).startswith(tuple(PACKINGS)):
                    raise Refused("It is compressed twice.", "Save it again from R.")
                while content.read(2**20):
                    check_size(content.tell(), MAX_BYTES_READ_WHOLE, SAVE_A_TABLE)


def _load(read: Callable[..., Any], path: Path, layout: Layout) -> Any:
    _check_unpacked(path)
    if layout.time_zone and layout.time_zone not in available_timezones():
        raise Refused(f"There is no time zone {quoted(layout.time_zone)}.", NAME_A_ZONE)
    classes: dict[str | bytes, Any] = {
        "data.frame": _frame,
        "corpus": _corpus,
        "factor": lambda codes, about: [k and about["levels"][k - 1] for k in _plain(codes)],
        "haven_labelled": _labelled,
        "Date": lambda days, _: [t and t.date() for t in _moments(days, 86_400)],
        "POSIXct": partial(_times, default_zone=layout.time_zone),
        "POSIXlt": _days,
        # bit64 keeps the bits of an integer in a double, and the least one stands for NA.
        "integer64": lambda bits, _: [
            None if n == -(2**63) else n for n in bits.view("int64").tolist()
        ],
    }
    # It warns of each class that it passes over.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return read(path, constructor_dict=classes, default_encoding=layout.encoding)


def _table(frame: _Frame) -> Table:
    if zoneless := [name for name, values in frame.columns.items() if _is_zoneless(values)]:
        raise Refused(
            f"The times in {listed(zoneless)} have no time zone, so their days are unknown.",
            NAME_A_ZONE,
        )
    rows = ([as_text(value) for value in row] for row in zip(*frame.columns.values(), strict=True))
    return Table(list(frame.columns), slices_of(enumerate(rows, 1)), has_lists=True)


def _corpus(texts: Any, about: Mapping[str, Any]) -> _Frame:
    """Before quanteda 2, a corpus was a list with a data frame of its documents."""
    if isinstance(texts, dict):
        variables = dict(texts["documents"].columns)
        ids, texts = variables.pop("row.names"), variables.pop("texts")
    else:
        variables = dict(about["docvars"].columns)
        ids = variables.pop("docname_")
        for own in ("docid_", "segid_", "row.names"):
            variables.pop(own, None)
    renamed = {f"{n}_2" if name_key(n) in ("id", "text") else n: v for n, v in variables.items()}
    return _Frame({"id": ids, "text": _plain(texts), **renamed})


def _frame(columns: Mapping[str, Any], about: Mapping[str, Any]) -> _Frame:
    flat = {
        str(name): values for key, column in columns.items() for name, values in _flat(key, column)
    }
    names = _plain(about.get("row.names"))
    return _Frame(flat | ({"row.names": names} if names and isinstance(names[0], str) else {}))


def _flat(name: str, column: Any) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(column, _Frame):
        yield from ((f"{name}.{inner}", values) for inner, values in column.columns.items())
    else:
        values = _plain(column)
        values = list(values.values()) if isinstance(values, dict) else values
        # A cell of a list, or a row of a matrix, may hold just one value.
        yield name, [v[0] if isinstance(v, list) and len(v) == 1 else v for v in values]


def _plain(value: Any) -> Any:
    """In Python's own types, with None for NA."""
    if isinstance(value, _Frame):
        return value.columns
    if isinstance(value, dict):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_plain(inner) for inner in value]
    if hasattr(value, "dims"):  # an array with names
        value = value.to_numpy()
    return value.tolist() if isinstance(value, np.ndarray) else value


def _labelled(codes: Any, about: Mapping[str, Any]) -> list[Any]:
    labels: Any = about.get("labels")
    names = labels.coords[labels.dims[0]].to_numpy().tolist() if hasattr(labels, "dims") else []
    known = dict(zip(_plain(labels) or [], names, strict=False))
    return [known.get(code, code) for code in _plain(codes)]


def _moments(numbers: Any, seconds: int) -> list[datetime | None]:
    return [
        None if n is None or not np.isfinite(n) else EPOCH + timedelta(seconds=n * seconds)
        for n in _plain(numbers)
    ]


def _times(numbers: Any, about: Mapping[str, Any], default_zone: str | None) -> list[Any]:
    """As clocks showed them in the column's zone, so that the day is the one that R prints."""
    moments = _moments(numbers, 1)
    if not (name := (_plain(about.get("tzone")) or [""])[0] or default_zone):
        return [t and ZONELESS for t in moments]
    zone = ZoneInfo(name)
    return [t and t.astimezone(zone).replace(tzinfo=None) for t in moments]


def _is_zoneless(value: Any) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    return any(map(_is_zoneless, value)) if isinstance(value, list) else value is ZONELESS


def _days(parts: Mapping[str, Any], _about: Mapping[str, Any]) -> list[date | None]:
    fields = zip(*(_plain(parts[name]) for name in ("year", "mon", "mday")), strict=True)
    return [
        None if day is None else date(1900 + year, 1 + month, day) for year, month, day in fields
    ]
