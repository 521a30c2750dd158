"""Running jobs on workers and returning their outcomes in order."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pickle import PicklingError
from typing import Self, TypeVar

from loky import BrokenProcessPool, cpu_count

from morphogen.errors import InputError, MorphogenError
from morphogen.evaluation.outcome import Job, Outcome
from morphogen.evaluation.rollout import rollout
from morphogen.evaluation.worker import Worker, WorkerLost
from morphogen.sim.bullet import Simulation

T = TypeVar("T")
R = TypeVar("R")

MAX_WORKERS = 1024
_JOBS_AHEAD = 16
_local = threading.local()


def _run(job: Job) -> Outcome:
    if not hasattr(_local, "simulation"):
        _local.simulation = Simulation()
    return rollout(job, _local.simulation)


def _patience(job: Job) -> float:
    """Clock seconds after which a job counts as hung: far more than the largest body needs."""
    steps = (job.rules.task.settle + job.rules.task.duration) * job.physics.hz
    return 30 + steps * len(job.body.parts) * max(job.physics.iterations, 20) * 2e-5


class Evaluator:
    """`workers` is by default the number of usable cores; 0 works in the calling process."""

    def __init__(self, workers: int | None = None, timeout: float | None = None) -> None:
        self.workers: int = cpu_count() if workers is None else workers
        if not 0 <= self.workers <= MAX_WORKERS:
            raise InputError(f"workers = {workers}: it should be between 0 and {MAX_WORKERS}")
        self._timeout = timeout
        self._started: list[Worker] = []
        self._own = threading.local()
        self._closed = False
        self._threads = ThreadPoolExecutor(max(self.workers, 1))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._started:
            worker.close()
        self._threads.shutdown()

    def run(self, jobs: Iterable[Job | Outcome]) -> Iterator[Outcome]:
        """One outcome for each job, in order. An outcome given in a job's place is passed through.

        Only a few jobs are drawn ahead, so a lazy batch of any size fits in memory.
        """
        if self.workers == 0:
            return (job if isinstance(job, Outcome) else _run(job) for job in jobs)
        return self._in_order(self._dispatch, jobs, _JOBS_AHEAD)

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Share out any other work, such as drawing frames."""
        if self.workers == 0:
            return map(function, items)

        def call(item: T) -> R:
            try:
                return self._worker().call(function, item)
            except WorkerLost:
                raise MorphogenError("a worker process died; the machine may be short of memory") from None

        return self._in_order(call, items, 2)

    def _in_order(self, function: Callable[[T], R], items: Iterable[T], ahead: int) -> Iterator[R]:
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(self._threads.submit(function, item))
            if len(pending) > ahead * self.workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def _worker(self) -> Worker:
        """The one that belongs to the calling thread."""
        if not hasattr(self._own, "worker"):
            self._own.worker = Worker()
            self._started.append(self._own.worker)
        worker: Worker = self._own.worker
        return worker

    def _dispatch(self, job: Job | Outcome) -> Outcome:
        if isinstance(job, Outcome):
            return job
        worker = self._worker()
        timeout = self._timeout or _patience(job)
        failure = Outcome("crashed", reason="the worker process died")
        # A second try keeps accidents, such as a suspended laptop, out of the results.
        for _ in range(2):
            if self._closed:
                break
            try:
                return worker.call(_run, job, timeout=timeout)
            except TimeoutError:
                failure = Outcome("timed_out", reason=f"no result within {timeout:.0f} s")
            except WorkerLost:
                continue
            except (PicklingError, BrokenProcessPool) as error:
                raise MorphogenError(
                    f"task '{job.rules.task.name}': its objective or terrain cannot be sent to a worker. "
                    "Keep open files, locks and the like inside the function, or use 0 workers"
                ) from error
        return failure
