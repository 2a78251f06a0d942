"""The study's current model: from the cache if the labels have not changed, else refitted."""

import numpy as np
import polars as pl
from sqlalchemy import Connection, select

from nucleate.jobs.payloads import ScoreWithTuned
from nucleate.jobs.running import Needs
from nucleate.methods.arrays import Floats
from nucleate.methods.classic import CLASSIC, plain
from nucleate.methods.features import Features, Space, stack
from nucleate.methods.learner import Evidence, Fit, fit, still_unlabelled
from nucleate.methods.model import Model, learnable
from nucleate.modelling.snapshot import Snapshot
from nucleate.problems import Conflict
from nucleate.store.database import first_id
from nucleate.store.tables import models, new_id
from nucleate.studies.answers import pasted_texts
from nucleate.studies.labels import TrainingSet
from nucleate.studies.models import (
    BALANCED,
    DEFAULT,
    Scored,
    cache_scores,
    cached_scores,
    classifier_of,
    current_model_id,
    read_model,
    record_model,
)
from nucleate.studies.tunings import get_tuning


def score(now: Snapshot, classifier: str | None = None) -> Scored:
    """With the study's classifier, unless another is named."""
    classifier = classifier or classifier_of(now.tx, now.study)
    model_id = current_model_id(now.tx, now.study, now.feature_set, classifier)
    if model_id and (cached := cached_scores(now.tx, now.folder, now.study.id, model_id)):
        return cached
    if model_id is None and classifier in (DEFAULT, BALANCED):
        model, logits, _ = refit(now, now.training, classifier == BALANCED)
    else:
        model = read_model(now.tx, model_id) if model_id else _other_model(now, classifier)
        logits = _corpus_logits(now, classifier, model)
    scored = Scored(model_id or new_id(), classifier, model, now.study.training_length, logits)
    cache_scores(now.folder, now.study.id, scored)
    return scored


def _other_model(now: Snapshot, classifier: str) -> Model:
    name, _, option = classifier.partition(" ")
    if name == "tuned":
        return get_tuning(now.tx, now.study, option).model(now.study)
    need_yes_and_no(now)
    rows = now.training.rows
    pasted = pasted_texts(now.tx, now.study, rows)
    if name == "svm":
        labelled = plain(np.vstack([now.encoded(pasted), now.vectors.take(rows[rows >= 0])]))
    else:
        labelled = stack([now.features_of(pasted), now.features[rows[rows >= 0]]])
    return CLASSIC[name](labelled, now.training.targets, now.study.exclusive, not option)


def _corpus_logits(now: Snapshot, classifier: str, model: Model) -> Floats:
    name, _, option = classifier.partition(" ")
    count = now.feature_set.documents
    if name == "tuned":
        return tuned_logits(now, option, count)
    if name == "svm":
        slices = now.vectors.slices(0, count, 20_000)
        return np.vstack([model.logits(plain(vectors)) for _, vectors in slices])
    return model.logits(now.features)


def tuned_logits(now: Snapshot, tuning_id: str, documents: int) -> Floats:
    tuning = get_tuning(now.tx, now.study, tuning_id)
    if tuning.documents < documents:
        raise Needs(ScoreWithTuned(subject=now.study.id, tuning_id=tuning.id))
    logits: Floats = np.load(tuning.scores(now.folder))[:documents]
    return logits


def as_read_by(classifier: str, space: Space, texts: pl.Series, vectors: Floats) -> Features:
    """Texts from outside the feature set, as a linear model of that classifier takes them."""
    return plain(vectors) if classifier.startswith("svm") else space.transform(texts, vectors)


def keep(tx: Connection, now: Snapshot, scored: Scored) -> None:
    """Two lanes may each have fitted the same model; then both are kept, and they are equal."""
    if not first_id(tx, select(models.c.id).filter_by(id=scored.id)):
        record_model(tx, now.study, now.feature_set, scored)


def need_an_example(now: Snapshot) -> None:
    if not now.training.has_example.any():
        raise Conflict(
            "No concept has an example yet, so there is no model.",
            "Answer yes for a document, or paste an example. A search finds some.",
        )


def need_yes_and_no(now: Snapshot) -> None:
    if not learnable(now.training.targets, now.study.exclusive).any():
        raise Conflict(
            "No concept has both a yes and a no, which this classifier needs.",
            "Code a batch drawn by `random` or `strata` first, or use the default classifier.",
        )


def refit(now: Snapshot, training: TrainingSet, balanced: bool = False) -> Fit:
    rows, count = training.rows, now.feature_set.documents
    pasted = pasted_texts(now.tx, now.study, rows)
    described = [c.description for c in now.study.concepts] if now.corpus.encoder else []
    outside = now.features_of(pasted + described)
    has_text, originals = now.documents.has_text[:count], now.documents.originals[:count]
    evidence = Evidence(
        corpus=now.features,
        has_text=has_text,
        unlabelled=still_unlabelled(has_text, originals, rows[rows >= 0]),
        labelled=stack([outside[np.arange(len(pasted))], now.features[rows[rows >= 0]]]),
        targets=training.targets,
        descriptions=outside[len(pasted) + np.arange(len(described))],
    )
    return fit(evidence, now.study.seed, balanced)
