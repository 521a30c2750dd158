"""The run's SQLite file: its tables, and how it is created, opened and locked."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from morphogen.errors import InputError, MorphogenError
from morphogen.files import check_format, replacing

RUN_FILE = "run.sqlite"
RUN_FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"morf")
_WAIT_FOR_WRITER = 60.0

_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {RUN_FORMAT};
BEGIN;
CREATE TABLE settings (
    id INTEGER PRIMARY KEY, generation INTEGER NOT NULL, experiment TEXT NOT NULL, versions TEXT NOT NULL
);
CREATE TABLE ancestor (robot TEXT NOT NULL);
CREATE TABLE generations (
    generation INTEGER PRIMARY KEY, best REAL NOT NULL, mean REAL NOT NULL, species INTEGER NOT NULL,
    population INTEGER NOT NULL, simulated_seconds REAL NOT NULL, threshold REAL NOT NULL,
    next_individual INTEGER NOT NULL, next_species INTEGER NOT NULL, next_marking INTEGER NOT NULL,
    random_state TEXT NOT NULL
);
CREATE TABLE timings (generation INTEGER PRIMARY KEY, seconds REAL NOT NULL, engine_seconds REAL NOT NULL);
CREATE TABLE alleles (id INTEGER PRIMARY KEY, gene TEXT NOT NULL UNIQUE);
CREATE TABLE individuals (
    id INTEGER PRIMARY KEY, born INTEGER NOT NULL, parents TEXT NOT NULL, mutations TEXT NOT NULL,
    alleles TEXT NOT NULL
);
CREATE TABLE species (
    generation INTEGER NOT NULL, id INTEGER NOT NULL, improved INTEGER NOT NULL, record REAL,
    PRIMARY KEY (generation, id)
);
CREATE TABLE members (
    generation INTEGER NOT NULL, species INTEGER NOT NULL, place INTEGER NOT NULL, individual INTEGER NOT NULL,
    status TEXT NOT NULL, reason TEXT, score REAL, fitness REAL, trials INTEGER NOT NULL,
    genes INTEGER NOT NULL, links INTEGER NOT NULL, limbs INTEGER NOT NULL,
    PRIMARY KEY (generation, species, place)
);
CREATE TABLE champions (
    generations INTEGER PRIMARY KEY, individual INTEGER NOT NULL, fitness REAL, speed REAL,
    trials INTEGER NOT NULL, robot TEXT NOT NULL, verdict TEXT NOT NULL
);
COMMIT;
"""


@contextmanager
def new_database(folder: Path) -> Iterator[sqlite3.Connection]:
    """The file appears in `folder` only once the block has filled it."""
    with (
        replacing(folder / RUN_FILE) as scratch,
        _explained(folder / RUN_FILE),
        closing(sqlite3.connect(scratch)) as connection,
    ):
        connection.executescript(_SCHEMA)
        with connection:
            yield connection


@contextmanager
def transaction(folder: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """Reads see one moment of a live run; writes happen whole or not at all."""
    path = folder / RUN_FILE
    # Even a reader opens for writing where it may, to roll back what a killed writer left.
    address = f"{path.absolute().as_uri()}?mode=rw"
    with _explained(path), closing(sqlite3.connect(address, _WAIT_FOR_WRITER, uri=True)) as connection, connection:
        connection.row_factory = sqlite3.Row
        connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise InputError(f"{path}: not a morphogen run; give a folder that `morphogen evolve` made")
        check_format(connection.execute("PRAGMA user_version").fetchone()[0], RUN_FORMAT, path)
        yield connection


def copy_database(folder: Path, destination: Path) -> None:
    """Copy the run as it is at one moment, even while it is being written."""
    with transaction(folder) as source, closing(sqlite3.connect(destination / RUN_FILE)) as copy:
        source.backup(copy)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise InputError(f"{path}: damaged or cut short ({error}); copy it again from its source") from None
        raise MorphogenError(
            f"{path}: {error}. Every whole generation is kept; check the disk's space and permissions, then resume"
        ) from None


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
