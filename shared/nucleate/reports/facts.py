"""All that the report and the archive say, read from the records at one moment."""

from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from sqlalchemy import Connection, select

from nucleate.analyses.kinds import KeptAnalysis, Result, analyse, kept_analyses
from nucleate.analyses.scope import Scope
from nucleate.classifiers.interface import Classifier
from nucleate.coding.batches import BatchRecord, batch_records, batches_of
from nucleate.coding.reliability import Reliability, reliability
from nucleate.labels.log import counting, exclusions, history, unwithdrawn
from nucleate.labels.training_set import training_set
from nucleate.labels.views import as_targets, current_labels, example_labels
from nucleate.methods import features, model
from nucleate.models.records import classifier_of
from nucleate.problems import Problem
from nucleate.searching.searches import SearchRecord, search_records, searches_of
from nucleate.store.corpora import Corpus, get_corpus
from nucleate.store.documents import Documents
from nucleate.store.feature_sets import latest_feature_set
from nucleate.store.folder import Folder
from nucleate.store.tables import corpora, feature_sets, models
from nucleate.studies.codebook import CodebookVersion, all_codebooks
from nucleate.studies.study import Study
from nucleate.validation.record import all_validations
from nucleate.validation.returns import Returns

ENOUGH = 0.5  # of a sample. With fewer answers, an earlier validation that has more is described.
LIBRARIES = "nucleate sentence-transformers torch openvino numpy scipy scikit-learn transformers"


class Analysed(NamedTuple):
    kept: KeptAnalysis
    result: Result | Problem
    scope: Scope | None


@dataclass(frozen=True)
class Facts:
    """A study's records. `agreement` is of the training documents, and then of each validation."""

    study: Study
    corpus: Corpus
    documents: Documents
    codebooks: list[CodebookVersion]
    searches: list[SearchRecord]
    batches: list[BatchRecord]
    log: pl.DataFrame
    counting: pl.DataFrame
    labels: pl.DataFrame
    examples: pl.DataFrame
    excluded: list[str]
    validations: list[Returns]
    agreement: list[Reliability]
    main: Returns | None  # the validation that the methods describe
    classifier: Classifier[Any]  # of that validation, or else the study's
    trained_on: list[int]  # labels for each concept
    changed_since: int  # documents whose training labels differ from those that it learnt from
    left_to_model: int
    earlier_encoders: list[str]
    stronger: int  # documents that the stronger encoder had read for that classifier
    recall_weight: float
    kept: list[KeptAnalysis]

    @cached_property
    def analysed(self) -> list[Analysed]:
        made = {one.record.id: one for one in self.validations}

        def run(kept: KeptAnalysis) -> Analysed:
            try:
                return Analysed(kept, *analyse(kept.asked(), kept.validation_id, made.__getitem__))
            except Problem as problem:  # as after a withdrawal, or when a concept is retired
                return Analysed(kept, problem, None)

        return [run(kept) for kept in self.kept]

    @property
    def pseudonyms(self) -> dict[str, str]:
        names = self.log["coder"].unique(maintain_order=True)
        return {name: f"coder {number}" for number, name in enumerate(names, 1)}


def gather(tx: Connection, study: Study, documents: Documents, folder: Folder) -> Facts:
    made = all_validations(tx, study)
    batches = tx.execute(batches_of(study).order_by("number")).all()
    searches = tx.execute(searches_of(study).order_by("created_at")).all()
    validations = [Returns(tx, study, documents, folder, one.id) for one in made]
    begun = (one for one in validations if one.answered)
    main = max(begun, key=lambda one: (min(one.answered, ENOUGH), one.record.number), default=None)
    classifier = classifier_of(tx, folder, study, main.record.model_id if main else None)
    labels, then = current_labels(tx, study), study
    if main:
        then = replace(study, log_length=main.record.log_length)
    learnt = current_labels(tx, then)
    targets = training_set(tx, then, learnt, documents.originals).targets[:, study.active]
    changed = pl.concat([one["row", "concept", "answer"] for one in (labels, learnt)])
    coded = training_set(tx, study, labels, documents.originals).spread(documents.originals)
    is_left = documents.has_text & np.isnan(coded).all(axis=1)
    for own in (labels, *(current_labels(tx, study, one.id) for one in made)):
        is_left &= np.isnan(as_targets(own, *coded.shape)).all(axis=1)
    undone = unwithdrawn(tx, study, "number", "coder").join(
        log := counting(tx, study), on="number", how="anti"
    )
    used = feature_sets.c.id.in_({row.feature_set_id for row in batches})
    drawn_with = select(corpora.c.encoder, corpora.c.pooling).join(feature_sets).where(used)
    earlier = tx.execute(drawn_with.where(corpora.c.id != study.corpus_id))
    encoders = {f"{name} (pooling: {how})" if name else "supplied vectors" for name, how in earlier}
    latest = latest_feature_set(tx, folder, study.corpus_id)
    stronger, recall_weight = latest.stronger if latest else 0, study.method.recall_weight
    if main:
        frozen = select(feature_sets.c.stronger, models.c.recall_weight).join_from(
            feature_sets, models
        )
        stronger, recall_weight = tx.execute(
            frozen.where(models.c.id == main.record.model_id)
        ).one()
    return Facts(
        kept=kept_analyses(tx, study),
        stronger=stronger,
        recall_weight=recall_weight,
        main=main,
        classifier=classifier,
        trained_on=np.sum(~np.isnan(targets), axis=0).tolist(),
        changed_since=changed.filter(changed.is_unique())["row"].n_unique(),
        left_to_model=int(is_left.sum()),
        earlier_encoders=sorted(encoders),
        study=study,
        corpus=get_corpus(tx, study.corpus_id),
        documents=documents,
        codebooks=all_codebooks(tx, study),
        searches=search_records(tx, study, searches),
        batches=batch_records(tx, study, batches),
        log=history(tx, study),
        counting=log,
        examples=example_labels(tx, study),
        labels=labels,
        excluded=sorted(exclusions(tx, study).keys() & set(undone["coder"])),
        validations=validations,
        agreement=[reliability(tx, study, id_) for id_ in [None, *(one.id for one in made)]],
    )


def versions() -> dict[str, str]:
    own = {"feature set": str(features.VERSION), "learner": str(model.VERSION)}
    return {name: version(name) for name in LIBRARIES.split()} | own
