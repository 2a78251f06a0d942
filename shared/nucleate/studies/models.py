"""The record of a model, and the cache of its scores."""

from contextlib import suppress
from dataclasses import asdict, dataclass

import numpy as np
from safetensors.numpy import load, save
from sqlalchemy import Connection, select

from nucleate.methods.arrays import Floats
from nucleate.methods.model import VERSION, Model
from nucleate.store.database import first_id
from nucleate.store.feature_sets import FeatureSet
from nucleate.store.folder import Folder
from nucleate.store.tables import models
from nucleate.studies.study import Study


@dataclass(frozen=True)
class Scored:
    """A model with its log-odds, shaped (documents, concepts)."""

    id: str
    model: Model
    log_length: int
    logits: Floats


def _inputs(study: Study, feature_set: FeatureSet) -> dict[str, str | int]:
    return {
        "study_id": study.id,
        "feature_set_id": feature_set.id,
        "log_length": study.training_length,
        "codebook_version": study.codebook_version,
        "version": VERSION,
    }


def current_model_id(tx: Connection, study: Study, feature_set: FeatureSet) -> str | None:
    return first_id(tx, select(models.c.id).filter_by(**_inputs(study, feature_set)))


def record_model(
    tx: Connection, study: Study, feature_set: FeatureSet, model_id: str, model: Model
) -> None:
    arrays = save({name: np.ascontiguousarray(array) for name, array in asdict(model).items()})
    tx.execute(models.insert().values(id=model_id, arrays=arrays, **_inputs(study, feature_set)))


def read_model(tx: Connection, model_id: str) -> Model:
    return Model(**load(tx.scalars(select(models.c.arrays).filter_by(id=model_id)).one()))


def cached_scores(tx: Connection, folder: Folder, owner_id: str, model_id: str) -> Scored | None:
    try:
        logits = np.load(folder.scores(owner_id, model_id))
    except FileNotFoundError:
        return None
    log_length = tx.scalars(select(models.c.log_length).filter_by(id=model_id)).one()
    return Scored(model_id, read_model(tx, model_id), log_length, logits)


def cache_scores(folder: Folder, owner_id: str, scored: Scored) -> None:
    path = folder.scores(owner_id, scored.id)
    with folder.creating(path) as draft, draft.open("wb") as file:
        np.save(file, scored.logits)
    # The one before stays, for an export that is about to read it.
    with suppress(OSError):  # another lane may be tidying too
        for old in sorted(path.parent.iterdir(), key=lambda p: p.stat().st_mtime_ns)[:-2]:
            old.unlink()
