import io

import polars as pl
import pytest

from nucleate.files.export import export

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
