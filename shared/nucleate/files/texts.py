"""Files that are a text each, or a run of articles, as one table."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO

from nucleate.files import nexis
from nucleate.files.lines import opening, read_lines
from nucleate.files.pdf import read_pdf
from nucleate.files.table import (
    MAX_BYTES_READ_WHOLE,
    Layout,
    NoText,
    Reading,
    Row,
    Table,
    check_length,
    check_size,
    naming,
    slices_of,
    suffix,
)
from nucleate.files.word import read_word
from nucleate.problems import Refused

PLAIN = (".txt", ".text", ".md", "")
COLUMNS = ("id", "text", "folder", *nexis.COLUMNS)
NAMED, SLICE_CHARACTERS = 200, 1_000_000  # small slices, since each one is a step of progress


@dataclass(frozen=True)
class Source:
    name: str
    size: int
    open: Callable[[], IO[bytes]]


def read_plain(content: bytes, layout: Layout, reading: Reading) -> Iterator[dict[str, str]]:
    text = "".join(read_lines(io.BytesIO(content), layout.encoding))
    if re.match(nexis.FIRST_LINE, opening(content, layout.encoding)):
        yield from nexis.text_articles(text, reading)
    else:
        yield {"text": text}


TEXT_READERS: dict[str, Callable[[bytes, Layout, Reading], Iterator[dict[str, str]]]] = {
    ".docx": read_word,
    ".pdf": read_pdf,
    **dict.fromkeys(PLAIN, read_plain),
}


def texts_table(sources: Sequence[Source], layout: Layout, is_archive: bool) -> Table:
    """A text's id is its file's name. An article's is that and its number there."""
    reading, notes = Reading(), list[str]()
    total = max(1, sum(source.size for source in sources))

    def documents(source: Source) -> Iterator[list[str]]:
        check_size(source.size, MAX_BYTES_READ_WHOLE)
        reading.begin(source.name, source.size / total)
        with source.open() as file:
            content = file.read()
        folder = PurePosixPath(source.name).parent.name
        for k, found in enumerate(TEXT_READERS[suffix(source.name)](content, layout, reading), 1):
            check_length(len(found["text"]))
            id_ = f"{source.name}:{k}" if "outlet" in found else source.name
            yield [id_, found["text"], folder, *(found.get(name, "") for name in nexis.COLUMNS)]

    def rows() -> Iterator[Row]:
        number, left_out = 0, defaultdict[tuple[str, str], list[str]](list)
        for source in sources:
            if not is_archive:
                yield from enumerate(documents(source), 1)
                continue
            with naming(f'"{source.name}"'):
                try:
                    for cells in documents(source):
                        yield (number := number + 1), cells
                except NoText as lack:
                    left_out[lack.kind, lack.remedy].append(source.name)
        notes.extend(
            f"Left out as {kind}: {_listed(names)}. {remedy}"
            for (kind, remedy), names in left_out.items()
        )
        if is_archive and not number:
            raise Refused("The archive holds no text.", " ".join(notes) or "Pack it again.")
        notes.extend(f"{words} {_listed(names)}." for words, names in reading.remarks.items())

    slices = slices_of(rows(), SLICE_CHARACTERS)
    return Table(list(COLUMNS), slices, "document", notes, reading=reading, is_prose=True)


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMED:,} more" if len(names) > NAMED else ""
    return ", ".join(f'"{name}"' for name in names[:NAMED]) + more
