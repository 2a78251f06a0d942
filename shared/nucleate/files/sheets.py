"""A coder's workbook, and the answers in one that comes back or in Prodigy's export."""

import io
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import batched
from pathlib import Path
from typing import Any

import polars as pl
import xlsxwriter
import xxhash

from nucleate.files.formats import opened_table
from nucleate.files.labels import BLANKS, MAX_ANSWERS, SPELLINGS
from nucleate.files.table import PLACE, Layout, Table, name_key
from nucleate.problems import Refused, listed, quoted

KEY, TEXT, REST, SKIP, COMMENT = (
    "item key",
    "text to code",
    "all blank concepts",
    "skip because",
    "your comment",
)
CELL_CHARACTERS = 16_000  # a cell holds 32,767 UTF-16 units, and a character may take two
TEXT_WIDTH, LINE_HEIGHT, MAX_HEIGHT = 90, 15, 409
ROW_LINES = 24  # Excel's highest row shows 27, and its fonts differ
PART = re.compile(r" part (\d{1,6})$", re.IGNORECASE)
WIDE = re.compile("[\u1100-\u11ff\u2e80-\ud7ff\uf900-\ufaff\uff00-\uff60]")
HOW_TO = (
    "In each row, answer yes, no or unsure for every concept. A blank is not a no. You may sort "
    "the rows, and send the file back partly filled and again later. Do not change the keys. A "
    "long text goes on in grey rows, which a sort by key brings together. Answer in any of them."
)


@dataclass(frozen=True)
class SheetItem:
    """`beside` is what the coder may see of its metadata and context."""

    key: str
    text: str
    beside: Mapping[str, str | None]


@dataclass(frozen=True)
class Returned:
    """`chosen` holds options like "0:yes", where 0 is a concept's number or "rest"."""

    place: str
    key: str
    part: int
    opening: str
    chosen: list[str]
    comment: str | None


def opening(text: str) -> str:
    """Enough of a text to know it again, whatever saving did to its spaces and signs."""
    return "".join(filter(str.isalnum, text[:2_000]))[:500]


def in_rows(text: str) -> list[list[str]]:
    """The lines of each row that a text takes. Joined, they are the text."""
    width = TEXT_WIDTH // 2 if WIDE.search(text) else TEXT_WIDTH - 5
    lines = re.findall(rf".{{0,{width}}}(?:\s|\Z)|.{{1,{width}}}", text)
    return [list(some) for some in batched(filter(None, lines), ROW_LINES, strict=False)]


def openings(text: str) -> set[str]:
    """Of a text whole, as a task has it, and of each of its rows."""
    return {opening(text), *(opening("".join(lines)) for lines in in_rows(text))}


def workbook(items: Sequence[SheetItem], codebook: Mapping[str, str], hint: str) -> bytes:
    """Every cell is written as a string, so none is ever a formula."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        usual = {"text_wrap": True, "valign": "top", "num_format": "@"}
        plain, bold = book.add_format(usual), book.add_format(usual | {"bold": True})
        grey = book.add_format(usual | {"bg_color": "#EEEEEE"})
        sheet, guide = book.add_worksheet("Texts"), book.add_worksheet("Codebook")
        asked = [*codebook, *[REST] * (len(codebook) > 2)]
        header, row = [KEY, TEXT, *asked, SKIP, COMMENT, *items[0].beside], 0
        for column, name in enumerate(header):
            sheet.write_string(0, column, name, bold)
            sheet.set_column(column, column, TEXT_WIDTH if name == TEXT else 14, plain)
        for item in items:
            for part, lines in enumerate(in_rows(item.text), 1):
                key = f"{item.key} part {part:03}" if part > 1 else item.key
                beside = [] if part > 1 else item.beside.values()
                cells, row = [key, "".join(lines), *[""] * (len(asked) + 2), *beside], row + 1
                for column, cell in enumerate(cells):
                    if cell:
                        look = grey if part > 1 else plain
                        sheet.write_string(row, column, cell[:CELL_CHARACTERS], look)
                sheet.set_row(row, min(MAX_HEIGHT, LINE_HEIGHT * (len(lines) * 9 // 8 + 1)))
        for column, name in enumerate(asked, 2):
            said = ["no"] if name == REST else ["yes", "no", "unsure"]
            sheet.data_validation(1, column, row, column, {"validate": "list", "source": said})
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, row, len(header) - 1)
        guide.set_column(0, 0, 25)
        guide.set_column(1, 1, TEXT_WIDTH)
        for row, (name, words) in enumerate(
            [("How to code", f"{HOW_TO} {hint}"), *codebook.items()]
        ):
            guide.write_string(row, 0, name, bold)
            guide.write_string(row, 1, words, plain)
    return content.getvalue()


def prodigy_tasks(items: Sequence[SheetItem], options: Mapping[str, str]) -> bytes:
    """Tasks carry hashes of their keys. With Prodigy's own, it would drop a repeated text."""
    offered = [{"id": option, "text": words} for option, words in options.items()]

    def task(item: SheetItem) -> dict[str, Any]:
        digest = int.from_bytes(xxhash.xxh32_digest(item.key.encode()), signed=True)
        shown = {"text": item.text, "meta": item.beside, "options": offered}
        return {KEY: item.key, **shown, "_input_hash": digest, "_task_hash": digest}

    return "".join(f"{json.dumps(task(item))}\n" for item in items).encode()


def read_returned(
    path: Path, filename: str, layout: Layout, concepts: Mapping[str, int]
) -> tuple[list[Returned], list[str]]:
    """The rows with an answer or a comment, and notes. `concepts` has numbers by names' keys."""
    found = []
    with opened_table(path, filename, layout, path.parent) as table:
        keys = [name_key(name) for name in table.columns]
        if KEY not in keys:
            raise Refused(
                f'It has no column "{KEY}", so it is not a sheet that Nucleate handed out.',
                "Import other labels as a file of labels, by document id.",
            )
        is_prodigy = {"accept", "answer", "options"} <= set(keys)
        for place, row in _rows(table):
            cells = dict(zip(keys, row, strict=True))
            chosen = (
                _ticked(cells, place) if is_prodigy else list(_filled(table, row, concepts, place))
            )
            comment = "\n".join(filter(None, [cells.get(SKIP), cells.get(COMMENT)])) or None
            if chosen or comment:
                key, part = [*PART.split(cells[KEY]), "1"][:2]
                start = opening(cells.get(TEXT, ""))
                found.append(Returned(place, key, int(part), start, chosen, comment))
            if len(found) > MAX_ANSWERS:
                raise Refused(f"It has more than {MAX_ANSWERS:,} rows.", "Send it in parts.")
        own = (KEY, TEXT, REST, SKIP, COMMENT, "about ", "the text ")
        others = [name for name in table.names if name_key(name) not in concepts]
        if not is_prodigy and (
            unknown := [n for n in others if n and not name_key(n).startswith(own)]
        ):
            table.notes.append(f"Left out, since no concept has the name: {listed(unknown)}.")
    return found, table.notes


def as_items(rows: Sequence[Returned]) -> list[Returned]:
    """The rows of one long text are one answer. A row that is there twice stays apart."""
    copies, together = Counter[tuple[str, int]](), defaultdict(list)
    for row in rows:
        copies[row.key.lower(), row.part] += 1
        together[row.key.lower(), copies[row.key.lower(), row.part]].append(row)
    return [
        replace(
            own[0],
            chosen=[option for row in own for option in row.chosen],
            comment="\n".join(row.comment for row in own if row.comment) or None,
        )
        for own in together.values()
    ]


def _rows(table: Table) -> Iterator[tuple[str, Sequence[Any]]]:
    columns = [pl.col(str(k)).str.strip_chars().fill_null("") for k in range(len(table.columns))]
    for rows in table.slices:
        for place, *row in rows.select(PLACE, *columns).iter_rows():
            yield f"{table.place} {place}", row


def _filled(
    table: Table, row: Sequence[str], concepts: Mapping[str, int], place: str
) -> Iterator[str]:
    for name, cell in zip(table.names, row, strict=True):
        key = name_key(name)
        if key == SKIP and cell:
            yield "rest:skipped"
        elif (key in concepts or key == REST) and cell.lower() not in BLANKS:
            said = SPELLINGS.get(cell.lower())
            if said is None or (key == REST and said != "no"):
                raise Refused(
                    f"The column {quoted(name)} has {quoted(cell)} in {place}.",
                    f"Write {'no' if key == REST else 'yes, no or unsure'}, or leave it blank. "
                    "Nothing of the file was stored.",
                )
            yield f"{concepts.get(key, 'rest')}:{said}"


def _ticked(cells: Mapping[str, str], place: str) -> list[str]:
    if cells["answer"] == "ignore":
        return ["rest:skipped"]
    chosen = json.loads(cells["accept"] or "[]")
    if cells["answer"] == "reject":
        raise Refused(
            f"The task in {place} was rejected, which says nothing of the concepts.",
            "Choose the options and accept it, or ignore it to skip.",
        )
    return [str(option) for option in chosen] if cells["answer"] == "accept" else []
