"""The documents of a corpus: one immutable, memory-mapped Arrow file for each import.

So an import of any size is one short transaction, which neither delays a label nor leaves half
of a file behind, and a document's row number is its position.
"""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from sqlalchemy import Connection, select

from nucleate.files.documents import FINGERPRINT
from nucleate.files.table import name_key
from nucleate.files.units import PARENT, inherited_name
from nucleate.methods.arrays import Mask, Rows
from nucleate.problems import Damaged, Refused, listed, quoted
from nucleate.store.corpora import Corpus, get_corpus
from nucleate.store.folder import Folder
from nucleate.store.layers import Layer, positions_in
from nucleate.store.mapped import FileCache
from nucleate.store.tables import imports, metadata_imports

TICK = timedelta(microseconds=1)


class Documents:
    def __init__(
        self,
        paths: Sequence[Path],
        columns: Sequence[str],
        parent: Documents | None = None,
        layers: Sequence[Layer] = (),
    ) -> None:
        """`parent` has the documents that these are the sentences or paragraphs of."""
        self.paths, self.columns, self.parent = paths, list(columns), parent
        self._parts, self._layers = [read_part(path) for path in paths], layers
        self._columns: dict[str, pl.Series] = {}
        self._revised: dict[tuple[str, int], pl.Series | None] = {}
        # The times at which metadata was joined to these documents, or to their parents.
        self.revisions: list[datetime] = sorted(
            [*(layer.created_at for layer in layers), *(parent.revisions if parent else [])]
        )

    def __len__(self) -> int:
        return sum(map(len, self._parts))

    def column_by_import(self, name: str, as_of: datetime | None = None) -> list[pl.Series]:
        """The column as it is, or without the metadata that was joined after `as_of`."""
        if (revised := self._revised_column(name, as_of)) is None:
            return self._imported(name)
        starts = accumulate(map(len, self._parts), initial=0)
        return [revised.slice(k, len(part)) for k, part in zip(starts, self._parts, strict=False)]

    def column(self, name: str) -> pl.Series:
        if name not in self._columns:
            self._columns[name] = _whole(name, self.column_by_import(name))
        return self._columns[name]

    def _imported(self, name: str) -> list[pl.Series]:
        return [
            pl.Series(name, part[name])
            if name in part.schema.names
            else pl.Series(name, dtype=pl.String).extend_constant(None, len(part))
            for part in self._parts
        ]

    def _revised_column(self, name: str, as_of: datetime | None) -> pl.Series | None:
        """None if it is as it was imported."""
        count = bisect_right(self.revisions, as_of) if as_of else len(self.revisions)
        if count and (name, count) not in self._revised:
            self._revised[name, count] = self._revise(name, self.revisions[count - 1])
        return self._revised.get((name, count))

    def _revise(self, name: str, as_of: datetime) -> pl.Series | None:
        cells = self._inherited(name, as_of)
        layers = [one for one in self._layers if name in one.columns and one.created_at <= as_of]
        if layers:
            cells = imported = _whole(name, self._imported(name)) if cells is None else cells
            for layer in layers:
                keys = _whole(layer.by, self.column_by_import(layer.by, layer.created_at - TICK))
                cells = layer.over(cells, keys, imported)
        return cells

    def _inherited(self, name: str, as_of: datetime) -> pl.Series | None:
        """The parents' values, if they were revised."""
        if self.parent is None:
            return None
        for theirs in self.parent.columns:
            if name_key(inherited_name(theirs)) == name_key(name):
                values = self.parent._revised_column(theirs, as_of)
                return None if values is None else values.gather(self._parent_rows).alias(name)
        return None

    @cached_property
    def _parent_rows(self) -> pl.Series:
        assert self.parent is not None
        return positions_in(self.parent.ids, _whole(PARENT, self._imported(PARENT)))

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


def _whole(name: str, parts: list[pl.Series]) -> pl.Series:
    return pl.concat(parts or [pl.Series(name, dtype=pl.String)], rechunk=True)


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
    own = select(metadata_imports).filter_by(corpus_id=corpus.id)
    joined = {
        folder.metadata(corpus.id, row.id): row
        for row in tx.execute(own.order_by(metadata_imports.c.created_at))
    }

    def read() -> Documents:
        layers = [
            Layer(pl.DataFrame(read_part(path)), row.joined_by, row.documents, row.created_at)
            for path, row in joined.items()
        ]
        return Documents(paths, corpus.columns, parent, layers)

    inherited = None if parent is None else (*parent.paths, *parent.revisions)
    return _opened.get((*paths, *joined), read, *corpus.columns, inherited)


_opened = FileCache[Documents](8)
