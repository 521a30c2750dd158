"""Reading users' files within limits, and writing files whole or not at all."""

import json
import os
import tomllib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from morphogen.errors import InputError

MAX_JSON_CHARACTERS = 4_000_000
MAX_TOML_CHARACTERS = 64_000
MAX_NESTING = 16


def read_json(path: Path) -> dict[str, Any]:
    return _read(path, "JSON", lambda text: json.loads(text, object_pairs_hook=_without_repeats), MAX_JSON_CHARACTERS)


def read_toml(path: Path) -> dict[str, Any]:
    return _read(path, "TOML", tomllib.loads, MAX_TOML_CHARACTERS)


def _read(path: Path, language: str, parse: Callable[[str], Any], limit: int) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    if len(text) > limit:
        raise InputError(f"{path}: larger than the limit of {limit:,} characters for a {language} file")
    if not text.strip():
        raise InputError(f"{path}: the file is empty; save it again")
    try:
        data = _fold_keys(parse(text), MAX_NESTING)
    except RecursionError:
        raise InputError(f"{path}: nested deeper than the limit of {MAX_NESTING} levels") from None
    except ValueError as error:
        raise InputError(f"{path}: not valid {language}, or cut short: {error}") from None
    if not isinstance(data, dict):
        raise InputError(f"{path}: should hold one {language} object, with keys and values")
    return data


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key '{key}' is given twice; remove one")
        table[key] = value
    return table


def _fold_keys(data: Any, levels_left: int) -> Any:
    if levels_left < 0:
        raise RecursionError
    if isinstance(data, dict):
        return _without_repeats([(key.lower(), _fold_keys(v, levels_left - 1)) for key, v in data.items()])
    if isinstance(data, list):
        return [_fold_keys(item, levels_left - 1) for item in data]
    return data


def check_format(found: object, supported: int, source: object) -> None:
    """Refuse a file from a later release before its new fields are reported as mistakes."""
    if isinstance(found, int | float) and found > supported:
        raise InputError(f"{source}: format {found} is newer than this release reads ({supported}); upgrade morphogen")


def check_suffix(path: Path, known: Sequence[str]) -> str:
    if path.suffix.lower() not in known:
        raise InputError(f"{path}: unknown suffix '{path.suffix}'; use {' or '.join(known)}")
    return path.suffix.lower()


def _scratch_for(path: Path) -> Path:
    if os.path.isdir(path):
        raise InputError(f"{path}: is a folder; give the name of a file")
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch()
    except OSError as error:
        raise InputError(f"{path}: cannot write there: {error.strerror}; choose another path") from None
    return scratch


def check_writable(path: Path) -> None:
    _scratch_for(path).unlink()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` once the block has succeeded."""
    scratch = _scratch_for(path)
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
