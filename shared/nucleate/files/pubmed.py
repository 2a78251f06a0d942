"""PubMed's own format, also known as MEDLINE or NBIB."""

import re
from pathlib import Path

from nucleate.files.lines import read_whole
from nucleate.files.references import references_table
from nucleate.files.table import Layout, Table
from nucleate.problems import Refused, quoted

FIRST_LINE = r"PMID- "
FIELD = re.compile(r"(?=.{4}-)([A-Z][A-Z0-9]{1,3}) *-(.*)")
NAMES = {
    "pmid": ["PMID"],
    "title": ["TI", "BTI", "TT"],
    "abstract": ["AB", "OAB"],
    "authors": ["FAU", "AU"],
    "date": ["DP"],
    "journal": ["JT", "TA"],
    "keywords": ["OT"],
    "mesh": ["MH"],
    "language": ["LA"],
    "type": ["PT"],
}


def read_pubmed(path: Path, layout: Layout) -> Table:
    records: list[dict[str, str]] = []
    tag = ""
    for number, line in enumerate(read_whole(path, layout.encoding).split("\n"), 1):
        if line.startswith("PMID-"):
            records.append({})
        if records and (field := FIELD.match(line)):
            tag, value = field[1], field[2].strip()
            records[-1][tag] = f"{records[-1][tag]}; {value}" if tag in records[-1] else value
        elif tag and line.strip():
            records[-1][tag] += f" {line.strip()}"
        elif line.strip():
            raise Refused(
                f"Line {number}, {quoted(line)}, comes before the first PMID.",
                'Save the search in the format "PubMed".',
            )
    for record in records:
        if year := re.match(r"\d{4}", record.get("DP", "")):
            record["year"] = year[0]
        if doi := re.search(r"(\S+) \[doi\]", f"{record.get('LID', '')} {record.get('AID', '')}"):
            record["doi"] = doi[1]
    return references_table(records, NAMES, "pmid")
