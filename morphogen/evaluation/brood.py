"""Sending a generation to the workers in chunks. The result is the same however it is cut."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from functools import partial

from morphogen.errors import MorphogenError
from morphogen.evaluation.evaluator import Caller, Evaluator, attempt, patience
from morphogen.evaluation.nursery import Nursery, Order, Report, rear_all
from morphogen.evaluation.outcome import Outcome
from morphogen.evaluation.worker import Parcel, WorkerLost
from morphogen.neat.markings import Application, Markings
from morphogen.progress import announce

_LARGEST_CHUNK = 50
# A chunk is this share of one worker's part of what is left, so that all workers finish together.
_SHARE_OF_THE_REST = 0.6


class Brood:
    """The work starts when it is made, so that one brood can be reared beside another."""

    def __init__(self, orders: Sequence[Order], nursery: Nursery, evaluator: Evaluator) -> None:
        parts = nursery.encoding.contents.settings.max_links
        self._timeout = evaluator.timeout or sum(patience(each, parts) for each in nursery.course.conditions)
        self._timeout *= 1 + (nursery.school.settings.evaluations if nursery.school else 0)
        self._nursery, self._evaluator = Parcel(nursery), evaluator
        self._pending: deque[tuple[Sequence[Order], Future[list[Report | Application]]]] = deque()
        self._size = len(orders)
        self._send(orders, evaluator.width())

    def reports(self, markings: Markings | None = None) -> dict[int, Report]:
        """By id. `markings` is needed if there are births among the orders."""
        reports: dict[int, Report] = {}
        announce("trials", 0, self._size)
        while self._pending:
            chunk, future = self._pending.popleft()
            again = []
            # Chunks are read in order, so markings are issued in order of birth.
            for order, reply in zip(chunk, future.result(), strict=True):
                if isinstance(reply, Report):
                    reports[order.id] = reply
                else:
                    assert markings is not None
                    again.append(order._replace(granted=markings.grant(reply)))
            self._send(again, 1)
            announce("trials", len(reports), self._size)
        return reports

    def _send(self, orders: Sequence[Order], width: int) -> None:
        for chunk in _chunks(orders, width):
            work = partial(_rear_chunk, orders=chunk, nursery=self._nursery, timeout=self._timeout)
            self._pending.append((chunk, self._evaluator.submit(work)))


def _chunks(orders: Sequence[Order], width: int) -> Iterator[Sequence[Order]]:
    start = 0
    while start < len(orders):
        size = min(math.ceil(_SHARE_OF_THE_REST * (len(orders) - start) / width), _LARGEST_CHUNK)
        yield orders[start : start + size]
        start += size


def _rear_chunk(
    worker: Caller, orders: Sequence[Order], nursery: Parcel[Nursery], timeout: float
) -> list[Report | Application]:
    try:
        return worker.call(rear_all, nursery, orders, timeout=timeout + len(orders) * (timeout / _LARGEST_CHUNK))
    except (TimeoutError, WorkerLost):
        return [_rear_alone(worker, order, nursery, timeout) for order in orders]


def _rear_alone(worker: Caller, order: Order, nursery: Parcel[Nursery], timeout: float) -> Report | Application:
    """To find the one that took a worker down. That one is then bred and grown, but not simulated."""
    replies = attempt(worker, partial(rear_all, nursery), [order], timeout)
    if isinstance(replies, Outcome):
        replies = attempt(worker, partial(rear_all, nursery), [order._replace(failure=replies)], timeout)
    if isinstance(replies, Outcome):
        raise MorphogenError(f"breeding or growing individual {order.id} failed: {replies.reason}. The run is kept")
    return replies[0]
