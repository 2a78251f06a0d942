"""Jobs about a study's present model, or about the one that a validation froze."""

from nucleate.jobs.queues import Payload
from nucleate.models.insights import ExplanationQuery, ThemesQuery, WordsQuery
from nucleate.studies.requests import NewTexts


class AboutModel(Payload):
    queue = "sampling"
    validation_id: str | None = None


class PrepareDownload(AboutModel):
    """Fit the model, or make its feature set again."""


class WeighWords(AboutModel):
    request: WordsQuery


class ExplainPrediction(AboutModel):
    request: ExplanationQuery


class FindThemes(AboutModel):
    request: ThemesQuery


class PredictWithFrozen(AboutModel):
    request: NewTexts


class PredictWithFrozenTuning(Payload):
    queue = "tuning"
    validation_id: str
    request: NewTexts
