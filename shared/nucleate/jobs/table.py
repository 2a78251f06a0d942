"""A job is a row, committed with the change that needs it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal, Protocol

from sqlalchemy import ColumnElement, Connection, exists, select

from nucleate.jobs.payloads import Lane, Payload
from nucleate.problems import Missing, Problem
from nucleate.store.database import after_commit, first_id, from_row, insert
from nucleate.store.tables import jobs, new_id, now

State = Literal["queued", "running", "done", "failed", "cancelled"]
ACTIVE = ("queued", "running")
LEASE = timedelta(seconds=20)
MOST_ATTEMPTS = 3


@dataclass(frozen=True)
class Job:
    id: str
    lab: str
    kind: str
    lane: Lane
    payload: dict[str, Any]
    state: State
    progress: float
    cancel: bool
    lease: str | None
    waits_for: str | None
    asked_by: str | None
    result_url: str | None
    result: dict[str, Any] | None
    error: dict[str, Any] | None

    def problem(self) -> Problem:
        """Why the job is not done."""
        if self.error:
            return Problem(**self.error)
        remedy = "Ask again to start a new one."
        if self.lane == "embedding":
            remedy = "If its documents are in the corpus, POST to its /embeddings to finish them."
        return Problem("The job was cancelled.", remedy, 409)


class Signals(Protocol):
    """How a dispatcher hears of changes. A lost signal only delays a job until the next sweep."""

    def job_queued(self) -> None: ...

    def job_ended(self, job_id: str) -> None: ...


class JobTable:
    def __init__(self, signals: Signals) -> None:
        self.signals = signals

    def submit(
        self, tx: Connection, lab: str, payload: Payload, asked_by: str | None = None
    ) -> Job:
        row = insert(
            tx,
            jobs,
            lab=lab,
            kind=type(payload).__name__,
            lane=payload.lane,
            subject=payload.subject,
            payload=payload.model_dump(mode="json"),
            asked_by=asked_by,
        )
        after_commit(tx, self.signals.job_queued)
        return from_row(Job, row)

    def claim(self, tx: Connection, job_id: str) -> Job | None:
        taken = jobs.update().filter_by(id=job_id, state="queued").returning(jobs)
        row = tx.execute(
            taken.values(
                state="running",
                lease=new_id(),
                leased_until=now() + LEASE,
                attempts=jobs.c.attempts + 1,
            )
        ).first()
        return from_row(Job, row) if row else None

    def renew(self, tx: Connection, leases: Collection[str]) -> None:
        held = jobs.update().filter_by(state="running").where(jobs.c.lease.in_(leases))
        tx.execute(held.values(leased_until=now() + LEASE))

    def requeue(self, tx: Connection, job_id: str, **values: Any) -> None:
        update_job(tx, job_id, state="queued", lease=None, queued_at=now(), **values)
        after_commit(tx, self.signals.job_queued)

    def end(self, tx: Connection, job_id: str, state: State, **values: Any) -> None:
        # The payload may hold users' text, and is of no more use.
        update_job(tx, job_id, state=state, lease=None, payload={}, **values)
        after_commit(tx, lambda: self.signals.job_ended(job_id))

    def fail(self, tx: Connection, job_id: str, problem: Problem) -> None:
        error = {"cause": problem.cause, "remedy": problem.remedy, "status": problem.status}
        self.end(tx, job_id, "failed", error=error)

    def cancel(self, tx: Connection, job: Job) -> None:
        if job.state == "queued":
            self.end(tx, job.id, "cancelled")
        elif job.state == "running":
            update_job(tx, job.id, cancel=True)

    def recover(self, tx: Connection, lost: ColumnElement[bool]) -> None:
        """Give running jobs whose worker died another attempt, up to the cap."""
        for job in tx.execute(select(jobs).filter_by(state="running").where(lost)).all():
            if job.attempts < MOST_ATTEMPTS:
                self.requeue(tx, job.id)
            else:
                cause = f"The job's worker died {MOST_ATTEMPTS} times in a row."
                remedy = "The machine may have too little memory for it; see the service's log."
                self.fail(tx, job.id, Problem(cause, remedy, 500))


def get_job(tx: Connection, job_id: str) -> Job:
    row = tx.execute(select(jobs).filter_by(id=job_id)).first()
    if row is None:
        raise Missing("job", job_id)
    return from_row(Job, row)


def update_job(tx: Connection, job_id: str, **values: Any) -> None:
    tx.execute(jobs.update().filter_by(id=job_id).values(**values))


def next_ready(tx: Connection, lane: Lane) -> str | None:
    """The job that has been queued longest, of those that wait for no other."""
    other = jobs.alias()
    blocked = exists().where(other.c.id == jobs.c.waits_for, other.c.state.in_(ACTIVE))
    ready = select(jobs.c.id).filter_by(state="queued", lane=lane).where(~blocked)
    return first_id(tx, ready.order_by(jobs.c.queued_at))


def active_job(tx: Connection, subject: str, base: type[Payload]) -> str | None:
    kinds = [base, *base.__subclasses__()]
    wanted = jobs.c.kind.in_([kind.__name__ for kind in kinds]) & jobs.c.state.in_(ACTIVE)
    return first_id(tx, select(jobs.c.id).filter_by(subject=subject).where(wanted))


def active_payloads(tx: Connection, kind: type[Payload]) -> list[dict[str, Any]]:
    active = select(jobs.c.payload).filter_by(kind=kind.__name__).where(jobs.c.state.in_(ACTIVE))
    return list(tx.scalars(active))


def latest_result(tx: Connection, subject: str, kind: type[Payload]) -> dict[str, Any] | None:
    done = select(jobs.c.result).filter_by(subject=subject, kind=kind.__name__, state="done")
    result: dict[str, Any] | None = tx.scalar(done.order_by(jobs.c.queued_at.desc()).limit(1))
    return result
