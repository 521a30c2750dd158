"""Building blocks for settings and file formats, and validation with readable errors."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from morphogen.errors import InputError
from morphogen.files import MAX_NESTING, TOO_DEEP

T = TypeVar("T")

CHECKED = ConfigDict(extra="forbid", allow_inf_nan=False)
_ERRORS_SHOWN = 5


def _ascending(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError("write the lower end first")
    return span


Ascending = AfterValidator(_ascending)
AnyCase = BeforeValidator(lambda word: word.lower() if isinstance(word, str) else word)
Share = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    """A table of settings. The docstring under each field is its documentation everywhere."""

    model_config = ConfigDict(**CHECKED, frozen=True, use_attribute_docstrings=True, defer_build=True)

    if not TYPE_CHECKING:

        def __init__(self, /, **settings):
            try:
                super().__init__(**settings)
            except ValidationError as error:
                raise _refusal(error, type(self), type(self).__name__) from None

        # Unmarked, it would be called for a table within another too, and an error would lose its place.
        __init__.__pydantic_base_init__ = True

        def __setattr__(self, name, value):
            raise InputError(f"{type(self).__name__}.{name} cannot be assigned to; make new settings with that value")


@cache
def adapter_for(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def to_data(value: Any) -> Any:
    """Turn settings or a dataclass into plain data for JSON or TOML."""
    adapter = adapter_for(value.__class__)
    return adapter.dump_python(value, mode="json", exclude_none=True, warnings=False, fallback=from_numpy)


def from_numpy(value: Any) -> Any:
    """What users build by hand often holds NumPy's arrays and numbers."""
    if not hasattr(value, "tolist"):
        raise InputError(f"{value!r:.60} cannot be stored; use numbers, text, lists and dicts")
    return value.tolist()


def from_data(kind: type[T], data: object, source: object, table: str = "", validator: Any = None) -> T:
    """Validate plain data. An error names `source`, the field (within `table`) and the fix."""
    try:
        value: T = (validator or adapter_for(kind)).validate_python(data)  # type: ignore[arg-type]
    except ValidationError as error:
        raise _refusal(error, kind, source, table) from None
    return value


@contextmanager
def explained(expected: str) -> Iterator[None]:
    """For checks of an object that was built by hand, and may hold anything."""
    try:
        yield
    except InputError:
        raise
    except (TypeError, ValueError, AttributeError, IndexError) as error:
        raise InputError(f"{expected} ({error})") from None


def _refusal(error: ValidationError, kind: Any, source: object, table: str = "") -> InputError:
    schema = adapter_for(kind).json_schema()
    # A list whose items were refused is also reported as too short, which would mislead.
    problems = [p for p in error.errors() if p["type"] != "too_short" or not p["input"]] or error.errors()
    return InputError("\n".join(f"{source}: {_explain(each, schema, table)}" for each in problems[:_ERRORS_SHOWN]))


def _dotted(*path: str | int) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")


def _explain(problem: Any, schema: Mapping[str, Any], table: str) -> str:
    where, given = _dotted(table, *problem["loc"]), problem["input"]
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        *path, key = problem["loc"]
        while isinstance(given, dict) and len(given) == 1:
            ((inner, given),) = given.items()
            key = f"{key}.{inner}"
        valid = list(_keys(schema, schema.get("$defs", {}), path))
        misplaced = [name for name in valid if name.endswith(f".{key}")]
        nearest = (misplaced or get_close_matches(str(key)[:100], valid, n=1, cutoff=0) or [""])[0]
        unknown, meant = _dotted(table, *path, key), _dotted(table, *path, nearest)
        return f"unknown key '{unknown}'; did you mean '{meant}'? If not, remove it"
    if problem["type"] == "missing":
        return f"'{where}' is missing; add it"
    message = str(problem["msg"]).removeprefix("Value error, ").replace("Input should", "it should")
    if problem["type"] in ("model_type", "dataclass_type"):
        message = "it should be a table of keys and values"
    if problem["type"] == "tuple_type" and isinstance(given, dict):
        message = f"it should be a list of tables: write [[{where}]] in a file, or --set '{where}=[{{key = value}}]'"
    if problem["type"] == "string_pattern_mismatch":
        message = "it should hold no control characters"
    if not where:
        return message
    return f"{where}: {message}" if isinstance(given, dict) else f"{where} = {given!r:.60}: {message}"


def _keys(node: Mapping[str, Any], definitions: Mapping[str, Any], path: list[Any]) -> Iterator[str]:
    """The dotted keys that a JSON schema allows at and below `path`."""
    if "$ref" in node:
        yield from _keys(definitions[node["$ref"].rpartition("/")[2]], definitions, path)
    elif "discriminator" in node and path:
        yield from _keys({"$ref": node["discriminator"]["mapping"][path[0]]}, definitions, path[1:])
    elif "anyOf" in node:
        for option in node["anyOf"]:
            yield from _keys(option, definitions, path)
    elif path:
        below = node.get("items") if isinstance(path[0], int) else node.get("properties", {}).get(path[0])
        yield from _keys(below or {}, definitions, path[1:])
    else:
        for name, below in node.get("properties", {}).items():
            yield name
            yield from (f"{name}.{key}" for key in _keys(below, definitions, []))


def merge(
    base: Mapping[str, Any], changes: Mapping[str, Any], depth: int = 0, source: object = "settings"
) -> dict[str, Any]:
    """Lay nested `changes` over `base`. A dotted key reaches into tables; letter case is ignored."""
    if depth > MAX_NESTING:
        raise InputError(f"{source}: {TOO_DEEP}")
    merged = dict(base)
    for dotted, value in changes.items():
        key, _, rest = str(dotted).lower().partition(".")
        change = {rest: value} if rest else value
        if isinstance(change, Mapping):
            table = merged.get(key, {})
            if not isinstance(table, Mapping):
                # A task may be given by name alone; changes to it then go beside that name.
                table = {"name": table}
            if key == "options":
                # These keys are the user's own, and a dot in one is only a dot.
                change = {**table, **{name.lower(): option for name, option in flatten(change).items()}}
            else:
                change = merge(table, change, depth + 1, source)
        merged[key] = change
    return merged


def flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested tables as dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": value}
    return flat


def differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """The old and the new value of each dotted key that differs. A key that is missing counts as None."""
    old, new = flatten(before), flatten(after)
    return {key: (old.get(key), new.get(key)) for key in new | old if old.get(key) != new.get(key)}


def toml_value(value: Any) -> str:
    """Plain data as TOML on one line."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{toml_value(key)}={toml_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False)
