from datetime import date

import polars as pl
import pytest

from nucleate.files.values import as_dates, as_numbers, as_spans
from nucleate.problems import Problem


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%y",
        "%d %B %Y", "%b %d, %Y", "%Y-%m-%dT23:30:00Z", "%d/%m/%Y 9:15 PM",
        "%a %b %d 20:19:24 +0000 %Y", "%d.%m.%Y 23:59",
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
        (as_dates, ["2024-03-15", "20/04/2024"], '"20/04/2024", which is not a date'),
        (as_dates, ["45366"], '"45366", which is not a date'),
        (as_dates, ["2024.5"], '"2024.5", which is not a date'),
        (as_dates, ["24年3月15日"], '"24年3月15日", which is not a date'),
        (as_dates, ["15 listopada 2024"], '"15 listopada 2024", which is not a date'),
        (as_dates, ["202403151000", "202413151000"], '"202413151000", which is not a date'),
        (as_numbers, [*["350"] * 2000, "1.200", "NA"], '"1.200", which can be read as two'),
        (as_numbers, ["1,234"], '"1,234", which can be read as two'),
        (as_numbers, ["1", "about 2"], '"about 2", which is not a number'),
    ],
)
def test_nothing_is_guessed(read, values, message):
    with pytest.raises(Problem, match=f'column "x" holds {message}'):
        read(pl.Series("x", values))


@pytest.mark.parametrize(
    "value",
    [
        "March 15, 2024 Friday, Late Edition", "Friday, March 15, 2024", "Freitag, 15. März 2024",
        "15 mars 2024 à 10h30", "15 de marzo de 2024", "15 марта 2024 г.", "15 marca 2024",
        "2024年3月15日 10:00", "2024년 3월 15일", "2024. 3. 15.", "Fri, 15 Mar 2024 10:00:00 GMT",
        "1710496800", "1710496800.5", "2024 Mar 15", "15th March 2024", "15MAR2024:10:00:00",
        "20240315100000", "202403151000", "2024031510", "20240315T100000Z", "2024/03/15/",
        "10:00 AM · Mar 15, 2024", "Fri Mar 15 10:00:00 CET 2024", "15 Mart 2024",
    ],
)  # fmt: skip
def test_the_dates_of_archives_and_other_languages_are_read(value):
    day = date(2024, 3, 15)
    assert as_dates(pl.Series([value, None, "NA", value])).to_list() == [day, None, None, day]


@pytest.mark.parametrize("value", ["2024-02", "February 2024", "202402", "2024年2月", "02/2024"])
def test_a_month_spans_its_days(value):
    assert as_spans(pl.Series([value])).row(0) == (date(2024, 2, 1), date(2024, 2, 29))


def test_a_column_may_name_months_in_several_languages():
    assert as_dates(pl.Series(["15. Mai 2024", "3 March 2024"])).dt.month().to_list() == [5, 3]


@pytest.mark.parametrize(
    ("values", "numbers"),
    [
        (["1.234", "0.567", "2.500"], [1.234, 0.567, 2.5]),
        (["1,234", "0,567"], [1.234, 0.567]),
        (["1.200", "1.000.000", "350"], [1200, 1e6, 350]),
        (["1", ".", "nan", None], [1, None, None, None]),
    ],
)
def test_one_value_can_settle_what_a_point_means(values, numbers):
    assert as_numbers(pl.Series(values)).to_list() == numbers
