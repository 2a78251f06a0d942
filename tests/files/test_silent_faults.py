import io
import json

import polars as pl
import pytest

from nucleate.files.export import export
from nucleate.files.preview import preview
from nucleate.files.table import Layout
from nucleate.problems import Problem

SURVEYS = {
    "qualtrics": [["StartDate", "Q1"], ["Start Date", "Why?"], ["2024-03-01", "Rents"]],
    "translated": [["ResponseId", "Q1"], ["Antwort-ID", "Warum?"], ["R_1a", "Rents"]],
    "legacy": [["V1", "Q1"], ["ResponseID", "Why?"], ["R_1a", "Rents"]],
    "surveymonkey": [["Respondent ID", "Q1"], ["", "Open-Ended Response"], ["114", "Rents"]],
    "choices": [
        ["Respondent ID", "Collector ID", "Q1", *[""] * 5],
        ["", "", "Other", *"abcde"],
        ["114", "7", "Rents", *"abcde"],
    ],
}


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize("survey", SURVEYS)
def test_a_surveys_second_header_is_no_respondent(read, notes, survey, name):
    grid, content = pl.DataFrame(SURVEYS[survey], orient="row"), io.BytesIO()
    (grid.write_csv if name == "a.csv" else grid.write_excel)(content, include_header=False)
    assert read(content.getvalue(), name, text_columns=["Q1"])["text"].to_list() == ["Rents"]
    assert "second header row" in notes[0]


@pytest.mark.parametrize(
    "content",
    [
        "ResponseId,text\nR_1a,One\nR_2b,Two",
        "StartDate,text\nunknown,One\n2024-03-01,Two",
        "Respondent ID,text\n,One\n2,Two",
    ],
)
def test_a_first_respondent_is_kept(read, content):
    assert read(content)["text"].to_list() == ["One", "Two"]


def test_a_first_row_that_may_be_a_text_is_pointed_out(read, notes, tmp_path):
    (file := tmp_path / "a").write_text("Rents rose again this year\nBuses\n")
    assert preview(file, "a.txt", Layout()).may_lack_header
    without = preview(file, "a.txt", Layout(header=False))
    assert (len(without.rows), without.may_lack_header) == (2, False)
    read(file.read_text(), text_columns=["Rents rose again this year"])
    assert "header=false" in notes[0]


@pytest.mark.parametrize(
    ("record", "text"),
    [
        ({"text": ["Rents ", {"type": "bold", "text": "rose"}, "."]}, "Rents rose."),
        ({"text": ["Rents rose.", "Tenants met."]}, "Rents rose.\n\nTenants met."),
        (
            {"text": "<p>R&amp;D\n <b>ro</b>se</p><script>x</script><p>a<br>b</p>"},
            "R&D rose\n\na\nb",
        ),
        ({"text": "<ul><li>One</li><li>Two</li></ul>"}, "One\nTwo"),
        ({"text": "R&amp;D &gt; 1 &amp;lt; ?a&copy=1", "id_str": "1"}, "R&D > 1 &lt; ?a&copy=1"),
    ],
)
def test_texts_are_as_a_person_reads_them_unless_asked(read, notes, record, text):
    assert read(json.dumps([record]), "a.json")["text"].to_list() == [text]
    assert "raw_text" in notes[0]
    raw = read(json.dumps([record]), "a.json", raw_text=True)["text"][0]
    assert record["text"] == (raw if isinstance(record["text"], str) else json.loads(raw))


def test_lists_that_pandas_wrote_are_joined(read):
    content = pl.DataFrame({"text": [str(["One two.", "It's three."])]}).write_csv()
    assert read(content)["text"].to_list() == ["One two.\n\nIt's three."]


def test_markup_within_ordinary_texts_stays(read):
    texts = ["Use <b>this</b> or <br>", "Write &amp; for &", '["a"]', "[1] a < b", "'Tis so'"]
    assert read(pl.DataFrame({"text": texts}).write_csv())["text"].to_list() == texts


def test_long_ids_that_end_in_zeros_are_refused(read):
    content = "id,text\n1763500000000120000,a\n1774700000000450000,b\n"
    with pytest.raises(Problem, match="only zeros after its 15th digit"):
        read(content)
    assert len(read(content + "1774700000000450001,c")) == 3


@pytest.mark.parametrize("verbatim", [False, True])
def test_our_own_export_comes_back_as_it_was(read, verbatim):
    rows = {"id": ["-a b", "-1", "'x"], "text": ["@bob the bus", "=1+1", "'Tis a=b"], "=n": "+1 a"}
    content = b"".join(export([pl.DataFrame(rows)], "csv", verbatim))
    assert read(content).equals(pl.DataFrame(rows))


def test_only_one_guard_is_taken_off_and_only_from_a_guarded_file(read):
    assert read("\ufeffid,text\n1,''=a\n2,b\n")["text"][0] == "'=a"
    assert read("\ufeffid,text\n1,'=a\n2,=b\n")["text"][0] == "'=a"
    assert read("id,text\n1,'=a\n2,b\n")["text"][0] == "'=a"


@pytest.mark.parametrize(
    "text", ["Rents rose. " * 200 + "Again", "Rents,\nagain"], ids=["long", "lines"]
)
def test_long_texts_in_single_quotes_are_read(read, text):
    assert read(f"id,text\n1,'{text}'\n2,'{text}'\n")["text"].to_list() == [text] * 2


def test_single_quotes_that_do_not_pair_up_are_refused(read):
    content = "id,text\n1,'The mayor's plan'\n2,'Rents'\n"
    with pytest.raises(Problem, match="single quotes"):
        read(content)
    assert read(content, raw_text=True)["text"][1] == "'Rents'"
