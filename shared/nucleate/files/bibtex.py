"""BibTeX, with LaTeX's accents and braces as a reader sees them."""

import re
from pathlib import Path

lazy from bibtexparser import model
lazy from bibtexparser.entrypoint import parse_string
lazy from pylatexenc.latex2text import LatexNodes2Text

from nucleate.files.lines import read_whole
from nucleate.files.references import identifies, references_table
from nucleate.files.table import Layout, Table
from nucleate.problems import Refused

FIRST_LINE = r"(%.*\n|Scopus\nEXPORT DATE.*\n)*@[A-Za-z]+ ?\{"
NAMES = {
    "record_id": ["id"],
    "authors": ["author"],
    "journal": ["journal", "journaltitle", "booktitle"],
}
VERBATIM = {"url", "doi", "file", "eprint"}


def read_bibtex(path: Path, layout: Layout) -> Table:
    library = parse_string(read_whole(path, layout.encoding))
    latex, records = LatexNodes2Text(math_mode="verbatim"), []
    for block in library.blocks:
        if (entry := _entry(block)) is None:
            continue
        record = {"key": entry.key, "entry_type": entry.entry_type}
        for field in entry.fields:
            name, value = field.key.lower(), " ".join(str(field.value).split())
            if entry is not block:
                value = re.sub(r'^[{"](.*)[}"]$', r"\1", value)
            if name not in VERBATIM and re.search(r"[\\{]", value) and not layout.raw_text:
                # Databases leave these bare, and LaTeX would drop them or what follows.
                value = latex.latex_to_text(re.sub(r"(?<!\\)([%&#])", r"\\\1", value))
            record[name] = f"{record[name]}; {value}" if name in record else value
        records.append(record)
    has_ids = identifies(records, "key")
    table = references_table(records, NAMES, "key" if has_ids else None)
    if not has_ids:
        table.notes.append("The citation keys are not unique, so they are not the ids.")
    return table


def _entry(block: model.Block) -> model.Entry | None:
    """An entry that repeats a key or a field is set aside by the parser, with its braces on."""
    if isinstance(block, model.ParsingFailedBlock):
        if block.ignore_error_block is None:
            raise Refused(
                f"The entry on line {(block.start_line or 0) + 1} is not BibTeX.",
                "Check its braces and commas, or export it again.",
            )
        return _entry(block.ignore_error_block)
    return block if isinstance(block, model.Entry) else None
