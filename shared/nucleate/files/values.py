"""Read a metadata column as numbers or dates, however its file spelt them.

Metadata is stored as typed. One spelling must explain a whole column, and where two do so with
different results, nothing is guessed.
"""

from collections.abc import Iterable
from datetime import UTC, datetime

import polars as pl

from nucleate.problems import Refused, quoted

NO_VALUE = r"(?i)^(na|n/a|nan|null|none|-|\.|#.*)$"
CLOCK = r"[T ,]+\d{1,2}:\d\d.*$"
TWITTER = r"^\w{3} (\w{3} \d\d) [\d:]{8} [+-]\d{4} (\d{4})$"
YEARS = {"%Y": r"\d{4}", "%y": r"\d\d"}
DATE_SPELLINGS = [
    (r"^\d{4} \d\d? \d\d?$", "%Y %m %d"),
    (r"^\d{8}$", "%Y%m%d"),
    *(
        (rf"^{shape} {digits}$", f"{order} {year}")
        for year, digits in YEARS.items()
        for shape, order in [
            (r"\d\d? \d\d?", "%d %m"),
            (r"\d\d? \d\d?", "%m %d"),
            (r"\d\d? \pL+", "%d %B"),
            (r"\pL+ \d\d?", "%B %d"),
        ]
    ),
]


def as_numbers(values: pl.Series) -> pl.Series:
    plain = _present(values).str.normalize("NFKC").str.replace_all(r"[\s']", "")
    numbers = plain.cast(pl.Float64, strict=False)
    if numbers.count() == plain.count():
        return numbers
    readings = [
        _only(plain, rf"^[-+]?(\d+|\d{{1,3}}(\{group}\d{{3}})+)(\{point}\d+)?$")
        .str.replace_all(group, "", literal=True)
        .str.replace(",", ".")
        .cast(pl.Float64)
        for group, point in [(",", "."), (".", ",")]
    ]
    return _agreed(values, readings, "number", "1234.5")


def as_dates(values: pl.Series) -> pl.Series:
    plain = (
        _present(values)
        .str.replace(TWITTER, "$1 $2")
        .str.replace(CLOCK, "")
        .str.replace_all(r"[-/.,\s]+", " ")
    )
    readings = [
        _only(plain, shape).str.to_date(spelling, strict=False)
        for shape, spelling in DATE_SPELLINGS
    ]
    readings = [
        _not_in_future(days) if "%y" in spelling else days
        for days, (_, spelling) in zip(readings, DATE_SPELLINGS, strict=True)
    ]
    milliseconds = _only(plain, r"^\d{12,13}$").cast(pl.Int64)  # as pandas writes JSON
    readings.append(milliseconds.cast(pl.Datetime("ms")).dt.date())
    return _agreed(values, readings, "date", "2024-01-31")


def _not_in_future(days: pl.Series) -> pl.Series:
    """A year of two digits is the latest such year that has begun."""
    return days.dt.offset_by("-100y").zip_with(days.dt.year() > datetime.now(UTC).year, days)


def _present(values: pl.Series) -> pl.Series:
    return values.set(values.str.contains(NO_VALUE).fill_null(False), None)


def _only(values: pl.Series, shape: str) -> pl.Series:
    return values.set(~values.str.contains(shape).fill_null(False), None)


def _agreed(values: pl.Series, readings: Iterable[pl.Series], kind: str, model: str) -> pl.Series:
    best, *others = sorted(readings, key=pl.Series.count, reverse=True)
    remedy = f"Import the column with every {kind} written like {model}."
    if len(unread := values.filter(best.is_null() & _present(values).is_not_null())):
        raise Refused(
            f"The column {quoted(values.name)} holds {quoted(unread[0])}, which is not a {kind}"
            + (" in the spelling of the rest." if best.count() else " in any known spelling."),
            remedy,
        )
    for other in others:
        if other.count() == best.count() and len(differing := values.filter(other != best)):
            raise Refused(
                f"The column {quoted(values.name)} holds {quoted(differing[0])}, which can be "
                f"read as two different {kind}s.",
                remedy,
            )
    return best
