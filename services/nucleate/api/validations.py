"""Validations, their plans and their estimates."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np
from litestar import Response, get, post
from litestar.concurrency import sync_to_thread
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter
from pydantic import BaseModel, ConfigDict, TypeAdapter
from sqlalchemy import Connection

from nucleate.api.access import Caller, routes_in
from nucleate.api.context import Call
from nucleate.api.corpora import Document
from nucleate.api.jobs import MAY_DEFER
from nucleate.api.pages import Page, Paging, View
from nucleate.api.predictions import Prediction, as_classified
from nucleate.coding.batches import Batch, BatchItem, get_batch
from nucleate.coding.second_coding import awaiting_second
from nucleate.files.export import Export
from nucleate.models.predictions import predictions
from nucleate.models.records import cached_scores
from nucleate.store.documents import Documents
from nucleate.store.folder import Folder
from nucleate.studies.items import Item, items_of
from nucleate.studies.study import Study
from nucleate.tasks.payloads import DrawValidation, PlanValidation, ScoreWithFrozen, TopUpValidation
from nucleate.validation import record, results
from nucleate.validation.plans import Plan
from nucleate.validation.record import ValidationRecord
from nucleate.validation.requests import NewValidation, Period, PlanQuery, TopUp
from nucleate.validation.results import Counting, Estimates, GroupEstimates
from nucleate.validation.returns import Returns
from nucleate.validation.whole_documents import DocumentPrediction, document_predictions

ONE = "/validations/{validation_id:str}"


@dataclass(frozen=True)
class Validation(ValidationRecord):
    """A validation with its first batch. Send the labels with that `batch_id`.

    `second_coding` has the batch's documents that are waiting for a second judgement.
    """

    batch_id: str
    items: list[BatchItem]
    second_coding: list[Item]


@dataclass(frozen=True)
class FrozenPrediction(Prediction):
    """One imported after the freeze, or left out of it, is not `covered` by the estimates."""

    covered: bool


class AnalysisRow(BaseModel):
    """Its other fields are each machine's score, as `machine_1` and so on, and the metadata."""

    model_config = ConfigDict(extra="allow")
    document_id: str
    probability: float | None
    predicted: int
    label: int | None
    stratum: int
    stratum_size: int
    inclusion_probability: float
    weight: float | None


@post("/validations", opt=MAY_DEFER)
async def draw_validation(
    call: Caller, study_id: FromPath[str], data: JSONBody[NewValidation]
) -> Validation:
    """Freeze the model and draw one probability sample for all concepts."""
    result = await call.run(DrawValidation(subject=study_id, request=data))
    return await sync_to_thread(call.of_study, study_id, partial(_with_items, result["id"]))


@get("/validations", sync_to_thread=True)
def list_validations(
    call: Caller, study_id: FromPath[str], window: Paging
) -> Page[ValidationRecord]:
    with call.read() as tx:
        return window.part_of(record.all_validations(tx, call.study(tx, study_id)))


@get(ONE, sync_to_thread=True)
def get_validation(
    call: Caller, study_id: FromPath[str], validation_id: FromPath[str]
) -> Validation:
    return call.of_study(study_id, partial(_with_items, validation_id))


@post("/validation-plans", status_code=200, opt=MAY_DEFER)
async def plan_validation(call: Caller, study_id: FromPath[str], data: JSONBody[PlanQuery]) -> Plan:
    """The widths of the intervals for a `size`, or the size for a `width`. Nothing is drawn."""
    result = await call.run(PlanValidation(subject=study_id, request=data))
    return TypeAdapter(Plan).validate_python(result)


@post(f"{ONE}/top-ups", opt=MAY_DEFER)
async def top_up_validation(
    call: Caller, study_id: FromPath[str], validation_id: FromPath[str], data: JSONBody[TopUp]
) -> Batch:
    """Enlarge the sample. What the answers so far say plays no part in how much is drawn."""
    result = await call.run(
        TopUpValidation(subject=study_id, validation_id=validation_id, request=data)
    )
    return await sync_to_thread(call.of_study, study_id, partial(get_batch, batch_id=result["id"]))


@get(f"{ONE}/estimates", sync_to_thread=True)
def get_estimates(
    call: Caller,
    study_id: FromPath[str],
    validation_id: FromPath[str],
    count: Annotated[
        Counting, QueryParameter(description="Documents, or groups of copies.")
    ] = "documents",
) -> Estimates:
    return results.estimates(returns_of(call, study_id, validation_id), count)


@get(f"{ONE}/groups", sync_to_thread=True)
def get_group_estimates(
    call: Caller,
    study_id: FromPath[str],
    validation_id: FromPath[str],
    by: Annotated[str | None, QueryParameter(description="By default the validation's.")] = None,
    period: FromQuery[Period | None] = None,
    reference: Annotated[
        str | None, QueryParameter(description="By default the first group.")
    ] = None,
) -> GroupEstimates:
    """Prevalence in each group, and its difference from that in the reference group."""
    return results.group_estimates(returns_of(call, study_id, validation_id), by, period, reference)


@get(f"{ONE}/documents", sync_to_thread=True)
def list_for_analysis(
    call: Caller,
    study_id: FromPath[str],
    validation_id: FromPath[str],
    concept: FromQuery[str],
    view: View,
) -> Response[Page[AnalysisRow]]:
    """One concept's table for survey, dsl or ppi_py."""
    returns = returns_of(call, study_id, validation_id)
    return view.of("validation", results.analysis_table(returns, returns.concept(concept)))


@get(f"{ONE}/predictions", opt=MAY_DEFER)
async def list_frozen_predictions(
    call: Caller, study_id: FromPath[str], validation_id: FromPath[str], view: View
) -> Response[Page[FrozenPrediction]]:
    """The frozen model's predictions, for documents imported since then too."""
    table = await _scored_with_frozen(call, study_id, validation_id)
    return await sync_to_thread(view.of, "predictions", table)


@get(f"{ONE}/classified", opt=MAY_DEFER)
async def list_frozen_classified(
    call: Caller, study_id: FromPath[str], validation_id: FromPath[str], view: View
) -> Response[Page[Document]]:
    """The documents as the frozen model classifies them, whose accuracy the validation gives."""
    table = await _scored_with_frozen(call, study_id, validation_id)
    return await as_classified(call, study_id, view, table)


@get(f"{ONE}/document-predictions", sync_to_thread=True)
def list_document_predictions(
    call: Caller, study_id: FromPath[str], validation_id: FromPath[str], view: View
) -> Response[Page[DocumentPrediction]]:
    """Of a study of sentences or paragraphs: the frozen model's prediction for each document."""
    return view.of("documents", document_predictions(returns_of(call, study_id, validation_id)))


def _with_items(
    validation_id: str, tx: Connection, study: Study, documents: Documents
) -> Validation:
    found = record.get_validation(tx, study, validation_id)
    batch = get_batch(tx, study, documents, found.batch_ids[0])
    again = items_of(documents, awaiting_second(tx, batch.id))
    return Validation(
        **vars(found),
        batch_id=batch.id,
        items=batch.items,
        second_coding=[Item(**one) for one in again],
    )


def returns_of(call: Call, study_id: str, validation_id: str) -> Returns:
    return call.of_study(
        study_id, partial(Returns, folder=call.service.store.folder, validation_id=validation_id)
    )


async def _scored_with_frozen(call: Call, study_id: str, validation_id: str) -> Export:
    cached = partial(_frozen_predictions, call.service.store.folder, validation_id)
    while not (table := await sync_to_thread(call.of_study, study_id, cached)):
        await call.run(ScoreWithFrozen(subject=study_id, validation_id=validation_id))
    return table


def _frozen_predictions(
    folder: Folder, validation_id: str, tx: Connection, study: Study, documents: Documents
) -> Export | None:
    found = record.get_validation(tx, study, validation_id)
    scored = cached_scores(tx, folder, study, found.id, found.model_id)
    if scored is None or len(scored.logits) < len(documents):
        return None
    table = predictions(tx, study, documents, scored)
    frozen, covered = record.read_frozen(folder.frozen(found.id)), np.zeros(len(documents), bool)
    own = np.ones(found.documents, bool) if frozen.covered is None else frozen.covered
    covered[: found.documents] = own if frozen.parents is None else own[frozen.parents]
    each = table.length // len(documents)
    return Export(table.length, lambda at: table.take(at).with_columns(covered=covered[at // each]))


router = routes_in(globals(), "/studies/{study_id:str}", "validations")
