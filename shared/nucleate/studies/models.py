"""The record of a model, and the cache of its scores."""

from contextlib import suppress
from dataclasses import dataclass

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
from nucleate.studies.tunings import usable_tuning

DEFAULT, BALANCED = "ridge", "ridge balanced"


@dataclass(frozen=True)
class Scored:
    """A model with its log-odds, shaped (documents, concepts)."""

    id: str
    classifier: str
    model: Model
    log_length: int
    logits: Floats


def classifier_of(tx: Connection, study: Study) -> str:
    """What a model is recorded as: the classifier, then its option or its tuning's id."""
    method = study.method
    if method.classifier == "tuned":
        return f"tuned {usable_tuning(tx, study).id}"
    if method.classifier == DEFAULT or method.class_weights:
        return method.classifier
    return f"{method.classifier} unweighted"


def _inputs(study: Study, feature_set: FeatureSet, classifier: str) -> dict[str, str | int]:
    return {
        "classifier": classifier,
        "study_id": study.id,
        "feature_set_id": feature_set.id,
        "log_length": study.training_length,
        "codebook_version": study.codebook_version,
        "version": VERSION,
    }


def current_model_id(
    tx: Connection, study: Study, feature_set: FeatureSet, classifier: str
) -> str | None:
    return first_id(tx, select(models.c.id).filter_by(**_inputs(study, feature_set, classifier)))


def record_model(tx: Connection, study: Study, feature_set: FeatureSet, scored: Scored) -> None:
    arrays = {name: np.ascontiguousarray(array) for name, array in vars(scored.model).items()}
    inputs = _inputs(study, feature_set, scored.classifier)
    tx.execute(models.insert(), {"id": scored.id, "arrays": save(arrays), **inputs})


def read_model(tx: Connection, model_id: str) -> Model:
    arrays = load(tx.scalars(select(models.c.arrays).filter_by(id=model_id)).one())
    return Model(softmax=bool(arrays.pop("softmax", False)), **arrays)


def classifier_used(tx: Connection, model_id: str) -> str:
    return str(tx.scalars(select(models.c.classifier).filter_by(id=model_id)).one())


def cached_scores(tx: Connection, folder: Folder, owner_id: str, model_id: str) -> Scored | None:
    try:
        logits = np.load(folder.scores(owner_id, model_id))
    except FileNotFoundError:
        return None
    log_length = tx.scalars(select(models.c.log_length).filter_by(id=model_id)).one()
    return Scored(
        model_id, classifier_used(tx, model_id), read_model(tx, model_id), log_length, logits
    )


def cache_scores(folder: Folder, owner_id: str, scored: Scored) -> None:
    path = folder.scores(owner_id, scored.id)
    with folder.creating(path) as draft, draft.open("wb") as file:
        np.save(file, scored.logits)
    # The one before stays, for an export that is about to read it.
    with suppress(OSError):  # another lane may be tidying too
        for old in sorted(path.parent.iterdir(), key=lambda p: p.stat().st_mtime_ns)[:-2]:
            old.unlink()
