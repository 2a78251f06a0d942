"""Find the table in a grid of cells, which may have a title above its header."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from nucleate.files.surveys import opens_surveymonkey, survey_header
from nucleate.files.table import Layout, Row, Table, name_key, slices_of
from nucleate.problems import Refused, quoted

TOP_ROWS = 200
USUAL_NAMES = {"id", "text", "title", "body", "content", "abstract", "date", "doc_id", "ut"}
REPEATS = "Rows that repeat the header were left out."


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(map(str.strip, row[1])))


def named_header(top: Sequence[Row], layout: Layout) -> int | None:
    """The position of the row that names the text column, if only a title or notes precede it."""
    wanted, widest_above, found = layout.marks_of_header, 0, None
    for position, (_, cells) in enumerate(top):
        width = _filled(cells)
        is_above_notes = widest_above < width and widest_above <= max(2, width / 2)
        could_be_data = position > 0 and cells[0].strip().isdigit()
        if is_above_notes and not could_be_data and wanted & set(map(name_key, cells)):
            if width > 1:
                return position
            found = position  # the only column, unless this is a title and the header follows
        widest_above = max(widest_above, width)
    return found


def header_of(top: Sequence[Row], layout: Layout) -> int:
    named = named_header(top, layout)
    if named is not None:
        return named
    if opens_surveymonkey(top[0][1]):  # its header has a gap for each further choice
        return 0
    widths = [_filled(cells) for _, cells in top]
    return next(position for position, width in enumerate(widths) if width > max(widths) / 2)


def grid_table(rows: Iterable[Row], layout: Layout, place: str) -> Table:
    rows = iter(rows)
    top = list(islice(filled_rows(rows), TOP_ROWS))
    if not top:
        return Table([], [])
    if not layout.header:
        columns = [str(k + 1) for k in range(len(top[0][1]))]
        return Table(columns, slices_of(_body(chain(top, rows), columns, place)), place)
    start = header_of(top, layout)
    number, columns = top[start]
    notes = [f"The header is {place} {number}; what is above it was left out."] if start else []
    below = top[start + 1 :]
    names, further, note = survey_header(columns, below)
    notes += filter(None, [note])
    slices = slices_of(_body(chain(below[further:], rows), names, place, notes))
    is_known = further or not USUAL_NAMES.isdisjoint(map(name_key, names))
    return Table(names, slices, place, notes, may_lack_header=not is_known)


def fits(cells: Sequence[str], columns: Sequence[str]) -> bool:
    """Whether the row has the columns' width, but for separators at the end of either."""
    return not any(map(str.strip, chain(cells[len(columns) :], columns[len(cells) :])))


def _body(
    rows: Iterable[Row], columns: list[str], place: str, notes: list[str] | None = None
) -> Iterator[Row]:
    """The filled rows, at the columns' width. With `notes`, joined files lose their headers."""
    width = len(columns)
    for row in rows:
        number, cells = row
        if len(cells) == width and cells[0].strip() and cells != columns:
            yield row
        elif cells == columns and width > 1 and notes is not None:
            if REPEATS not in notes:
                notes.append(REPEATS)
        elif fits(cells, columns):
            yield from filled_rows([(number, (cells + [""] * width)[:width])])
        elif _filled(cells):
            raise Refused(
                f"The table has {width} columns, but {place} {number}, which starts with "
                f"{quoted(cells[0])}, has {len(cells)}.",
                "Put quotes around texts that hold a separator or a line break, and remove what "
                "is not part of the table. Saving from a spreadsheet does the first for you.",
            )


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
