"""RIS, from Scopus, Embase, Ovid, EndNote, Zotero and others."""

import re
from pathlib import Path

lazy import rispy

from nucleate.files.lines import read_whole
from nucleate.files.references import check_ended, identifies, references_table
from nucleate.files.table import Layout, Table

FIRST_LINE = (
    r"TY  - |Provider: .*\n(.*\n){0,6}TY  - |(<?1\. ?>?|Record #1 of \d+)\s*\n(.*\n){0,3}TY  - "
)
NAMES = {
    "record_id": ["ID"],
    "title": ["TI", "T1", "CT", "BT"],
    "abstract": ["AB", "N2"],
    "authors": ["AU", "A1"],
    "year": ["PY", "Y1"],
    "date": ["DA"],
    "journal": ["JF", "T2", "JO", "JA"],
    "doi": ["DO"],
    "keywords": ["KW"],
    "type": ["TY"],
    "url": ["UR"],
}
PROSE = {*NAMES["title"], *NAMES["abstract"], *NAMES["journal"]}


def read_ris(path: Path, layout: Layout) -> Table:
    text = read_whole(path, layout.encoding)
    tags = set(re.findall(r"^(..)  -", text, re.MULTILINE)) | {"TY"}
    # As lists, since rispy would keep only the first of a repeated tag.
    entries = rispy.RisParser(
        mapping={tag: tag for tag in tags}, list_tags=list(tags), delimiter_tags_mapping={}
    ).parse(re.sub(r"\n\s*\n", "\n", text))
    check_ended(len(re.findall(r"^TY  -", text, re.MULTILINE)), len(entries))
    records = [{tag: _joined(tag, lines) for tag, lines in one.items()} for one in entries]
    return references_table(records, NAMES, "record_id" if identifies(records, "ID") else None)


def _joined(tag: str, lines: str | list[str]) -> str:
    if isinstance(lines, str):
        return lines
    return (" " if tag in PROSE else "; ").join(filter(None, lines))
