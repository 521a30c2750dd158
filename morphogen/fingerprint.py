"""Noticing that a user's code has changed, so that old scores are not taken for new ones."""

import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType

import numpy as np

_LIBRARY_FOLDERS = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    str(Path(__file__).parent) + os.sep,
)
_METHODS_THAT_MATTER = ("__init__", "__call__", "__post_init__", "__annotations__")
# A list or dict that was empty when first seen is a log or a cache, and not a parameter.
_scratch: dict[int, object] = {}


def fingerprint(code: object) -> str:
    """Of a function or class, with the user's other functions, classes and values that it uses.

    Comments, layout and unrelated code in the same file make no difference.
    """
    pieces = _pieces(code, (), {})
    return hashlib.sha256("\0".join(pieces).encode(errors="backslashreplace")).hexdigest()[:16]


def source_file(code: object) -> str | None:
    """The file that defines a function or class; relative to the current folder, if it lies within."""
    function = getattr(code, "function", code)
    owner = function if isinstance(function, type) else type(function)
    members = [function, *vars(owner).values()]
    files = [member.__code__.co_filename for member in members if isinstance(member, FunctionType)]
    path = next((Path(file) for file in files if os.path.isfile(file)), None)
    if path is None:
        return None
    return path.relative_to(Path.cwd()).as_posix() if path.is_relative_to(Path.cwd()) else path.as_posix()


def _pieces(value: object, names: tuple[str, ...], seen: dict[int, object]) -> Iterator[str]:
    """`names` are those that the enclosing function uses: of a module, only they matter."""
    if value is None or isinstance(value, int | float | complex | str | bytes | np.generic):
        yield repr(value)
    elif isinstance(value, np.ndarray):
        yield value.tobytes().hex()
    elif isinstance(value, set | frozenset) and not _is_scratch(value):
        yield from sorted("".join(_pieces(item, names, {})) for item in value)
    elif isinstance(value, tuple):
        for item in value:
            yield from _pieces(item, names, seen)
    elif isinstance(value, ModuleType) and not _from_library(value):
        yield from _pieces(tuple(vars(value)[name] for name in names if name in vars(value)), (), seen)
    elif id(value) not in seen and not _is_scratch(value):
        seen[id(value)] = value
        yield from _pieces(_contents(value), _names(value.__code__) if isinstance(value, FunctionType) else names, seen)


def _contents(value: object) -> tuple[object, ...]:
    if isinstance(value, list):
        return tuple(value)
    if isinstance(value, Mapping):
        return tuple(value.items())
    if isinstance(value, CodeType):
        return value.co_code, value.co_consts, value.co_names
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, staticmethod | classmethod | property) or hasattr(type(value), "py_func"):
        return tuple(getattr(value, name, None) for name in ("__func__", "fget", "py_func"))
    if is_dataclass(value) and not isinstance(value, type):
        return type(value), *(getattr(value, field.name) for field in fields(value))
    if _from_library(value):
        return getattr(value, "__name__", type(value).__name__), getattr(value, "__wrapped__", None)
    if isinstance(value, FunctionType):
        used = [value.__globals__[name] for name in _names(value.__code__) if name in value.__globals__]
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        return value.__code__, value.__defaults__, value.__kwdefaults__, *used, *enclosed
    if isinstance(value, type):
        own = [(name, member) for name, member in vars(value).items() if _matters(name)]
        return *value.__bases__, *own
    return type(value), getattr(value, "__dict__", None)


def _matters(attribute: str) -> bool:
    return attribute in _METHODS_THAT_MATTER or not attribute.startswith(("__", "_abc_"))


def _names(code: CodeType) -> tuple[str, ...]:
    inner = (name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names(constant))
    return *code.co_names, *inner


def _from_library(value: object) -> bool:
    if isinstance(value, FunctionType):
        return value.__code__.co_filename.startswith((*_LIBRARY_FOLDERS, "<frozen"))
    owner = value if isinstance(value, type) else type(value)
    module = value if isinstance(value, ModuleType) else sys.modules.get(owner.__module__)
    if module is None or module.__name__ == "__main__":
        return False
    file = getattr(module, "__file__", None)
    return file is None or file.startswith(_LIBRARY_FOLDERS) or "site-packages" in Path(file).parts


def _is_scratch(value: object) -> bool:
    if isinstance(value, list | dict | set) and not value:
        _scratch[id(value)] = value
    return id(value) in _scratch
