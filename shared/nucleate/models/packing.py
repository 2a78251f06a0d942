"""Write a recorded model as a zip of safetensors and JSON."""

import json
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import IO, Self

from safetensors.numpy import save
from sqlalchemy import Connection, select

from nucleate.classifiers.registry import CLASSIFIERS
from nucleate.classifiers.ridge import StackedModel
from nucleate.methods.features import Space
from nucleate.models.manifest import (
    MANIFEST,
    SPACE,
    TERMS,
    TRANSFORMER,
    WEIGHTS,
    Manifest,
    ManifestConcept,
    Reads,
)
from nucleate.models.records import Scored
from nucleate.models.tunings import Tuned
from nucleate.store.corpora import get_corpus
from nucleate.store.feature_sets import FeatureSet, arrays_of, get_feature_set
from nucleate.store.folder import Folder
from nucleate.store.tables import codebooks, models
from nucleate.studies.study import Study


def reads_of(scored: Scored) -> Reads:
    return "text" if isinstance(scored.classifier, Tuned) else scored.classifier.reads


def needs_space(scored: Scored) -> bool:
    return reads_of(scored) in ("features", "words")


@dataclass(frozen=True)
class Package:
    """`transformer` has the files of a tuned model."""

    manifest: Manifest
    weights: bytes
    space: Space | None
    transformer: list[Path]

    @classmethod
    def of(
        cls, tx: Connection, folder: Folder, study: Study, scored: Scored, validation: int | None
    ) -> Self:
        """Raises `FeaturesLost` if the model's feature set must be made again first."""
        features = get_feature_set(tx, folder, scored.feature_set_id)
        space, classifier = features.space if needs_space(scored) else None, scored.classifier
        manifest = _manifest(tx, study, scored, features, space, validation)
        weights = classifier.store(scored.model)
        if isinstance(classifier, Tuned):
            tuning = classifier.tuning
            files = {*folder.tuning(tuning.id).iterdir()} - {tuning.scores(folder)}
            return cls(manifest, weights, None, sorted(files))
        plain = CLASSIFIERS[classifier.name]()  # it leaves out which machines were trusted
        return cls(manifest, plain.store(plain.load(weights)), space, [])

    def write(self, file: IO[bytes]) -> None:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(MANIFEST, self.manifest.model_dump_json(indent=1))
            archive.writestr(WEIGHTS, self.weights)
            if self.space:
                arrays, vocabulary = arrays_of(self.space), self.space.vocabulary
                is_whole = self.manifest.reads == "features"
                archive.writestr(SPACE, save(arrays if is_whole else {"rarity": vocabulary.rarity}))
                archive.writestr(TERMS, json.dumps(vocabulary.terms.to_list(), ensure_ascii=False))
            for path in self.transformer:
                archive.write(path, TRANSFORMER + path.name)


def _manifest(
    tx: Connection,
    study: Study,
    scored: Scored,
    features: FeatureSet,
    space: Space | None,
    validation: int | None,
) -> Manifest:
    """The corpus is the one that the model was fitted on, which the study may since have left."""
    corpus, reads = get_corpus(tx, features.corpus_id), reads_of(scored)
    fitted = select(models.c.created_at, models.c.codebook_version).filter_by(id=scored.id)
    fitted_at, codebook_version = tx.execute(fitted).one()
    codebook = select(codebooks.c.concepts).filter_by(study_id=study.id, version=codebook_version)
    embeds = corpus.encoder and reads in ("features", "vectors")
    stronger = corpus.stronger if reads == "features" and features.stronger else None
    return Manifest(
        holds=list(_holds(scored, space)),
        notes=list(_notes(scored, features)),
        nucleate=version("nucleate"),
        model_id=scored.id,
        study=study.name,
        validation=validation,
        fitted_at=fitted_at,
        codebook_version=codebook_version,
        concepts=[
            ManifestConcept(name=now.name, definition=then["definition"], retired=now.retired)
            for now, then in zip(study.concepts, tx.scalars(codebook).one(), strict=False)
        ],
        exclusive=study.exclusive,
        unit=corpus.unit,
        classifier=scored.classifier.name,
        reads=reads,
        feature_version=features.version,
        dimensions=corpus.dimensions or 0,
        encoder=corpus.encoding() if embeds else None,
        stronger=stronger.encoding() if stronger else None,
    )


def _holds(scored: Scored, space: Space | None) -> Iterator[str]:
    yield "Weights learnt from the labelled texts. No document's text, id or label is listed."
    if space:
        yield (
            f"Words of the corpus: the first five letters of {len(space.vocabulary.terms):,} words "
            "that two or more documents use, names among them."
        )
    if space and reads_of(scored) == "features":
        yield (
            f"The vectors of {len(space.anchors):,} documents, and a mean vector for each word. "
            "A text can be partly recovered from its vector, so share this as you would the corpus."
        )
    if reads_of(scored) == "text":
        yield "A fine-tuned transformer, which may have memorised parts of the labelled texts."
    yield "No machine's answers."


def _notes(scored: Scored, features: FeatureSet) -> Iterator[str]:
    if isinstance(scored.model, StackedModel) and scored.model.trusted.any():
        yield (
            "The weights also learnt from machines' answers, but treat every text as unread. A "
            "document that a machine read has another probability in the study."
        )
    if reads_of(scored) == "features" and 0 < features.stronger < features.documents:
        yield (
            f"The stronger encoder had read {features.stronger:,} of {features.documents:,} "
            "documents. Here it reads every text, so the others' probabilities differ in the study."
        )
