"""A study's link to an annotation platform."""

from litestar import Router, delete, get, post, put
from litestar.params import FromPath, JSONBody
from pydantic import TypeAdapter
from sqlalchemy import Connection

from nucleate.api.access import Caller
from nucleate.api.context import Call
from nucleate.api.jobs import MAY_DEFER
from nucleate.jobs.payloads import PollLink, SyncLink
from nucleate.jobs.table import active_jobs, get_job
from nucleate.problems import Missing
from nucleate.store.platforms import get_platform
from nucleate.studies import links
from nucleate.studies.links import Link, LinkSettings, NewSync, Synced


@put("/", sync_to_thread=True)
def set_link(call: Caller, study_id: FromPath[str], data: JSONBody[LinkSettings]) -> Link:
    """From now on, each sync sends the study's waiting items to the platform."""
    with call.write() as tx:
        study = call.study(tx, study_id)
        if get_platform(tx, data.platform_id).lab != study.lab:
            raise Missing("platform", data.platform_id)
        links.set_link(tx, study, call.account, data)
        _stop_polling(call, tx, study.id)
        if data.poll_seconds:
            call.service.dispatcher.table.submit(tx, study.lab, PollLink(subject=study.id))
        return links.get_link(tx, study)


@get("/", sync_to_thread=True)
def get_link(call: Caller, study_id: FromPath[str]) -> Link:
    with call.read() as tx:
        return links.get_link(tx, call.study(tx, study_id))


@delete("/", sync_to_thread=True)
def delete_link(call: Caller, study_id: FromPath[str]) -> None:
    """The labels stay here, and the project with its texts stays there."""
    with call.write() as tx:
        links.unlink(tx, call.study(tx, study_id))
        _stop_polling(call, tx, study_id)


@post("/syncs", status_code=200, opt=MAY_DEFER)
async def sync_link(
    call: Caller, study_id: FromPath[str], data: JSONBody[NewSync | None] = None
) -> Synced:
    """Pull the answers, then push what is waiting. Repeating it doubles nothing."""
    result = await call.run(SyncLink(subject=study_id, request=data or NewSync()))
    return TypeAdapter(Synced).validate_python(result)


def _stop_polling(call: Call, tx: Connection, study_id: str) -> None:
    for job_id in active_jobs(tx, study_id, PollLink):
        call.service.dispatcher.table.cancel(tx, get_job(tx, job_id))


router = Router(
    "/studies/{study_id:str}/link",
    route_handlers=[set_link, get_link, delete_link, sync_link],
    tags=["platforms"],
)
