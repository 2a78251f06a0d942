"""What services ask of each other."""

from nucleate.coding.links import NewSync
from nucleate.files.table import Layout
from nucleate.jobs.queues import Payload
from nucleate.machines.requests import Budget
from nucleate.models.simulations import NewSimulation
from nucleate.models.tunings import NewTuning
from nucleate.studies.codebook import Meaning
from nucleate.studies.requests import NewBatch, NewSearch, NewTexts, StrataQuery
from nucleate.validation.requests import NewValidation, PlanQuery, TopUp


class EmbedCorpus(Payload):
    queue = "embedding"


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

    queue = "embedding"
    lead: str


class Erase(Payload):
    """`subject` has been deleted. `owners` are the ids that its files are kept under."""

    queue = "erasing"
    owners: list[str]


class PrepareFeatures(Payload):
    queue = "embedding"
    documents: int


class PrepareEarly(Payload):
    """Features to start with, from the vectors that there are."""

    queue = "embedding"


class Strengthen(Payload):
    """Have the stronger encoder read the corpus."""

    queue = "strengthening"


class RebuildFeatures(Payload):
    queue = "embedding"
    feature_set_id: str


class IndexCorpus(Payload):
    queue = "embedding"


class EncodeTexts(Payload):
    queue = "encoding"
    texts: list[str]
    as_query: bool
    by_stronger: bool = False


class Diagnose(Payload):
    queue = "sampling"


class FitModel(Payload):
    queue = "sampling"


class DrawBatch(Payload):
    queue = "sampling"
    request: NewBatch


class DrawRecoding(Payload):
    queue = "sampling"
    meanings: dict[str, Meaning]
    negatives: int


class QueryStrata(Payload):
    queue = "sampling"
    request: StrataQuery


class SearchByMeaning(Payload):
    queue = "sampling"
    request: NewSearch
    asked_by: str


class PredictTexts(Payload):
    queue = "sampling"
    request: NewTexts


class DrawValidation(Payload):
    queue = "training"
    request: NewValidation


class PlanValidation(Payload):
    queue = "training"
    request: PlanQuery


class TopUpValidation(Payload):
    queue = "training"
    validation_id: str
    request: TopUp


class ScoreWithFrozen(Payload):
    queue = "training"
    validation_id: str


class FineTune(Payload):
    queue = "tuning"
    request: NewTuning


class ScoreWithTuned(Payload):
    queue = "tuning"
    tuning_id: str


class PredictWithTuned(Payload):
    queue = "tuning"
    request: NewTexts


class Simulate(Payload):
    queue = "tuning"
    request: NewSimulation


class SyncLink(Payload):
    queue = "connectors"
    request: NewSync


class PollLink(Payload):
    queue = "connectors"


class PickForMachine(Payload):
    queue = "sampling"
    machine_id: str
    size: int


class AssessMachine(Payload):
    queue = "sampling"
    machine_id: str


class ReadWithMachine(Payload):
    """`destination` is where the lead was shown that texts would go."""

    queue = "reading"
    machine_id: str
    destination: str
    budget: Budget


class TryMachine(Payload):
    queue = "reading"
    machine_id: str
    size: int
