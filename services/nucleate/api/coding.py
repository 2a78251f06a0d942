"""The coders' routes."""

from dataclasses import dataclass
from functools import partial

from litestar import get, post
from litestar.params import FromPath, JSONBody

from nucleate.api.access import FOR_CODERS, Caller, routes_in
from nucleate.api.labels import Stored
from nucleate.api.pages import Page, Paging
from nucleate.coding import blind
from nucleate.coding.assignments import end_reservations, left_for
from nucleate.coding.blind import AnsweredItem, Assigned, Codebook, NewAnswer, NextItems, Retraction
from nucleate.studies.study import STUDIES, get_study


@dataclass(frozen=True)
class Work:
    study_id: str
    name: str
    left: int


@get("/me/studies", sync_to_thread=True)
def list_own_studies(call: Caller, window: Paging) -> Page[Work]:
    """The studies that the caller can code for."""
    with call.read() as tx:
        ids = tx.scalars(call.in_sight(STUDIES).order_by("created_at")).all()
        own = [s for s in map(partial(get_study, tx), ids) if call.is_in_team(s)]
        return window.part_of([Work(s.id, s.name, left_for(tx, s, call.account.name)) for s in own])


@get("/studies/{study_id:str}/codebook", sync_to_thread=True)
def get_codebook(call: Caller, study_id: FromPath[str]) -> Codebook:
    with call.read() as tx:
        return blind.codebook_of(call.study(tx, study_id))


@post("/studies/{study_id:str}/assignments/next", status_code=200, sync_to_thread=True)
def next_items(
    call: Caller, study_id: FromPath[str], data: JSONBody[NextItems | None] = None
) -> Assigned:
    """The caller's unanswered items and then new ones, so it is safe to repeat."""
    with call.write() as tx:
        study = call.study(tx, study_id)
        own = blind.reserve_items(tx, study, call.account, (data or NextItems()).size)
    with call.read() as tx:  # so that no other coder waits for it
        return blind.assigned(tx, study, call.documents(tx, study.corpus_id), call.account, own)


@post("/studies/{study_id:str}/assignments/release", status_code=204, sync_to_thread=True)
def release_items(call: Caller, study_id: FromPath[str]) -> None:
    """Let others take the items that the caller holds, but for those that are meant for them."""
    with call.write() as tx:
        end_reservations(tx, call.study(tx, study_id), call.account.name)


@post("/studies/{study_id:str}/answers", sync_to_thread=True)
def add_answer(call: Caller, study_id: FromPath[str], data: JSONBody[NewAnswer]) -> Stored:
    return Stored(call.change(study_id, data, blind.add_answer))


@post("/studies/{study_id:str}/retractions", sync_to_thread=True)
def retract_answer(call: Caller, study_id: FromPath[str], data: JSONBody[Retraction]) -> Stored:
    """Withdraw the caller's answer under a key, which then takes a new one."""
    return Stored(call.change(study_id, data, blind.retract))


@get("/studies/{study_id:str}/answers", sync_to_thread=True)
def list_own_answers(call: Caller, study_id: FromPath[str], window: Paging) -> Page[AnsweredItem]:
    """The caller's own that count, the latest first, with the keys to correct them."""
    with call.read() as tx:
        study = call.study(tx, study_id)
        show = partial(blind.answered_item, tx, study, call.documents(tx, study.corpus_id))
        return window.of(tx, blind.own_answers(tx, study, call.account), show)


router = routes_in(globals(), "", "coding", FOR_CODERS)
