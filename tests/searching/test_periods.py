from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from nucleate.problems import Refused
from nucleate.searching.filters import selected
from nucleate.studies.requests import Between
from nucleate.validation.groups import groups_of

ALL = np.ones(4, bool)
DOCUMENTS = SimpleNamespace(
    has_text=ALL,
    column_named=str,
    column_by_import=lambda *_: [pl.Series("date", ["2024 Mar 15", "2024 Mar", "2023", None])],
)


def test_a_plain_year_is_in_its_year_but_in_no_month():
    groups = groups_of(DOCUMENTS, ALL, "date", "year")
    assert [groups.names[k] for k in groups.numbers] == ["2024", "2024", "2023", "(no value)"]
    with pytest.raises(Refused, match='"2023", which names no month'):
        groups_of(DOCUMENTS, ALL, "date", "month")


def test_a_range_takes_a_month_whole_or_is_refused():
    assert selected(DOCUMENTS, {"date": "2024-03"}).tolist() == [True, True, False, False]
    with pytest.raises(Refused, match='"2024 Mar", which is only partly within'):
        selected(DOCUMENTS, {"date": Between(min="2024-03-10")})
