"""Predictions for the corpus and for new texts."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from litestar import Response, get, post
from litestar.concurrency import sync_to_thread
from litestar.params import FromPath, JSONBody
from pydantic import TypeAdapter
from sqlalchemy import Connection

from nucleate.api.access import Caller, routes_in
from nucleate.api.context import Call
from nucleate.api.corpora import Document
from nucleate.api.jobs import MAY_DEFER
from nucleate.api.pages import Page, TableView, View
from nucleate.files.export import Export
from nucleate.models.predictions import TextPredictions, classified, predictions
from nucleate.models.records import cached_scores, up_to_date_model_id
from nucleate.models.tunings import Tuned
from nucleate.store.documents import Documents
from nucleate.store.folder import Folder
from nucleate.studies.requests import NewTexts
from nucleate.studies.study import Study
from nucleate.tasks.payloads import FitModel, PredictTexts, PredictWithTuned


@dataclass(frozen=True)
class Prediction:
    """`predicted` is always the model's; `label` is the coders' where there is one.

    An empty text, and a concept without an example, have no prediction.
    """

    document_id: str
    concept: str
    probability: float | None
    predicted: bool | None
    label: bool | None
    source: Literal["coder", "validation", "copy", "model"] | None


@get("/predictions", opt=MAY_DEFER)
async def list_predictions(
    call: Caller, study_id: FromPath[str], view: View
) -> Response[Page[Prediction]]:
    """A row for each document and concept, up to date with the labels."""
    return await sync_to_thread(view.of, "predictions", await _predictions(call, study_id))


@get("/classified", opt=MAY_DEFER)
async def list_classified(
    call: Caller, study_id: FromPath[str], view: View
) -> Response[Page[Document]]:
    """The documents with their metadata, and each concept's label, source and probability."""
    return await as_classified(call, study_id, view, await _predictions(call, study_id))


async def as_classified(call: Call, study_id: str, view: TableView, table: Export) -> Response[Any]:
    wide = await sync_to_thread(
        call.of_study,
        study_id,
        lambda _, study, documents: classified(table, documents, len(study.active)),
    )
    return await sync_to_thread(view.of, "classified", wide)


async def _predictions(call: Call, study_id: str) -> Export:
    folder, model_id = call.service.store.folder, None
    while not (
        table := await sync_to_thread(call.of_study, study_id, partial(_cached, folder, model_id))
    ):
        model_id = (await call.run(FitModel(subject=study_id)))["id"]
    return table


@post("/predictions", status_code=200, opt=MAY_DEFER)
async def predict_texts(
    call: Caller, study_id: FromPath[str], data: JSONBody[NewTexts]
) -> TextPredictions:
    """Classify texts from outside the corpus, which are not added to it."""
    study = await sync_to_thread(call.of_study, study_id, lambda _tx, study, _: study)
    job = PredictWithTuned if study.method.classifier == Tuned.name else PredictTexts
    result = await call.run(job(subject=study_id, request=data))
    return TypeAdapter(TextPredictions).validate_python(result)


def _cached(
    folder: Folder, model_id: str | None, tx: Connection, study: Study, documents: Documents
) -> Export | None:
    """The predictions of the named model, or else of a current one, if its scores are at hand."""
    model_id = model_id or up_to_date_model_id(tx, folder, study, len(documents))
    scored = cached_scores(tx, folder, study, study.id, model_id) if model_id else None
    if scored is None or np.isnan(scored.model.thresholds).all():
        return None
    return predictions(tx, study, documents, scored)


router = routes_in(globals(), "/studies/{study_id:str}", "predictions")
