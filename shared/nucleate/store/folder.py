"""Where each file of the data folder lies, and how it gets there safely."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from nucleate.store.disk import Reserve, check_free
from nucleate.store.tables import new_id


@dataclass(frozen=True)
class Folder:
    root: Path

    @property
    def database(self) -> Path:
        return self.root / "nucleate.db"

    @property
    def reserve(self) -> Reserve:
        return Reserve(self.root / "reserve", self.database)

    @property
    def scratch(self) -> Path:
        """For drafts. What a crash leaves here is removed later."""
        return self.root / "scratch"

    @property
    def uploads(self) -> Path:
        return self.root / "uploads"

    @property
    def cache(self) -> Path:
        """What can be rebuilt from the rest without embedding again."""
        return self.root / "cache"

    @property
    def index(self) -> Path:
        return self.cache / "qdrant"

    def corpus(self, corpus_id: str) -> Path:
        return self.root / "corpora" / corpus_id

    def documents(self, corpus_id: str, import_id: str) -> Path:
        return self.corpus(corpus_id) / "documents" / f"{import_id}.arrow"

    def metadata(self, corpus_id: str, import_id: str) -> Path:
        return self.corpus(corpus_id) / "metadata" / f"{import_id}.arrow"

    def vectors(self, corpus_id: str, chunk_id: str) -> Path:
        return self.corpus(corpus_id) / "vectors" / f"{chunk_id}.f32"

    def feature_set(self, corpus_id: str, feature_set_id: str) -> Path:
        return self.corpus(corpus_id) / "features" / feature_set_id

    def frozen(self, validation_id: str) -> Path:
        return self.root / "validations" / f"{validation_id}.safetensors"

    def tuning(self, tuning_id: str) -> Path:
        return self.root / "tunings" / tuning_id

    def all_scores(self, owner_id: str) -> Path:
        """The owner is a study or a validation."""
        return self.cache / "scores" / owner_id

    def scores(self, owner_id: str, model_id: str) -> Path:
        return self.all_scores(owner_id) / f"{model_id}.npy"

    def draft(self) -> Path:
        check_free(self.root)
        self.scratch.mkdir(exist_ok=True)
        return self.scratch / new_id()

    @contextmanager
    def creating(self, path: Path) -> Iterator[Path]:
        """Give a path to write to. What is written appears at `path` whole, or not at all."""
        draft = self.draft()
        try:
            yield draft
            self.keep(draft, path)
        finally:
            draft.unlink(missing_ok=True)

    @contextmanager
    def creating_folder(self, path: Path) -> Iterator[Path]:
        """Give a folder to fill. Its files are on disk at `path` once the block has ended."""
        (draft := self.draft()).mkdir()
        try:
            yield draft
            for file in list(draft.iterdir()):
                self.keep(file, path / file.name)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def keep(self, draft: Path, path: Path) -> None:
        """Move a file into place and onto the disk, before any row names it."""
        path.parent.mkdir(parents=True, exist_ok=True)
        _sync(draft, os.O_RDWR)
        draft.replace(path)
        if os.name == "posix":
            for parent in path.relative_to(self.root).parents:
                _sync(self.root / parent, os.O_RDONLY)


def _sync(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
