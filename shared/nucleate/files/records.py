"""JSON and JSON Lines files."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from nucleate.files.lines import read_lines
from nucleate.files.table import (
    MAX_BYTES_READ_WHOLE,
    Layout,
    Row,
    Table,
    as_text,
    check_size,
    check_width,
    name_key,
    slices_of,
)
from nucleate.problems import Refused

EXPECTED = 'Give one {"text": ...} object on each line, or one list of such objects.'


def read_records(path: Path, layout: Layout) -> Table:
    names: dict[str, str] = {}
    for _, record in _records(path, layout):
        for name in record:
            names.setdefault(name_key(name), as_text(name))
        check_width(len(names))

    def rows() -> Iterator[Row]:
        for number, record in _records(path, layout):
            values = {name_key(name): value for name, value in record.items()}
            if len(values) < len(record):
                raise Refused(
                    f"Record {number} has keys that differ only in case or spacing.", "Rename one."
                )
            yield number, [as_text(values.get(key)) for key in names]

    return Table(list(names.values()), slices_of(rows()), "record", has_lists=True)


def _records(path: Path, layout: Layout) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, value in enumerate(_values(path, layout), 1):
        if not isinstance(value, dict):
            raise Refused(f"Record {number} is not an object.", EXPECTED)
        yield number, dict(_flat(value, ""))


def _flat(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """Objects within it become columns like user.name, down to a few levels."""
    for name, value in record.items():
        if isinstance(value, dict) and prefix.count(".") < 2:
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _of_page(value: Any, layout: Layout) -> list[Any]:
    """An API's page of results has its records under "data"."""
    is_page = isinstance(value, dict) and layout.marks_of_header.isdisjoint(map(name_key, value))
    return value["data"] if is_page and isinstance(value.get("data"), list) else [value]


def _values(path: Path, layout: Layout) -> Iterator[Any]:
    def read() -> Iterator[str]:
        return read_lines(path.open("rb"), layout.encoding, MAX_BYTES_READ_WHOLE)

    lines = ((number, line) for number, line in enumerate(read(), 1) if line.strip())
    first, second = next(lines, None), next(lines, None)
    if first is None:
        return
    is_list = first[1].lstrip().startswith("[")
    if second and not is_list and (first[1].rstrip().endswith("}") or second[1].startswith("{")):
        for number, line in chain([first, second], lines):
            yield from _of_page(_parse(line, number), layout)
        return
    check_size(path.stat().st_size, MAX_BYTES_READ_WHOLE, "Save it as JSON Lines.")
    yield from _unwrap(_parse("".join(read()), 1), layout)


def _unwrap(value: Any, layout: Layout) -> list[Any]:
    """The records of a list, of {"data": [...]}, or of a data frame as pandas or R save it."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if value.keys() >= {"columns", "data"}:
        return [dict(zip(map(str, value["columns"]), row, strict=True)) for row in value["data"]]
    if layout.marks_of_header.isdisjoint(map(name_key, value)):
        if all(
            isinstance(v, dict) and layout.marks_of_header & set(map(name_key, v))
            for v in value.values()
        ):
            return [{"key": key, **record} for key, record in value.items()]
        lists = [v for v in value.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        return lists[0] if len(lists) == 1 else [value]
    if not all(isinstance(column, list | dict) for column in value.values()):
        return [value]
    records: dict[str | int, dict[str, Any]] = {}
    for name, column in value.items():
        for index, cell in column.items() if isinstance(column, dict) else enumerate(column):
            records.setdefault(index, {})[name] = cell
    return list(records.values())


def _parse(text: str, first_line: int) -> Any:
    try:
        return json.loads(text.rstrip(), strict=False)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise Refused(
            f"Line {line} is not JSON at character {error.colno} ({error.msg}).", EXPECTED
        ) from None
    except RecursionError:
        raise Refused(f"The JSON from line {first_line} is nested too deeply.", EXPECTED) from None
