"""CSV and TSV files, whatever their separator, with quoting or with bare quotation marks."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from nucleate.files.grid import TOP_ROWS, filled_rows, fits, grid_table, header_of, named_header
from nucleate.files.guards import unguarded
from nucleate.files.lines import MAX_LINE_LENGTH, read_lines
from nucleate.files.table import KEEP_RAW, Layout, Row, Table
from nucleate.problems import Refused

ONE_COLUMN = "\x1f"
GLANCE = 10 * TOP_ROWS
SEPARATORS = ("\t", ";", ",", "|", ONE_COLUMN)
OPENS_SINGLE, OPENS_DOUBLE = (re.compile(rf"(^|[\t;,|] ?){mark}") for mark in "'\"")
CLOSES_SINGLE = re.compile(r"'([\t;,|]|$)")


def read_delimited(path: Path, layout: Layout) -> Table:
    if layout.raw_text:
        return _read(path, layout)
    return unguarded(path, lambda: _read(path, layout))


def _read(path: Path, layout: Layout) -> Table:
    csv.field_size_limit(MAX_LINE_LENGTH)

    def lines() -> Iterator[str]:
        return read_lines(path.open("rb"), layout.encoding)

    top = list(islice(filter(str.strip, lines()), GLANCE))
    spaced = [" "] if top and re.fullmatch(r'"[^"]*"( "[^"]*")+\s*', top[0]) else []  # R's default
    separator = layout.separator or max(
        [*SEPARATORS, *spaced], key=lambda s: _merit(top, s, layout)
    )

    def as_quoted() -> Iterator[Row]:
        return _rows(lines(), separator, quoted=True)

    def as_from_r() -> Iterator[Row]:
        """write.table escapes a quotation mark with a backslash, and gives row names no header."""
        rows = _rows((line.replace('\\"', '""') for line in lines()), separator, quoted=True)
        first = list(islice(rows, 2))
        if len(first) == 2 and top[1].startswith('"') and len(first[0][1]) + 1 == len(first[1][1]):
            first[0][1].insert(0, "row.names")
        return chain(first, rows)

    def as_bare() -> Iterator[Row]:
        return _rows(lines(), separator, quoted=False)

    def as_single() -> Iterator[Row]:
        own = layout.separator or max(SEPARATORS, key=lambda s: _merit(top, s, layout, "'"))
        return _rows((line.replace("\\'", "''") for line in lines()), own, True, mark="'")

    def table(rows: Iterator[Row]) -> Table:
        return replace(grid_table(rows, layout, "line"), no_text=("", "NA"))  # as R writes it

    def is_regular(reading: Callable[[], Iterator[Row]], rows: int | None = None) -> bool:
        with suppress(Refused):
            deque(table(islice(reading(), rows)).slices, 0)
            return True
        return False

    def has(mark: str) -> bool:
        return any(mark in line for line in lines())

    # The quick signs come first, so that a usual file is parsed only once.
    if not layout.raw_text and any(map(OPENS_SINGLE.search, top)) and top[0][0] != '"':
        singles = [] if any(map(OPENS_DOUBLE.search, top)) else _in_single_quotes(top)
        is_usual = len(singles) * 2 >= len(top) or any("''" in cells for cells in singles)
        is_likely = is_usual or not (is_regular(as_quoted, GLANCE) or is_regular(as_bare, GLANCE))
        if is_likely and is_regular(as_single):
            single = table(as_single())
            single.note(f"Cells in single quotes were read without them. {KEEP_RAW}")
            return single
        if len(singles) * 2 > len(top):
            raise Refused(
                "Its cells are in single quotes, but these do not pair up.",
                f"Write an apostrophe inside a cell twice (''), or use double quotes. {KEEP_RAW}",
            )
    may_be_from_r = top and top[0][0] == '"' and (not is_regular(as_quoted, GLANCE) or has('\\"'))
    if may_be_from_r and not is_regular(as_quoted) and is_regular(as_from_r):
        return table(as_from_r())
    may_be_bare = is_regular(as_bare, GLANCE) and has('"')
    if may_be_bare and _may_have_bare_quotes(as_quoted(), as_bare()) and is_regular(as_bare):
        bare = table(as_bare())
        bare.notes.append(
            "Quotation marks were kept as part of the text, since they do not pair up."
        )
        return bare
    return table(as_quoted())


def _in_single_quotes(lines: Iterable[str]) -> list[str]:
    """Of each line that has such a cell, the content of the first."""
    rests = (line[found.end() :] for line in lines if (found := OPENS_SINGLE.search(line)))
    return [rest[: end.start()] for rest in rests if (end := CLOSES_SINGLE.search(rest))]


def _may_have_bare_quotes(quoted: Iterator[Row], bare: Iterator[Row]) -> bool:
    """A text that opens with a bare quotation mark swallows the lines after it.

    That is suspected if reading quotes as quoting fails or joins lines, unless the file shows that
    it uses quoting: by a doubled mark in a quoted cell or, in one column, by a quoted line break.
    """
    with suppress(Refused):
        if not any("\n" in "".join(cells) and len(cells) > 1 for _, cells in quoted):
            return False
    for _, cells in bare:
        opened = [cell for cell in cells if cell.startswith('"')]
        if any(cell.endswith('"') and '""' in cell[1:-1] for cell in opened):
            return False
        if len(cells) == 1 and opened and opened[0].count('"') % 2:
            return False
    return True


def _rows(
    lines: Iterable[str], separator: str, quoted: bool, strict: bool = True, mark: str = '"'
) -> Iterator[Row]:
    reader = csv.reader(
        lines,
        delimiter=separator,
        quotechar=mark,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=strict,
    )
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error:
        raise Refused(
            f"A quotation mark on line {number} is not closed where its cell ends.",
            'Inside a quoted cell, write a quotation mark twice (""). If the file was cut off, '
            "export it again.",
        ) from None


def _merit(
    lines: list[str], separator: str, layout: Layout, mark: str = '"'
) -> tuple[bool, bool, float]:
    """How well the separator explains the top of the file."""
    top = list(islice(filled_rows(_rows(lines, separator, True, False, mark)), TOP_ROWS))
    if not top:
        return False, False, 0
    if layout.header:
        start = header_of(top, layout)
        columns, top = top[start][1], top[start:]
    else:
        columns = ["?"] * Counter(len(cells) for _, cells in top).most_common(1)[0][0]
    named = layout.header and named_header(top, layout) is not None
    regular = sum(fits(cells, columns) for _, cells in top) / len(top)
    if separator == ONE_COLUMN:
        return named, False, 2
    return named, len(columns) > 1 and (named or regular > 0.8), regular
