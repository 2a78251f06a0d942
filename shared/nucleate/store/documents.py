"""The documents of a corpus: one immutable, memory-mapped Arrow file for each import.

So an import of any size is one short transaction, which neither delays a label nor leaves half
of a file behind, and a document's row number is its position.
"""

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from sqlalchemy import Connection, select

from nucleate.files.documents import FINGERPRINT
from nucleate.files.table import name_key
from nucleate.methods.arrays import Mask, Rows
from nucleate.problems import Damaged, Refused, listed, quoted
from nucleate.store.corpora import Corpus, get_corpus
from nucleate.store.folder import Folder
from nucleate.store.mapped import FileCache
from nucleate.store.tables import imports


class Documents:
    def __init__(
        self, paths: Sequence[Path], columns: Sequence[str], parent: Documents | None = None
    ) -> None:
        """`parent` has the documents that these are the sentences or paragraphs of."""
        self.paths, self.columns, self.parent = paths, list(columns), parent
        self._parts = [read_part(path) for path in paths]
        self._columns: dict[str, pl.Series] = {}

    def __len__(self) -> int:
        return sum(map(len, self._parts))

    def column_by_import(self, name: str) -> list[pl.Series]:
        return [
            pl.Series(name, part[name])
            if name in part.schema.names
            else pl.Series(name, dtype=pl.String).extend_constant(None, len(part))
            for part in self._parts
        ]

    def column(self, name: str) -> pl.Series:
        if name not in self._columns:
            parts = self.column_by_import(name) or [pl.Series(name, dtype=pl.String)]
            self._columns[name] = pl.concat(parts, rechunk=True)
        return self._columns[name]

    @property
    def ids(self) -> pl.Series:
        return self.column("id")

    @property
    def texts(self) -> pl.Series:
        return self.column("text")

    @cached_property
    def has_text(self) -> Mask:
        return (self.texts != "").to_numpy()

    @cached_property
    def originals(self) -> Rows:
        """For each row, the first row with the same text."""
        fingerprints = self.column(FINGERPRINT).cast(pl.UInt64).to_numpy()
        _, first, group = np.unique(fingerprints, return_index=True, return_inverse=True)
        return first[group]

    def table(self, rows: Rows) -> pl.DataFrame:
        names = ["id", "text", *self.columns]
        return pl.DataFrame(self.column(name).gather(rows) for name in names)

    def record(self, row: int) -> dict[str, Any]:
        return {name: self.column(name)[row] for name in ("id", "text", *self.columns)}

    def rows_of(self, ids: Sequence[str]) -> list[int]:
        rows = self.ids.is_in(pl.Series(ids, dtype=pl.String).implode()).arg_true()
        found = dict(zip(self.ids.gather(rows), rows, strict=True))
        if unknown := [id_ for id_ in ids if id_ not in found]:
            raise Refused(
                f"The corpus has no document {listed(dict.fromkeys(unknown), 5)}.",
                "Give ids exactly as the corpus lists them.",
            )
        return [found[id_] for id_ in ids]

    def column_named(self, name: str) -> str:
        for column in ["id", *self.columns]:
            if name_key(column) == name_key(name):
                return column
        raise Refused(
            f"The corpus has no column {quoted(name)}.",
            f"Its columns are {listed(['id', *self.columns])}.",
        )


def read_part(path: Path) -> pa.Table:
    try:
        return pa.ipc.open_file(pa.memory_map(str(path))).read_all()
    except (FileNotFoundError, pa.ArrowInvalid) as error:
        raise Damaged(path) from error


def open_documents(tx: Connection, folder: Folder, corpus: Corpus) -> Documents:
    known = (imports.c.corpus_id == corpus.id) & (imports.c.first_row < corpus.documents)
    ids = tx.scalars(select(imports.c.id).where(known).order_by(imports.c.first_row))
    paths = tuple(folder.documents(corpus.id, id_) for id_ in ids)
    parent = (
        open_documents(tx, folder, get_corpus(tx, corpus.parent_id)) if corpus.parent_id else None
    )
    read = partial(Documents, paths, corpus.columns, parent)
    return _opened.get(paths, read, *corpus.columns, parent and tuple(parent.paths))


_opened = FileCache[Documents](8)
