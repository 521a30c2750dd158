"""Compiling numerical functions with numba. Importing it takes a moment, so only code that simulates or draws does."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

from numba import njit
from numba.extending import register_jitable

P = ParamSpec("P")
R = TypeVar("R")


# Without numba's memory management, arrays pass between functions for free, and compiling is far quicker.
OPTIONS: Any = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use, and keep the result on disk. The function works in place: it can create no array."""
    # numba notices an edit to a function's own file, but not to a file whose functions it calls.
    function.__qualname__ += f"_{_checksum():08x}"
    return cast(Callable[P, R], njit(cache=True, **OPTIONS)(function))


def compiled_part(function: Callable[P, R]) -> Callable[P, R]:
    """For a function that compiled ones call. Called from Python, it runs as plain Python."""
    return register_jitable(**OPTIONS)(function)


@cache
def _checksum() -> int:
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return zlib.crc32(b"".join(source for source in sources if b"@compiled" in source))
