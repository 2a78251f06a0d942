import gzip
import io
import json
import shutil
import subprocess
from datetime import date

import polars as pl
import pyreadstat
import pytest
import rdata
import xlsxwriter

from nucleate.files import formats
from nucleate.problems import Problem
from tests.files.samples import packed

TABLE = pl.DataFrame(
    {"id": ["007", "1234567890123456789"], "text": ["Café", "שלום"], "year": [1999.0, None]}
)
ROWS = [("007", "Café", "1999"), ("1234567890123456789", "שלום", None)]


def workbook(sheets):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


CSV = TABLE.cast({"year": int}).write_csv()
GRID = [TABLE.columns, *TABLE.rows()]
WRITERS = {
    "a.parquet": TABLE.write_parquet,
    "a.JSONL": TABLE.write_ndjson,
    "a.json": TABLE.write_json,
    "lines.json": TABLE.write_ndjson,
    "indented.json": lambda p: p.write_text(json.dumps({"data": TABLE.to_dicts()}, indent=1)),
    "columns.json": lambda p: TABLE.to_pandas().to_json(p),
    "split.json": lambda p: TABLE.to_pandas().to_json(p, orient="split"),
    "pages.jsonl": lambda p: p.write_text(
        "\n".join(json.dumps({"data": [r]}) for r in TABLE.to_dicts())
    ),
    "tabs.zip": lambda p: p.write_bytes(packed({"a.txt": CSV.replace(",", "\t")})),
    "a.xlsx": TABLE.write_excel,
    "titled.xlsx": lambda p: p.write_bytes(workbook({"a": [[], ["Our title"], [], *GRID]})),
    "sheets.xlsx": lambda p: p.write_bytes(workbook({"Read me": [["Hello"]], "Data": GRID})),
    "a.sav": lambda p: pyreadstat.write_sav(TABLE.to_pandas(), p),
    "a.dta": lambda p: pyreadstat.write_dta(TABLE.to_pandas(), p),
    "a.rds": lambda p: rdata.write_rds(p, TABLE.to_pandas().astype({"id": object, "text": object})),
    "a.csv.gz": lambda p: p.write_bytes(gzip.compress(CSV.encode())),
    "a.zip": lambda p: p.write_bytes(packed({"a.csv": CSV, "__MACOSX/._a.csv": ""})),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_documents(read, tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert read((tmp_path / name).read_bytes(), name).rows() == ROWS


@pytest.mark.parametrize("suffix", ["parquet", "xlsx", "rds", "sav", "dta", "csv.gz", "zip", "pdf"])
def test_a_damaged_file_is_refused_by_name(read, suffix):
    with pytest.raises(Problem, match=f"^a.{suffix}"):
        read(b"This is not what its name says." * 20, f"a.{suffix}")


def test_a_zip_of_text_files_gives_one_document_for_each(read):
    content = packed({"1999/a.txt": "One\r\ntwo", "b.TXT": "Three", ".DS_Store": "\0"})
    assert read(content, "a.zip").rows() == [
        ("1999/a.txt", "One\ntwo", "1999"),
        ("b.TXT", "Three", None),
    ]


def test_a_zip_is_refused_with_the_file_that_cannot_be_read(read):
    with pytest.raises(Problem, match=r"b\.pdf"):
        read(packed({"a.txt": "One", "b.pdf": "%PDF"}), "a.zip")
    with pytest.raises(Problem, match=r'"b\.txt": Line 1 is not utf-8'):
        read(packed({"a.txt": "One", "b.txt": b"caf\xe9"}), "a.zip")


def test_unpacking_stops_at_the_limit(read, monkeypatch):
    monkeypatch.setattr(formats, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(Problem, match="when unpacked"):
        read(gzip.compress(b"text\n" * 2**20), "a.csv.gz")


def test_two_sheets_with_texts_need_a_choice(read):
    content = workbook({"2023": [["text"], ["a"]], "2024": [["text"], ["b"]]})
    with pytest.raises(Problem, match='"2023", "2024", more than one'):
        read(content, "a.xlsx")
    assert read(content, "a.xlsx", sheet="2024")["text"].to_list() == ["b"]


def test_an_id_that_a_spreadsheet_rounded_is_refused(read):
    with pytest.raises(Problem, match=r"Row 3 .* rounded"):
        read(workbook({"a": [["id", "text"], [12, "a"], [1234567890123456789, "b"]]}), "a.xlsx")


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_kinds_of_column_that_r_makes(read, tmp_path):
    script = """
        d <- data.frame(text = c("a", NA), f = factor(c(NA, "x")), n = c(NA, 2L))
        row.names(d) <- c("p", "q")
        d$day <- as.Date(c("1960-02-03", NA))
        d$time <- as.POSIXct(c("2020-01-01 23:30:00", NA), tz = "America/New_York")
        d$lt <- as.POSIXlt(d$time)
        d$z <- scale(c(1, 3), scale = FALSE)
        d$tags <- list(c("u", "v"), "w")
        d$user <- data.frame(name = c("A", "B"))
        d$vote <- structure(c(1, 9), labels = c(Left = 1), class = c("haven_labelled", "double"))
        saveRDS(d, "a.rds")
    """
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)
    assert read((tmp_path / "a.rds").read_bytes(), "a.rds").drop("id").rows() == [
        (
            "a",
            None,
            None,
            "1960-02-03",
            "2020-01-01T23:30:00",
            "2020-01-01",
            "-1",
            '["u", "v"]',
            "A",
            "Left",
            "p",
        ),
        ("", "x", "2", None, None, None, "1", "w", "B", "9", "q"),
    ]


def test_nested_json_gives_dotted_columns(read):
    content = '{"tweet": {"text": "a", "user": {"name": "b"}}}\n' * 2
    assert read(content, "a.jsonl", text_columns=["tweet.text"]).row(0, named=True) == {
        "id": "1",
        "text": "a",
        "tweet.user.name": "b",
    }


def test_typed_values_have_one_spelling(read):
    table = pl.DataFrame({"text": "a", "day": date(2024, 1, 31), "ok": True, "tags": [["x", "é"]]})
    table.write_parquet(content := io.BytesIO())
    assert read(content.getvalue(), "a.parquet").row(0)[2:] == ("2024-01-31", "true", '["x", "é"]')


def test_json_keeps_long_ids_late_keys_and_cut_emoji(read):
    content = '{"id": 1234567890123456789, "text": "a\\ud83d"}\n\n{"ID": 2, "text": "b", "x": 1}\n'
    assert read(content, "a.jsonl").rows() == [("1234567890123456789", "a?", None), ("2", "b", "1")]


@pytest.mark.parametrize(
    ("content", "message"),
    [('{"text": "a"}\n\n{"text": }\n', "Line 3 is not JSON"), ("[" * 10**5, "nested too deeply")],
    ids=["syntax", "nesting"],
)
def test_broken_json_is_refused_with_its_line(read, content, message):
    with pytest.raises(Problem, match=message):
        read(content, "a.jsonl")


@pytest.mark.parametrize("bad", ["[1]", "[0, 0]", "[1, NaN]", "", "[1, x]"])
def test_a_faulty_vector_is_refused_with_its_line(read, bad):
    with pytest.raises(Problem, match="vector of line 3"):
        read(f"text;v\na;[1, 2]\nb;{bad}\n", vector_column="v")
