"""The one way in which commands write: never over what matters, and all of their files or none."""

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from morphogen.errors import InputError, MorphogenError
from morphogen.files import noting_inputs

_HEAD_BYTES = 4096
_RUN_FILES = ("run.sqlite", "run.sqlite-journal", "run.lock")
_RUN_HEADER = re.compile(rb"SQLite format 3\0.{52}morf", re.DOTALL)
_STUDY_FILES = ("result.json", "clock.json", "champion.json", "target.json")


@dataclass(frozen=True)
class Kind:
    """A kind of output. An existing file counts as an earlier output only if it starts as `signature` says."""

    name: str
    signature: bytes | None = None
    """A regular expression; None for a kind that holds the user's own work."""

    def recognises(self, head: bytes) -> bool:
        return not head or (self.signature is not None and re.match(self.signature, head, re.DOTALL) is not None)


ROBOT = Kind("robot file")
PAGE = Kind("page", rb"<!doctype html>.*<title>morphogen: ")
PNG = Kind("PNG picture", rb"\x89PNG")


def table_of(*columns: str) -> Kind:
    """A CSV file that is empty, or whose first columns are these."""
    return Kind("table", rb"(\xef\xbb\xbf)?(\r?\n\Z|" + ",".join(columns).encode() + rb"\b)")


class Outputs:
    """Claim each file before the work, and write it after. `writing` then puts them all in place."""

    def __init__(self, force: bool, inputs: set[Path], spool: ExitStack) -> None:
        self._force, self._inputs, self._cleanup = force, inputs, spool
        self._spool: IO[bytes] | None = None
        self._written: dict[Path, tuple[int, int]] = {}
        self._targets: set[Path] = set()
        self._outdated: list[Path] = []

    def claim(self, path: Path, kind: Kind) -> None:
        """Refuse a path that may not be written."""
        target = _target(path)
        head = _head(path)
        _refuse_inputs([path], self._inputs)
        if _belongs_to_a_run(target, head):
            raise InputError(f"{path}: is one of a run's own files; choose another path")
        if not self._force and not kind.recognises(head):
            cause = f", and is not a {kind.name} that morphogen wrote" if kind.signature else ""
            raise InputError(f"{path}: exists already{cause}; choose another path, or replace it with --force")
        folder = next(each for each in target.parents if os.path.lexists(each))
        try:
            # A file with no name vanishes with its process, however that ends.
            nameless = tempfile.TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115
        except OSError as error:
            raise InputError(f"{path}: cannot write there: {error.strerror}; choose another path") from None
        if self._spool is None:
            self._spool = self._cleanup.enter_context(nameless)
        else:
            nameless.close()

    def claim_series(self, folder: Path, names: str, kind: Kind) -> None:
        """For files whose names match the expression `names`. Those of an earlier series go, so that none mix."""
        self.claim(folder / f".{os.getpid()}", kind)
        for path in sorted(folder.iterdir()) if os.path.isdir(folder) else ():
            if re.fullmatch(names, path.name):
                self.claim(path, kind)
                self._outdated.append(path)

    def write(self, path: Path, content: str | bytes) -> None:
        assert self._spool is not None, "claim a path before writing it"
        if (target := _target(path)) in self._targets:
            raise InputError(f"{path}: this command has two things to write there; give each its own path")
        self._targets.add(target)
        start = self._spool.seek(0, os.SEEK_END)
        with _blamed_on(path), open(self._spool.fileno(), "wb", closefd=False) as buffered:
            size = buffered.write(_as_bytes(content))
        self._written[path] = start, size

    def discard(self) -> None:
        """Leave everything as it was."""
        self._written.clear()
        self._outdated.clear()

    def commit(self) -> None:
        _refuse_inputs([*self._written, *self._outdated], self._inputs)
        with ExitStack() as stack:
            for path, (start, size) in self._written.items():
                assert self._spool is not None
                self._spool.seek(start)
                stack.enter_context(_replacing(path, self._spool.read(size)))
        for path in self._outdated:
            if path not in self._written:
                path.unlink(missing_ok=True)


@contextmanager
def writing(force: bool = False) -> Iterator[Outputs]:
    """Read the inputs within the block too. If it fails, every earlier file stays as it was."""
    with noting_inputs() as inputs, ExitStack() as spool:
        outputs = Outputs(force, inputs, spool)
        yield outputs
        outputs.commit()


def store_files(files: Mapping[Path, str | bytes]) -> None:
    """Write files that belong to a run or a study, in order, each whole or not at all."""
    for path, content in files.items():
        with _replacing(path, _as_bytes(content)):
            pass


@contextmanager
def _replacing(path: Path, content: bytes) -> Iterator[None]:
    """Write beside `path`, and take its place once the block has succeeded."""
    target = _target(path)
    scratch = target.with_name(f".{os.getpid()}.{target.name[-100:]}")
    with ExitStack() as undo:
        for folder in reversed([each for each in target.parents if not os.path.lexists(each)]):
            undo.callback(partial(_remove_if_empty, folder))
        undo.callback(partial(scratch.unlink, missing_ok=True))
        with _blamed_on(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            scratch.touch()
            if os.path.exists(target):
                shutil.copymode(target, scratch)
            scratch.write_bytes(content)
        yield
        with _blamed_on(path):
            scratch.replace(target)
        undo.pop_all()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def _target(path: Path) -> Path:
    """A link stays, and the file that it leads to is written."""
    return Path(os.path.realpath(path))


def _head(path: Path) -> bytes:
    """The start of the file that is there now, if any."""
    try:
        mode = path.stat().st_mode
        if stat.S_ISREG(mode):
            with path.open("rb") as file:
                return file.read(_HEAD_BYTES)
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise InputError(f"{path}: cannot write there: {error.strerror}; choose another path") from None
    raise InputError(f"{path}: is a {'folder' if stat.S_ISDIR(mode) else 'device or pipe'}; give the name of a file")


def _refuse_inputs(paths: list[Path], inputs: set[Path]) -> None:
    def identity(path: Path) -> tuple[int, int]:
        status = path.stat()
        return status.st_dev, status.st_ino

    existing = {identity(path): path for path in paths if os.path.exists(path)}
    for source in inputs if existing else ():
        if os.path.exists(source) and (path := existing.get(identity(source))):
            raise InputError(f"{path}: is an input of this command; choose another path")


def _belongs_to_a_run(target: Path, head: bytes) -> bool:
    name, folder = target.name.lower(), target.parent
    if name in _RUN_FILES or _RUN_HEADER.match(head):
        return True
    # A study keeps runs/CONDITION/settings.json, and each seed's files in a folder beside that.
    condition = folder if name == "settings.json" else folder.parent if name in _STUDY_FILES else None
    return condition is not None and condition.parent.name == "runs" and os.path.exists(condition / "settings.json")


@contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MorphogenError(f"{path}: cannot write it: {error.strerror}; any earlier file is unchanged") from None
