"""Labels from a user's table: a column for each concept, one of categories, or a row an answer."""

import json
import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import polars as pl

from nucleate.files.documents import tidied
from nucleate.files.formats import opened_table
from nucleate.files.table import PLACE, Layout, Table, name_key
from nucleate.problems import Refused, counted, listed, quoted

MAX_ANSWERS = 500_000
SPELLINGS = {
    **dict.fromkeys(["yes", "y", "1", "1.0", "1,0", "true", "t"], "yes"),
    **dict.fromkeys(["no", "n", "0", "0.0", "0,0", "false", "f"], "no"),
    **dict.fromkeys(["unsure", "?"], "unsure"),
    **dict.fromkeys(["skipped", "skip"], "skipped"),
}
UNDECIDED = [spelling for spelling, answer in SPELLINGS.items() if answer not in ("yes", "no")]
BLANKS = ["", "na", "n/a", "nan"]
ID_NAMES = ("document_id", "id")
NO_CATEGORY = ("other", "others", "none", "none of these", "neither", "irrelevant", "not relevant")
MAX_PIECES = 6  # of one name that has separators within it
_said = pl.col("answer").str.to_lowercase()
_number = pl.coalesce(
    (_said.replace_strict(SPELLINGS, default=None).replace(UNDECIDED, None) == "yes").cast(
        pl.Float64
    ),
    _said.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False),
)
SCORE = pl.when(_number.is_between(0, 1)).then(_number)  # of the column answer; else null


@dataclass(frozen=True)
class LabelFile:
    """`answers` has id, coder (or null), concept (its number) and answer."""

    answers: pl.DataFrame
    notes: list[str]


@dataclass
class Seen:
    """What a column of categories has held so far."""

    names_a_concept: bool = False
    unknown: set[str] = field(default_factory=set)
    annotators: set[str] = field(default_factory=set)
    empty_lists: int = 0


def read_labels(
    path: Path,
    filename: str,
    layout: Layout,
    concepts: Mapping[str, int],
    coder_column: str | None,
    category_column: str | None,
    as_scores: bool = False,
    text_column: str | None = None,
) -> LabelFile:
    """`concepts` gives the numbers by the keys of the names. Scores come as their numerals.

    With a `text_column` the answers have a text too, which stands in for a missing id.
    """
    with opened_table(path, filename, layout, path.parent) as table:
        keys = [name_key(name) for name in table.columns]
        # Label Studio's own id counts its tasks.
        ids = [f"data.{name}" for name in ID_NAMES if "annotations" in keys] + [*ID_NAMES]
        named_id = layout.id_column or next((name for name in ids if name in keys), "id")
        coder_column = coder_column or ("coder" if "coder" in keys else None)
        about = _subject(table, named_id, bool(layout.id_column), text_column) | {
            "coder": pl.col(table.find(coder_column, "coder_column")).replace("", None)
            if coder_column
            else pl.lit(None, pl.String),
        }
        said = next((k for k in ("answer", "score") if k in keys), None)
        if category_column:  # beside a column of scores, it names the concept of each
            is_long = as_scores and said not in (None, name_key(category_column))
        else:
            is_long = "concept" in keys
        parts, seen = [], Seen()
        for rows in table.slices:
            rows = rows.with_columns(pl.exclude(PLACE).str.strip_chars())
            rows = rows.with_columns(**about)
            if is_long and said:
                cells = _from_rows(rows, table, concepts, category_column or "concept", said)
            elif category_column:
                column = _categories(table, category_column)
                keeps_empty = as_scores or name_key(category_column) == "accept"  # Prodigy's
                cells = _from_categories(rows, column, concepts, seen, keeps_empty)
            else:
                cells = _from_columns(rows, table, concepts)
            parts.append(_checked(cells, table, as_scores))
            if sum(map(len, parts)) > MAX_ANSWERS:
                raise Refused(f"It has more than {MAX_ANSWERS:,} answers.", "Import it in parts.")
        if not sum(map(len, parts)):
            raise Refused("It has no answers.", "Check the file.")
        table.notes.extend(_checked_categories(seen, concepts))
        answers = pl.concat(parts).sort(PLACE, "concept")
        if len(seen.annotators) == 1 or as_scores:
            answers = answers.with_columns(pl.col("coder").replace(list(seen.annotators), None))
        answers = answers.with_columns(pl.first("coder").over(pl.col("coder").str.to_lowercase()))
        _check_repeats(answers, table, as_scores)
    used = {
        *concepts,
        "concept",
        "answer",
        "score",
        *["text"] * as_scores,  # as the documents to read are handed out
        *(name_key(n) for n in (named_id, coder_column, text_column) if n),
    }
    if not category_column and (
        unused := [n for n in table.names if n and name_key(n) not in used]
    ):
        table.notes.append(f"Left out, since no concept has the name: {listed(unused)}.")
    distinct = answers.unique(pl.exclude(PLACE, "answer"), maintain_order=True)
    return LabelFile(distinct.drop(PLACE), table.notes)


def _subject(
    table: Table, id_column: str, is_named: bool, text_column: str | None
) -> dict[str, pl.Expr]:
    if text_column is None:
        return {"id": pl.col(table.find(id_column, "id_column"))}
    text = tidied(pl.col(table.find(text_column, "text_column"))).str.normalize("NFC")
    text = text.replace(list(table.no_text), "")
    if not is_named and id_column not in map(name_key, table.columns):
        return {"id": text, "text": text}
    id_ = pl.col(table.find(id_column, "id_column")).replace(list(table.no_text), "")
    return {"id": pl.when(id_ != "").then(id_).otherwise(text), "text": text}


def _cells(rows: pl.DataFrame, concept: pl.Expr, answer: pl.Expr) -> pl.DataFrame:
    return rows.select(PLACE, "^(id|text)$", "coder", concept=concept.cast(pl.Int64), answer=answer)


def _from_rows(
    rows: pl.DataFrame, table: Table, concepts: Mapping[str, int], named: str, said: str
) -> pl.DataFrame:
    names = rows[table.find(named, "category_column")]
    numbers = pl.Series([concepts.get(name_key(name)) for name in names], dtype=pl.Int64)
    if len(others := names.filter(numbers.is_null() & (names != ""))):
        raise Refused(
            f"The study has no concept {quoted(others[0])}.", "Add it, or correct the file."
        )
    return _cells(rows, pl.lit(numbers), pl.col(table.find(said, "a header"))).drop_nulls("concept")


def _from_columns(rows: pl.DataFrame, table: Table, concepts: Mapping[str, int]) -> pl.DataFrame:
    keys = [name_key(name) for name in table.columns]
    found = [
        _cells(rows, pl.lit(concepts[key]), pl.col(str(k)))
        for k, key in enumerate(keys)
        if key in concepts
    ]
    if not found:
        raise Refused(
            f"No column is named after a concept. The columns are {listed(table.columns)}.",
            "Rename them, or name a column of categories with category_column.",
        )
    return pl.concat(found)


def categories_in(cell: str, known: Container[str]) -> list[str]:
    """A cell names one category, or lists several. `known` has the keys of whole names."""
    if name_key(cell) in known:
        return [cell]
    if (value := _parsed(cell)) is not None:
        return list(_choices(value))
    # doccano joins with #, which starts a hashtag if nothing is before it.
    pieces, names = re.split(r"([,;|\n]|(?<=[^\s,;|'\"])#(?=[^\s,;|#]))", cell.strip("[]")), []
    while pieces:
        runs = {n: "".join(pieces[:n]).strip(" \"'") for n in range(1, 2 * MAX_PIECES, 2)}
        length = max((n for n, run in runs.items() if name_key(run) in known), default=1)
        names.append(runs[length])
        pieces = pieces[length + 1 :]
    return [name for name in names if name]


def _parsed(cell: str) -> Any:
    try:
        return json.loads(cell) if cell.startswith(("[", "{")) else None
    except ValueError, RecursionError:
        return None


def _choices(value: Any) -> Iterator[str]:
    """The names within JSON as Label Studio and doccano write it."""
    match value:
        case [int(), int(), str(name)]:  # a span
            yield name
        case list():
            for one in value:
                yield from _choices(one)
        case {"was_cancelled": True}:
            yield "skipped"
        case dict():
            for key in ("result", "value", "choices", "taxonomy", "labels", "label"):
                yield from _choices(value.get(key))
        case str() | int() | float():
            yield str(value)


def _categories(table: Table, name: str) -> pl.Expr:
    """Label Studio's short JSON has one choice under the name, and several under name.choices."""
    keys = [name_key(column) for column in table.columns]
    names = [one for one in (name, f"{name}.choices") if name_key(one) in keys] or [name]
    cells = (pl.col(table.find(one, "category_column")).replace("", None) for one in names)
    return pl.coalesce(cells).fill_null("")


def _annotations(cell: str, known: Container[str]) -> list[tuple[str | None, list[str]]]:
    """The categories in a cell, by annotator where it names them."""
    match value := _parsed(cell):
        case [{"result": _}, *_] if all(isinstance(one, dict) for one in value):
            return [(_annotator(one.get("completed_by")), list(_choices(one))) for one in value]
        case [dict(), *_] | dict() if not any(_choices(value)):
            raise Refused(f"The cell {quoted(cell)} has no category.", "Name another column.")
    return [(None, categories_in(cell, known))]


def _annotator(who: Any) -> str | None:
    who = who.get("email") or who.get("id") if isinstance(who, dict) else who
    return None if who is None else f"annotator {who}" if isinstance(who, int) else str(who)


def _from_categories(
    rows: pl.DataFrame, column: pl.Expr, concepts: Mapping[str, int], seen: Seen, keeps_empty: bool
) -> pl.DataFrame:
    """An empty list is how the platforms write a text that nobody has read."""
    found, cells = [], rows.select(column).to_series()
    for row, cell in enumerate(cells):
        if cell == "[]" and not keeps_empty:
            seen.empty_lists += 1
        elif cell.lower() not in BLANKS:
            for annotator, names in _annotations(cell, concepts):
                keys = {name_key(name): name for name in names}
                chosen = [concepts[key] for key in keys if key in concepts]
                undecided = next((key for key in UNDECIDED if key in keys.keys() - concepts), None)
                seen.unknown.update(keys[key] for key in keys.keys() - concepts - {*UNDECIDED})
                seen.annotators.update(filter(None, [annotator]))
                seen.names_a_concept |= bool(chosen)
                found.append((row, annotator, chosen, undecided or "no"))
    schema = {"row": pl.Int64(), "by": pl.String(), "yes": pl.List(int), "rest": pl.String()}
    said = pl.DataFrame(found, schema, orient="row")
    rows = rows[said["row"]].hstack(said).with_columns(coder=pl.coalesce("coder", "by"))
    yes = pl.col("yes").list
    return pl.concat(
        _cells(rows, pl.lit(k), pl.when(yes.contains(k)).then(pl.lit("yes")).otherwise("rest"))
        for k in set(concepts.values())
    )


def _checked_categories(seen: Seen, concepts: Mapping[str, int]) -> Iterator[str]:
    """The notes. Another category means no, unless it may have been meant for a concept."""
    strange = sorted(name for name in seen.unknown if name_key(name) not in NO_CATEGORY)
    remedy = 'Write the name of a concept, add the concept, or write "none" for no concept.'
    for name in strange:
        if like := _resembled(name_key(name), concepts):
            cause = f"The category {quoted(name)} is like the concept {quoted(like)}, but not it."
            raise Refused(cause, remedy)
    if strange and not seen.names_a_concept:
        raise Refused(f"No category is a concept of the study: {listed(strange, 10)}.", remedy)
    if seen.unknown:
        yield f"Taken as no, since no concept has the name: {listed(sorted(seen.unknown))}."
    if seen.empty_lists:
        yield (
            f"Left as not asked: {counted(seen.empty_lists, 'row')} with an empty list. "
            'Write "none" where that means no for every concept.'
        )


def _resembled(key: str, concepts: Mapping[str, int]) -> str | None:
    """A concept that is misspelt in it, or is some of its words. "Not housing" is neither."""
    words = " ".join(re.findall(r"[^\W_]+", key))
    if re.match(r"(no|not|non) ", words):
        return None
    digits = re.findall(r"\d+", key)  # "Topic 2" is no slip for "Topic 1"
    close = get_close_matches(key, [c for c in concepts if re.findall(r"\d+", c) == digits], 1, 0.8)
    return next(iter(close or [c for c in concepts if f" {c} " in f" {words} "]), None)


def _checked(cells: pl.DataFrame, table: Table, as_scores: bool) -> pl.DataFrame:
    """A blank is never a no."""
    plain = pl.col("answer").str.to_lowercase()
    cells = cells.filter(~plain.is_in([*BLANKS, *UNDECIDED * as_scores]))
    value, remedy = plain.replace_strict(SPELLINGS, default=None), "yes or 1, no or 0, unsure"
    if as_scores:
        value = SCORE.cast(pl.String)
        remedy = "yes, no or a score from 0 to 1"
    for place, cell in cells.filter(value.is_null())[PLACE, "answer"].head(1).rows():
        cause = f"{table.place.capitalize()} {place} has the answer {quoted(cell)}."
        raise Refused(cause, f"Write {remedy}, or leave it blank.")
    for place in cells.filter(id="")[PLACE].head(1):
        raise Refused(f"{table.place.capitalize()} {place} has an answer but no id.", "Add it.")
    return cells.with_columns(answer=value)


def _check_repeats(answers: pl.DataFrame, table: Table, as_scores: bool) -> None:
    differing = answers.filter(pl.n_unique("answer").over("id", "coder", "concept") > 1)
    for id_ in differing["id"].head(1):
        places = differing.filter(id=id_)[PLACE].unique().sort().head(5).cast(pl.String)
        raise Refused(
            f"The document {quoted(id_)} has different answers in {table.place}s "
            f"{', '.join(places)}.",
            "Keep one, or give each model a machine of its own."
            if as_scores
            else "If they are of different coders, name their column with coder_column.",
        )
