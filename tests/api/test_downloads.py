import io

import openpyxl
import polars as pl
import pytest

from tests.serving import Failed


def documents(texts, **more):
    vectors = [[1.0, float(k % 2), k / 10] for k in range(len(texts))]
    return pl.DataFrame({"text": texts, "vector": vectors, **more}).with_row_index("id")


def test_a_workbook_is_sent_whole_or_refused_before_it_starts(api):
    corpus = api.corpus(documents(["=1+1", "@bob the bus"]))
    content = api.call("GET", f"{corpus}/documents", params={"format": "xlsx"}).content
    rows = list(openpyxl.load_workbook(io.BytesIO(content)).active.values)
    assert rows == [("id", "text"), ("0", "=1+1"), ("1", "@bob the bus")]
    corpus = api.corpus(documents([*["Short"] * 300, "Long " * 7_000]))
    with pytest.raises(Failed, match=r'"300".*32,767 characters'):
        api.call("GET", f"{corpus}/documents", params={"format": "xlsx"})


def test_the_classified_file_keeps_the_users_column_of_the_same_name(api):
    texts = [f"{word} number {k}" for k in range(10) for word in ("Rent", "Bus")]
    study = api.study(api.corpus(documents(texts, **{"Red: label": "mine"})), ["Red"])
    api.label(study, {"0": {"Red": "yes"}, "1": {"Red": "no"}})
    table = api.table(f"{study}/classified")
    assert table["Red: label", "Red: label (2)"][:2].rows() == [("mine", 1), ("mine", 0)]
