"""A feature set: the space fitted to a corpus's first documents, and their features in it."""

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array
from sqlalchemy import Connection, select

from nucleate.methods.arrays import Rows
from nucleate.methods.copies import near_copies
from nucleate.methods.features import VERSION, Features, Space, fit_space
from nucleate.methods.words import Vocabulary
from nucleate.store.database import from_row
from nucleate.store.documents import Documents
from nucleate.store.tables import feature_sets
from nucleate.store.vector_files import VectorFiles

SPARSE_PARTS = ("data", "indices", "indptr")
SPACE_ARRAYS = ("centre", "anchors", "contexts", "context_centre")


@dataclass(frozen=True)
class FeatureSet:
    id: str
    corpus_id: str
    documents: int


def latest_feature_set(tx: Connection, corpus_id: str) -> FeatureSet | None:
    own = select(feature_sets).filter_by(corpus_id=corpus_id, version=VERSION)
    row = tx.execute(own.order_by(feature_sets.c.documents.desc()).limit(1)).first()
    return from_row(FeatureSet, row) if row else None


def write_feature_set(parts: list[Path], vectors: VectorFiles, count: int, folder: Path) -> None:
    shape = count, vectors.dimensions
    dense = np.lib.format.open_memmap(folder / "dense.npy", "w+", np.float32, shape)
    for rows, some in vectors.slices(0, count, 10_000):
        dense[rows] = some
    documents = Documents(parts, [])
    space, features = fit_space(documents.texts[:count], dense)
    np.save(
        folder / "groups.npy", near_copies(documents.texts[:count], documents.originals[:count])
    )
    dense.flush()
    for part in SPARSE_PARTS:
        np.save(folder / f"{part}.npy", getattr(features.words, part))
    arrays = {name: np.ascontiguousarray(getattr(space, name)) for name in SPACE_ARRAYS}
    save_file({**arrays, "rarity": space.vocabulary.rarity}, folder / "space.safetensors")
    (folder / "terms.json").write_text(json.dumps(space.vocabulary.terms.to_list()))


@lru_cache(maxsize=4)
def read_space(folder: Path) -> Space:
    arrays = load_file(folder / "space.safetensors")
    terms = pl.Series(json.loads((folder / "terms.json").read_bytes()), dtype=pl.String)
    return Space(Vocabulary(terms, arrays.pop("rarity")), **arrays)


@lru_cache(maxsize=4)
def read_features(folder: Path) -> Features:
    dense, *parts = (np.load(folder / f"{name}.npy", "r") for name in ("dense", *SPARSE_PARTS))
    terms = len(read_space(folder).vocabulary.terms)
    return Features(np.asarray(dense), csr_array(tuple(parts), shape=(len(dense), terms)))


def read_groups(folder: Path) -> Rows:
    """For each row, the first row of its group of near copies."""
    groups: Rows = np.load(folder / "groups.npy", "r")
    return groups


def drop_features(folder: Path) -> None:
    """The space stays, since earlier models name it; it can give these features again."""
    for name in ("dense", *SPARSE_PARTS):
        with suppress(OSError):  # Windows keeps a file that is still mapped
            (folder / f"{name}.npy").unlink()
