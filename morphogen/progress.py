"""Telling whoever listens how far a long job has come. The command line listens; Python programs need not."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

Listener = Callable[[str, int, int], None]
"""Gets what is being done, how many steps are finished, and how many there are."""

_listener: ContextVar[Listener] = ContextVar("listener", default=lambda *_: None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def announce(what: str, done: int, total: int) -> None:
    _listener.get()(what, done, total)


def tracked(items: Iterable[T], what: str, total: int) -> Iterator[T]:
    announce(what, 0, total)
    for done, item in enumerate(items, start=1):
        announce(what, done, total)
        yield item
