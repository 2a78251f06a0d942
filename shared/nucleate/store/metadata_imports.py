"""Add and recode a corpus's metadata."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl
from sqlalchemy import Connection, Select, select

from nucleate.files.metadata import CHOOSE, KEY, MetadataFile, comparable
from nucleate.files.table import MAX_COLUMNS, name_key
from nucleate.files.units import OFFSET, PARENT, inherited_name
from nucleate.problems import Conflict, Refused, counted, listed, quoted
from nucleate.store.corpora import Corpus, get_corpus, update_corpus
from nucleate.store.database import insert
from nucleate.store.documents import TICK, Documents
from nucleate.store.folder import Folder
from nucleate.store.layers import Layer
from nucleate.store.tables import corpora, metadata_imports, new_id, now, validations


@dataclass(frozen=True)
class ColumnChange:
    """So many documents had no value and are `filled`; others' are `changed`, or `cleared`."""

    column: str
    new: bool
    filled: int
    changed: int
    cleared: int


@dataclass(frozen=True)
class MetadataEffect:
    """So many documents are `matched` by a row, or `unmatched`. `unknown_keys` match none."""

    matched: int
    unmatched: int
    unknown_keys: int
    columns: list[ColumnChange]
    notes: list[str]


def spelt_as_in(documents: Documents, file: MetadataFile) -> MetadataFile:
    spelling = {name_key(name): name for name in documents.columns}
    values = file.values.clone()
    values.columns = [KEY, *(spelling.get(name_key(name), name) for name in values.columns[1:])]
    return MetadataFile(values, file.notes)


def plan(documents: Documents, file: MetadataFile, by: str) -> MetadataEffect:
    layer = Layer(spelt_as_in(documents, file).values, by, len(documents), now())
    _check_names(documents, layer.columns)
    keys, own = documents.column(by), layer.values[KEY]
    positions = layer.positions(keys)
    if not positions.count():
        raise Refused(
            f"No key of the file is in the corpus's column {quoted(by)}. The file has "
            f"{listed(own, 3)}, and the corpus {_some(keys, 3)}.",
            "Name the corpus's column with by, and the file's with id_column.",
        )
    unknown = own.filter(~comparable(own, by).is_in(comparable(keys, by).drop_nulls().implode()))
    left, notes = keys.filter(positions.is_null()), list(file.notes)
    if len(unknown):
        notes.append(f"No document has {counted(len(unknown), 'key')}: {listed(unknown, 5)}.")
    if len(left):
        notes.append(
            f"The file has no row for {counted(len(left), 'document')}, whose metadata stays as it "
            f"is. In {quoted(by)} they have {_some(left, 5)}."
        )
    changes = []
    for name in layer.columns:
        before = documents.column(name)
        after = (
            layer.values.get_column(name)
            .gather(positions)
            .zip_with(positions.is_not_null(), before)
        )
        had, has = before.is_not_null(), after.is_not_null()
        counts = (int(which.sum()) for which in (has & ~had, before != after, had & ~has))
        changes.append(ColumnChange(name, name not in documents.columns, *counts))
    return MetadataEffect(positions.count(), len(left), len(unknown), changes, notes)


def _some(values: pl.Series, most: int) -> str:
    return listed(values.drop_nulls().unique(maintain_order=True), most) or "no value"


def _check_names(documents: Documents, names: list[str]) -> None:
    for name in names:
        if documents.parent is not None and name_key(name) in (PARENT, OFFSET):
            raise Refused(f"The column {quoted(name)} ties the units to their documents.", CHOOSE)
    if len({*documents.columns, *names}) > MAX_COLUMNS:
        raise Refused(f"The corpus would have more than {MAX_COLUMNS:,} columns.", CHOOSE)


def check_nothing_is_replaced(effect: MetadataEffect) -> None:
    for one in effect.columns:
        if lost := one.changed + one.cleared:
            raise Conflict(
                f"The file would change or clear {counted(lost, 'value')} of the column "
                f"{quoted(one.column)}.",
                "Set replace=true to recode it, or give the file's column another name.",
            )


def record(
    tx: Connection,
    folder: Folder,
    corpus: Corpus,
    documents: Documents,
    draft: Path,
    effect: MetadataEffect,
    **about: Any,
) -> str:
    """`draft` is an Arrow file of the values."""
    import_id = new_id()
    folder.keep(draft, folder.metadata(corpus.id, import_id))
    # Layers apply in the order of their times, even if a clock is set back.
    moment = max([now(), *(earlier + TICK for earlier in documents.revisions)])
    place = {"corpus_id": corpus.id, "documents": corpus.documents, "created_at": moment}
    insert(tx, metadata_imports, id=import_id, effect=asdict(effect), **place, **about)
    add_columns(tx, corpus.id, [one.column for one in effect.columns])
    return import_id


def add_columns(tx: Connection, corpus_id: str, names: Iterable[str]) -> None:
    """To the corpus, and to the corpora of its units."""
    columns = get_corpus(tx, corpus_id).columns
    known = set(map(name_key, columns))
    new = [name for name in names if name_key(name) not in known]
    update_corpus(tx, corpus_id, columns=columns + new)
    for units in tx.scalars(select(corpora.c.id).filter_by(parent_id=corpus_id)).all():
        add_columns(tx, units, map(inherited_name, new))


def inherit_columns(tx: Connection, corpus: Corpus) -> None:
    """A file of units lacks the columns that were joined to their documents."""
    if corpus.parent_id:
        add_columns(tx, corpus.id, map(inherited_name, get_corpus(tx, corpus.parent_id).columns))


def with_units(tx: Connection, corpus_id: str) -> list[str]:
    """The ids of a corpus and of all that inherit its metadata."""
    units = tx.scalars(select(corpora.c.id).filter_by(parent_id=corpus_id)).all()
    return [corpus_id, *(id_ for one in units for id_ in with_units(tx, one))]


def check_groups_stay(tx: Connection, study_id: str, old: Documents, new: Documents) -> None:
    """Before a study moves to a copy, whose metadata may have been recoded apart."""

    def groups(documents: Documents, by: str, moment: datetime) -> list[str | None]:
        names = [name for name in documents.columns if name_key(name) == name_key(by)]
        parts = documents.column_by_import(names[0] if names else by, moment)
        return pl.concat(parts)[: len(old)].to_list()

    for one in tx.execute(select(validations).filter_by(study_id=study_id)):
        by, moment = one.request.get("by"), one.created_at
        if by and groups(old, by, moment) != groups(new, by, moment):
            raise Conflict(
                f"Validation {one.number} was drawn by {quoted(by)}, and that corpus did not have "
                "the same values there.",
                "Make a new copy with POST /v1/corpora/{id}/encodings, and move to that.",
            )


def metadata_imports_of(corpus: Corpus) -> Select[Any]:
    return select(metadata_imports).filter_by(corpus_id=corpus.id)
