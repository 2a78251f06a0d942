"""What services ask of each other."""

from typing import ClassVar, Literal, get_args

from pydantic import BaseModel

from nucleate.files.table import Layout
from nucleate.studies.codebook import Meaning
from nucleate.studies.links import NewSync
from nucleate.studies.requests import NewBatch, NewSearch, NewTexts, StrataQuery
from nucleate.studies.simulations import NewSimulation
from nucleate.studies.tunings import NewTuning
from nucleate.validation.requests import NewValidation, PlanQuery, TopUp

# Two services have a second lane, so that nothing interactive waits behind heavy work.
Lane = Literal["embedding", "encoding", "sampling", "training", "tuning", "connectors"]
LANES: tuple[Lane, ...] = get_args(Lane)
SERVICES: dict[str, tuple[Lane, ...]] = {
    "embedding": ("embedding", "encoding"),
    "sampling": ("sampling",),
    "training": ("training", "tuning"),
    "connectors": ("connectors",),
}


class Payload(BaseModel):
    """`subject` is the id of the corpus or study that the job is about."""

    lane: ClassVar[Lane]
    subject: str


class EmbedCorpus(Payload):
    lane = "embedding"


class ImportFile(EmbedCorpus):
    import_id: str
    filename: str
    sha256: str
    layout: Layout


class SplitCorpus(EmbedCorpus):
    """`subject` is the corpus of units."""

    import_id: str


class CopyCorpus(EmbedCorpus):
    """`subject` gets the documents of the corpus `source`."""

    source: str


class HelpEmbed(Payload):
    """Share the work of the job `lead`."""

    lane = "embedding"
    lead: str


class Erase(Payload):
    """`subject` has been deleted. `owners` are the ids that its files are kept under."""

    lane = "encoding"
    owners: list[str]


class PrepareFeatures(Payload):
    lane = "embedding"
    documents: int


class IndexCorpus(Payload):
    lane = "embedding"


class EncodeTexts(Payload):
    lane = "encoding"
    texts: list[str]
    as_query: bool


class Diagnose(Payload):
    lane = "sampling"


class FitModel(Payload):
    lane = "sampling"


class DrawBatch(Payload):
    lane = "sampling"
    request: NewBatch


class DrawRecoding(Payload):
    lane = "sampling"
    meanings: dict[str, Meaning]
    negatives: int


class QueryStrata(Payload):
    lane = "sampling"
    request: StrataQuery


class SearchByMeaning(Payload):
    lane = "sampling"
    request: NewSearch
    asked_by: str


class PredictTexts(Payload):
    lane = "sampling"
    request: NewTexts


class DrawValidation(Payload):
    lane = "training"
    request: NewValidation


class PlanValidation(Payload):
    lane = "training"
    request: PlanQuery


class TopUpValidation(Payload):
    lane = "training"
    validation_id: str
    request: TopUp


class ScoreWithFrozen(Payload):
    lane = "training"
    validation_id: str


class FineTune(Payload):
    lane = "tuning"
    request: NewTuning


class ScoreWithTuned(Payload):
    lane = "tuning"
    tuning_id: str


class PredictWithTuned(Payload):
    lane = "tuning"
    request: NewTexts


class Simulate(Payload):
    lane = "tuning"
    request: NewSimulation


class SyncLink(Payload):
    lane = "connectors"
    request: NewSync


class PollLink(Payload):
    lane = "connectors"
