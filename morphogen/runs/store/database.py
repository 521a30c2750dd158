"""How the run's SQLite file is created, opened and locked."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock, Timeout

from morphogen.errors import InputError, MorphogenError
from morphogen.files import PathLike, as_path, check_format
from morphogen.outputs import store_files
from morphogen.runs.store.migration import copy_from_format_1, copy_from_format_2
from morphogen.runs.store.schema import APPLICATION_ID, RUN_FILE, RUN_FORMAT, SCHEMA

_WAIT_FOR_WRITER = 60.0
_ERROR_CLASS = 0xFF


class Busy(MorphogenError):
    """Another process has the file locked."""


def is_run(folder: PathLike) -> bool:
    return os.path.isfile(as_path(folder) / RUN_FILE)


@contextmanager
def new_database(folder: Path) -> Iterator[sqlite3.Connection]:
    """The file appears in `folder` only once the block has filled it."""
    with closing(_empty()) as database:
        with database:
            yield database
        store_files({folder / RUN_FILE: database.serialize()})


@contextmanager
def reading(folder: Path) -> Iterator[sqlite3.Connection]:
    """One moment of a run, which may be live. A run of an earlier format is read through a copy, and left as it is."""
    with _opened(folder, "BEGIN", _WAIT_FOR_WRITER) as database:
        if _format_of(database) == RUN_FORMAT:
            yield database
            return
    with closing(_upgraded_copy(folder)) as copy:
        yield copy


@contextmanager
def writing(folder: Path, patience: float) -> Iterator[sqlite3.Connection]:
    """Happens whole or not at all. Raises Busy if a reader holds the file for more than `patience` seconds."""
    with _opened(folder, "BEGIN", _WAIT_FOR_WRITER) as database:
        outdated = _format_of(database) < RUN_FORMAT
    if outdated:
        with closing(_upgraded_copy(folder)) as copy, _opened(folder, "BEGIN EXCLUSIVE", patience) as database:
            database.commit()
            copy.backup(database)
    with _opened(folder, "BEGIN EXCLUSIVE", patience) as database:
        yield database


def copy_database(folder: Path, destination: Path) -> None:
    """Copy the run as it is at one moment, even while it is being written."""
    with reading(folder) as source, closing(sqlite3.connect(destination / RUN_FILE)) as copy:
        source.backup(copy)


@contextmanager
def _opened(folder: Path, begin: str, patience: float) -> Iterator[sqlite3.Connection]:
    path = folder / RUN_FILE
    # Even a reader opens for writing where it may, to roll back what a killed writer left.
    # With its slashes quoted too, a path on a network share is not taken for a host's name.
    address = f"file:{quote(os.fsencode(path.absolute()), safe='')}?mode=rw"
    with _explained(path), closing(sqlite3.connect(address, timeout=patience, uri=True)) as database, database:
        database.row_factory = sqlite3.Row
        database.execute(begin)
        if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise InputError(f"{path}: not a morphogen run; give a folder that `morphogen evolve` made")
        check_format(_format_of(database), RUN_FORMAT, path)
        yield database


def _format_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _empty() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    database.executescript(SCHEMA)
    return database


def _upgraded_copy(folder: Path) -> sqlite3.Connection:
    status, copy = (folder / RUN_FILE).stat(), _empty()
    copy.deserialize(_upgraded(folder.absolute(), status.st_mtime_ns, status.st_size))
    return copy


@lru_cache(maxsize=1)
def _upgraded(folder: Path, *stamp: int) -> bytes:
    with _opened(folder, "BEGIN", _WAIT_FOR_WRITER) as old, closing(_empty()) as new:
        (copy_from_format_2 if _format_of(old) == 2 else copy_from_format_1)(old, new)
        new.commit()
        return new.serialize()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & _ERROR_CLASS == sqlite3.SQLITE_BUSY:
            raise Busy(f"{path}: another program has it locked; close that program") from None
        raise MorphogenError(
            f"{path}: {error}. Every whole generation is kept; check the disk's space and permissions, then resume"
        ) from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path}: damaged or cut short ({error}); copy it again from its source") from None


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Be the run's only writer. The system lifts the lock when its holder dies."""
    lock = FileLock(folder / "run.lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder}: another process is evolving this run; wait for it, or stop it") from None
    except OSError as error:
        raise InputError(f"{folder}: cannot keep a run there: {error.strerror}; choose another folder") from None
    try:
        yield
    finally:
        lock.release()
