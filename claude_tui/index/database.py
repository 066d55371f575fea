"""The SQLite file: a cache that is thrown away whenever it is in doubt."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from claude_tui.own_folders import make_private

# Raise this whenever the schema, or what is put in it, changes. The rules for secrets count.
VERSION = 4
_PATIENCE = 20  # seconds to wait for another copy of the program
_MOST_CONNECTIONS = 8
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_DISK_CODES = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_NOLFS,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
)

# Every table but `kinds` and `rates` is keyed by `file`, the id of a transcript. `audits` has
# side files too.
_SCHEMA = """
CREATE TABLE transcripts (
    file INTEGER PRIMARY KEY, revision INTEGER, state BLOB,
    started REAL, is_continued INTEGER, session TEXT);
CREATE TABLE chunks (
    file INTEGER, first INTEGER, lines BLOB, offsets BLOB, lengths BLOB, times BLOB, kinds BLOB,
    flags BLOB, uuids BLOB, parents BLOB, UNIQUE (file, first));
CREATE TABLE checksums (
    file INTEGER, start INTEGER, stop INTEGER, checksum INTEGER,
    PRIMARY KEY (file, start)) WITHOUT ROWID;
CREATE TABLE kinds (kind INTEGER PRIMARY KEY, type TEXT, subtype TEXT);
CREATE TABLE tallies (
    file INTEGER, kind INTEGER, records INTEGER, bytes INTEGER,
    PRIMARY KEY (file, kind)) WITHOUT ROWID;
CREATE TABLE growth (
    file INTEGER, quarter INTEGER, bytes INTEGER, PRIMARY KEY (file, quarter)) WITHOUT ROWID;
CREATE TABLE calls (
    file INTEGER, id INTEGER, offset INTEGER, uuid INTEGER, time INTEGER, tool TEXT,
    result INTEGER, failed INTEGER, bytes INTEGER, PRIMARY KEY (file, id, offset)) WITHOUT ROWID;
CREATE TABLE events (
    file INTEGER, offset INTEGER, kind INTEGER, uuid INTEGER, time INTEGER, value,
    PRIMARY KEY (file, offset, kind)) WITHOUT ROWID;
CREATE TABLE responses (
    file INTEGER, id INTEGER, offset INTEGER, time INTEGER, version TEXT, is_copy INTEGER,
    is_aside INTEGER, output INTEGER, input INTEGER, cache_read INTEGER, cache_write INTEGER,
    cache_write_1h INTEGER, searches INTEGER, model TEXT, fast INTEGER, us_only INTEGER,
    PRIMARY KEY (file, id)) WITHOUT ROWID;
CREATE INDEX copies ON responses (id);
CREATE TABLE totals (
    file INTEGER, quarter INTEGER, model TEXT, version TEXT, responses INTEGER, input INTEGER,
    output INTEGER, cache_write INTEGER, cache_read INTEGER, cost REAL, unpriced INTEGER,
    PRIMARY KEY (file, quarter, model, version)) WITHOUT ROWID;
CREATE TABLE unsettled (file INTEGER PRIMARY KEY, since INTEGER);
CREATE TABLE audits (
    file INTEGER PRIMARY KEY, size INTEGER, mtime REAL, generation INTEGER, resume INTEGER,
    places BLOB);
CREATE TABLE rates (key TEXT PRIMARY KEY, value BLOB) WITHOUT ROWID
"""
FILE_TABLES = (
    *("transcripts", "chunks", "checksums", "tallies", "growth", "calls", "events"),
    *("responses", "totals", "unsettled"),
)


class DamagedIndex(sqlite3.DatabaseError):
    """The index holds something that this version of the program did not write."""


class _CannotCreate(sqlite3.OperationalError):
    """The index's file or folder could not be made."""


class Database:
    """Hands each thread a connection. Without a path it lives in memory, on one connection."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._idle: list[sqlite3.Connection] = []
        self._turns = threading.Semaphore(_MOST_CONNECTIONS if path else 1)

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        with self._turns:
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self._connect()
            try:
                yield connection
            finally:
                self._idle.append(connection)

    def _connect(self) -> sqlite3.Connection:
        if self.path:
            try:
                make_private(self.path.parent)
                # Not opened if it exists: closing it would drop this process's locks on it.
                with suppress(FileExistsError):
                    os.close(os.open(self.path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
            except OSError as error:
                raise _CannotCreate(str(error)) from None
        connection = sqlite3.connect(
            self.path or ":memory:",
            timeout=_PATIENCE,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            _prepare(connection)
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def is_intact(self) -> bool:
        """Whether it passes SQLite's own check and has exactly our tables."""
        try:
            with closing(self._connect()) as connection:
                (verdict,) = connection.execute("PRAGMA quick_check").fetchone()
                rows = connection.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL")
                statements = {statement.strip() for (statement,) in rows}
        except sqlite3.Error:
            return False
        return verdict == "ok" and statements == set(map(str.strip, _SCHEMA.split(";")))

    def close(self) -> None:
        while self._idle:
            with suppress(sqlite3.Error, IndexError):
                self._idle.pop().close()

    def discard(self) -> None:
        self.close()
        for suffix in ("-wal", "-shm", "") if self.path else ():
            with suppress(OSError):
                os.unlink(f"{self.path}{suffix}")


def _prepare(connection: sqlite3.Connection) -> None:
    # secure_delete: not even the paths of a purged project stay behind in free pages.
    connection.executescript(
        "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
        "PRAGMA journal_size_limit = 1000000"
    )
    if _version(connection) == 0:
        _use_write_ahead_log(connection)
        with writing(connection):
            if _version(connection) == 0:
                for statement in _SCHEMA.split(";"):
                    connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {VERSION}")
    if _version(connection) != VERSION:
        raise DamagedIndex("The index is of another version")


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    # SQLite does not wait for this lock by itself, and two programs can start at once.
    for _ in range(100):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            time.sleep(0.01)


@contextmanager
def writing(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def is_damage(error: sqlite3.Error) -> bool:
    """Whether the error itself says that the file is spoiled, which a new file cures."""
    return isinstance(error, DamagedIndex) or _code(error) in _DAMAGE_CODES


def is_disk_trouble(error: sqlite3.Error) -> bool:
    """Whether the file cannot be used where it lies, as on a full or read-only disk."""
    return isinstance(error, _CannotCreate) or _code(error) in _DISK_CODES


def _code(error: sqlite3.Error) -> int:
    """SQLite's primary result code, which is the low byte of the extended one."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
