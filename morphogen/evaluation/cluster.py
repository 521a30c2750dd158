"""Evaluating on the workers of a Dask cluster."""

import logging
import multiprocessing
import pickle
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from functools import cache, partial
from importlib.metadata import version
from typing import Any, TypeVar

import cloudpickle
from distributed import Client, KilledWorker, get_worker

from morphogen.errors import InputError, MorphogenError
from morphogen.evaluation.evaluator import JOBS_AHEAD, Evaluator, attempt, call_in, in_order, unsendable
from morphogen.evaluation.outcome import Job, Outcome
from morphogen.evaluation.worker import Worker
from morphogen.physics.engines import software

T = TypeVar("T")
R = TypeVar("R")

_SECONDS_TO_CONNECT = 10
_own = threading.local()


class ClusterEvaluator(Evaluator):
    """Each thread of a Dask worker keeps a process like a local worker's, so crashes and hangs end alike."""

    def __init__(self, address: str, timeout: float | None = None) -> None:
        self._address, self._timeout = address, timeout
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
        self._client.close()

    def run(self, jobs: Iterable[Job | Outcome]) -> Iterator[Outcome]:
        def start(job: Job | Outcome) -> Callable[[], Outcome]:
            if isinstance(job, Outcome):
                return lambda: job
            try:
                return self._start(partial(attempt, job=job, timeout=self._timeout))
            except (pickle.PicklingError, TypeError) as error:
                raise unsendable(job) from error

        return in_order(start, jobs, JOBS_AHEAD * self._threads())

    def map(self, function: Callable[[T], R], items: Iterable[T], ahead: int = 2) -> Iterator[R]:
        return in_order(
            lambda item: self._start(partial(call_in, function=function, item=item)), items, ahead * self._threads()
        )

    def _threads(self) -> int:
        # A few spare, for workers that are still to join.
        return 4 + sum(self._ask(self._client.nthreads).values())

    def _start(self, work: Callable[[Worker], R]) -> Callable[[], R]:
        # Packed here, so that a worker checks its versions before it unpacks anything.
        packed = cloudpickle.dumps(work)
        future = self._ask(partial(self._client.submit, _serve, software(), packed, pure=False))
        return lambda: self._ask(future.result)

    def _ask(self, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except KilledWorker:
            reason = "its workers keep dying; see their logs"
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


@cache
def _allow_children() -> None:
    # Dask starts its workers as daemons, which may have no children. Ours end with their parent anyway.
    multiprocessing.current_process().daemon = False


def _serve(expected: dict[str, str], packed: bytes) -> Any:
    """Runs in a thread of a Dask worker, which may have joined after the first check."""
    for package, ours in expected.items():
        _refuse_if_other(f"the worker at {get_worker().address}", package, software().get(package), ours)
    if not hasattr(_own, "worker"):
        _allow_children()
        _own.worker = Worker()
    return pickle.loads(packed)(_own.worker)
