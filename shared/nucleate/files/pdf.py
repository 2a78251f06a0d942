"""PDF files, one text each."""

from collections.abc import Iterator
from contextlib import closing

lazy import pypdfium2 as pdfium

from nucleate.files.nexis import ENDS
from nucleate.files.table import Layout, NoText, Reading, check_length

STAMP_CHARACTERS = 50  # a scan may have a page number or a stamp as text


def read_pdf(content: bytes, _layout: Layout, reading: Reading) -> Iterator[dict[str, str]]:
    try:
        document = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise NoText("a PDF locked by a password", "Save a copy without it.") from None
        raise
    pages, scans, length = [], 0, 0
    with closing(document):
        for page in document:
            with closing(page):
                text = page.get_textpage().get_text_bounded().strip()
                scans += len(text) < STAMP_CHARACTERS and _is_picture(page)
            check_length(length := length + len(text))
            pages.append(text)
    if not length or scans == len(pages):
        raise NoText("a scanned PDF, or one without text", "Run text recognition (OCR) first.")
    if scans:
        reading.remark("Some pages are pictures, whose text cannot be read without OCR, in")
    if any(page.endswith(tuple(ENDS)) for page in pages):
        reading.remark("Nexis's articles are told apart only in Word files. They are one text in")
    # PDFium marks where a hyphen broke a word at the end of a line.
    yield {"text": "\n\n".join(filter(None, pages)).replace("\x02", "").replace("\ufffe", "")}


def _is_picture(page: pdfium.PdfPage) -> bool:
    images = page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE])
    boxes = (image.get_bounds() for image in images)
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(area > page.get_width() * page.get_height() / 2)
