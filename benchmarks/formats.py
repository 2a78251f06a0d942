"""Nexis articles in a Word file, and a zip of PDFs, beside the time that their libraries need."""

import tempfile
import textwrap
import time
import zipfile
from itertools import batched
from pathlib import Path

import click
import docx
import pypdfium2

from benchmarks.generated import generated
from benchmarks.importing import stored
from benchmarks.replaying import row
from benchmarks.studies import corpora_option, fresh_service
from tests.files import samples

PAGES, LINES, WIDTH, PARAGRAPH = 10, 40, 90, 300


def word_alone(file):
    return sum(len(paragraph.text) for paragraph in docx.Document(str(file)).paragraphs)


def pdfs_alone(file):
    length = 0
    with zipfile.ZipFile(file) as archive:
        for name in archive.namelist():
            document = pypdfium2.PdfDocument(archive.read(name))
            length += sum(len(page.get_textpage().get_text_bounded()) for page in document)
            document.close()
    return length


def reports(texts, count):
    printable = (" ".join(text.split()).encode("ascii", "ignore").decode() for text in texts)
    plain = str.maketrans("", "", "()\\")
    lines = [line for text in printable for line in textwrap.wrap(text.translate(plain), WIDTH)]
    pages = list(batched(lines, LINES, strict=False))
    return {
        f"{k}.pdf": samples.pdf([pages[(k * PAGES + n) % len(pages)] for n in range(PAGES)])
        for k in range(count)
    }


@click.command(help=__doc__)
@corpora_option
@click.option("--articles", default=10_000)
@click.option("--pdfs", default=1_000)
def main(corpora, articles, pdfs):
    texts = generated(corpora, articles, "long", 0)["text"].str.replace_all(r"\p{C}", " ")
    bodies = ["\n\n".join(textwrap.wrap(text, PARAGRAPH)) for text in texts]
    row("File", "MB", "The library alone (s)", "Searchable in Nucleate (s)", "Ratio")
    with tempfile.TemporaryDirectory() as folder, fresh_service() as api:
        first, news, pack = (Path(folder) / name for name in ("a.docx", "news.docx", "pdfs.zip"))
        first.write_bytes(samples.nexis_word(bodies[:10]))
        news.write_bytes(samples.nexis_word(bodies))
        pack.write_bytes(samples.packed(reports(texts, pdfs)))
        stored(api, first)  # starts the encoder, which checks the first text
        for words, file, read in [
            (f"{articles:,} Nexis articles", news, word_alone),
            (f"{pdfs:,} PDFs of {PAGES} pages", pack, pdfs_alone),
        ]:
            start = time.perf_counter()
            read(file)
            alone, ours = time.perf_counter() - start, stored(api, file)
            row(
                words, file.stat().st_size >> 20, *(f"{n:.1f}" for n in (alone, ours, ours / alone))
            )


if __name__ == "__main__":
    main()
