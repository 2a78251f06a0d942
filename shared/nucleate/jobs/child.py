"""A process for work that is heavy, holds the GIL or may crash. It exits when idle."""

import gc
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing.connection import wait
from typing import Any

IDLE_SECONDS, STEP_SECONDS = 120, 0.5
# After a kill, Python's resource tracker removes the pools' semaphores. Its notice of that is no
# fault, and would be plain text in a JSON log. It is a process, so only the environment reaches it.
os.environ["PYTHONWARNINGS"] = f"{os.environ.get('PYTHONWARNINGS', '')},ignore:resource_tracker"
_begun: list[Generator[float, None, Any]] = []


class Child:
    def __init__(self, niceness: int = 0) -> None:
        self._niceness = niceness
        self._lock = threading.Lock()
        self._pool: ProcessPoolExecutor | None = None
        self._pid: int | None = None
        self._idle: threading.Timer | None = None
        self._closed = False

    def call[**P, T](self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Raises BrokenExecutor if the process dies; the next call starts another."""
        with self._lock:
            if self._idle:
                self._idle.cancel()
            if self._closed:
                raise BrokenExecutor
            try:
                return self._started().submit(function, *args, **kwargs).result()
            except BrokenExecutor:
                self._pool = self._pid = None
                raise
            finally:
                self._idle = threading.Timer(IDLE_SECONDS, self._release)
                self._idle.daemon = True
                self._idle.start()

    def steps[**P, T](
        self, function: Callable[P, Generator[float, None, T]], *args: P.args, **kwargs: P.kwargs
    ) -> Generator[float, None, T]:
        """Run a generator of progress. The process then exits, and so frees any GPU memory."""
        try:
            return (yield from self._stepping(partial(function, *args, **kwargs)))
        finally:
            self._release()

    def steps_and_stay[**P, T](
        self, function: Callable[P, Generator[float, None, T]], *args: P.args, **kwargs: P.kwargs
    ) -> Generator[float, None, T]:
        """Like `steps`, but the process stays, with whatever it has loaded."""
        try:
            return (yield from self._stepping(partial(function, *args, **kwargs)))
        finally:
            if self._pool:
                with suppress(BrokenExecutor):
                    self.call(_end)

    def _stepping[T](
        self, start: Callable[[], Generator[float, None, T]]
    ) -> Generator[float, None, T]:
        self.call(_begin, start)
        while isinstance(step := self.call(_advance), float):
            yield step
        result: T = step.value
        return result

    def close(self) -> None:
        self._closed = True
        if pid := self._pid:
            with suppress(OSError):
                os.kill(pid, signal.SIGTERM)
        self._release()

    def _started(self) -> ProcessPoolExecutor:
        if self._pool is None:
            context = multiprocessing.get_context("spawn")
            self._pool = ProcessPoolExecutor(1, context, _initialise, (self._niceness,))
            self._pid = self._pool.submit(os.getpid).result()
        if self._closed:
            raise BrokenExecutor
        return self._pool

    def _release(self) -> None:
        with self._lock:
            if self._pool:
                self._pool.shutdown()
            self._pool = self._pid = None


def _begin(start: Callable[[], Generator[float, None, Any]]) -> None:
    _begun.append(start())


def _end() -> None:
    if _begun:
        _begun.pop().close()


def _advance() -> float | StopIteration:
    until = time.monotonic() + STEP_SECONDS
    try:
        while True:
            progress = next(_begun[-1])
            if time.monotonic() > until:
                return float(progress)
    except StopIteration as end:
        return end


def _initialise(niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent, which decides
    if hasattr(os, "nice"):
        os.nice(niceness)
    os.environ.update(
        HF_HUB_DISABLE_TELEMETRY="1",
        HF_HUB_DISABLE_PROGRESS_BARS="1",
        TRANSFORMERS_VERBOSITY="error",
    )
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # spinning threads crawl on a busy machine
    gc.set_threshold(100_000)  # reading a file makes millions of lists, none of them in a cycle
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
