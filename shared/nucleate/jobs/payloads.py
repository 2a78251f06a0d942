"""What services ask of each other."""

from typing import ClassVar, Literal, get_args

from pydantic import BaseModel

from nucleate.files.table import Layout
from nucleate.studies.requests import NewBatch, NewSearch, NewTexts, StrataQuery

# The embedding service has a second lane, so that a query never waits behind a corpus.
Lane = Literal["embedding", "encoding", "sampling"]
LANES: tuple[Lane, ...] = get_args(Lane)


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


class PrepareFeatures(Payload):
    lane = "embedding"
    documents: int


class EncodeTexts(Payload):
    lane = "encoding"
    texts: list[str]
    as_query: bool


class FitModel(Payload):
    lane = "sampling"


class DrawBatch(Payload):
    lane = "sampling"
    request: NewBatch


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
