"""Word files: one text each, or Nexis's articles."""

import io
import zipfile
from collections.abc import Iterator

lazy import docx

from nucleate.files import nexis
from nucleate.files.table import MAX_BYTES_READ_WHOLE, Layout, NoText, Reading, check_size

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
PARAGRAPH, TEXT = f"{W}p", f"{W}t"
SIGNS = {f"{W}tab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
# The second copy of a text box, where moved text used to be, and the positions of tabs.
UNSEEN = (
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
    f"{W}moveFrom",
    f"{W}tabs",
)


def read_word(content: bytes, _layout: Layout, reading: Reading) -> Iterator[dict[str, str]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
    check_size(size, MAX_BYTES_READ_WHOLE)
    reading.unpack(size)
    body = docx.Document(io.BytesIO(content)).element.body
    for element in list(body.iter(*UNSEEN)):
        element.clear()
    # Document.paragraphs would miss tables, text boxes, content controls and tracked insertions.
    pieces = (
        "\0" if (tag := element.tag) == PARAGRAPH else SIGNS.get(tag) or element.text or ""
        for element in body.iter(PARAGRAPH, TEXT, *SIGNS)
    )
    paragraphs = list(filter(None, map(str.strip, "".join(pieces).split("\0"))))
    if nexis.is_nexis(paragraphs):
        yield from nexis.word_articles(paragraphs, reading)
        return
    if nexis.is_list_of_results(paragraphs):
        raise NoText("Nexis's list of results, without the articles", "Download full documents.")
    if not paragraphs:
        raise NoText("a Word file without text", "If it holds scans, run text recognition (OCR).")
    if next(body.iter(f"{W}footnoteReference", f"{W}endnoteReference"), None) is not None:
        reading.remark("Footnotes and endnotes were left out of")
    yield {"text": "\n\n".join(paragraphs)}
