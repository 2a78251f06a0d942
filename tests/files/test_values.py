from datetime import date

import polars as pl
import pytest

from nucleate.files.values import as_dates, as_numbers
from nucleate.problems import Problem


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%y",
        "%d %B %Y", "%b %d, %Y", "%Y-%m-%dT23:30:00Z", "%d/%m/%Y 9:15 PM",
        "%a %b %d 20:19:24 +0000 %Y",
    ],
)  # fmt: skip
def test_dates_are_read_in_any_spelling(spelling):
    days = [date(2024, 2, 1), date(1996, 12, 31)]
    assert as_dates(pl.Series([*(d.strftime(spelling) for d in days), "NA"])).to_list() == [
        *days,
        None,
    ]


def test_short_years_are_past_and_milliseconds_are_dates():
    assert as_dates(pl.Series(["13/01/65"]))[0] == date(1965, 1, 13)
    assert as_dates(pl.Series(["1577836800000"]))[0] == date(2020, 1, 1)


@pytest.mark.parametrize(
    "values", [["1234.5", "2"], ["1,234.5", "2"], ["1.234,5", "2,0"], ["1\xa0234,5", "２"]]
)
def test_numbers_are_read_in_any_spelling(values):
    assert as_numbers(pl.Series(values)).to_list() == [1234.5, 2]


@pytest.mark.parametrize(
    ("read", "values", "message"),
    [
        (as_dates, ["01/02/2024", "03/04/2024"], '"01/02/2024", which can be read as two'),
        (as_dates, ["2024-01-31", "spring"], '"spring", which is not a date'),
        (as_numbers, ["1,234"], '"1,234", which can be read as two'),
        (as_numbers, ["1", "about 2"], '"about 2", which is not a number'),
    ],
)
def test_nothing_is_guessed(read, values, message):
    with pytest.raises(Problem, match=f'column "x" holds {message}'):
        read(pl.Series("x", values))
