"""Whether the records are there, and the files that they name and that nothing can rebuild."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from sqlalchemy import Connection, select

from nucleate.problems import Damaged, Problem
from nucleate.store import tables
from nucleate.store.access import Store
from nucleate.store.corpora import CORPORA, corpus_of
from nucleate.store.disk import size_of
from nucleate.store.documents import read_part
from nucleate.store.folder import Folder
from nucleate.store.vector_files import open_stronger, open_vectors


def check_not_emptied(store: Store) -> None:
    """A new installation has no corpora in its folder."""
    database, folder = store.database, store.folder
    if not any(folder.root.glob("corpora/*")):
        return
    # Opening an empty file would have SQLite delete its log, which may be all that is left.
    if not (database.postgresql or size_of(database.path)) or database.revision() is None:
        place = "The PostgreSQL database" if database.postgresql else database.path
        raise Problem(
            f"{place} is empty or missing, but {folder.root} holds corpora: their records are lost "
            "or elsewhere.",
            "Check NUCLEATE_DATABASE_URL, put the records back, or restore a backup into a new "
            "--data-dir.",
        )


def recorded_files(tx: Connection, folder: Folder) -> Iterator[tuple[Path, Callable[[], object]]]:
    """Each with a call that fails if it is missing or cut short."""
    for part in tx.execute(select(tables.imports)):
        yield (path := folder.documents(part.corpus_id, part.id)), partial(read_part, path)
    for layer in tx.execute(select(tables.metadata_imports)):
        yield (path := folder.metadata(layer.corpus_id, layer.id)), partial(read_part, path)
    for corpus in map(corpus_of, tx.execute(CORPORA).all()):
        stronger = open_stronger(tx, folder, corpus, corpus.stronger_embedded)
        for files in (open_vectors(tx, folder, corpus), stronger):
            yield from ((one.path, partial(one.read, files.dimensions)) for one in files.chunks)
    paths = [*map(folder.frozen, tx.scalars(select(tables.validations.c.id)))]
    for tuning_id in tx.scalars(select(tables.tunings.c.id).filter_by(deleted_at=None)):
        paths += [*folder.tuning(tuning_id).glob("*")] or [folder.tuning(tuning_id) / "*"]
    yield from ((path, partial(_open_arrays, path)) for path in paths)


def damaged_files(tx: Connection, folder: Folder) -> Iterator[Damaged]:
    for path, check in recorded_files(tx, folder):
        try:
            check()
        except Damaged, FileNotFoundError, EOFError, ValueError, SafetensorError:
            yield Damaged(path)


def _open_arrays(path: Path) -> None:
    if not size_of(path):
        raise Damaged(path)
    if path.suffix == ".safetensors":
        safe_open(path, "numpy")
    elif path.suffix == ".npy":
        np.load(path, "r")
