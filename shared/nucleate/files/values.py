"""Read a metadata column as numbers or dates, however its file spelt them.

Metadata is stored as typed. One spelling must explain a whole column, and where two do so with
different results, nothing is guessed.
"""

import unicodedata
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import cache

import polars as pl
lazy from dateparser.languages.loader import default_loader

from nucleate.problems import Refused, quoted

NO_VALUE = r"(?i)^(na|n/a|nan|null|none|-|\.|#.*)$"
GLANCE = 1_000  # values that nearly always show that a point is a decimal point
ISO_DAY = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}($|[T ][0-9]{2}:)"
# What is no part of the day, and what is left in its place.
BESIDE_THE_DAY = {
    r"^\w{3} (\w{3} +\d\d?) [\d:]{8} (?:\S+ )?(\d{4})$": "$1 $2",  # Twitter, and C's ctime
    r"^(\d{4}) ?[年년] ?(?:(\d\d?) ?[月월] ?(?:(\d\d?) ?[日일号].*)?)?$": "$1 $2 $3",
    r"(?i)^\d\d?:\d\d(:\d\d)?( ?[ap]m)?\W+": "",
    r"(?i)[T ,:]+(오[전후] |[上下]午)?\d\d?(:\d\d|h\d\d|\.\d\d ?(uhr|[ap]m)).*$": "",
    r"^(\d{8})[T _]\d{4}.*$": "$1",
    r"(\d{4}),? [A-Z][a-z]+day\b.*$": "$1",  # Nexis goes on with the edition
    r"(?i)(\d)(st|nd|rd|th|er|o)\b": "$1",
    r"^(\d{9,13})\.\d+$|^(\d+)\.0$": "$1$2",
    r"^-\d+$|^\d{4}\.\d$": "number",
}
YEAR, NUMBER, NAME = r"(?:1\d|2[01])\d\d", r"\d\d?", r"[A-Z][a-z]{2}"
# A spelling is one or more shapes with their formats: bibliographies leave out what is not known.
DATE_SPELLINGS = [
    {f"{YEAR} {NUMBER} {NUMBER}": "%Y %m %d", f"{YEAR} {NUMBER}": "%Y %m", YEAR: "%Y"},
    {f"{YEAR} {NAME} {NUMBER}": "%Y %b %d", f"{YEAR} {NAME}": "%Y %b", YEAR: "%Y"},
    {f"{NUMBER} {NAME} {YEAR}": "%d %b %Y", f"{NAME} {YEAR}": "%b %Y", YEAR: "%Y"},
    {f"{NAME} {NUMBER} {YEAR}": "%b %d %Y", f"{NAME} {YEAR}": "%b %Y", YEAR: "%Y"},
    {f"{NUMBER} {YEAR}": "%m %Y"},
    {rf"{YEAR}\d{{4}}": "%Y%m%d"},
    {r"(?:18|19|20)\d{4}": "%Y%m"},
    *({f"{NUMBER} {NUMBER} {YEAR}": f"{order} %Y"} for order in ("%d %m", "%m %d")),
    *({rf"{NUMBER} {NUMBER} \d\d": f"{order} %y"} for order in ("%d %m", "%m %d")),
    {rf"{NUMBER} {NAME} \d\d": "%d %b %y"},
    {rf"{NAME} {NUMBER} \d\d": "%b %d %y"},
]
STAMP = r"^((?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d)(?:[01]\d|2[0-3])(?:[0-5]\d){0,2}$"
MONTHS = [
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
]  # fmt: skip
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
LANGUAGES = [
    "af", "ar", "bg", "bn", "ca", "cs", "da", "de", "el", "es", "et", "fi", "fr", "he", "hi", "hr",
    "hu", "id", "is", "it", "lt", "lv", "ms", "nb", "nl", "pl", "pt", "ro", "ru", "sk", "sl", "sr",
    "sv", "sw", "tr", "uk",
]  # fmt: skip
FILLERS = dict.fromkeys(
    ["of", "the", "at", "de", "del", "den", "der", "le", "um", "à", "às", "г", "года", "р", "r"], ""
)
ENGLISH = {
    **FILLERS,
    **{day[:length]: "" for day in WEEKDAYS for length in (3, 4, 5, None)},
    **{month[:length]: month[:3].title() for month in MONTHS for length in (3, 4, None)},
}
DATE_REMEDY = "Import the column with every date written like 2024-01-31."
NUMBER_REMEDY = (
    "Import the column with no mark between thousands, like 1234.5. If it has three decimals, "
    "write a fourth."
)


def as_numbers(values: pl.Series) -> pl.Series:
    numbers = values.cast(pl.Float64, strict=False)
    others = values.filter(numbers.is_null()) if numbers.count() < values.count() else values[:0]
    if not _present(others.unique()).count() and not _may_group_by_points(values):
        return numbers.fill_nan(None)
    return _by_distinct(values, _spelt_numbers)


def _may_group_by_points(values: pl.Series) -> bool:
    """1.200 may be 1200, unless a value like 0.567 or 2.5 shows what the points are."""
    for some in (values[:GLANCE], values):
        pointed = some.filter(some.str.contains(".", literal=True))
        if not _present(pointed).str.contains(r"^[-+]?[1-9]\d{0,2}\.\d{3}$").all():
            return False
    return _present(pointed).count() > 0


def _spelt_numbers(values: pl.Series) -> pl.Series:
    plain = _present(values).str.normalize("NFKC").str.replace_all(r"[\s'’]", "")
    plain = plain.str.replace("−", "-", literal=True)
    numbers = plain.cast(pl.Float64, strict=False)
    if numbers.count() == plain.count() and not _may_group_by_points(plain):
        return numbers
    readings = [
        _only(plain, rf"^[-+]?(\d+|[1-9]\d{{0,2}}(\{group}\d{{3}})+)(\{point}\d+)?$")
        .str.replace_all(group, "", literal=True)
        .str.replace(",", ".")
        .cast(pl.Float64, strict=False)
        for group, point in [(",", "."), (".", ",")]
    ]
    return _agreed(values, readings, "number", NUMBER_REMEDY)


def as_dates(values: pl.Series) -> pl.Series:
    """A month or a year gives its first day."""
    return as_spans(values)["first"]


def as_spans(values: pl.Series) -> pl.DataFrame:
    """The `first` and `last` day that each value may mean. They differ for a month or a year."""
    if _all_are(values, ISO_DAY):
        days = values.str.head(10).str.to_date("%Y-%m-%d", strict=False)
        if days.count() == values.count():
            return pl.DataFrame({"first": days, "last": days})
    return _by_distinct(_without_times(values), _spelt_spans).struct.unnest()


def _all_are(values: pl.Series, shape: str) -> bool:
    return all(some.str.contains(shape).all() for some in (values[:GLANCE], values))


def _without_times(values: pl.Series) -> pl.Series:
    """Times make nearly every value distinct. Their commonest forms are quickly taken off."""
    for digits, day in [(r"^1[0-7][0-9]{8}$", 86_400), (r"^1[0-7][0-9]{11}$", 86_400_000)]:
        if _all_are(values, digits):
            return (values.cast(pl.Int64) // day * day).cast(pl.String)
    if _all_are(values, r"^[0-9./-]{6,10} [0-9]{1,2}:"):
        return values.str.splitn(" ", 2).struct[0].alias(values.name)
    return values


def _spelt_spans(values: pl.Series) -> pl.Series:
    days = _present(values).str.normalize("NFKC")
    for beside, left in BESIDE_THE_DAY.items():
        days = days.str.replace(beside, left)
    distinct = days.unique(maintain_order=True)
    plain = _in_english(distinct)
    stamps = plain.str.extract(STAMP)
    # 202403151000 is also a count of milliseconds, but hardly by chance.
    if stamps.count() * 2 >= plain.count():
        readings = [_read(stamps, {r"\d{8}": "%Y%m%d"})]
    else:
        readings = [_since_1970(plain, r"^\d{9,10}$", 1000), _since_1970(plain, r"^\d{12,13}$", 1)]
    readings += [_read(plain, spelling) for spelling in DATE_SPELLINGS]
    most = max(map(pl.Series.count, readings))
    places = _places(days, distinct)
    best = [one.gather(places) for one in readings if one.count() == most]
    return _agreed(values, best, "date", DATE_REMEDY)


def _in_english(dates: pl.Series) -> pl.Series:
    """ "Freitag, 15. März 2024" gives "15 Mar 2024". A word of no single meaning stays."""
    parts = dates.str.to_lowercase().str.extract_all(r"[\pL\pM]+|\d+")
    found = parts.explode(empty_as_null=False).drop_nulls()
    words = set(found.filter(found.str.contains(r"^\D")).unique())
    meanings = ENGLISH if words <= ENGLISH.keys() else _meanings(words)
    said = parts.list.eval(pl.element().replace(meanings)).list.join(" ")
    return said.str.replace_all(" +", " ").str.strip_chars()


def _meanings(words: set[str]) -> dict[str, str]:
    """By the languages that know every word; in a column of several languages, by all."""
    fitting = [known for known in _vocabularies() if words <= known.keys()]
    meanings = {} if fitting else dict(ENGLISH)
    for word in words - meanings.keys():
        senses = {known[word] for known in fitting or _vocabularies() if word in known}
        if len(senses) == 1:
            meanings[word] = senses.pop()
    return meanings


@cache
def _vocabularies() -> list[dict[str, str]]:
    """Only dateparser's words are used. Its parser reads each value alone, and so would guess."""
    return [
        FILLERS
        | {
            unicodedata.normalize("NFKC", word).lower().strip("."): ENGLISH[name]
            for name in (*WEEKDAYS, *MONTHS)
            for word in locale.info[name]
        }
        | {"feira": ""}  # the second half of a Portuguese weekday
        for locale in default_loader.get_locales(languages=LANGUAGES)
    ]


def _read(plain: pl.Series, spelling: dict[str, str]) -> pl.Series:
    spans = []
    for shape, form in spelling.items():
        lacks = "" if "%d" in form else " %m %d" if form == "%Y" else " %d"
        whole = _only(plain, f"^{shape}$") + " 1" * lacks.count("%")
        first = whole.str.to_date(form + lacks, strict=False)
        first = _not_in_future(first) if "%y" in form else first
        length = "1y" if form == "%Y" else "1mo" if lacks else "1d"
        spans.append(_span(first, first.dt.offset_by(length).dt.offset_by("-1d")))
    return pl.select(pl.coalesce(spans)).to_series()


def _span(first: pl.Series, last: pl.Series) -> pl.Series:
    both = pl.struct(first=pl.lit(first), last=pl.lit(last))
    return pl.select(pl.when(first.is_not_null()).then(both)).to_series()


def _since_1970(plain: pl.Series, shape: str, milliseconds: int) -> pl.Series:
    counts = _only(plain, shape).cast(pl.Int64, strict=False) * milliseconds
    days = counts.cast(pl.Datetime("ms")).dt.date()
    days = days.set((days.dt.year() > datetime.now(UTC).year + 10).fill_null(False), None)
    return _span(days, days)


def _not_in_future(days: pl.Series) -> pl.Series:
    """A year of two digits is the latest such year that has begun."""
    return days.dt.offset_by("-100y").zip_with(days.dt.year() > datetime.now(UTC).year, days)


def _by_distinct(values: pl.Series, read: Callable[[pl.Series], pl.Series]) -> pl.Series:
    distinct = values.unique(maintain_order=True)
    return read(distinct).gather(_places(values, distinct))


def _places(values: pl.Series, distinct: pl.Series) -> pl.Series:
    numbered = distinct.to_frame("value").with_row_index("place")
    joined = values.to_frame("value").join(numbered, "value", "left", maintain_order="left")
    return joined["place"]


def _present(values: pl.Series) -> pl.Series:
    return values.set(values.str.contains(NO_VALUE).fill_null(False), None)


def _only(values: pl.Series, shape: str) -> pl.Series:
    return values.set(~values.str.contains(shape).fill_null(False), None)


def _agreed(values: pl.Series, readings: Iterable[pl.Series], kind: str, remedy: str) -> pl.Series:
    best, *others = sorted(readings, key=pl.Series.count, reverse=True)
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
