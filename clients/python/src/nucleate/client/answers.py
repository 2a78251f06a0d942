"""From a data frame of answers to the service's labels."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Any

from nucleate.client.frames import Frame, to_arrow

SPELLINGS = {"true": "yes", "1": "yes", "1.0": "yes", "false": "no", "0": "no", "0.0": "no"}
ANSWERS = ("yes", "no", "unsure", "skipped")
ABOUT = ("coder", "comment", "seconds")
LARGEST_WHOLE_FLOAT = 1e15


def answered_rows(
    frame: Frame, concepts: Sequence[str], needed: str
) -> Iterator[tuple[dict[str, Any], dict[str, str]]]:
    """Each row that has an answer, and its answers. A missing value is not asked, and never no."""
    table, wanted = to_arrow(frame), set(map(_key, concepts))
    columns = [name for name in table.column_names if _key(name) in wanted and name != "text"]
    absent = wanted - set(map(_key, columns))
    for other in set(table.column_names) - {*columns, "text", *ABOUT}:
        for near in get_close_matches(_key(other), absent, 1, 0.8):
            raise ValueError(
                f"The column {other} is no concept, but is close to {near}. Rename it."
            )
    if not columns or needed not in table.column_names:
        raise ValueError(
            f"Give the column {needed} and a column for a concept ({', '.join(concepts)}). "
            f"The columns are {', '.join(table.column_names)}."
        )
    for number, row in enumerate(table.to_pylist(), 1):
        said = {name: str(row[name]).strip().lower() for name in columns if row[name] is not None}
        answers = {name: SPELLINGS.get(v, v) for name, v in said.items() if v not in ("", "nan")}
        for name in (name for name, answer in answers.items() if answer not in ANSWERS):
            raise ValueError(
                f"Row {number} has {row[name]!r} for {name}. Give True, False, 1, 0, or one of "
                f"{', '.join(ANSWERS)}."
            )
        if answers:
            yield row, answers


def as_id(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < LARGEST_WHOLE_FLOAT:
        return str(int(value))
    if isinstance(value, float) or value is None:
        raise ValueError(f"The id {value} is missing or has lost digits. Keep ids as strings.")
    return str(value)


def _key(name: str) -> str:
    return " ".join(name.split()).casefold()
