"""The record of a model, and the cache of its scores."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import Connection, select
from sqlalchemy.exc import NoResultFound

from nucleate.classifiers.interface import Classifier
from nucleate.classifiers.registry import CLASSIFIERS
from nucleate.machines.records import machines_in_use
from nucleate.methods.arrays import Floats
from nucleate.methods.model import VERSION, Model
from nucleate.models.tunings import Tuned, all_tunings, usable_tuning
from nucleate.store.database import first_id, from_row, insert
from nucleate.store.feature_sets import latest_feature_set
from nucleate.store.folder import Folder
from nucleate.store.tables import models
from nucleate.studies.study import Study


@dataclass(frozen=True)
class Scored:
    """A model with its log-odds, shaped (documents, concepts)."""

    id: str
    classifier: Classifier[Any]
    model: Model
    feature_set_id: str
    log_length: int
    logits: Floats


def classifier_of(
    tx: Connection, folder: Folder, study: Study, model_id: str | None = None
) -> Classifier[Any]:
    """That which fitted a model of the study, or else that which the study uses now."""
    if model_id:
        usual = [kind(weighted) for kind in CLASSIFIERS.values() for weighted in (True, False)]
        usual += [one.with_machines() for one in usual]
        tuned = [Tuned(tuning=tuning, folder=folder) for tuning in all_tunings(tx, study)]
        known = {one.key: one for one in [*usual, *(one.for_recall() for one in usual), *tuned]}
        return known[tx.scalars(select(models.c.classifier).filter_by(id=model_id)).one()]
    if study.method.classifier == Tuned.name:
        return Tuned(tuning=usable_tuning(tx, study), folder=folder)
    chosen = CLASSIFIERS[study.method.classifier](study.method.class_weights)
    return chosen.with_machines() if machines_in_use(tx, study) else chosen


def _inputs(study: Study, feature_set_id: str, classifier: Classifier[Any]) -> dict[str, object]:
    return {
        "classifier": classifier.key,
        "study_id": study.id,
        "feature_set_id": feature_set_id,
        "log_length": study.training_length,
        "codebook_version": study.codebook_version,
        "machine_version": study.machine_version * classifier.uses_machines,
        "recall_weight": study.method.recall_weight,
        "version": VERSION,
    }


def current_model_id(
    tx: Connection, study: Study, feature_set_id: str, classifier: Classifier[Any]
) -> str | None:
    return first_id(tx, select(models.c.id).filter_by(**_inputs(study, feature_set_id, classifier)))


def up_to_date_model_id(tx: Connection, folder: Folder, study: Study, documents: int) -> str | None:
    """That of the present labels and classifier, if one is recorded for so many documents."""
    feature_set = latest_feature_set(tx, folder, study.corpus_id)
    if feature_set is None or feature_set.documents != documents:
        return None
    return current_model_id(tx, study, feature_set.id, classifier_of(tx, folder, study))


def record_model(tx: Connection, study: Study, scored: Scored) -> None:
    """Two queues may each have fitted the same model; then both are kept, and they are equal."""
    if not first_id(tx, select(models.c.id).filter_by(id=scored.id)):
        inputs = _inputs(study, scored.feature_set_id, scored.classifier)
        insert(tx, models, id=scored.id, arrays=scored.classifier.store(scored.model), **inputs)


def read_model(
    tx: Connection, folder: Folder, study: Study, model_id: str, logits: Floats | None = None
) -> Scored:
    """Without `logits` it has scored no document."""
    row = tx.execute(select(models).filter_by(id=model_id)).one()
    model = (classifier := classifier_of(tx, folder, study, model_id)).load(row.arrays)
    logits = np.zeros((0, len(model.thresholds))) if logits is None else logits
    return from_row(Scored, row, classifier=classifier, model=model, logits=logits)


def cached_scores(
    tx: Connection, folder: Folder, study: Study, owner_id: str, model_id: str
) -> Scored | None:
    """None too if the file is damaged, or the model has been collected."""
    try:
        return read_model(tx, folder, study, model_id, np.load(folder.scores(owner_id, model_id)))
    except FileNotFoundError, EOFError, ValueError, NoResultFound:
        return None


def latest_scores(folder: Folder, study_id: str) -> Floats | None:
    """The log-odds that were cached last, of whichever model."""
    try:
        logits: Floats = np.load(_by_age(folder.all_scores(study_id))[-1])
    except IndexError, OSError, EOFError, ValueError:
        return None
    return logits


def _by_age(folder: Path) -> list[Path]:
    return sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime_ns)


def cache_scores(folder: Folder, owner_id: str, scored: Scored) -> None:
    path = folder.scores(owner_id, scored.id)
    with folder.creating(path) as draft, draft.open("wb") as file:
        np.save(file, scored.logits)
    # The one before stays, for an export that is about to read it.
    with suppress(OSError):  # another queue may be tidying too
        for old in _by_age(path.parent)[:-2]:
            old.unlink()
