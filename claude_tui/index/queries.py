"""Reads of the index. Each takes a connection first, so each is a question for `Index.ask`."""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import NamedTuple

import orjson

from claude_tui.index.database import DamagedIndex
from claude_tui.index.rows import Rows
from claude_tui.store.digest import MODE_SET, long_hash
from claude_tui.store.record_types import Kind

Files = Sequence[int]
IN_FILES = "file IN (SELECT value FROM json_each(?1))"


class Tally(NamedTuple):
    kind: Kind
    id: int
    records: int
    bytes: int


class Call(NamedTuple):
    offset: int
    result: int | None
    tool: str | None  # None for a result whose call is not in the file


class ToolTotal(NamedTuple):
    tool: str
    calls: int
    failures: int
    bytes: int


class Event(NamedTuple):
    file: int
    offset: int
    kind: int
    uuid: int
    time: int
    value: int | str | None


def listed(files: Files) -> str:
    return orjson.dumps(list(files)).decode()


def rows(db: Connection, file: int, first: int = 0) -> Rows:
    """From the chunk that starts at row `first`."""
    found = Rows.of()
    columns = ", ".join(Rows._fields)
    query = f"SELECT {columns} FROM chunks WHERE file = ? AND first >= ? ORDER BY first"
    try:
        for chunk in db.execute(query, (file, first)):
            found.extend(chunk)
    except (ValueError, TypeError):
        raise DamagedIndex("A chunk of the index is damaged") from None
    return found


def kinds(db: Connection) -> list[tuple[int, Kind]]:
    return [(row[0], Kind(*row[1:])) for row in db.execute("SELECT * FROM kinds")]


def tallies(db: Connection, files: Files) -> list[Tally]:
    query = f"""SELECT type, subtype, kind, records, bytes FROM kinds JOIN (
        SELECT kind, sum(records) AS records, sum(bytes) AS bytes FROM tallies
        WHERE {IN_FILES} GROUP BY kind) USING (kind)"""
    return [Tally(Kind(*row[:2]), *row[2:]) for row in db.execute(query, (listed(files),))]


def records_by_file(db: Connection, files: Files, kinds: Sequence[int]) -> dict[int, int]:
    query = f"""SELECT file, sum(records) FROM tallies
        WHERE {IN_FILES} AND +kind IN (SELECT value FROM json_each(?2)) GROUP BY file"""
    return dict(db.execute(query, (listed(files), listed(kinds))))


def growth_by_quarter(db: Connection, files: Files) -> list[tuple[int, int]]:
    """Undated records at the head of a file go with its first dated one."""
    query = f"""SELECT coalesce(nullif(quarter, 0), (
            SELECT min(quarter) FROM growth dated WHERE dated.file = growth.file AND quarter > 0
        ), 0) AS at, sum(bytes) FROM growth WHERE {IN_FILES} GROUP BY at"""
    return db.execute(query, (listed(files),)).fetchall()


def growth_by_file(db: Connection, files: Files, first: int, stop: int) -> dict[int, int]:
    query = f"""SELECT file, sum(bytes) FROM growth
        WHERE {IN_FILES} AND quarter >= ?2 AND quarter < ?3 GROUP BY file"""
    return dict(db.execute(query, (listed(files), first, stop)))


def calls_answered(db: Connection, file: int, start: int, stop: int) -> list[Call]:
    """Those whose result lies between two offsets."""
    query = "SELECT offset, result, tool FROM calls WHERE file = ? AND result >= ? AND result < ?"
    return list(map(Call._make, db.execute(query, (file, start, stop))))


def callers(db: Connection, file: int, results: Sequence[int]) -> dict[int, int]:
    """The offset of a call, by that of its result."""
    query = """SELECT result, offset FROM calls
        WHERE file = ? AND result IN (SELECT value FROM json_each(?)) ORDER BY offset"""
    return dict(db.execute(query, (file, listed(results))))


def strays(db: Connection, file: int, since: int) -> set[int]:
    """The offsets of the results whose calls are not in the file."""
    query = """SELECT offset FROM calls stray WHERE file = ?1 AND tool IS NULL AND offset >= ?2
        AND NOT EXISTS (SELECT 1 FROM calls
            WHERE file = ?1 AND id = stray.id AND result = stray.offset AND tool NOT NULL)"""
    return {offset for (offset,) in db.execute(query, (file, since))}


def early_results(db: Connection, file: int, since: int) -> list[int]:
    """The offsets of the results that came before their calls."""
    query = "SELECT result FROM calls WHERE file = ? AND offset >= ? AND result < offset"
    return [offset for (offset,) in db.execute(query, (file, since))]


def modes_set(db: Connection, file: int, since: int) -> list[tuple[int, str]]:
    query = "SELECT offset, value FROM events WHERE file = ? AND offset >= ? AND kind = ?"
    return db.execute(f"{query} ORDER BY offset", (file, since, MODE_SET)).fetchall()


def call_by_id(db: Connection, file: int, id: str, before: int) -> Call | None:
    query = """SELECT offset, result, tool FROM calls
        WHERE file = ?1 AND id = ?2 AND (offset <= ?3 OR result = ?3) ORDER BY offset DESC"""
    return (
        Call(*row) if (row := db.execute(query, (file, long_hash(id), before)).fetchone()) else None
    )


def tool_totals(db: Connection, files: Files, since: float, once: bool) -> list[ToolTotal]:
    """With `once`, a call that forks have copied counts once."""
    source = f"FROM calls WHERE {IN_FILES} AND time >= ?2 AND tool NOT NULL"
    if once:
        columns = "tool, max(failed) AS failed, max(bytes) AS bytes"
        source = f"FROM (SELECT {columns} {source} GROUP BY id, uuid)"
    query = f"SELECT tool, count(*), sum(failed), sum(bytes) {source} GROUP BY tool"
    return list(map(ToolTotal._make, db.execute(query, (listed(files), since))))


def calls_of_tool(
    db: Connection, files: Files, tool: str, since: float
) -> list[tuple[int, int, int, bool, int]]:
    """(file, offset, time, failed, bytes), newest first, with copies left out."""
    query = f"""SELECT min(file), offset, time, failed, bytes FROM calls
        WHERE {IN_FILES} AND tool = ?2 AND time >= ?3 GROUP BY id, uuid ORDER BY time DESC"""
    return db.execute(query, (listed(files), tool, since)).fetchall()


def events(db: Connection, files: Files, kinds: Sequence[int]) -> list[Event]:
    """In file order."""
    query = f"""SELECT * FROM events
        WHERE {IN_FILES} AND +kind IN (SELECT value FROM json_each(?2)) ORDER BY file, offset"""
    return list(map(Event._make, db.execute(query, (listed(files), listed(kinds)))))
