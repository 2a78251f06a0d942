"""All that the report and the archive say, read from the records at one moment."""

from dataclasses import dataclass
from importlib.metadata import version

import polars as pl
from sqlalchemy import Connection, select, true

from nucleate.methods import features, model
from nucleate.store.corpora import Corpus, get_corpus
from nucleate.store.database import from_row
from nucleate.store.documents import Documents
from nucleate.store.folder import Folder
from nucleate.store.tables import corpora, feature_sets
from nucleate.studies.batches import BATCHES, BatchRecord, batch_record
from nucleate.studies.codebook import CodebookVersion, history
from nucleate.studies.labels import current_labels
from nucleate.studies.log import exclusions, read_log
from nucleate.studies.models import classifier_of, classifier_used
from nucleate.studies.reliability import Reliability, reliability
from nucleate.studies.searches import SEARCHES, SearchRecord
from nucleate.studies.study import Study
from nucleate.studies.tunings import Tuning, all_tunings
from nucleate.validation.record import all_validations
from nucleate.validation.returns import Returns

LIBRARIES = (
    "nucleate",
    "sentence-transformers",
    "torch",
    "openvino",
    "numpy",
    "scipy",
    "scikit-learn",
    "transformers",
)


@dataclass(frozen=True)
class Facts:
    """`agreement` is of the training documents, and then of each validation."""

    study: Study
    corpus: Corpus
    documents: Documents
    codebooks: list[CodebookVersion]
    searches: list[SearchRecord]
    batches: list[BatchRecord]
    log: pl.DataFrame
    labels: pl.DataFrame
    excluded: list[str]
    validations: list[Returns]
    agreement: list[Reliability]
    classifier: str  # of the latest validation, or else the study's
    tuning: Tuning | None
    earlier_encoders: list[str]

    @property
    def pseudonyms(self) -> dict[str, str]:
        names = self.log["coder"].unique(maintain_order=True)
        return {name: f"coder {number}" for number, name in enumerate(names, 1)}


def gather(tx: Connection, study: Study, documents: Documents, folder: Folder) -> Facts:
    made = all_validations(tx, study)
    batches = tx.execute(BATCHES.filter_by(study_id=study.id).order_by("number")).all()
    tunings = {f"tuned {tuning.id}": tuning for tuning in all_tunings(tx, study)}
    classifier = classifier_used(tx, made[-1].model_id) if made else classifier_of(tx, study)
    drawn_with = (
        select(corpora.c.encoder, corpora.c.pooling)
        .join(feature_sets)
        .where(
            feature_sets.c.id.in_({row.feature_set_id for row in batches}),
            corpora.c.id != study.corpus_id,
        )
    )
    return Facts(
        classifier=classifier,
        tuning=tunings.get(classifier),
        earlier_encoders=sorted(
            {
                f"{name} (pooling: {how})" if name else "supplied vectors"
                for name, how in tx.execute(drawn_with)
            }
        ),
        study=study,
        corpus=get_corpus(tx, study.corpus_id),
        documents=documents,
        codebooks=history(tx, study),
        searches=[
            from_row(SearchRecord, row)
            for row in tx.execute(SEARCHES.filter_by(study_id=study.id).order_by("created_at"))
        ],
        batches=[batch_record(tx, study, row) for row in batches],
        log=read_log(tx, study, true()),
        labels=current_labels(tx, study),
        excluded=list(exclusions(tx, study)),
        validations=[Returns(tx, study, documents, folder, one.id) for one in made],
        agreement=[reliability(tx, study, id_) for id_ in [None, *(one.id for one in made)]],
    )


def versions() -> dict[str, str]:
    own = {"feature set": str(features.VERSION), "learner": str(model.VERSION)}
    return {name: version(name) for name in LIBRARIES} | own
