"""A process for work that is heavy, holds the GIL or may crash. It exits when idle."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from multiprocessing.connection import wait
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
IDLE_SECONDS = 120


class Child:
    def __init__(self, niceness: int = 0) -> None:
        self._niceness = niceness
        self._lock = threading.Lock()
        self._pool: ProcessPoolExecutor | None = None
        self._pid: int | None = None
        self._idle: threading.Timer | None = None
        self._closed = False

    def call(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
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

    def close(self) -> None:
        self._closed = True
        if pid := self._pid:
            with suppress(OSError):
                os.kill(pid, signal.SIGTERM)
        self._release()

    def _started(self) -> ProcessPoolExecutor:
        if self._pool is None:
            context = multiprocessing.get_context("spawn")
            self._pool = ProcessPoolExecutor(1, context, _settle_in, (self._niceness,))
            self._pid = self._pool.submit(os.getpid).result()
        if self._closed:
            raise BrokenExecutor
        return self._pool

    def _release(self) -> None:
        with self._lock:
            if self._pool:
                self._pool.shutdown()
            self._pool = self._pid = None


def _settle_in(niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent, which decides
    if hasattr(os, "nice"):
        os.nice(niceness)
    os.environ.update(
        HF_HUB_DISABLE_TELEMETRY="1",
        HF_HUB_DISABLE_PROGRESS_BARS="1",
        TRANSFORMERS_VERBOSITY="error",
    )
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
