"""Evaluating on the workers of a Dask cluster."""

import logging
import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from typing import Any, TypeVar

from distributed import Client, KilledWorker, get_worker

from morphogen.errors import InputError, MorphogenError
from morphogen.evaluation.evaluator import MAX_WORKERS, Caller, Evaluator
from morphogen.evaluation.worker import Worker, pack
from morphogen.physics.engines import software

R = TypeVar("R")

_SECONDS_TO_CONNECT = 10
# Kept busy in advance, for workers that are still to join.
_SPARE_THREADS = 4
_own = threading.local()


class ClusterEvaluator(Evaluator):
    """Each thread of a Dask worker keeps a process like a local worker's, so crashes and hangs end alike."""

    shares_disk = False

    def __init__(self, address: str) -> None:
        self._address = address
        # Each waits for one piece of work.
        self._threads = ThreadPoolExecutor(4 * MAX_WORKERS)
        try:
            if not address.strip():
                # Dask would start a cluster of its own.
                raise ValueError("the address is empty")
            self._client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"scheduler = '{address}': cannot connect ({error}); "
                "give the address that `dask scheduler` printed, such as tcp://127.0.0.1:8786"
            ) from None
        try:
            self._check_workers()
        except BaseException:
            self.close()
            raise
        if not self._client.nthreads():
            logging.getLogger("morphogen").warning("Waiting for a worker to join %s", address)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._client.close()

    def width(self) -> int:
        threads: dict[str, int] = self._ask(self._client.nthreads)
        return _SPARE_THREADS + sum(threads.values())

    def submit(self, work: Callable[[Caller], R]) -> Future[R]:
        # Packed here, so that a worker checks its versions before it unpacks anything.
        return self._threads.submit(self._ask, partial(self._see_through, pack(work)))

    def _see_through(self, packed: bytes) -> Any:
        while True:
            try:
                result, printed = self._client.submit(_serve, software(), packed, pure=False).result()
            except KilledWorker:
                # Dask blames a task that was on three workers when they died. Ours run in processes of their own
                # and so cannot be the cause; batch queues end workers all the time.
                logging.getLogger("morphogen").warning("Workers of %s keep dying; trying again", self._address)
                continue
            sys.stdout.write(printed)
            return result

    def _ask(self, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except (ImportError, AttributeError, RuntimeError, OSError, CancelledError) as error:
            if self._client.status == "running" and not isinstance(error, OSError | CancelledError):
                self._check_workers()
            reason = f"{type(error).__name__}: {error}"
        raise MorphogenError(f"the cluster at {self._address} failed: {reason}. Whatever was saved is kept")

    def _check_workers(self) -> None:
        for package, ours in software().items():
            for worker, theirs in self._client.run(version, package, on_error="return").items():
                # A worker that has just died gives some other error.
                if isinstance(theirs, str | ImportError):
                    _refuse_if_other(f"the worker at {worker}", package, theirs, ours)


def _refuse_if_other(worker: str, package: str, theirs: object, ours: str) -> None:
    if theirs != ours:
        has = f"{package} {theirs}" if isinstance(theirs, str) else f"no {package}"
        raise InputError(
            f"{worker} has {has}, so its results could differ; stop it, or give it: pip install {package}=={ours}"
        )


def _serve(expected: dict[str, str], packed: bytes) -> Any:
    """Runs in a thread of a Dask worker, which may have joined after the first check."""
    for package, ours in expected.items():
        _refuse_if_other(f"the worker at {get_worker().address}", package, software().get(package), ours)
    if not hasattr(_own, "worker"):
        _own.worker = Worker()
    printed: list[str] = []
    _own.worker.on_print = printed.append
    return pickle.loads(packed)(_own.worker), "".join(printed)
