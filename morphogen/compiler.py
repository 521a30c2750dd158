"""Compiling numerical functions with numba. Importing it takes a moment, so only code that simulates or draws does."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import ParamSpec, TypeVar, cast

from numba import njit

P = ParamSpec("P")
R = TypeVar("R")


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use, and keep the result on disk. The function works in place: it can create no array."""
    # numba notices an edit to a function's own file, but not to a file whose functions it calls.
    function.__qualname__ += f"_{_checksum():08x}"
    # Without numba's memory management, arrays pass between functions for free, and compiling is far quicker.
    options = {"cache": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Callable[P, R], njit(**options)(function))  # type: ignore[call-overload]


@cache
def _checksum() -> int:
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return zlib.crc32(b"".join(source for source in sources if b"@compiled" in source))
