"""Jobs: work that goes on after its call has been answered."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

from litestar import Request, Response, get, post
from litestar.params import FromPath, QueryParameter

from nucleate.api.access import Caller, routes_in
from nucleate.api.context import Deferred
from nucleate.api.errors import ProblemDetails
from nucleate.api.pages import Page, Paging
from nucleate.jobs import table
from nucleate.problems import Conflict
from nucleate.store.database import from_row
from nucleate.tasks.payloads import Erase

MAY_DEFER = {"may_defer": True}


@dataclass(frozen=True)
class Job:
    """`progress` goes from 0 to 1. Once the job is done, its result is at `result_url`.

    `waits_for` is the job that must end first, such as the embedding of the whole corpus.
    """

    id: str
    kind: str
    subject: str
    state: table.State
    progress: float
    error: ProblemDetails | None
    result_url: str | None
    waits_for: str | None

    @classmethod
    def of(cls, job: table.Job) -> Self:
        error = ProblemDetails.of(job.problem()) if job.state in ("failed", "cancelled") else None
        other = job.waits_for if job.state == "queued" else None
        return cls(
            job.id, job.kind, job.subject, job.state, job.progress, error, job.result_url, other
        )


def answer_deferred(_request: Request[Any, Any, Any], deferred: Deferred) -> Response[Job]:
    location = {"Location": f"/v1/jobs/{deferred.job.id}"}
    return Response(Job.of(deferred.job), status_code=202, headers=location)


@get("/", sync_to_thread=True)
def list_jobs(call: Caller, window: Paging) -> Page[Job]:
    """Those that are queued or running. `subject` is the id of a job's corpus or study."""
    with call.read() as tx:
        active = call.in_sight(table.ACTIVE_JOBS)
        return window.of(tx, active, lambda row: Job.of(from_row(table.Job, row)))


@get("/{job_id:str}")
async def get_job(
    call: Caller,
    job_id: FromPath[str],
    wait: Annotated[
        float, QueryParameter(ge=0, le=600, description="Seconds to wait for the job's end.")
    ] = 0,
) -> Job:
    return Job.of(await call.wait(job_id, wait))


@get("/{job_id:str}/result", sync_to_thread=True)
def get_job_result(call: Caller, job_id: FromPath[str]) -> dict[str, Any]:
    """The deferred call's answer, for a job whose `result_url` points here."""
    with call.read() as tx:
        job = call.job(tx, job_id)
    if job.result is None:
        raise Conflict(f"The job is {job.state}, and has no result here.", "Follow its result_url.")
    return job.result


@post("/{job_id:str}/cancel", status_code=200, sync_to_thread=True)
def cancel_job(call: Caller, job_id: FromPath[str]) -> Job:
    """A running job stops at its next step, and keeps the steps that it had finished."""
    with call.service.store.database.write(essential=True) as tx:
        if (job := call.job(tx, job_id)).kind == Erase.__name__:
            raise Conflict("The records are deleted already.", "Let it erase their files.")
        call.service.dispatcher.table.cancel(tx, job)
        return Job.of(call.job(tx, job_id))


router = routes_in(globals(), "/jobs", "jobs")
