"""Sharing work out among workers."""

import multiprocessing
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Protocol, Self, TypeVar

from loky import cpu_count

from morphogen.errors import InputError, MorphogenError
from morphogen.evaluation.outcome import Conditions, Job, Outcome
from morphogen.evaluation.worker import Worker, WorkerLost

T = TypeVar("T")
R = TypeVar("R")

MAX_WORKERS = 1024
_JOBS_AHEAD = 16
# A job counts as hung after this long, plus far more for each step, part and iteration than any body needs.
_SECONDS_TO_START = 60.0
_SECONDS_FOR_AN_ITERATION = 2e-5
_FEWEST_ITERATIONS = 20


class Caller(Protocol):
    """A worker, or the calling process in its place."""

    def call(self, function: Callable[..., T], *arguments: object, timeout: float | None = None) -> T: ...


class Evaluator(ABC):
    """Its workers stay until it is closed, so it can serve many calls. Use it in a `with` block."""

    timeout: float | None = None
    """If given, the seconds after which any job counts as hung."""
    shares_disk = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def width(self) -> int:
        """How many pieces of work can be under way at once."""

    @abstractmethod
    def submit(self, work: Callable[[Caller], R]) -> Future[R]:
        """`work` gets a worker to itself."""

    def run(self, jobs: Iterable[Job | Outcome]) -> Iterator[Outcome]:
        """One outcome for each job, in order. An outcome given in a job's place is passed through."""
        return self._in_order(map(self.start, jobs), _JOBS_AHEAD)

    def start(self, job: Job | Outcome) -> Future[Outcome]:
        if isinstance(job, Outcome):
            return finished(job)
        timeout = self.timeout or patience(job.conditions, len(job.creature.body.parts))
        return self.submit(partial(attempt, function=run_job, item=job, timeout=timeout))

    def map(self, function: Callable[[T], R], items: Iterable[T], ahead: int = 2) -> Iterator[R]:
        """Share out any other work, such as drawing frames."""
        return self._in_order((self.submit(partial(_call, function=function, item=item)) for item in items), ahead)

    def _in_order(self, futures: Iterable[Future[R]], ahead: int) -> Iterator[R]:
        """Only a few for each worker are drawn ahead, so a lazy batch of any size fits in memory."""
        pending: deque[Future[R]] = deque()
        most = ahead * self.width()
        try:
            for future in futures:
                pending.append(future)
                while pending and (len(pending) > most or pending[0].done()):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


class InProcess(Evaluator):
    """Does each piece of work as it is submitted."""

    def close(self) -> None:
        """There is no process to end."""

    def width(self) -> int:
        return 1

    def submit(self, work: Callable[[Caller], R]) -> Future[R]:
        return finished(work(self))

    def call(self, function: Callable[..., T], *arguments: object, timeout: float | None = None) -> T:
        return function(*arguments)


class LocalEvaluator(Evaluator):
    """A thread for each worker process. A worker starts when there is work for it."""

    def __init__(self, workers: int) -> None:
        self._width = workers
        self._started: list[Worker] = []
        self._own = threading.local()
        self._closed = False
        self._threads = ThreadPoolExecutor(workers)

    def close(self) -> None:
        self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._started:
            worker.close()
        self._threads.shutdown()

    def width(self) -> int:
        return self._width

    def submit(self, work: Callable[[Caller], R]) -> Future[R]:
        if self._closed:
            raise InputError("this evaluator is closed; use it inside its `with` block, or open another")
        return self._threads.submit(lambda: work(self._worker()))

    def _worker(self) -> Worker:
        """The one that belongs to the calling thread."""
        if not hasattr(self._own, "worker"):
            self._own.worker = Worker()
            self._started.append(self._own.worker)
        worker: Worker = self._own.worker
        if self._closed:
            worker.close()
        return worker


def on_this_machine(workers: int | None) -> Evaluator:
    if workers is None:
        # In a worker of a Pool, the cores are shared out already.
        workers = 0 if multiprocessing.current_process().daemon else cpu_count()
    if not 0 <= workers <= MAX_WORKERS:
        raise InputError(f"workers = {workers}: it should be between 0 and {MAX_WORKERS}")
    return LocalEvaluator(workers) if workers else InProcess()


def finished(result: R) -> Future[R]:
    future: Future[R] = Future()
    future.set_result(result)
    return future


def run_job(job: Job) -> Outcome:
    # Imported here, so that a process that only hands jobs out never loads the compiler.
    from morphogen.evaluation.rollout import rollout

    return rollout(job)


def attempt(worker: Caller, function: Callable[[T], R], item: T, timeout: float | None) -> R | Outcome:
    """The result, or an outcome that says how the worker failed."""
    failure = Outcome("crashed", reason="the worker process died")
    # A second try keeps accidents, such as a suspended laptop, out of the results.
    for _ in range(2):
        try:
            return worker.call(function, item, timeout=timeout)
        except TimeoutError:
            failure = Outcome("timed_out", reason=f"no result within {timeout:.0f} s")
        except WorkerLost:
            continue
    return failure


def _call(worker: Caller, function: Callable[[T], R], item: T) -> R:
    result = attempt(worker, function, item, None)
    if isinstance(result, Outcome):
        raise MorphogenError("a worker process died twice; the machine may be short of memory")
    return result


def patience(conditions: Conditions, parts: int) -> float:
    """Clock seconds after which a job counts as hung."""
    task, physics = conditions.rules.task, conditions.physics
    iterations = (task.settle + task.duration) * physics.hz * max(physics.iterations, _FEWEST_ITERATIONS)
    if conditions.opponent:
        # If the bout diverges, each plays it again alone.
        parts = 2 * (parts + len(conditions.opponent.body.parts))
    return _SECONDS_TO_START + iterations * parts * _SECONDS_FOR_AN_ITERATION
