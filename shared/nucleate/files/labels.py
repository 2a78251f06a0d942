"""Labels from a user's table: a column for each concept, one of categories, or a row an answer."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from nucleate.files.documents import tidied
from nucleate.files.formats import opened_table
from nucleate.files.table import PLACE, Layout, Table, name_key
from nucleate.problems import Refused, listed, quoted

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
        named_id = layout.id_column or next((name for name in ID_NAMES if name in keys), "id")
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
        parts, unknown = [], set[str]()
        for rows in table.slices:
            rows = rows.with_columns(pl.exclude(PLACE).str.strip_chars())
            rows = rows.with_columns(**about)
            if is_long and said:
                cells = _from_rows(rows, table, concepts, category_column or "concept", said)
            elif category_column:
                cells = _from_categories(
                    rows, table.find(category_column, "category_column"), concepts, unknown
                )
            else:
                cells = _from_columns(rows, table, concepts)
            parts.append(_checked(cells, table, as_scores))
            if sum(map(len, parts)) > MAX_ANSWERS:
                raise Refused(f"It has more than {MAX_ANSWERS:,} answers.", "Import it in parts.")
        if not sum(map(len, parts)):
            raise Refused("It has no answers.", "Check the file.")
        answers = pl.concat(parts).sort(PLACE, "concept")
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
    if unknown:
        table.notes.append(f"Taken as no for every concept: {listed(sorted(unknown))}.")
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
    parts = cell.strip("[]").replace(";", ",").replace("|", ",").split(",")
    return [name for part in parts if (name := part.strip(" \"'"))]


def _from_categories(
    rows: pl.DataFrame, column: str, concepts: Mapping[str, int], unknown: set[str]
) -> pl.DataFrame:
    rows = rows.filter(~pl.col(column).str.to_lowercase().is_in(BLANKS))
    named = []
    for cell in rows[column]:
        parts = categories_in(cell, concepts)
        unknown.update(part for part in parts if name_key(part) not in {*concepts, *UNDECIDED})
        named.append([concepts[key] for key in map(name_key, parts) if key in concepts])
    chosen = pl.lit(pl.Series(named, dtype=pl.List(pl.Int64)))
    undecided = pl.when(pl.col(column).str.to_lowercase().is_in(UNDECIDED)).then(column)
    return pl.concat(
        _cells(
            rows, pl.lit(number), undecided.otherwise(chosen.list.contains(number).cast(pl.String))
        )
        for number in set(concepts.values())
    )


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
