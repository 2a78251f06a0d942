"""What every reader gives: named columns of text, a slice of rows at a time."""

import json
import math
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, time
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import Any

import polars as pl

from nucleate.problems import Problem, Refused, is_out_of_space, listed, quoted

MAX_COLUMNS = 2_000
MAX_CHARACTERS = 2_000_000
MAX_UNPACKED_BYTES = 16 * 2**30
MAX_BYTES_READ_WHOLE = 2**30  # of formats that their libraries cannot stream
GATHERED_ROWS, SLICE_ROWS, SLICE_CHARACTERS = 16, 20_000, 16_000_000
PLACE = " place"  # a row's line or number in its file; users' names never start with a space
KEEP_RAW = "Set raw_text=true to keep texts as the file has them."

type Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Layout:
    """What the user says about a file."""

    text_columns: Sequence[str] = ("text",)
    id_column: str | None = None
    vector_column: str | None = None
    number_rows: bool = False
    encoding: str = "utf-8"
    header: bool = True
    separator: str | None = None
    sheet: str | None = None
    time_zone: str | None = None
    raw_text: bool = False
    header_names: Sequence[str] = ()

    @property
    def marks_of_header(self) -> set[str]:
        """The header is the row that has one of these."""
        return set(map(name_key, self.header_names or self.text_columns[:1]))


class NoText(Refused):
    """A file without a text to read, which an archive can do without."""

    def __init__(self, kind: str, remedy: str) -> None:
        super().__init__(f"It is {kind}.", remedy)
        self.kind = kind


class Reading:
    """How far a reader has come through its files, and what it has to say of them."""

    def __init__(self) -> None:
        self.share = self._start = self._stop = 0.0
        self.remarks: dict[str, list[str]] = {}
        self._name, self._unpacked = "", 0

    def begin(self, name: str, share: float) -> None:
        self.share = self._start = self._stop
        self._name, self._stop = name, self._stop + share

    def advance(self, share_of_file: float) -> None:
        self.share = self._start + (self._stop - self._start) * min(1, share_of_file)

    def remark(self, words: str) -> None:
        """A note, which the names of the files that it is true of will end."""
        self.remarks.setdefault(words, []).append(self._name)

    def unpack(self, size: int) -> None:
        """Count what is packed inside a packed file towards the same limit."""
        self._unpacked += size
        check_size(self._unpacked, MAX_UNPACKED_BYTES)


@dataclass(frozen=True)
class Table:
    """The columns of a slice are named by position ("0", "1", ...), since names may repeat."""

    columns: list[str]
    slices: Iterable[pl.DataFrame]
    place: str = "row"
    notes: list[str] = field(default_factory=list)
    no_text: Sequence[str] = ("",)  # how the format writes a text that is missing
    texts: Sequence[str] = ()  # the format's title and text, for want of a column named text
    id: str | None = None  # the format's column of ids
    aliases: Mapping[str, str] = field(default_factory=dict)  # columns by their tags' keys
    reading: Reading | None = None
    has_lists: bool = False  # a cell that looks like a list was one
    is_export: bool = False  # its columns are the fields that its records happen to fill
    is_prose: bool = False  # its texts are as a person reads them, in a fixed set of columns
    may_lack_header: bool = False  # its first row was taken for names without a sign that it is

    def __post_init__(self) -> None:
        check_width(len(self.columns))

    @property
    def names(self) -> list[str]:
        return [" ".join(name.replace("\0", "").split()) for name in self.columns]

    def note(self, words: str) -> None:
        if words not in self.notes:
            self.notes.append(words)

    def text_columns(self, layout: Layout) -> Sequence[str]:
        is_open = list(layout.text_columns) == ["text"] and "text" not in map(name_key, self.names)
        return self.texts if is_open and self.texts else layout.text_columns

    def id_column(self, layout: Layout) -> str | None:
        return layout.id_column or ("id" if "id" in map(name_key, self.names) else self.id)

    def find(self, wanted: str, option: str) -> str:
        """The position of a column, as its slices name it."""
        names = self.names
        if not names:
            raise Refused("The file is empty.", "Export it again.")
        found = [k for k, name in enumerate(names) if name == wanted]
        found = found or [k for k, name in enumerate(names) if name_key(name) == name_key(wanted)]
        found = found or [k for k, n in enumerate(names) if n == self.aliases.get(name_key(wanted))]
        if not found:
            raise Refused(
                f"There is no column {quoted(wanted)}. The columns are "
                f"{listed(filter(None, names))}.",
                f"Name one with {option}. If the file has no header, set header=false and give "
                "the column's number.",
            )
        if len(found) > 1:
            raise Refused(f"Several columns are named {quoted(wanted)}.", "Rename all but one.")
        return str(found[0])


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise Refused(
            f"The file has more than {MAX_COLUMNS:,} columns.", "Keep only those that you need."
        )


def check_size(size: int, most: int, remedy: str = "Import it in several parts.") -> None:
    if size > most:
        raise Refused(f"The file holds more than {most / 2**30:g} GB when unpacked.", remedy)


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise Refused(f"It has over {MAX_CHARACTERS:,} characters.", "Split it.")


@contextmanager
def naming(filename: str) -> Iterator[None]:
    """Whatever goes wrong in reading a file becomes a refusal with its name."""
    try:
        yield
    except Problem as refusal:
        raise refusal.at(filename) from None
    except Exception as error:  # each reader has errors of its own for a damaged file
        if isinstance(error, MemoryError) or is_out_of_space(error):
            raise
        raise Refused(
            f"{filename} cannot be read as the format that its name says ({str(error)[:200]}).",
            "Check that it opens in the program that made it, without a password, and save it "
            "again.",
        ) from None


def suffix(filename: str) -> str:
    return PurePosixPath(filename).suffix.lower()


def name_key(name: str) -> str:
    """Names of columns, sheets and concepts match whatever their case and spacing."""
    return unicodedata.normalize("NFC", " ".join(name.split()).casefold())


def tidy(text: str) -> str:
    """A pasted text as it would be stored had it come in a file."""
    return unicodedata.normalize("NFC", text.replace("\0", "").replace("\r\n", "\n").strip())


def slices_of(rows: Iterable[Row], most: int = SLICE_CHARACTERS) -> Iterator[pl.DataFrame]:
    """Gather rows of equal width into slices of bounded size."""
    rows, places, cells, characters = iter(rows), list[int](), list[str](), 0
    while some := list(islice(rows, GATHERED_ROWS)):
        numbers, lists = zip(*some, strict=True)
        new = list(chain.from_iterable(lists))
        places += numbers
        cells += new
        characters += len("".join(new)) + len(new)
        if len(places) >= SLICE_ROWS or characters > most:
            yield _slice(places, cells)
            places, cells, characters = [], [], 0
    if places:
        yield _slice(places, cells)


def _slice(places: list[int], cells: list[str]) -> pl.DataFrame:
    width = len(cells) // len(places)
    columns = (pl.Series(str(k), cells[k::width], pl.String) for k in range(width))
    return pl.DataFrame([pl.Series(PLACE, places), *columns])


def as_text(value: Any) -> str:
    """One spelling for a typed value, whichever format held it."""
    match value:
        case str():
            # Tweets cut in the middle of an emoji leave half of it in JSON.
            return value if value.isascii() else value.encode(errors="replace").decode()
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float() if math.isnan(value):
            return ""
        case float() if value.is_integer():
            # Spreadsheets keep 15 digits. The exponent shows that the rest may be lost.
            return str(int(value)) if abs(value) < 1e15 else f"{value:.16e}"
        case datetime() if value.time() == time() and value.tzinfo is None:
            return value.date().isoformat()
        case date() | time():
            return value.isoformat()
        case bytes():
            return value.decode(errors="backslashreplace")
        case list() | dict():
            return as_text(json.dumps(value, ensure_ascii=False, default=as_text))
    return str(value)
