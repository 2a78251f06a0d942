"""Choose a file's reader by its name and first line, unpacking it first if need be."""

import gzip
import re
import tempfile
import traceback
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

import polars as pl

from nucleate.files import bibtex, nexis, pubmed, ris, web_of_science
from nucleate.files.delimited import read_delimited
from nucleate.files.factiva import read_factiva
from nucleate.files.frames import read_parquet, read_spss, read_stata
from nucleate.files.joining import joined_table
from nucleate.files.lines import OPENING_BYTES, opening
from nucleate.files.r_data import read_rdata, read_rds
from nucleate.files.records import read_records
from nucleate.files.table import (
    MAX_UNPACKED_BYTES,
    Layout,
    Reading,
    Table,
    check_size,
    naming,
    suffix,
)
from nucleate.files.texts import PLAIN, TEXT_READERS, Source, texts_table
from nucleate.files.workbooks import read_workbook
from nucleate.problems import Refused, listed

type Reader = Callable[[Path, Layout], Table]

READERS: dict[str, Reader] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt"], read_delimited),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], read_workbook),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], read_records),
    ".parquet": read_parquet,
    ".rds": read_rds,
    **dict.fromkeys([".rdata", ".rda"], read_rdata),
    **dict.fromkeys([".sav", ".zsav"], read_spss),
    ".dta": read_stata,
    ".ris": ris.read_ris,
    **dict.fromkeys([".nbib", ".medline"], pubmed.read_pubmed),
    ".ciw": web_of_science.read_web_of_science,
    **dict.fromkeys([".bib", ".bibtex"], bibtex.read_bibtex),
    **dict.fromkeys([".html", ".htm"], read_factiva),
}
BY_FIRST_LINE: dict[str, Reader] = {
    ris.FIRST_LINE: ris.read_ris,
    pubmed.FIRST_LINE: pubmed.read_pubmed,
    web_of_science.FIRST_LINE: web_of_science.read_web_of_science,
    bibtex.FIRST_LINE: bibtex.read_bibtex,
}
SHARED_SUFFIXES = (*PLAIN, ".ris", ".nbib", ".ciw")
DOCUMENTS = [name for name in TEXT_READERS if name not in PLAIN]


@contextmanager
def opened_table(path: Path, filename: str, layout: Layout, scratch: Path) -> Iterator[Table]:
    """The file at path, as the kind that filename says. Refusals in the block get that name."""
    with (
        naming(filename),
        tempfile.TemporaryDirectory(dir=scratch) as folder,
        letting_go(),
        ExitStack() as stack,
    ):
        yield _closed_with(stack, _open(path, filename, layout, Path(folder), stack))


@contextmanager
def letting_go() -> Iterator[None]:
    """An error's frames would keep their files open, and Windows deletes no file that is."""
    try:
        yield
    except BaseException as error:
        cause: BaseException | None = error
        while cause:
            traceback.clear_frames(cause.__traceback__)
            cause = cause.__context__
        raise


def _closed_with(stack: ExitStack, table: Table) -> Table:
    """A reader that is left before its end closes its file once nothing refers to it."""
    return replace(table, slices=stack.enter_context(closing(some for some in table.slices)))


def _open(path: Path, filename: str, layout: Layout, scratch: Path, stack: ExitStack) -> Table:
    if suffix(filename) == ".zip":
        return _archive(stack.enter_context(zipfile.ZipFile(path)), layout, scratch)
    if suffix(filename) == ".gz":
        path, filename = _unpack(gzip.open(path), scratch / "unpacked"), filename[:-3]  # noqa: SIM115
    source = _source(path, filename)
    if suffix(filename) in DOCUMENTS or (
        suffix(filename) in PLAIN and re.match(nexis.FIRST_LINE, _opening(source, layout))
    ):
        return texts_table([source], layout, is_archive=False)
    return _measured(_table(path, filename, layout), source.size)


def _source(path: Path, filename: str) -> Source:
    return Source(filename, path.stat().st_size, lambda: path.open("rb"))


def _table(path: Path, filename: str, layout: Layout) -> Table:
    read = _export(_opening(_source(path, filename), layout)) or READERS.get(suffix(filename))
    if read is None:
        raise Refused(
            "The name does not end in a known format.",
            f"Use one of {', '.join([*READERS, *DOCUMENTS])}, also as .gz or in a .zip. Save "
            "a .doc or .rtf file as .docx.",
        )
    return web_of_science.with_its_roles(read(path, layout))


def _opening(source: Source, layout: Layout) -> str:
    if suffix(source.name) not in SHARED_SUFFIXES:
        return ""
    with source.open() as file:
        return opening(file.read(OPENING_BYTES), layout.encoding)


def _export(top: str) -> Reader | None:
    return next((read for first, read in BY_FIRST_LINE.items() if re.match(first, top)), None)


def _measured(table: Table, size: int) -> Table:
    """Cells take about as many bytes as their file, which is close enough to show progress."""
    reading = Reading()
    reading.begin("", 1)

    def slices() -> Iterator[pl.DataFrame]:
        done = 0.0
        for rows in table.slices:
            reading.advance((done := done + rows.estimated_size()) / max(1, size))
            yield rows

    return table if table.reading else replace(table, slices=slices(), reading=reading)


def _archive(archive: zipfile.ZipFile, layout: Layout, scratch: Path) -> Table:
    members = sorted(filter(_is_users_file, archive.infolist()), key=lambda one: one.filename)
    check_size(sum(member.file_size for member in members), MAX_UNPACKED_BYTES)
    sources = [Source(one.filename, one.file_size, partial(archive.open, one)) for one in members]
    if unknown := [s.name for s in sources if suffix(s.name) not in {*READERS, *TEXT_READERS}]:
        raise Refused(
            f"The archive holds files that cannot be read in it: {listed(unknown, 5)}.",
            "Pack only text, Word (.docx) and PDF files, or only tables, and no further archive.",
        )
    tables = _tables_among(sources, layout)
    if not tables:
        return texts_table(sources, layout, is_archive=True)
    if texts := [source.name for source in sources if source.name not in tables]:
        raise Refused(
            f"The archive holds both tables ({listed(sorted(tables), 5)}) and texts "
            f"({listed(texts, 5)}).",
            "Pack only one of the two kinds.",
        )
    parts = {}
    for number, source in enumerate(sources):
        path = _unpack(source.open(), scratch / str(number))
        name = f"{source.name}.txt" if suffix(source.name) in PLAIN else source.name
        parts[source.name] = partial(_table, path, name, layout)
    if len(parts) < len(sources):
        raise Refused("Several files in the archive have the same name.", "Pack it again.")
    if len(parts) > 1:
        return joined_table(parts)
    return _measured(parts[sources[0].name](), sources[0].size)


def _tables_among(sources: list[Source], layout: Layout) -> set[str]:
    """Text files are tables if they are exports, or all begin with the same row of names."""
    tables = {source.name for source in sources if suffix(source.name) not in TEXT_READERS}
    headers = {}
    for source in sources:
        if suffix(source.name) in PLAIN:
            top = _opening(source, layout)
            if _export(top):
                tables.add(source.name)
            else:
                headers[source.name] = top.partition("\n")[0]
    if len(distinct := set(headers.values())) == 1:
        header = distinct.pop()
        names = {name.strip(' "').casefold() for name in re.split("[,;|]", header)}
        if "\t" in header or (len(names) > 1 and names & layout.marks_of_header):
            tables |= headers.keys()
    return tables


def _unpack(source: IO[bytes] | gzip.GzipFile, path: Path) -> Path:
    with source, path.open("wb") as target:
        while block := source.read(2**20):
            target.write(block)
            check_size(target.tell(), MAX_UNPACKED_BYTES)
    return path


def _is_users_file(member: zipfile.ZipInfo) -> bool:
    name = PurePosixPath(member.filename)
    hidden = any(part.startswith((".", "~$")) or part == "__MACOSX" for part in name.parts)
    return not (member.is_dir() or hidden or name.name in ("Thumbs.db", "desktop.ini"))
