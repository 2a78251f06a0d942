"""How a lead runs a team: its settings, its progress, agreement and adjudication."""

from dataclasses import dataclass
from functools import partial

from litestar import get, post, put
from litestar.params import FromPath, FromQuery, JSONBody
from sqlalchemy import Connection

from nucleate.api.access import Caller, routes_in
from nucleate.api.labels import Stored
from nucleate.api.pages import Page, Paging
from nucleate.coding import adjudication, assignments, undo
from nucleate.coding.adjudication import Decided, Decisions, Dispute
from nucleate.coding.comments import Comment, comments
from nucleate.coding.reliability import Reliability, reliability
from nucleate.coding.team import Coder, all_coders
from nucleate.coding.undo import Exclusion, Withdrawal
from nucleate.studies.requests import Body, Id, Name, Team
from nucleate.studies.study import Study, set_team
from nucleate.validation.record import get_validation


class Reassignment(Body):
    """Without `to`, the items go to whoever asks next."""

    coder: Name
    to: Name | None = None
    batch_id: Id | None = None


@dataclass(frozen=True)
class Requeued:
    requeued: int


@put("/team", sync_to_thread=True)
def replace_team(call: Caller, study_id: FromPath[str], data: JSONBody[Team]) -> Team:
    with call.write() as tx:
        study = call.study(tx, study_id)
        set_team(tx, study_id, call.corpus(tx, study.corpus_id), data)
        for leaver in (name for name in assignments.team_of(tx, study) if not data.includes(name)):
            assignments.reassign(tx, study, leaver, None, None)
        return call.study(tx, study_id).team


@get("/coders", sync_to_thread=True)
def list_coders(call: Caller, study_id: FromPath[str], window: Paging) -> Page[Coder]:
    with call.read() as tx:
        return window.part_of(all_coders(tx, call.study(tx, study_id)))


@post("/reassignments", status_code=200, sync_to_thread=True)
def reassign(call: Caller, study_id: FromPath[str], data: JSONBody[Reassignment]) -> Requeued:
    def move(tx: Connection, study: Study, *_: object) -> int:
        return assignments.reassign(tx, study, data.coder, data.to, data.batch_id)

    return Requeued(call.change(study_id, data, move))


@get("/agreement", sync_to_thread=True)
def get_agreement(
    call: Caller,
    study_id: FromPath[str],
    validation_id: FromQuery[str | None] = None,
    batch_id: FromQuery[str | None] = None,
) -> Reliability:
    """On the training documents, or on those of one validation or batch."""
    with call.read() as tx:
        study = call.study(tx, study_id)
        if validation_id is not None:
            get_validation(tx, study, validation_id)
        return reliability(tx, study, validation_id, batch_id)


@get("/disputes", sync_to_thread=True)
def list_disputes(call: Caller, study_id: FromPath[str], window: Paging) -> Page[Dispute]:
    """Labels on which coders differ or one is unsure, and that have no decision yet."""
    with call.read() as tx:
        study = call.study(tx, study_id)
        show = partial(adjudication.shown, tx, study, call.documents(tx, study.corpus_id))
        return window.of_table(adjudication.disputes(tx, study), show)


@get("/comments", sync_to_thread=True)
def list_comments(call: Caller, study_id: FromPath[str], window: Paging) -> Page[Comment]:
    """The coders' comments and reasons for skipping, the latest first."""
    return window.part_of(call.of_study(study_id, comments))


@post("/adjudications", sync_to_thread=True)
def adjudicate(call: Caller, study_id: FromPath[str], data: JSONBody[Decisions]) -> Stored:
    """A decision becomes the current label. The coders' answers stay in the log."""
    return Stored(call.change(study_id, data, adjudication.decide))


@get("/adjudications", sync_to_thread=True)
def list_decisions(call: Caller, study_id: FromPath[str], window: Paging) -> Page[Decided]:
    """Those that are in force, the latest first."""
    with call.read() as tx:
        study = call.study(tx, study_id)
        show = partial(adjudication.decided, study, call.documents(tx, study.corpus_id))
        return window.of_table(adjudication.decisions(tx, study), show)


@post("/withdrawals", sync_to_thread=True)
def withdraw(call: Caller, study_id: FromPath[str], data: JSONBody[Withdrawal]) -> Stored:
    """Undo labels, an import or a batch. What a coder had answered before counts again."""
    return Stored(call.change(study_id, data, undo.withdraw))


@post("/exclusions", sync_to_thread=True)
def exclude(call: Caller, study_id: FromPath[str], data: JSONBody[Exclusion]) -> Requeued:
    """Stop counting a coder's answers, and requeue what only they coded; or take them back."""
    return Requeued(call.change(study_id, data, undo.exclude))


router = routes_in(globals(), "/studies/{study_id:str}", "teams")
