"""The study's current model: from the cache if the labels have not changed, else refitted."""

import numpy as np
from sqlalchemy import Connection, select

from nucleate.methods.features import stack
from nucleate.methods.learner import Evidence, Fit, fit
from nucleate.modelling.snapshot import Snapshot
from nucleate.problems import Conflict
from nucleate.store.database import first_id
from nucleate.store.tables import models, new_id
from nucleate.studies.answers import pasted_texts
from nucleate.studies.labels import TrainingSet
from nucleate.studies.models import (
    Scored,
    cache_scores,
    cached_scores,
    current_model_id,
    read_model,
    record_model,
)


def score(now: Snapshot) -> Scored:
    model_id = current_model_id(now.tx, now.study, now.feature_set)
    if model_id is None:
        model, logits, _ = refit(now, now.training)
    elif cached := cached_scores(now.tx, now.folder, now.study.id, model_id):
        return cached
    else:
        model = read_model(now.tx, model_id)
        logits = model.logits(now.features)
    scored = Scored(model_id or new_id(), model, now.study.training_length, logits)
    cache_scores(now.folder, now.study.id, scored)
    return scored


def keep(tx: Connection, now: Snapshot, scored: Scored) -> None:
    """Two lanes may each have fitted the same model; then both are kept, and they are equal."""
    if not first_id(tx, select(models.c.id).filter_by(id=scored.id)):
        record_model(tx, now.study, now.feature_set, scored.id, scored.model)


def need_an_example(now: Snapshot) -> None:
    if not now.training.has_example.any():
        raise Conflict(
            "No concept has an example yet, so there is no model.",
            "Answer yes for a document, or paste an example. A search finds some.",
        )


def refit(now: Snapshot, training: TrainingSet) -> Fit:
    rows, count = training.rows, now.feature_set.documents
    pasted = pasted_texts(now.tx, now.study, rows)
    described = [c.description for c in now.study.concepts] if now.corpus.encoder else []
    outside = now.features_of(pasted + described)
    is_distinct = now.documents.originals[:count] == np.arange(count)
    unlabelled = now.documents.has_text[:count] & is_distinct
    unlabelled[rows[rows >= 0]] = False
    evidence = Evidence(
        corpus=now.features,
        has_text=now.documents.has_text[:count],
        unlabelled=unlabelled,
        labelled=stack([outside[np.arange(len(pasted))], now.features[rows[rows >= 0]]]),
        targets=training.targets,
        descriptions=outside[len(pasted) + np.arange(len(described))],
    )
    return fit(evidence, now.study.seed)
