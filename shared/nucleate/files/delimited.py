"""CSV and TSV files, whatever their separator, with quoting or with bare quotation marks."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from nucleate.files.grid import TOP_ROWS, filled_rows, fits, grid_table, header_of, named_header
from nucleate.files.lines import LONGEST_LINE, read_lines
from nucleate.files.table import Layout, Row, Table
from nucleate.problems import Refused

ONE_COLUMN = "\x1f"
SEPARATORS = ("\t", ";", ",", "|", ONE_COLUMN)


def read_delimited(path: Path, layout: Layout) -> Table:
    csv.field_size_limit(LONGEST_LINE)

    def lines() -> Iterator[str]:
        return read_lines(path.open("rb"), layout.encoding)

    top = list(islice(filter(str.strip, lines()), 10 * TOP_ROWS))
    separator = layout.separator or max(SEPARATORS, key=lambda s: _merit(top, s, layout))

    def is_regular(quoted: bool) -> bool:
        try:
            for _ in grid_table(_rows(lines(), separator, quoted), layout, "line").slices:
                pass
        except Refused:
            return False
        return True

    # A text that opens with a bare quotation mark swallows the lines after it. So quotes are
    # only marks if reading them as quoting fails, or joins lines that are each a whole row.
    try:
        rows = _rows(lines(), separator, quoted=True)
        in_doubt = any("\n" in "".join(cells) and len(cells) > 1 for _, cells in rows)
    except Refused:
        in_doubt = True
    quoted = not (in_doubt and is_regular(quoted=False))
    return grid_table(_rows(lines(), separator, quoted), layout, "line")


def _rows(lines: Iterable[str], separator: str, quoted: bool, strict: bool = True) -> Iterator[Row]:
    reader = csv.reader(
        lines,
        delimiter=separator,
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


def _merit(lines: list[str], separator: str, layout: Layout) -> tuple[bool, bool, float]:
    """How well the separator explains the top of the file."""
    top = list(islice(filled_rows(_rows(lines, separator, True, strict=False)), TOP_ROWS))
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
