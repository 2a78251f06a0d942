import io

import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nucleate.files.export import EXCEL_ROWS, GUARDED, export
from nucleate.problems import Refused

TABLE = pl.DataFrame(
    {"=name": ["=1+1", "@user hi", "-2+cmd|x", "-AbC_9", "-5.2", "a=b"], "n": range(6)}
)


def written(form, verbatim=False):
    return io.BytesIO(b"".join(export([TABLE[:2], TABLE[2:]], form, verbatim)))


@pytest.mark.parametrize(
    ("form", "read"),
    [("csv", pl.read_csv), ("jsonl", pl.read_ndjson), ("parquet", pl.read_parquet)],
)
def test_slices_join_into_the_table(form, read):
    assert read(written(form, verbatim=True)).equals(TABLE)


def test_csv_holds_no_formula_but_keeps_ids_and_numbers():
    guarded = pl.read_csv(written("csv"))["'=name"].to_list()
    assert guarded == ["'=1+1", "'@user hi", "'-2+cmd|x", "-AbC_9", "-5.2", "a=b"]


def test_repeated_names_are_guarded_and_read_back_as_strings():
    names = ["=1+1", "Housing"]
    table = pl.DataFrame({"concept": pl.Series([*names, None], dtype=pl.Enum(names))})
    guarded = b"".join(export([table], "csv", verbatim=False))
    assert pl.read_csv(guarded)["concept"].to_list() == ["'=1+1", "Housing", None]
    back = pl.read_parquet(b"".join(export([table[:1], table[1:]], "parquet", verbatim=False)))
    assert (back["concept"].dtype, back["concept"].to_list()) == (pl.String, [*names, None])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("'=-+@a \t\n$", min_size=1, max_size=5), min_size=1))
def test_the_guard_can_be_taken_off_exactly(cells):
    content = b"".join(export([pl.DataFrame({"n": 1, "text": cells})], "csv", verbatim=False))
    back = pl.read_csv(content, infer_schema=False)["text"]
    assert back.str.replace(GUARDED, "$1").to_list() == cells


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers():
    texts = ["=1+1", "007", "<r>a & b</r>", "https://example.org", "x" * 32_767]
    table = pl.DataFrame({"=text": texts, "n": [1, 2, None, 4, 10**18], "is": True})
    content = b"".join(export([table[:0], table[:2], table[2:]], "xlsx", verbatim=False))
    sheet = openpyxl.load_workbook(io.BytesIO(content)).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [
        (text, "s") for text in ["=text", *texts]
    ]
    assert [cell.value for cell in sheet["B"]] == ["n", 1, 2, None, 4, str(10**18)]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"id": ["a7"], "text": ["😀" * 16_384]}, '"a7".*"text" than the 32,767 characters'),
        ({"n": range(EXCEL_ROWS + 1)}, "more rows than Excel's"),
    ],
)
def test_what_excel_would_cut_is_refused(columns, message, tmp_path):
    with pytest.raises(Refused, match=message):
        next(export([pl.DataFrame(columns)], "xlsx", False, tmp_path))
    assert not list(tmp_path.iterdir())
