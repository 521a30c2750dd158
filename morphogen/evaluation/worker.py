"""One long-lived worker process, which is replaced when it crashes or hangs."""

import ctypes
import gc
import io
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from functools import cached_property, lru_cache
from multiprocessing.connection import Connection
from typing import Any, Generic, TypeVar

import cloudpickle
import psutil
from loky.backend.process import LokyProcess

from morphogen.errors import MorphogenError

T = TypeVar("T")

_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_PR_SET_PDEATHSIG = 1
_starting = threading.Lock()


class WorkerLost(Exception):
    """The process ended in the middle of a call."""


class Parcel(Generic[T]):
    """Something that many calls share. It is packed once, and each worker unpacks it once."""

    def __init__(self, contents: T) -> None:
        self.contents = contents

    @cached_property
    def contents(self) -> T:
        contents: T = _unpack(self._packed)
        return contents

    @cached_property
    def _packed(self) -> bytes:
        return pack(self.contents)

    def __reduce__(self) -> tuple[Any, ...]:
        return _delivered, (self._packed,)


@lru_cache(maxsize=4)
def _delivered(packed: bytes) -> Parcel[Any]:
    """It is opened only where it is used, and not by a Dask worker that passes it on."""
    parcel: Parcel[Any] = Parcel.__new__(Parcel)
    parcel._packed = packed
    return parcel


def pack(contents: object) -> bytes:
    """With the code of functions and classes that a worker could not import."""
    try:
        return bytes(cloudpickle.dumps(contents))
    except (pickle.PicklingError, TypeError) as error:
        raise _unsendable(error) from error


def _unsendable(error: Exception) -> MorphogenError:
    return MorphogenError(
        f"your own code cannot be sent to a worker ({error}). "
        "Keep open files, locks and the like inside its functions, or use 0 workers"
    )


class Worker:
    """Loky starts a fresh interpreter without importing the user's script, which so needs no `__main__` guard."""

    def __init__(self) -> None:
        self._process: Any = None
        self._closed = False
        self._lock = threading.Lock()
        self.on_print: Callable[[str], object] = lambda text: sys.stdout.write(text)
        """Gets what a call printed."""

    def call(self, function: Callable[..., T], *arguments: object, timeout: float | None = None) -> T:
        """Raises WorkerLost or TimeoutError. Call it from one thread, which must outlive the worker."""
        message, pipe = pack((function, arguments)), self._connect()
        try:
            pipe.send_bytes(message)
            reply = pipe.recv_bytes() if timeout is None or pipe.poll(timeout) else None
        except (EOFError, OSError) as error:
            self._stop()
            raise WorkerLost from error
        if reply is None:
            self._stop()
            raise TimeoutError
        result: T
        result, failure, printed = pickle.loads(reply)
        if printed:
            self.on_print(printed)
        if failure:
            raise failure
        return result

    def close(self) -> None:
        """End the process, even in the middle of a call from another thread."""
        self._closed = True
        self._stop()

    def _connect(self) -> Connection:
        with self._lock:
            if self._closed:
                raise WorkerLost
            if self._process is None:
                self._pipe, theirs = multiprocessing.Pipe()
                process = LokyProcess(target=_serve, args=(theirs, os.getpid()), daemon=True, env=_ONE_THREAD)
                with _ready_to_start(), theirs:
                    process.start()
                self._process = process
            return self._pipe

    def _stop(self) -> None:
        with self._lock:
            if self._process is not None:
                # A worker leaves this signal its default action, which works inside native code too.
                self._process.terminate()
                self._process.join()
                self._process = None


@contextmanager
def _ready_to_start() -> Iterator[None]:
    parent = multiprocessing.current_process()
    with _starting:
        # The workers of Dask and of a Pool are daemons, which may have no children. Ours end with their parent anyway.
        was_daemon, parent.daemon = parent.daemon, False
        # The new process inherits the mask, so Ctrl-C cannot hit it while it starts.
        mask = None if sys.platform == "win32" else signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            parent.daemon = was_daemon
            if mask is not None:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _serve(pipe: Connection, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # The engine prints from C, and the parent's standard output may be carrying JSON.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    if sys.platform == "linux":
        # Unlike the thread below, this works while native code holds the interpreter.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()
    try:
        pipe.send_bytes(_answer(pipe.recv_bytes()))
        # What the first call imported lives for good, and the collector need not look through it again.
        gc.freeze()
        while True:
            pipe.send_bytes(_answer(pipe.recv_bytes()))
    except (EOFError, OSError):
        return


def _answer(message: bytes) -> bytes:
    result = failure = None
    with redirect_stdout(io.StringIO()) as printed:
        try:
            function, arguments = _unpack(message)
            result = function(*arguments)
        except Exception as error:
            error.add_note(f"In a worker: {traceback.format_exc()}")
            failure = error
    return pack((result, failure, printed.getvalue()))


def _unpack(message: bytes) -> Any:
    try:
        return pickle.loads(message)
    except Exception as error:
        raise _unsendable(error) from error


def _follow(parent: int) -> None:
    """Not by `getppid`, which on Windows goes on naming a parent that has died."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    os._exit(1)
