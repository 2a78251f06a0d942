"""Web of Science's exports. Their id is UT; the field ID holds keywords."""

import re
from dataclasses import replace
from pathlib import Path

lazy import rispy

from nucleate.files.lines import read_whole
from nucleate.files.references import check_ended, references_table
from nucleate.files.table import Layout, Table

FIRST_LINE = r"FN .*\nVR \d|PT [A-Z]\n[A-Z][A-Z0-9] "
NAMES = {
    "title": ["TI"],
    "abstract": ["AB"],
    "authors": ["AU"],
    "year": ["PY"],
    "journal": ["SO"],
    "doi": ["DI"],
    "keywords": ["DE"],
    "keywords_plus": ["ID"],
    "language": ["LA"],
    "type": ["DT"],
}
ONE_ON_EACH_LINE = {"AU", "AF", "BA", "BE", "BF", "CA", "C1", "CR", "ED", "GP"}
EXCEL_ID = "UT (Unique WOS ID)"


def read_web_of_science(path: Path, layout: Layout) -> Table:
    text = re.sub(r"\n\s*\n", "\n", read_whole(path, layout.encoding)).strip()
    tags = set(re.findall(r"^..", text, re.MULTILINE)) | {"PT"}
    entries = rispy.WokParser(mapping={tag: tag for tag in tags}, list_tags=list(tags)).parse(text)
    check_ended(len(re.findall(r"^PT ", text, re.MULTILINE)), len(entries))
    records = [{tag: _joined(tag, lines) for tag, lines in one.items()} for one in entries]
    return references_table(records, NAMES, "UT")


def _joined(tag: str, lines: str | list[str]) -> str:
    if isinstance(lines, str):
        return lines
    return ("; " if tag in ONE_ON_EACH_LINE else " ").join(lines)


def with_its_roles(table: Table) -> Table:
    """A table with Web of Science's columns, in whatever format it was saved."""
    names = table.names
    if EXCEL_ID in names:
        texts = [name for name in ("Article Title", "Abstract") if name in names]
        return replace(table, texts=texts, id=EXCEL_ID)
    if not any(set(names) >= marks for marks in ({"UT", "TI"}, {"UT", "ID"}, {"PT", "AU", "TI"})):
        return table
    return replace(
        table,
        columns=["keywords_plus" if name == "ID" else name for name in names],
        texts=[name for name in ("TI", "AB") if name in names],
        id="UT" if "UT" in names else None,
    )
