"""The dispatcher of `nucleate serve`: one thread for each lane, and one that keeps the leases."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from sqlalchemy import true

from nucleate.jobs.payloads import LANES, Lane
from nucleate.jobs.running import Handlers, Run
from nucleate.jobs.table import LEASE, Job, JobTable, next_ready
from nucleate.store.database import Database
from nucleate.store.tables import jobs, now

BEAT_SECONDS = LEASE.total_seconds() / 4
log = logging.getLogger(__name__)


class ThreadDispatcher:
    def __init__(self, database: Database) -> None:
        self.database, self.table = database, JobTable(self)
        self._wakers = {lane: threading.Event() for lane in LANES}
        self._running: dict[Lane, Job] = {}
        self._watchers: dict[Callable[[], None], str] = {}
        self._stopped = threading.Event()
        self._threads: list[threading.Thread] = []

    def job_queued(self) -> None:
        for waker in self._wakers.values():
            waker.set()

    def job_ended(self, job_id: str) -> None:
        for callback, watched in self._watchers.copy().items():
            if watched == job_id:
                callback()
        self.job_queued()  # others may have waited for it

    @contextmanager
    def watching(self, job_id: str, callback: Callable[[], None]) -> Iterator[None]:
        self._watchers[callback] = job_id
        try:
            yield
        finally:
            del self._watchers[callback]

    def start(self, handlers: Handlers) -> None:
        with self.database.write() as tx:
            self.table.recover(tx, true())  # the folder is locked, so no other worker is alive
        for step in [self._beat, *(partial(self._work, lane, handlers) for lane in LANES)]:
            self._threads.append(threading.Thread(target=self._repeat, args=[step], daemon=True))
            self._threads[-1].start()

    def stop(self) -> None:
        """Hand running jobs back, so that nothing more is committed and the next start resumes."""
        with self.database.write() as tx:
            self._stopped.set()
            for job_id in tx.scalars(jobs.select().filter_by(state="running")).all():
                self.table.requeue(tx, job_id, attempts=0)
        self.job_queued()

    def join(self, seconds: float) -> None:
        for thread in self._threads:
            thread.join(seconds)

    def _repeat(self, step: Callable[[], None]) -> None:
        while not self._stopped.is_set():
            try:
                step()
            except Exception:
                log.exception("The job table cannot be read or written")
                self._stopped.wait(BEAT_SECONDS)

    def _work(self, lane: Lane, handlers: Handlers) -> None:
        self._wakers[lane].clear()
        with self.database.read() as tx:
            job_id = next_ready(tx, lane)
        if self._stopped.is_set():
            return
        if job_id is None:
            self._wakers[lane].wait(BEAT_SECONDS)
            return
        with self.database.write() as tx:
            job = None if self._stopped.is_set() else self.table.claim(tx, job_id)
        if job is not None:
            self._running[lane] = job
            try:
                Run(job, self.database, self.table).perform(handlers)
            finally:
                del self._running[lane]

    def _beat(self) -> None:
        if not self._stopped.wait(BEAT_SECONDS):
            with self.database.write() as tx:
                self.table.renew(tx, [job.lease or "" for job in self._running.copy().values()])
                self.table.recover(tx, jobs.c.leased_until < now())
