"""A study's present model or a validation's frozen one, with what it was fitted on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nucleate.classifiers.interface import Texts
from nucleate.labels.training_set import TrainingSet, training_set
from nucleate.labels.views import current_labels
from nucleate.methods.arrays import Floats
from nucleate.methods.features import plain
from nucleate.models.packing import reads_of
from nucleate.models.predictions import TextPredictions
from nucleate.models.records import Scored, read_model
from nucleate.problems import Conflict, quoted
from nucleate.snapshots.corpus import CorpusSnapshot
from nucleate.snapshots.study import study_snapshot
from nucleate.store.access import Store
from nucleate.store.feature_sets import FeatureSet, get_feature_set
from nucleate.studies.study import Study
from nucleate.validation.record import get_validation, read_frozen


@dataclass(frozen=True)
class ModelSnapshot:
    """`source` is the corpus that the model read, which the study may since have left."""

    study: Study
    scored: Scored
    source: CorpusSnapshot
    feature_set: FeatureSet

    @cached_property
    def training(self) -> TrainingSet:
        """What the model learnt from, which is never a validation's label."""
        tx, then = self.source.tx, replace(self.study, log_length=self.scored.log_length)
        return training_set(tx, then, current_labels(tx, then), self.source.documents.originals)

    def need_features(self) -> FeatureSet:
        """Those of a validation's model are made again if later ones have replaced them."""
        return self.source.need_whole(self.feature_set)

    def need_texts(self, texts: Sequence[str]) -> Texts:
        if reads_of(self.scored) == "vectors":
            return Texts.of(plain(vectors := self.source.need_encoded(texts)), vectors)
        return self.source.need_texts(self.need_features(), texts)

    def need_logits(self, texts: Sequence[str]) -> Floats:
        return self.scored.classifier.score(self.scored.model, self.need_texts(texts))

    def learnt_concept(self, name: str) -> int:
        concept, thresholds = self.study.number_of(name), self.scored.model.thresholds
        if concept >= len(thresholds) or np.isnan(thresholds[concept]):
            raise Conflict(
                f"This model has not learnt {quoted(name)}, for lack of labels when it was fitted.",
                "Label examples of the concept, and ask the study's present model.",
            )
        return concept

    def predictions(self, logits: Floats) -> TextPredictions:
        """For the concepts that there were when it was fitted."""
        then = replace(self.study, concepts=self.study.concepts[: logits.shape[1]])
        return TextPredictions.of(then, self.scored, logits)


@contextmanager
def model_snapshot(
    store: Store, study_id: str, validation_id: str | None
) -> Iterator[ModelSnapshot]:
    """Without a validation it may stop the job, as the `need_` methods do."""
    with study_snapshot(store, study_id) as snapshot:
        tx, folder, study = snapshot.tx, snapshot.folder, snapshot.study
        if validation_id is None:
            scored = snapshot.need_current_model()
        else:
            record = get_validation(tx, study, validation_id)
            logits = read_frozen(folder.frozen(record.id)).logits
            scored = read_model(tx, folder, study, record.model_id, logits)
        features = get_feature_set(tx, folder, scored.feature_set_id)
        yield ModelSnapshot(study, scored, CorpusSnapshot(tx, folder, features.corpus_id), features)
