"""A study at one moment, with all that a job computes from."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import polars as pl
from sqlalchemy import Connection

from nucleate.classifiers.interface import Classifier, MachineScores, Texts, TrainingData
from nucleate.classifiers.ridge import Ridge
from nucleate.coding.batches import next_number
from nucleate.jobs.running import Needs
from nucleate.labels.training_set import TrainingSet, training_set
from nucleate.labels.views import current_labels
from nucleate.machines.answers import scores_in_use, unread_by
from nucleate.machines.records import Machine
from nucleate.methods.arrays import Floats, Rows
from nucleate.methods.model import learnable
from nucleate.methods.stacking import worth_reading
from nucleate.methods.strategies import batch_seed
from nucleate.models.records import (
    Scored,
    cache_scores,
    cached_scores,
    classifier_of,
    current_model_id,
    read_model,
)
from nucleate.models.tunings import Tuned
from nucleate.problems import Conflict
from nucleate.snapshots.corpus import CorpusSnapshot
from nucleate.store.access import Store
from nucleate.store.feature_sets import FeatureSet
from nucleate.store.folder import Folder
from nucleate.store.tables import new_id
from nucleate.studies.study import get_study
from nucleate.tasks.payloads import ScoreWithTuned


class Snapshot(CorpusSnapshot):
    def __init__(self, tx: Connection, folder: Folder, study_id: str) -> None:
        self.study = get_study(tx, study_id)
        super().__init__(tx, folder, self.study.corpus_id)

    @cached_property
    def batch_number(self) -> int:
        return next_number(self.tx, self.study)

    @property
    def batch_seed(self) -> int:
        return batch_seed(self.study.seed, self.batch_number)

    @cached_property
    def labels(self) -> pl.DataFrame:
        return current_labels(self.tx, self.study)

    @cached_property
    def training(self) -> TrainingSet:
        return training_set(self.tx, self.study, self.labels, self.documents.originals)

    def need_features(self, last_row: int = 0) -> FeatureSet:
        """Of every labelled document too."""
        return super().need_features(int(self.training.rows.max(initial=last_row)))

    def need_an_example(self) -> None:
        if not (self.training.targets == 1).any():
            raise Conflict(
                "No concept has an example yet, so there is no model.",
                "Answer yes for a document, or paste an example. A search finds some.",
            )

    def need_yes_and_no(self) -> None:
        if not learnable(self.training.targets, self.study.exclusive).any():
            raise Conflict(
                "No concept has both a yes and a no, which this classifier needs.",
                "Code a batch drawn by `random` or `strata` first, or use the default classifier.",
            )

    def need_nucleus(self, concept: int) -> Floats:
        """The vectors of the concept's examples, or of its description while it has none."""
        training = self.training
        if not (is_yes := training.targets[:, concept] == 1).any():
            return self.need_encoded([self.study.concepts[concept].description], as_query=True)
        pasted = self.need_encoded([one.text for one in compress(training.examples, is_yes)])
        self.need_vectors(rows := training.rows[is_yes[len(training.examples) :]])
        return np.vstack([pasted, self.vectors.take(rows)])

    def need_training_data(self, feature_set: FeatureSet) -> TrainingData:
        study, count = self.study, feature_set.documents
        pasted = [one.text for one in self.training.examples]
        described = [c.description for c in study.concepts] if self.corpus.encoder else []
        return TrainingData(
            corpus=Texts(feature_set.features, lambda rows: self.vectors.take(rows)),
            has_text=self.documents.has_text[:count],
            originals=self.documents.originals[:count],
            examples=self.need_texts(feature_set, pasted),
            rows=self.training.rows,
            targets=self.training.targets,
            descriptions=self.need_texts(feature_set, described).features,
            exclusive=study.exclusive,
            seed=study.seed,
            machines=self.machine_scores(feature_set),
        )

    def machine_scores(self, feature_set: FeatureSet) -> MachineScores | None:
        originals = self.documents.originals[: feature_set.documents]
        return scores_in_use(self.tx, self.study, feature_set.id, originals)

    def need_worth_reading(self, machine: Machine, size: int, setup: int | None = None) -> Rows:
        """The documents that it would help most to have read, by the default classifier."""
        features = self.need_features()
        classifier = Ridge().with_machines() if self.machine_scores(features) else Ridge()
        logits = self.need_model(features, classifier).logits[:, self.study.active]
        unread = unread_by(self.tx, self.study, machine, self.documents, len(logits), setup)
        return worth_reading(logits, unread, size)

    def need_scores(self, classifier: Classifier[Any], documents: int) -> None:
        """A tuned model scores later documents in a job of its own."""
        if isinstance(classifier, Tuned) and classifier.tuning.documents < documents:
            raise Needs(ScoreWithTuned(subject=self.study.id, tuning_id=classifier.tuning.id))

    def classifier(self) -> Classifier[Any]:
        return classifier_of(self.tx, self.folder, self.study)

    def need_model(self, feature_set: FeatureSet, classifier: Classifier[Any]) -> Scored:
        """From the cache if the labels have not changed, else refitted."""
        tx, folder, study = self.tx, self.folder, self.study
        model_id = current_model_id(tx, study, feature_set.id, classifier)
        if model_id and (cached := cached_scores(tx, folder, study, study.id, model_id)):
            return cached
        if classifier.needs_negatives:
            self.need_yes_and_no()
        self.need_scores(classifier, feature_set.documents)
        data = self.need_training_data(feature_set)
        if model_id:
            stored = read_model(tx, folder, study, model_id)
            scored = replace(stored, logits=classifier.rescore(stored.model, data))
        else:
            model, logits = classifier.fit(data)
            model, length = model.leaning(study.method.recall_weight), study.training_length
            scored = Scored(new_id(), classifier, model, feature_set.id, length, logits)
        cache_scores(folder, study.id, scored)
        return scored

    def need_current_model(self) -> Scored:
        self.need_an_example()
        return self.need_model(self.need_features(), self.classifier())


@contextmanager
def study_snapshot(store: Store, study_id: str) -> Iterator[Snapshot]:
    with store.database.read() as tx:
        yield Snapshot(tx, store.folder, study_id)
