"""Running jobs on workers and returning their outcomes in order."""

import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pickle import PicklingError
from typing import Self, TypeVar

from loky import BrokenProcessPool, cpu_count

from morphogen.errors import InputError, MorphogenError
from morphogen.evaluation.outcome import Job, Outcome
from morphogen.evaluation.rollout import run_job
from morphogen.evaluation.worker import Worker, WorkerLost

T = TypeVar("T")
R = TypeVar("R")

MAX_WORKERS = 1024
JOBS_AHEAD = 16


class Evaluator(ABC):
    """Only a few items for each worker are drawn ahead, so a lazy batch of any size fits in memory."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def run(self, jobs: Iterable[Job | Outcome]) -> Iterator[Outcome]:
        """One outcome for each job, in order. An outcome given in a job's place is passed through."""

    @abstractmethod
    def map(self, function: Callable[[T], R], items: Iterable[T], ahead: int = 2) -> Iterator[R]:
        """Share out any other work, such as drawing frames."""


def open_evaluator(workers: int | None = None, scheduler: str | None = None, timeout: float | None = None) -> Evaluator:
    """`workers` is by default the number of usable cores; 0 works in the calling process."""
    if scheduler is None:
        return LocalEvaluator(workers, timeout)
    if workers is not None:
        raise InputError("give workers or a scheduler, not both; a cluster uses all its workers' threads")
    if not find_spec("distributed"):
        raise InputError('a scheduler needs Dask; run: pip install "morphogen[cluster]"')
    from morphogen.evaluation.cluster import ClusterEvaluator

    return ClusterEvaluator(scheduler, timeout)


class LocalEvaluator(Evaluator):
    def __init__(self, workers: int | None = None, timeout: float | None = None) -> None:
        self._workers: int = cpu_count() if workers is None else workers
        if not 0 <= self._workers <= MAX_WORKERS:
            raise InputError(f"workers = {workers}: it should be between 0 and {MAX_WORKERS}")
        self._timeout = timeout
        self._started: list[Worker] = []
        self._own = threading.local()
        self._closed = False
        self._threads = ThreadPoolExecutor(max(self._workers, 1))

    def close(self) -> None:
        self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._started:
            worker.close()
        self._threads.shutdown()

    def run(self, jobs: Iterable[Job | Outcome]) -> Iterator[Outcome]:
        if self._workers == 0:
            return (job if isinstance(job, Outcome) else run_job(job) for job in jobs)
        return self._share(
            lambda job: job if isinstance(job, Outcome) else attempt(self._worker(), job, self._timeout),
            jobs,
            JOBS_AHEAD,
        )

    def map(self, function: Callable[[T], R], items: Iterable[T], ahead: int = 2) -> Iterator[R]:
        if self._workers == 0:
            return map(function, items)
        return self._share(lambda item: call_in(self._worker(), function, item), items, ahead)

    def _share(self, function: Callable[[T], R], items: Iterable[T], ahead: int) -> Iterator[R]:
        return in_order(lambda item: self._threads.submit(function, item).result, items, ahead * self._workers)

    def _worker(self) -> Worker:
        """The one that belongs to the calling thread."""
        if not hasattr(self._own, "worker"):
            self._own.worker = Worker()
            self._started.append(self._own.worker)
        worker: Worker = self._own.worker
        if self._closed:
            worker.close()
        return worker


def in_order(start: Callable[[T], Callable[[], R]], items: Iterable[T], ahead: int) -> Iterator[R]:
    """`start` sets an item going, and returns a function that waits for its result."""
    pending: deque[Callable[[], R]] = deque()
    for item in items:
        pending.append(start(item))
        if len(pending) > ahead:
            yield pending.popleft()()
    while pending:
        yield pending.popleft()()


def call_in(worker: Worker, function: Callable[[T], R], item: T) -> R:
    try:
        return worker.call(function, item)
    except WorkerLost:
        raise MorphogenError("a worker process died; the machine may be short of memory") from None


def attempt(worker: Worker, job: Job, timeout: float | None) -> Outcome:
    timeout = timeout or _patience(job)
    failure = Outcome("crashed", reason="the worker process died")
    # A second try keeps accidents, such as a suspended laptop, out of the results.
    for _ in range(2):
        try:
            return worker.call(run_job, job, timeout=timeout)
        except TimeoutError:
            failure = Outcome("timed_out", reason=f"no result within {timeout:.0f} s")
        except WorkerLost:
            continue
        except (PicklingError, BrokenProcessPool) as error:
            raise unsendable(job) from error
    return failure


def unsendable(job: Job) -> MorphogenError:
    return MorphogenError(
        f"task '{job.rules.task.name}': its objective or terrain cannot be sent to a worker. "
        "Keep open files, locks and the like inside the function, or use 0 workers"
    )


def _patience(job: Job) -> float:
    """Clock seconds after which a job counts as hung: far more than the largest body needs."""
    steps = (job.rules.task.settle + job.rules.task.duration) * job.physics.hz
    return 30 + steps * len(job.body.parts) * max(job.physics.iterations, 20) * 2e-5
