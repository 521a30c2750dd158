"""Importing and calling PyBullet without its chatter."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

__all__ = ["pybullet", "silenced"]


@contextmanager
def silenced() -> Iterator[None]:
    """Discard what C code prints. It would corrupt JSON on standard output."""
    _flush()
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    try:
        with open(os.devnull, "wb") as sink:  # noqa: PTH123
            for descriptor in saved:
                os.dup2(sink.fileno(), descriptor)
        yield
    finally:
        _flush()
        for descriptor, original in saved.items():
            os.dup2(original, descriptor)
            os.close(original)


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    if os.name == "posix":
        # Text left in C's buffers would come out at exit.
        ctypes.CDLL(None).fflush(None)


with silenced():
    import pybullet
