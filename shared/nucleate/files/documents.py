"""Turn a user's table into documents: an id, a text, and the other columns as metadata."""

from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from nucleate.files.formats import opened_table
from nucleate.files.readable import Readable
from nucleate.files.supplied_vectors import VectorWriter
from nucleate.files.table import MAX_CHARACTERS, PLACE, Layout, Table, name_key
from nucleate.problems import Refused, quoted

FINGERPRINT = " fingerprint"  # equal for texts that differ only in case and spacing; 0 if empty
OTHER_IDS = "Name a column of unique ids with id_column, or set number_rows=true."
ROUNDED = r"^\d[.,]\d+[eE]\+\d+$"
SPREADSHEET_DIGITS = 15
TOTAL = r"(?i)^(grand )?(totals?|sum|summe|gesamt):?$"


@dataclass(frozen=True)
class Converted:
    documents: int
    empty: int
    columns: list[str]
    dimensions: int | None
    notes: list[str]


@dataclass(frozen=True)
class Existing:
    """What the corpus holds already."""

    ids: pl.Series
    columns: Sequence[str]


def convert(
    upload: Path, filename: str, layout: Layout, existing: Existing, target: Path, vectors: Path
) -> Converted:
    """Write the documents as an Arrow file at target, and any supplied vectors beside it."""
    steps = converting(upload, filename, layout, existing, target, vectors)
    while True:
        try:
            next(steps)
        except StopIteration as end:
            converted: Converted = end.value
            return converted


def converting(
    upload: Path, filename: str, layout: Layout, existing: Existing, target: Path, vectors: Path
) -> Generator[float, None, Converted]:
    """`convert` in steps, each of which gives the share of the file that has been read."""
    with opened_table(upload, filename, layout, target.parent) as table:
        return (yield from _write(table, layout, existing, target, vectors))


def _write(
    table: Table, layout: Layout, existing: Existing, target: Path, vectors: Path
) -> Generator[float, None, Converted]:
    roles = _roles(table, layout, existing.columns)
    schema = dict.fromkeys(["id", "text", *roles.metadata], pl.String())
    arrow = pl.DataFrame(schema={**schema, PLACE: pl.Int64, FINGERPRINT: pl.UInt64}).to_arrow()
    written, empty, used = 0, 0, set[str]()
    with pa.ipc.new_file(target, arrow.schema) as writer, VectorWriter(vectors) as supplied:
        for rows in _document_rows(table, roles, layout.raw_text or table.is_prose):
            first = len(existing.ids) + written + 1
            ids = pl.int_range(first, first + len(rows)).cast(pl.String)
            documents = rows.select(
                (ids if roles.id is None else in_full(rows[roles.id])).alias("id"),
                "text",
                *(pl.col(k).replace("", None).alias(name) for name, k in roles.metadata.items()),
                PLACE,
                fingerprints(rows["text"]),
            )
            _check_rows(documents, table, roles)
            if roles.vector is not None:
                supplied.write(rows[roles.vector], rows["text"], rows[PLACE], table.place)
            writer.write_table(documents.to_arrow())
            written += len(rows)
            empty += int((rows["text"] == "").sum())
            used.update(name for name in roles.metadata if documents[name].count())
            yield min(0.99, table.reading.share) if table.reading else 0.0
    if written == empty:
        raise Refused(
            f"The column {quoted(table.text_columns(layout)[0])} holds no text.",
            "Check the file, or name another column with text_column.",
        )
    _check_unique(target, existing.ids, table, roles)
    if table.may_lack_header and len((name := table.names[int(roles.texts[0])]).split()) > 3:
        table.note(
            f"The first row was taken as the columns' names. If {quoted(name)} is a text, import "
            "the file into a new corpus with header=false."
        )
    if empty:
        table.notes.append(f"Documents without text: {empty:,}. They are kept, but never drawn.")
    columns = [name for name in roles.metadata if name in used]
    return Converted(written, empty, columns, supplied.dimensions, table.notes)


@dataclass(frozen=True)
class _Roles:
    """Which column, by its position, serves as what."""

    texts: list[str]
    id: str | None
    vector: str | None
    metadata: dict[str, str]


def _roles(table: Table, layout: Layout, known: Sequence[str]) -> _Roles:
    names, find = table.names, table.find
    wanted = table.text_columns(layout)
    texts = [find(name, "text_column") for name in wanted]
    # The title that a format puts before its text stays a column too.
    only_texts = texts[1:] if wanted is table.texts else texts
    id_column = table.id_column(layout)
    id_ = find(id_column, "id_column") if id_column and not layout.number_rows else None
    vector = find(layout.vector_column, "vector_column") if layout.vector_column else None

    spelling = {name_key(name): name for name in known}
    metadata: dict[str, str] = {}
    taken = {"id", "text"}
    for k, name in enumerate(names):
        if str(k) not in (*only_texts, id_, vector):
            base = name or f"column_{k + 1}"
            free = next(new for new in _variants(base) if name_key(new) not in taken)
            taken.add(name_key(free))
            metadata[spelling.get(name_key(free), free)] = str(k)
    return _Roles(texts, id_, vector, metadata)


def _variants(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}_{k}" for k in count(2))


def _document_rows(table: Table, roles: _Roles, as_is: bool) -> Iterator[pl.DataFrame]:
    """Tidied rows with their joined text, less those that are not documents."""
    cells = pl.exclude(PLACE, *([roles.vector] if roles.vector else []))
    parts = [pl.col(k).replace(list(table.no_text), None) for k in roles.texts]
    readable = {} if as_is else {k: Readable(table, k) for k in roles.texts}
    for rows in _read_ahead(iter(table.slices)):
        rows = rows.with_columns(tidied(cells)).filter(pl.any_horizontal(cells != ""))
        rows = rows.with_columns(read(rows[k]) for k, read in readable.items())
        is_note = pl.any_horizontal(cells.str.contains(TOTAL))
        if roles.id is not None:
            is_note |= pl.col(roles.id) == ""
        text = rows.select(pl.concat_str(parts, separator="\n\n", ignore_nulls=True)).to_series()
        if len(accented := text.str.contains(r"[^\x00-\u02ff]").arg_true()):  # the rest is NFC
            text = text.scatter(accented, text.gather(accented).str.normalize("NFC"))
        rows = rows.with_columns(text=text, note=is_note & (text == ""))
        if notes := rows.filter("note")[PLACE].head(10).to_list():
            table.notes.append(
                f"Left out {table.place} {', '.join(map(str, notes))}: a total, or neither an id "
                "nor a text."
            )
        yield rows.filter(~pl.col("note"))


def tidied(cells: pl.Expr) -> pl.Expr:
    return cells.str.replace_many(["\0", "\r\n"], ["", "\n"]).str.strip_chars()


def _read_ahead(slices: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Parsing holds the GIL and tidying does not, so the two overlap."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, slices, None)
        while (rows := coming.result()) is not None:
            coming = reader.submit(next, slices, None)
            yield rows


def in_full(ids: pl.Series) -> pl.Series:
    """R writes a round number like 1.2e+07, exactly. Spreadsheets round, and write an E."""
    is_short = ids.str.contains(r"^[1-9](\.\d*[1-9])?e\+(0[5-9]|1[0-4])$")
    return (
        ids.cast(pl.Float64, strict=False)
        .cast(pl.Int64, strict=False)
        .cast(pl.String)
        .zip_with(is_short, ids)
    )


def fingerprints(texts: pl.Series) -> pl.Series:
    plain = texts.str.to_lowercase().str.replace_all(r"\s{2,}|[^\S ]", " ").cast(pl.Binary)
    digests = np.fromiter(map(xxh3_64_intdigest, plain.to_list()), np.uint64, len(plain))
    return pl.Series(FINGERPRINT, digests).set(texts == "", 0)


def _check_rows(documents: pl.DataFrame, table: Table, roles: _Roles) -> None:
    faults = [
        (pl.col("id") == "", f"has no id in the column {_id_name(table, roles)}", OTHER_IDS),
        (
            pl.col("id").str.contains(ROUNDED),
            f"has an id in the column {_id_name(table, roles)} that was stored as a rounded "
            "number, so its last digits are lost",
            f"Export the ids as text. {OTHER_IDS}",
        ),
        (
            pl.col("text").str.len_chars() > MAX_CHARACTERS,
            f"has a text of more than {MAX_CHARACTERS:,} characters",
            "Split it.",
        ),
    ]
    for condition, fault, remedy in faults:
        if places := documents.filter(condition)[PLACE].head(1).to_list():
            cause = f"{table.place.capitalize()} {places[0]} {fault}."
            raise Refused(cause, remedy, code="file-ids" if remedy == OTHER_IDS else None)


def _check_unique(target: Path, known: pl.Series, table: Table, roles: _Roles) -> None:
    ids = pl.scan_ipc(target).select("id", PLACE).collect()
    _check_last_digits(ids["id"], table, roles)
    if repeats := ids.filter(~pl.col("id").is_first_distinct()).head(1).rows():
        first = ids.filter(id=repeats[0][0])[PLACE][0]
        raise Refused(
            f"The id {quoted(repeats[0][0])} in the column {_id_name(table, roles)} is on both "
            f"{table.place} {first} and {table.place} {repeats[0][1]}.",
            OTHER_IDS,
            code="file-ids",
        )
    if clashes := ids.filter(pl.col("id").is_in(known.implode())).head(1).rows():
        raise Refused(
            f"The corpus already has a document with the id {quoted(clashes[0][0])}, which "
            f"{table.place} {clashes[0][1]} would get.",
            "Append only new documents, with ids of their own in id_column or number_rows=true.",
        )


def _check_last_digits(ids: pl.Series, table: Table, roles: _Roles) -> None:
    """A spreadsheet that shows a long number in full has still replaced its end with zeros."""
    long = ids.filter(ids.str.len_bytes() > SPREADSHEET_DIGITS)
    long = long.filter(long.str.contains(r"^[1-9][0-9]*$"))
    ends = long.str.slice(SPREADSHEET_DIGITS)
    if not len(long) or ends.str.contains("[1-9]").any():
        return
    cause = (
        f"Every long id in the column {_id_name(table, roles)}, such as {quoted(long[0])}, has "
        f"only zeros after its {SPREADSHEET_DIGITS}th digit, as when a spreadsheet has rounded it."
    )
    if ends.str.len_bytes().sum() > 3:  # fewer may well be chance
        raise Refused(cause, f"Export the ids as text. {OTHER_IDS}", code="file-ids")
    table.note(cause)


def _id_name(table: Table, roles: _Roles) -> str:
    return quoted(table.columns[int(roles.id)].strip()) if roles.id else ""
