"""The jobs about one model: a study's present one, or one that a validation froze."""

from dataclasses import asdict
from typing import Any

from nucleate.jobs.running import Run
from nucleate.models.packing import needs_space
from nucleate.models.records import record_model
from nucleate.sampling import insights
from nucleate.snapshots.corpus import CorpusSnapshot
from nucleate.snapshots.model import ModelSnapshot, model_snapshot
from nucleate.store.access import Store
from nucleate.tasks.models import (
    ExplainPrediction,
    FindThemes,
    PredictWithFrozen,
    PrepareDownload,
    WeighWords,
)


class ModelService:
    def __init__(self, store: Store) -> None:
        self.store = store

    def prepare_download(self, job: PrepareDownload, run: Run) -> None:
        with model_snapshot(self.store, job.subject, job.validation_id) as model:
            if needs_space(model.scored):
                model.need_features()
        owner = f"/validations/{job.validation_id}" if job.validation_id else ""
        _finish(run, model, {"id": model.scored.id}, f"{model.study.url}{owner}/model.zip")

    def predict_with_frozen(self, job: PredictWithFrozen, run: Run) -> None:
        with model_snapshot(self.store, job.subject, job.validation_id) as model:
            result = model.predictions(model.need_logits(job.request.texts))
        _finish(run, model, asdict(result))

    def weigh_words(self, job: WeighWords, run: Run) -> None:
        with model_snapshot(self.store, job.subject, job.validation_id) as model:
            result = insights.weigh_words(model, job.request)
        _finish(run, model, asdict(result))

    def explain_prediction(self, job: ExplainPrediction, run: Run) -> None:
        with model_snapshot(self.store, job.subject, job.validation_id) as model:
            present = CorpusSnapshot(model.source.tx, self.store.folder, model.study.corpus_id)
            [row] = present.documents.rows_of([job.request.document_id])
            result = insights.explain(model, job.request, row)
        _finish(run, model, asdict(result))

    def find_themes(self, job: FindThemes, run: Run) -> None:
        with model_snapshot(self.store, job.subject, job.validation_id) as model:
            result = insights.find_themes(model, job.request)
        _finish(run, model, asdict(result))


def _finish(run: Run, model: ModelSnapshot, result: dict[str, Any], url: str | None = None) -> None:
    with run.commit() as tx:
        record_model(tx, model.study, model.scored)
        run.done(tx, url, result)
