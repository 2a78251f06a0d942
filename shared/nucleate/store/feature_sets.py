"""A feature set: the space fitted to a corpus's first documents, and their features in it.

Only the latest keeps its files. Those of any other can be made again from the texts and vectors.
"""

import json
import shutil
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array
from sqlalchemy import Connection, select

from nucleate.methods.arrays import Floats, Rows
from nucleate.methods.copies import near_copies
from nucleate.methods.features import VERSION, Features, Space, fit_space
from nucleate.methods.joining import Joiner
from nucleate.methods.words import Vocabulary
from nucleate.store.database import first_id, from_row
from nucleate.store.documents import Documents
from nucleate.store.folder import Folder
from nucleate.store.mapped import FileCache, release
from nucleate.store.tables import feature_sets, models, validations
from nucleate.store.vector_files import VectorFiles, side_by_side

SPARSE_PARTS = ("data", "indices", "indptr")
SPACE_ARRAYS = ("centre", "anchors", "contexts", "context_centre")
SPACE_FILES = ("space.safetensors", "terms.json")
FEATURE_FILES = tuple(f"{name}.npy" for name in ("dense", *SPARSE_PARTS))
JOINER_SAMPLE, SLICE = 20_000, 10_000
_spaces, _features = FileCache[Space](4), FileCache[Features](4)


class FeaturesLost(Exception):
    """A file of the feature set is damaged, or went when a later set replaced it."""


@dataclass(frozen=True)
class FeatureSet:
    """An early one has `unembedded` documents. The stronger encoder had read `stronger`."""

    id: str
    corpus_id: str
    version: int
    documents: int
    unembedded: int
    stronger: int
    path: Path

    @property
    def space(self) -> Space:
        with _reading():
            paths = [self.path / name for name in SPACE_FILES]
            return _spaces.get(paths, partial(_read_space, *paths))

    @property
    def features(self) -> Features:
        with _reading():
            paths = [self.path / name for name in FEATURE_FILES]
            return _features.get(paths, partial(_read_features, paths, self.space))

    @property
    def groups(self) -> Rows:
        """For each row, the first row of its group of near copies."""
        with _reading():
            return np.asarray(np.load(self.path / "groups.npy", "r"))

    @property
    def is_whole(self) -> bool:
        try:
            return len(self.features) == len(self.groups) == self.documents
        except FeaturesLost:
            return False


def get_feature_set(tx: Connection, folder: Folder, id_: str) -> FeatureSet:
    row = tx.execute(select(feature_sets).filter_by(id=id_)).one()
    return from_row(FeatureSet, row, path=folder.feature_set(row.corpus_id, id_))


def latest_feature_set(
    tx: Connection, folder: Folder, corpus_id: str, early: bool = False
) -> FeatureSet | None:
    """With `early`, it may be one that lacks some vectors."""
    own, c = (
        select(feature_sets.c.id).filter_by(corpus_id=corpus_id, version=VERSION),
        feature_sets.c,
    )
    own = own if early else own.filter_by(unembedded=0)
    latest = first_id(tx, own.order_by(c.documents.desc(), c.unembedded, c.stronger.desc()))
    return get_feature_set(tx, folder, latest) if latest else None


@dataclass(frozen=True)
class Ingredients:
    """What a feature set of the first `documents` is made from.

    An `earlier` set of the same documents lends its words and copies.
    """

    parts: list[Path]
    documents: int
    vectors: VectorFiles
    stronger: VectorFiles
    earlier: FeatureSet | None


def write_feature_set(given: Ingredients, folder: Path) -> None:
    documents, joiner = Documents(given.parts, []), _fit_joiner(given)
    texts, originals = documents.texts[: given.documents], documents.originals[: given.documents]
    dense, counted, groups = _write_vectors(given, joiner, folder / "dense.npy"), None, None
    with suppress(FeaturesLost):
        if (earlier := given.earlier) and earlier.documents == given.documents:
            counted, groups = (earlier.space.vocabulary, earlier.features.words), earlier.groups
    with ThreadPoolExecutor(1) as thread:
        grouping = thread.submit(
            lambda: near_copies(texts, originals) if groups is None else groups
        )
        space, features = fit_space(texts, dense, joiner, counted)
        np.save(folder / "groups.npy", grouping.result())
    dense.flush()
    for part in SPARSE_PARTS:
        np.save(folder / f"{part}.npy", getattr(features.words, part))
    save_file(arrays_of(space), folder / "space.safetensors")
    (folder / "terms.json").write_text(json.dumps(space.vocabulary.terms.to_list()))


def _fit_joiner(given: Ingredients) -> Joiner | None:
    if not given.stronger.chunks:
        return None
    read = np.flatnonzero(given.stronger.stored[: given.documents])
    rows = np.sort(np.random.default_rng(0).permutation(read)[:JOINER_SAMPLE])
    first, stronger = given.vectors.take(rows), given.stronger.take(rows)
    return Joiner.fit(first[first.any(axis=1)], stronger[first.any(axis=1)])


def _write_vectors(given: Ingredients, joiner: Joiner | None, path: Path) -> np.memmap:
    """Written before it is mapped: on a full disk, filling a mapped file's holes is a SIGBUS."""
    shape = given.documents, joiner.width if joiner else given.vectors.dimensions
    with path.open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for rows in np.array_split(np.arange(given.documents), 1 + given.documents // SLICE):
            vectors = side_by_side(given.vectors, given.stronger, rows)
            file.write((joiner.join(vectors) if joiner else vectors).tobytes())
    return np.lib.format.open_memmap(path)


def kept_feature_sets(tx: Connection, folder: Folder, corpus_id: str) -> list[FeatureSet]:
    """The latest, and those that a validation needs and that this VERSION cannot make again."""
    frozen = select(feature_sets.c.id).filter_by(corpus_id=corpus_id).join(models).join(validations)
    older = tx.scalars(frozen.where(feature_sets.c.version != VERSION).distinct()).all()
    latest = {latest_feature_set(tx, folder, corpus_id, early) for early in (False, True)}
    return [get_feature_set(tx, folder, id_) for id_ in older] + [one for one in latest if one]


def drop_outdated(tx: Connection, folder: Folder, corpus_id: str) -> None:
    kept = {one.id for one in kept_feature_sets(tx, folder, corpus_id)}
    for id_ in tx.scalars(select(feature_sets.c.id).filter_by(corpus_id=corpus_id)).all():
        if id_ not in kept and (path := folder.feature_set(corpus_id, id_)).exists():
            release(path)
            shutil.rmtree(path, ignore_errors=True)  # on Windows, one in use goes the next time


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, EOFError, ValueError, SafetensorError) as error:
        raise FeaturesLost from error


def arrays_of(space: Space) -> dict[str, Floats]:
    arrays = {name: getattr(space, name) for name in SPACE_ARRAYS}
    arrays |= {"rarity": space.vocabulary.rarity, **(vars(space.joiner) if space.joiner else {})}
    return {name: np.ascontiguousarray(array) for name, array in arrays.items()}


def space_of(arrays: Mapping[str, Floats], terms: list[str]) -> Space:
    vocabulary = Vocabulary(pl.Series(terms, dtype=pl.String), arrays["rarity"])
    own = {field.name: arrays[field.name] for field in fields(Joiner) if field.name in arrays}
    joiner = Joiner(**own) if own else None
    return Space(vocabulary, **{name: arrays[name] for name in SPACE_ARRAYS}, joiner=joiner)


def _read_space(arrays_file: Path, terms_file: Path) -> Space:
    return space_of(load_file(arrays_file), json.loads(terms_file.read_bytes()))


def _read_features(paths: list[Path], space: Space) -> Features:
    dense, *parts = (np.load(path, "r") for path in paths)
    words = csr_array(tuple(parts), shape=(len(dense), len(space.vocabulary.terms)))
    return Features(np.asarray(dense), words, space.stronger)
