"""Checking the arguments of the public functions against their annotations."""

import inspect
from collections.abc import Callable
from functools import cache, wraps
from numbers import Integral, Real
from types import UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

from morphogen.errors import InputError, suggest

P = ParamSpec("P")
R = TypeVar("R")

_NUMBERS: dict[Any, type] = {int: Integral, float: Real}
_WORDS = {"int": "a whole number", "float": "a number", "str": "text", "bool": "True or False", "NoneType": "None"}
_WORDS |= {
    "PathLike": "a path",
    "Mapping": "a dict",
    "Iterable": "a list",
    "Sequence": "a list",
    "Callable": "a function",
}


def checked(function: Callable[P, R]) -> Callable[P, R]:
    """Raise InputError, which names the argument, where Python would raise TypeError somewhere deep inside."""
    signature, name = inspect.signature(function), function.__qualname__.removesuffix(".__init__")
    hints = cache(lambda: get_type_hints(function))

    @wraps(function)
    def checking(*arguments: P.args, **keywords: P.kwargs) -> R:
        try:
            given = signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            unknown = [keyword for keyword in keywords if keyword not in signature.parameters]
            advice = f"; {suggest(unknown[0], signature.parameters)}" if unknown else ""
            raise InputError(f"{name}(): {error}{advice}") from None
        for parameter, value in given.items():
            check_type(value, hints().get(parameter, Any), f"{name}(): {parameter}")
        return function(*arguments, **keywords)

    return checking


def check_type(value: object, annotation: Any, what: str) -> None:
    """What a list or a dict holds is left to the code that reads it."""
    options = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    if any(_fits(value, option) for option in options):
        return
    if get_origin(annotation) is Literal:
        raise InputError(f"{what} = {value!r:.60} is unknown; {suggest(str(value), get_args(annotation))}")
    raise InputError(f"{what} = {value!r:.60}: it should be {' or '.join(map(_in_words, options))}")


def _fits(value: object, annotation: Any) -> bool:
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return isinstance(value, str) and value in inner
    if origin is tuple and Ellipsis not in inner:
        return isinstance(value, tuple | list) and len(value) == len(inner) and all(map(_fits, value, inner))
    if annotation in _NUMBERS:
        return isinstance(value, _NUMBERS[annotation]) and not isinstance(value, bool)
    return annotation is Any or isinstance(value, origin or annotation)


def _in_words(annotation: Any) -> str:
    if get_origin(annotation) is tuple:
        return f"({', '.join(map(_in_words, get_args(annotation)))})"
    name: str = (get_origin(annotation) or annotation).__name__
    return _WORDS.get(name, f"a morphogen {name}")
