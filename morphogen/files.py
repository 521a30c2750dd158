"""Reading users' files within limits, and remembering which were read so that no output replaces one."""

import json
import os
import re
import shlex
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from morphogen.errors import InputError

MAX_JSON_CHARACTERS = 4_000_000
MAX_TOML_CHARACTERS = 64_000
MAX_NESTING = 16
# Of a user's genome, which may be a tree. A run can store none deeper.
MAX_GENOME_NESTING = 200
TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels"

PathLike = str | os.PathLike[str]

# Each of these also matches if it is never closed, so that the scan takes linear time.
_TOML_STRING_OR_COMMENT = re.compile(
    r'''"""(?:\\.|[^\\])*?(?:"{3,5}|\\?\Z)|\'\'\'.*?(?:'{3,5}|\Z)|"(?:\\[^\n]|[^"\\\n])*"?|'[^'\n]*'?|\#[^\n]*''',
    re.DOTALL,
)
_TOML_KEY = re.compile(r"[\w.\- \t]+")
_MODEL = re.compile(r"<(?:robot|mujoco)\b")
_inputs: ContextVar[set[Path] | None] = ContextVar("inputs", default=None)


def as_path(path: PathLike) -> Path:
    """With `~` expanded, as a shell would have done."""
    if "\0" in os.fspath(path):
        raise InputError(f"{path!r}: a path cannot hold a null character")
    return Path(os.path.expanduser(path))  # noqa: PTH111  Path.expanduser raises on a name such as ~draft.json


@contextmanager
def noting_inputs() -> Iterator[set[Path]]:
    """The files that are read within the block, or were within an enclosing one."""
    enclosing = _inputs.get()
    inputs = set() if enclosing is None else enclosing
    token = _inputs.set(inputs)
    try:
        yield inputs
    finally:
        _inputs.reset(token)


def note_input(path: Path) -> None:
    if (inputs := _inputs.get()) is not None:
        inputs.add(path)


def read_json(path: Path) -> dict[str, Any]:
    return _read(path, "JSON", lambda text: json.loads(text, object_pairs_hook=_without_repeats), MAX_JSON_CHARACTERS)


def read_toml(path: Path) -> dict[str, Any]:
    return _read(path, "TOML", parse_toml, MAX_TOML_CHARACTERS)


def parse_toml(text: str) -> dict[str, Any]:
    """Raises RecursionError first if a dotted key is too long: the parser's memory grows with the square of one."""
    bare = _TOML_STRING_OR_COMMENT.sub("_", text)
    if any(key.count(".") >= MAX_NESTING for key in _TOML_KEY.findall(bare)):
        raise RecursionError
    return tomllib.loads(text)


def _read(path: Path, language: str, parse: Callable[[str], Any], limit: int) -> dict[str, Any]:
    note_input(path)
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    if text.lstrip().startswith("<") and _MODEL.search(text):
        command = shlex.join(["morphogen", "import", str(path), "--out", f"{path.stem}.json"])
        raise InputError(f"{path}: a URDF or MJCF model; make a robot file of it first, with: {command}")
    if len(text) > limit:
        raise InputError(f"{path}: larger than the limit of {limit:,} characters for a {language} file")
    if not text.strip():
        raise InputError(f"{path}: the file is empty; save it again")
    try:
        data = _fold_keys(parse(text), MAX_NESTING)
    except RecursionError:
        raise InputError(f"{path}: {TOO_DEEP}") from None
    except ValueError as error:
        raise InputError(f"{path}: not valid {language}, or cut short: {error}") from None
    if not isinstance(data, dict):
        raise InputError(f"{path}: should hold one {language} object, with keys and values")
    return data


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        ((repeated, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key '{repeated}' is given twice; remove one")
    return table


def _fold_keys(data: Any, levels_left: int, fold: bool = True) -> Any:
    """With keys in lower case. Those of a genome's genes belong to its encoding, and keep their case."""
    if levels_left < 0:
        raise RecursionError
    if isinstance(data, dict):
        pairs = [(key.lower() if fold else key, value) for key, value in data.items()]
        own, genes = (levels_left - 1, fold), (MAX_GENOME_NESTING, False)
        return _without_repeats([(k, _fold_keys(v, *(genes if fold and k == "genes" else own))) for k, v in pairs])
    if isinstance(data, list):
        return [_fold_keys(item, levels_left - 1, fold) for item in data]
    return data


def in_lower_case(data: Any) -> Any:
    """The same data with every key in lower case."""
    return _fold_keys(data, MAX_GENOME_NESTING)


def check_format(found: object, supported: int, source: object) -> None:
    """Refuse a file from a later release before its new fields are reported as mistakes."""
    if isinstance(found, int | float) and found > supported:
        raise InputError(f"{source}: format {found} is newer than this release reads ({supported}); upgrade morphogen")


def check_suffix(path: Path, known: Sequence[str]) -> str:
    if path.suffix.lower() not in known:
        raise InputError(f"{path}: unknown suffix '{path.suffix}'; use {' or '.join(known)}")
    return path.suffix.lower()
