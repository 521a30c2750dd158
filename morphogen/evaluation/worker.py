"""One long-lived worker process, which is replaced when it crashes or hangs."""

import ctypes
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from loky import ProcessPoolExecutor
from loky.process_executor import ShutdownExecutorError, TerminatedWorkerError

T = TypeVar("T")

_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_PR_SET_PDEATHSIG = 1


class WorkerLost(Exception):
    """The process ended in the middle of a call."""


class Worker:
    """Each worker has an executor to itself, so that losing it disturbs no other.

    Loky starts a fresh interpreter and does not import the user's script, which therefore needs
    no `if __name__ == "__main__"` guard.
    """

    def __init__(self) -> None:
        self._executor: Any = None
        self._closed = False
        self._lock = threading.Lock()

    def call(self, function: Callable[..., T], *arguments: object, timeout: float | None = None) -> T:
        """Raises WorkerLost or TimeoutError. Call it from one thread, which must outlive the worker."""
        try:
            with self._lock:
                future = self._submit(function, *arguments)
            result: T = future.result(timeout)
        except TimeoutError:
            self._stop()
            raise
        except (TerminatedWorkerError, ShutdownExecutorError) as error:
            self._stop()
            raise WorkerLost from error
        return result

    def close(self) -> None:
        """End the process, even in the middle of a call from another thread."""
        self._closed = True
        self._stop()

    def _submit(self, function: Callable[..., T], *arguments: object) -> Any:
        if self._closed:
            raise WorkerLost
        if self._executor is not None:
            return self._executor.submit(function, *arguments)
        self._executor = ProcessPoolExecutor(1, initializer=_start, initargs=(os.getpid(),), env=_ONE_THREAD)
        if sys.platform == "win32":
            return self._executor.submit(function, *arguments)
        # The new process inherits the mask, so Ctrl-C cannot hit it while it starts.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            return self._executor.submit(function, *arguments)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _stop(self) -> None:
        with self._lock:
            if self._executor is not None:
                self._executor.shutdown(kill_workers=True)
                self._executor = None


def _start(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The engine prints from C, and the parent's standard output may be carrying JSON.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    if sys.platform == "linux":
        # Unlike the thread below, this works while native code holds the interpreter.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()


def _follow(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)
