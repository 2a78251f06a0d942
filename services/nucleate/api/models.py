"""A study's present model and a validation's frozen one: download it, and look into it."""

from functools import partial

import numpy as np
from litestar import get, post
from litestar.concurrency import sync_to_thread
from litestar.params import FromPath, JSONBody
from litestar.response import Stream
from pydantic import TypeAdapter
from sqlalchemy import Connection

from nucleate.api.access import Caller, routes_in
from nucleate.api.context import Call
from nucleate.api.jobs import MAY_DEFER
from nucleate.api.pages import zipped
from nucleate.jobs.queues import Payload
from nucleate.models.insights import (
    Explanation,
    ExplanationQuery,
    Themes,
    ThemesQuery,
    Words,
    WordsQuery,
)
from nucleate.models.packing import Package
from nucleate.models.predictions import TextPredictions
from nucleate.models.records import classifier_of, read_model, up_to_date_model_id
from nucleate.models.tunings import Tuned
from nucleate.store.documents import Documents
from nucleate.store.feature_sets import FeaturesLost
from nucleate.store.folder import Folder
from nucleate.studies.requests import NewTexts
from nucleate.studies.study import Study
from nucleate.tasks.models import (
    ExplainPrediction,
    FindThemes,
    PredictWithFrozen,
    PredictWithFrozenTuning,
    PrepareDownload,
    WeighWords,
)
from nucleate.validation.record import get_validation

FROZEN = "/validations/{validation_id:str}"


@get("/model.zip", media_type="application/zip", opt=MAY_DEFER)
async def download_model(call: Caller, study_id: FromPath[str]) -> Stream:
    """For `nucleate predict`. It has words and vectors of the corpus, and no machine's answers."""
    return await _download(call, study_id, None)


@get(f"{FROZEN}/model.zip", media_type="application/zip", opt=MAY_DEFER)
async def download_frozen_model(
    call: Caller, study_id: FromPath[str], validation_id: FromPath[str]
) -> Stream:
    """For `nucleate predict`. It has words and vectors of the corpus, and no machine's answers."""
    return await _download(call, study_id, validation_id)


@post(f"{FROZEN}/predictions", status_code=200, opt=MAY_DEFER)
async def predict_texts_with_frozen(
    call: Caller, study_id: FromPath[str], validation_id: FromPath[str], data: JSONBody[NewTexts]
) -> TextPredictions:
    """Classify texts from outside the corpus. The validation's estimates do not cover them."""

    def is_tuned(tx: Connection, study: Study, _: Documents) -> bool:
        model_id = get_validation(tx, study, validation_id).model_id
        return isinstance(classifier_of(tx, call.service.store.folder, study, model_id), Tuned)

    tuned = await sync_to_thread(call.of_study, study_id, is_tuned)
    kind = PredictWithFrozenTuning if tuned else PredictWithFrozen
    job = kind(subject=study_id, validation_id=validation_id, request=data)
    return await _answer(call, job, TextPredictions)


@post("/model/words", status_code=200, opt=MAY_DEFER)
async def weigh_words(call: Caller, study_id: FromPath[str], data: JSONBody[WordsQuery]) -> Words:
    """The words that weigh most for a concept, and against it."""
    return await _answer(call, WeighWords(subject=study_id, request=data), Words)


@post(f"{FROZEN}/model/words", status_code=200, opt=MAY_DEFER)
async def weigh_frozen_words(
    call: Caller, study_id: FromPath[str], validation_id: FromPath[str], data: JSONBody[WordsQuery]
) -> Words:
    """The words that weigh most for a concept, and against it."""
    job = WeighWords(subject=study_id, validation_id=validation_id, request=data)
    return await _answer(call, job, Words)


@post("/model/explanations", status_code=200, opt=MAY_DEFER)
async def explain_prediction(
    call: Caller, study_id: FromPath[str], data: JSONBody[ExplanationQuery]
) -> Explanation:
    """A document's most telling sentence, and the nearest examples that the model learnt from."""
    return await _answer(call, ExplainPrediction(subject=study_id, request=data), Explanation)


@post(f"{FROZEN}/model/explanations", status_code=200, opt=MAY_DEFER)
async def explain_frozen_prediction(
    call: Caller,
    study_id: FromPath[str],
    validation_id: FromPath[str],
    data: JSONBody[ExplanationQuery],
) -> Explanation:
    """A document's most telling sentence, and the nearest examples that the model learnt from."""
    job = ExplainPrediction(subject=study_id, validation_id=validation_id, request=data)
    return await _answer(call, job, Explanation)


@post("/model/themes", status_code=200, opt=MAY_DEFER)
async def find_themes(call: Caller, study_id: FromPath[str], data: JSONBody[ThemesQuery]) -> Themes:
    """Clusters of the documents that are predicted to have a concept."""
    return await _answer(call, FindThemes(subject=study_id, request=data), Themes)


@post(f"{FROZEN}/model/themes", status_code=200, opt=MAY_DEFER)
async def find_frozen_themes(
    call: Caller, study_id: FromPath[str], validation_id: FromPath[str], data: JSONBody[ThemesQuery]
) -> Themes:
    """Clusters of the documents that are predicted to have a concept."""
    job = FindThemes(subject=study_id, validation_id=validation_id, request=data)
    return await _answer(call, job, Themes)


async def _answer[T](call: Call, job: Payload, kind: type[T]) -> T:
    """An unknown validation is told at once, and not when the queue reaches the job."""
    if (validation_id := getattr(job, "validation_id", None)) is not None:
        await sync_to_thread(
            call.of_study,
            job.subject,
            lambda tx, study, _: get_validation(tx, study, validation_id),
        )
    return TypeAdapter(kind).validate_python(await call.run(job))


async def _download(call: Call, study_id: str, validation_id: str | None) -> Stream:
    folder, model_id = call.service.store.folder, None
    ready = partial(_package, folder, validation_id)
    while not (package := await sync_to_thread(call.of_study, study_id, partial(ready, model_id))):
        model_id = (await call.run(PrepareDownload(subject=study_id, validation_id=validation_id)))[
            "id"
        ]
    return await sync_to_thread(zipped, folder, "model.zip", package.write)


def _package(
    folder: Folder,
    validation_id: str | None,
    fitted_id: str | None,
    tx: Connection,
    study: Study,
    documents: Documents,
) -> Package | None:
    """None if a job must first fit the model, or make its feature set again."""
    frozen = None if validation_id is None else get_validation(tx, study, validation_id)
    known = frozen.model_id if frozen else fitted_id
    if not (model_id := known or up_to_date_model_id(tx, folder, study, len(documents))):
        return None
    scored = read_model(tx, folder, study, model_id)
    if not known and np.isnan(scored.model.thresholds).all():
        return None  # it only guided a first batch, and the job says what is missing
    try:
        return Package.of(tx, folder, study, scored, frozen.number if frozen else None)
    except FeaturesLost:
        return None


router = routes_in(globals(), "/studies/{study_id:str}", "models")
