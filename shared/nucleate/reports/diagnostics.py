"""How a study's training is going. None of it is an estimate for the corpus."""

from dataclasses import dataclass

from nucleate.methods.band_shapes import CHECK_FAR, CHECK_SIZE, Reading
from nucleate.methods.intervals import Interval
from nucleate.methods.stopping import Advice
from nucleate.store.corpora import Corpus
from nucleate.studies.study import Study


@dataclass(frozen=True)
class Round:
    """Once a batch was coded; 0 is the nucleus. `movement` is 1 - cosine to the centroid before."""

    batch: int
    labels: int
    positives: int
    movement: float | None


@dataclass(frozen=True)
class BandShare:
    """Of the uniform draws that one `strata` batch made in one band, with the documents' ids."""

    batch: int
    batch_id: str
    lower: float
    upper: float
    size: int
    coded: int
    relevant: int
    share: Interval
    yes: list[str]
    no: list[str]


@dataclass(frozen=True)
class Check:
    """A request for a batch that shows whether the examples miss a side of the concept."""

    concepts: list[str]
    strategy: str = "strata"
    size: int = CHECK_SIZE
    far: float = CHECK_FAR


@dataclass(frozen=True)
class ConceptDiagnostics:
    """`reading` is of the latest `strata` batch. `check` is offered until one has been coded."""

    concept: str
    advice: Advice
    rounds: list[Round]
    bands: list[BandShare]
    reading: Reading | None
    check: Check | None


@dataclass(frozen=True)
class Diagnostics:
    items: list[ConceptDiagnostics]


def inputs_of(study: Study, corpus: Corpus) -> str:
    """Diagnostics stay right for as long as this is the same."""
    features = corpus.id, corpus.embedded, corpus.stronger_embedded == corpus.documents
    return str((study.log_length, study.codebook_version, study.method.recall_weight, *features))
