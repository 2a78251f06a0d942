import gzip
import shutil
import subprocess

import polars as pl
import pytest

from nucleate.files import r_data, table, word
from nucleate.files.documents import Existing, converting
from nucleate.files.preview import preview
from nucleate.files.table import Layout
from nucleate.problems import Problem
from tests.files import samples
from tests.files.samples import packed

TEXTS = ["Rents rose by 5% near the café.", "The mayor's bus plan failed, again."]
NEWS = {
    "nexis.DOCX": samples.nexis_word,
    "nexis.TXT": samples.nexis_text,
    "indexed.html": samples.factiva_indexed,
    "plain.htm": samples.factiva_plain,
}
EXPORTS = NEWS | {
    "a.ris": samples.ris,
    "ris.txt": samples.ris,
    "a.nbib": samples.pubmed,
    "pubmed.txt": samples.pubmed,
    "wos.txt": samples.web_of_science,
    "tabbed.txt": samples.web_of_science_tabbed,
    "a.bib": samples.bibtex,
    "bib.txt": samples.bibtex,
    "a.csv": lambda texts: pl.DataFrame({"n": "1", "text": texts}).write_csv(),
    "single.csv": lambda texts: pl.DataFrame({"n": "1", "text": texts}).write_csv(
        quote_char="'", quote_style="always"
    ),
}
FORMATS = EXPORTS | {
    "a.docx": lambda texts: samples.word(texts[:1]),
    "a.pdf": lambda texts: samples.pdf([texts[:1]]),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_its_texts_alone_and_from_a_zip(read, tmp_path, name):
    make = FORMATS[name]
    expected = TEXTS if name in EXPORTS else TEXTS[:1]
    assert read(make(TEXTS), name)["text"].to_list() == expected
    both = packed({f"{k}/{name}": make([text]) for k, text in enumerate(TEXTS)})
    assert read(both, "a.zip", number_rows=True)["text"].to_list() == TEXTS
    (tmp_path / "a").write_bytes(both)
    shown = preview(tmp_path / "a", "a.zip", Layout())
    assert len(shown.rows) == 2
    assert shown.text_columns
    assert not shown.may_lack_header


@pytest.mark.parametrize("suffix", ["docx", "html", "ris", "nbib", "ciw", "bib", "RData"])
def test_a_file_that_is_not_of_its_format_is_refused_by_name(read, suffix):
    with pytest.raises(Problem, match=f"^a.{suffix}"):
        read(b"This is not what its name says.\n" * 20, f"a.{suffix}")


@pytest.mark.parametrize("name", NEWS)
def test_an_article_has_its_outlet_date_and_headline(read, name):
    assert read(NEWS[name](TEXTS), name).select("outlet", "date", "headline").rows() == [
        ("The Town Crier", "2024-03-15", f"Headline {k}") for k in range(2)
    ]


@pytest.mark.parametrize("name", ["nexis.DOCX", "nexis.TXT"])
def test_a_transcripts_speakers_are_not_taken_for_fields(read, name):
    text = "HOST: Welcome.\n\nSubject: rents.\n\nMAYOR: Thank you."
    assert read(NEWS[name]([text]), name)["text"].to_list() == [text]


def test_nexis_list_of_results_is_no_document(read, notes):
    cover = samples.word(["Job Number: 1", "1. A", "Client/Matter: -None-", "Search Terms: x"])
    content = packed({"a.docx": samples.nexis_word(TEXTS), "doclist.docx": cover})
    assert read(content, "a.zip")["id"].to_list() == ["a.docx:1", "a.docx:2"]
    assert "doclist.docx" in notes[0]


@pytest.mark.parametrize("name", ["wos.txt", "tabbed.txt"])
def test_the_id_of_web_of_science_is_ut(read, name):
    found = read(EXPORTS[name](TEXTS), name, text_columns=["TI", "AB"])
    assert found.select("id", "keywords_plus").rows() == [("WOS:1", "RENT"), ("WOS:2", "RENT")]


def test_a_reference_keeps_repeated_tags_continued_lines_and_its_title(read):
    content = samples.ris(["One\ntwo\nAB  - three\nT1  - Rents"])
    assert read(content, "a.ris").select("text", "title", "authors").rows() == [
        ("Rents\n\nOne two three", "Rents", "Doe; Roe")
    ]


def test_a_cut_off_export_is_refused(read):
    with pytest.raises(Problem, match="2 records, but only 1"):
        read(samples.ris(TEXTS)[:-10], "a.ris")
    with pytest.raises(Problem, match="line 4 is not BibTeX"):
        read(samples.bibtex(TEXTS)[:-10], "a.bib")


def test_bibtex_keeps_entries_of_one_key_and_reads_latex(read):
    content = samples.bibtex([r"M{\"u}ller's 5% & {EU} $3 plan"]) * 2
    assert read(content, "a.bib").select("id", "text").rows() == [
        (id_, "Müller's 5% & EU $3 plan") for id_ in "12"
    ]


def test_word_gives_tables_and_tracked_insertions_but_no_deletions(read):
    body = (
        "<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>Rents</w:t><w:tab/></w:r>"
        "<w:del><w:r><w:delText>fell</w:delText></w:r></w:del><w:ins><w:r><w:t>rose</w:t></w:r>"
        "</w:ins></w:p><w:tbl><w:tr><w:tc><w:p><w:r><w:t>Why?</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"
    )
    assert read(samples.word_xml(body), "a.docx").rows() == [("a.docx", "Rents\trose\n\nWhy?")]


@pytest.mark.parametrize(
    ("content", "kind"),
    [(samples.pdf([None]), "scanned"), (samples.pdf([TEXTS], locked=True), "locked")],
    ids=["scanned", "locked"],
)
def test_a_pdf_without_text_is_named_and_not_imported(read, notes, content, kind):
    with pytest.raises(Problem, match=rf"^b\.pdf: .*{kind}"):
        read(content, "b.pdf")
    with pytest.raises(Problem, match=rf"{kind}.*b\.pdf"):
        read(packed({"b.pdf": content}), "a.zip")
    mixed = packed({"a.pdf": samples.pdf([TEXTS, None]), "b.pdf": content})
    assert read(mixed, "a.zip")["id"].to_list() == ["a.pdf"]
    assert kind in notes[0]
    assert '"b.pdf"' in notes[0]
    assert "pictures" in notes[1]


def test_a_pdf_from_nexis_says_that_its_articles_are_one_text(read, notes):
    assert len(read(samples.pdf([[text, "End of Document"] for text in TEXTS]), "a.pdf")) == 1
    assert "only in Word files" in notes[0]


def test_tables_in_a_zip_are_joined_by_their_columns_names(read):
    content = packed({"b.tsv": "Text\tid\ntwo\t2", "a.csv": "id,text\n1,one"})
    assert read(content, "a.zip").rows() == [("1", "one", "a.csv"), ("2", "two", "b.tsv")]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"b.csv": "id,body\n2,two"}, r'"b\.csv" has the columns "body", "text"'),
        ({"b.csv": "id,text\n2,two,three"}, r'"b\.csv": The table has 2 columns'),
        ({"b.txt": "Read me"}, "both tables"),
        ({"b.zip": packed({"c.txt": "c"})}, "no further archive"),
    ],
)
def test_a_zip_of_unlike_files_is_refused(read, other, message):
    with pytest.raises(Problem, match=message):
        read(packed({"a.csv": "id,text\n1,one"} | other), "a.zip")


def test_what_is_packed_inside_a_file_is_limited(read, monkeypatch):
    large = samples.word(["a" * 2**19])
    monkeypatch.setattr(table, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(Problem, match=r"b\.docx.*when unpacked"):
        read(packed({"a.docx": large, "b.docx": large}), "a.zip")
    for module in (word, r_data):
        monkeypatch.setattr(module, "MAX_BYTES_READ_WHOLE", 2**18)
    for content, name in [(large, "a.docx"), (gzip.compress(bytes(2**21)), "a.RData")]:
        with pytest.raises(Problem, match="when unpacked"):
            read(content, name)
    with pytest.raises(Problem, match="compressed twice"):
        read(gzip.compress(gzip.compress(b"RDX3")), "a.RData")


def test_deep_nesting_is_refused(read):
    with pytest.raises(Problem, match="nested too deeply"):
        read("<div>" * 100_000, "a.html")
    with pytest.raises(Problem, match=r"^a\.docx cannot be read"):
        read(samples.word_xml("<w:p>" * 5_000 + "</w:p>" * 5_000), "a.docx")


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_a_workspace_gives_its_corpus_or_the_table_that_is_named(read, tmp_path):
    script = """
        about <- data.frame(docname_ = c("p", "q"), segid_ = 1L, party = factor(c("A", "B")))
        speeches <- structure(c(p = "One", q = "Two"), class = c("corpus", "character"),
                              docvars = about)
        old <- structure(list(documents = data.frame(texts = "Old", row.names = "r")),
                         class = c("corpus", "list"))
        n <- 3
        twice <- function(x) 2 * x
        save(about, speeches, n, twice, file = "a.RData")
        save(speeches, old, file = "b.RData", compress = "xz")
    """
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)
    one, two = ((tmp_path / name).read_bytes() for name in ("a.RData", "b.RData"))
    assert read(one, "a.RData").rows() == [("p", "One", "A"), ("q", "Two", "B")]
    with pytest.raises(Problem, match=r'"speeches", "old"\. Name one'):
        read(two, "b.RData")
    assert read(two, "b.RData", sheet="old").rows() == [("r", "Old")]


@pytest.mark.parametrize("name", ["nexis.DOCX", "a.csv"])
def test_reading_says_how_far_it_has_come(tmp_path, monkeypatch, name):
    monkeypatch.setattr(table, "SLICE_ROWS", 16)
    content = EXPORTS[name](TEXTS * 50)
    (tmp_path / "a").write_bytes(content.encode() if isinstance(content, str) else content)
    nothing = Existing(pl.Series(dtype=pl.String), [])
    shares = list(
        converting(tmp_path / "a", name, Layout(), nothing, tmp_path / "b", tmp_path / "c")
    )
    assert shares == sorted(shares)
    assert 0 < shares[0] < 0.5 < shares[-1] < 1
