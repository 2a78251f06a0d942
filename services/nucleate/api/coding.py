"""The coders' routes."""

from dataclasses import dataclass
from functools import partial

from litestar import Router, get, post
from litestar.params import FromPath, JSONBody
from sqlalchemy import select

from nucleate.api.access import FOR_CODERS, Caller
from nucleate.api.labels import Stored
from nucleate.api.pages import Page, Paging
from nucleate.store.tables import studies
from nucleate.studies import coding
from nucleate.studies.assignments import left_for
from nucleate.studies.coding import AnsweredItem, Assigned, Codebook, NewAnswer, NextItems
from nucleate.studies.study import get_study


@dataclass(frozen=True)
class Work:
    study_id: str
    name: str
    left: int


@get("/me/studies", sync_to_thread=True)
def list_own_studies(call: Caller, window: Paging) -> Page[Work]:
    """The studies that the caller can code for."""
    with call.read() as tx:
        ids = tx.scalars(call.in_sight(select(studies)).order_by(studies.c.created_at)).all()
        own = [s for s in map(partial(get_study, tx), ids) if call.is_in_team(s)]
        return window.part_of([Work(s.id, s.name, left_for(tx, s, call.account.name)) for s in own])


@get("/studies/{study_id:str}/codebook", sync_to_thread=True)
def get_codebook(call: Caller, study_id: FromPath[str]) -> Codebook:
    with call.read() as tx:
        return coding.codebook_of(call.study(tx, study_id))


@post("/studies/{study_id:str}/assignments/next", status_code=200, sync_to_thread=True)
def next_items(
    call: Caller, study_id: FromPath[str], data: JSONBody[NextItems | None] = None
) -> Assigned:
    """The caller's unanswered items and then new ones, so it is safe to repeat."""
    with call.write() as tx:
        study = call.study(tx, study_id)
        documents = call.documents(tx, study.corpus_id)
        return coding.next_items(tx, study, documents, call.account, (data or NextItems()).size)


@post("/studies/{study_id:str}/answers", sync_to_thread=True)
def add_answer(call: Caller, study_id: FromPath[str], data: JSONBody[NewAnswer]) -> Stored:
    return Stored(
        call.change(
            study_id, data, lambda tx, study, _: coding.add_answer(tx, study, call.account, data)
        )
    )


@get("/studies/{study_id:str}/answers", sync_to_thread=True)
def list_own_answers(call: Caller, study_id: FromPath[str], window: Paging) -> Page[AnsweredItem]:
    """The caller's own, the latest first, with the keys to correct them."""
    with call.read() as tx:
        study = call.study(tx, study_id)
        show = partial(coding.answered_item, tx, study, call.documents(tx, study.corpus_id))
        return window.of(tx, coding.own_answers(study, call.account), show)


router = Router(
    "",
    route_handlers=[list_own_studies, get_codebook, next_items, add_answer, list_own_answers],
    tags=["coding"],
    opt=FOR_CODERS,
)
