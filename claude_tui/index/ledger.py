"""Token totals in which each response counts once, at its largest usage, for its owner.

Indexing only notes which files are unsettled, and from what time. Their totals are made when
somebody asks, so that they never depend on the order in which files were read.
"""

from collections.abc import Callable, Iterator
from math import ceil
from sqlite3 import Connection
from typing import Any, Literal, NamedTuple, Protocol

from claude_tui.clock import QUARTER_HOUR
from claude_tui.index.database import writing
from claude_tui.index.queries import IN_FILES, Files, listed
from claude_tui.index.writes import UNSETTLE
from claude_tui.store.usage import Usage

Grouping = Literal["file", "quarter", "model", "version"]
_BASIS = "basis"
_USAGE = ", ".join(Usage._fields)
_IS_SHARED = "EXISTS (SELECT 1 FROM responses o WHERE o.id = r.id AND o.file != r.file)"
_OWNER = """(SELECT file FROM responses o JOIN transcripts t USING (file) WHERE o.id = r.id
    ORDER BY o.is_copy, t.started = 0, t.started, t.is_continued DESC, t.session, file LIMIT 1)"""
_IS_OWNED = f"(NOT {_IS_SHARED} OR r.file = {_OWNER})"


class Pricer(Protocol):
    @property
    def basis(self) -> str:
        """Changes whenever prices may have, so that everything is priced again."""

    def cost(self, usage: Usage, time: int, remember: "Remember") -> float | None: ...


# Gives the value stored under a key, making and storing it first if there is none.
Remember = Callable[[str, Callable[[], bytes]], bytes]


class Tokens(NamedTuple):
    responses: int = 0
    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0
    cost: float = 0  # of the responses that have a price
    unpriced: int = 0  # responses

    def plus(self, other: "Tokens") -> "Tokens":
        return Tokens._make([mine + theirs for mine, theirs in zip(self, other, strict=True)])

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_write + self.cache_read

    @property
    def cache_hit_rate(self) -> float:
        return self.cache_read / max(1, self.input + self.cache_write + self.cache_read)


class Request(NamedTuple):
    file: int
    offset: int
    time: int
    version: str
    context: int


class Ledger:
    def __init__(self, db: Connection, pricer: Pricer) -> None:
        self._db, self._pricer = db, pricer

    def _remember(self, key: str, make: Callable[[], bytes]) -> bytes:
        if row := self._db.execute("SELECT value FROM rates WHERE key = ?", (key,)).fetchone():
            return bytes(row[0])
        self._db.execute("INSERT OR REPLACE INTO rates VALUES (?, ?)", (key, value := make()))
        return value

    def _settle(self) -> None:
        db, basis = self._db, self._pricer.basis.encode()
        if db.execute("SELECT value FROM rates WHERE key = ?", (_BASIS,)).fetchone() != (basis,):
            with writing(db):
                db.execute("DELETE FROM rates")
                db.execute("INSERT OR REPLACE INTO unsettled SELECT file, 0 FROM transcripts")
                self._remember(_BASIS, lambda: basis)
        if not db.execute("SELECT 1 FROM unsettled").fetchone():
            return
        sharers = """SELECT o.file, min(o.time) FROM unsettled u
            CROSS JOIN responses r ON r.file = u.file AND r.time >= u.since
            CROSS JOIN responses o ON o.id = r.id AND o.file != r.file WHERE true GROUP BY o.file"""
        with writing(db):
            db.execute(UNSETTLE.format(sharers))
            for file, since in db.execute("SELECT * FROM unsettled").fetchall():
                first = since // QUARTER_HOUR
                db.execute("DELETE FROM totals WHERE file = ? AND quarter >= ?", (file, first))
                rows = self._add_up(file, first * QUARTER_HOUR, 2**62)
                db.executemany(f"INSERT INTO totals VALUES ({', '.join('?' * 11)})", rows)
            db.execute("DELETE FROM unsettled")

    def _owned(self, file: int, since: float, until: float) -> Iterator[tuple[int, str, Usage]]:
        query = f"""SELECT time, version, iif({_IS_SHARED}, id, NULL), {_USAGE} FROM responses r
            WHERE file = ? AND time >= ? AND time < ? AND {_IS_OWNED}"""
        for row in self._db.execute(query, (file, since, until)).fetchall():
            usage = row[3:]
            if row[2] is not None:
                usage = max(
                    self._db.execute(f"SELECT {_USAGE} FROM responses WHERE id = ?", row[2:3])
                )
            yield row[0], row[1], Usage._make(usage)

    def _add_up(self, file: int, since: float, until: float) -> list[list[Any]]:
        """Rows for the table of totals."""
        sums: dict[tuple[int, str, str], list[Any]] = {}
        for time, version, usage in self._owned(file, since, until):
            key = time // QUARTER_HOUR, usage.model, version
            row = sums.get(key) or sums.setdefault(key, [file, *key, *Tokens()])
            cost = self._pricer.cost(usage, time, self._remember)
            row[4] += 1
            row[5] += usage.input
            row[6] += usage.output
            row[7] += usage.cache_write
            row[8] += usage.cache_read
            row[9] += cost or 0
            row[10] += cost is None
        return list(sums.values())

    def totals(
        self,
        files: Files,
        by: Grouping,
        since: float,
        until: float,
        only: tuple[Grouping, str] | None,
    ) -> dict[Any, Tokens]:
        """`until` must lie on a quarter hour. `only` keeps one model or one version."""
        self._settle()
        first = ceil(since / QUARTER_HOUR)
        column, wanted = only or ("''", "")
        sums = ", ".join(f"sum({field})" for field in Tokens._fields)
        query = f"""SELECT {by}, {sums} FROM totals
            WHERE {IN_FILES} AND quarter >= ?2 AND quarter < ?3 AND {column} = ?4 GROUP BY {by}"""
        rows = self._db.execute(query, (listed(files), first, until // QUARTER_HOUR, wanted))
        found = {row[0]: Tokens._make(row[1:]) for row in rows}
        if since % QUARTER_HOUR and since < until:  # the period starts within a quarter hour
            query = f"SELECT DISTINCT file FROM totals WHERE {IN_FILES} AND quarter = ?2"
            for (file,) in self._db.execute(query, (listed(files), first - 1)).fetchall():
                for row in self._add_up(file, since, first * QUARTER_HOUR):
                    keys = dict(zip(("file", "quarter", "model", "version"), row, strict=False))
                    if keys.get(column, "") == wanted:
                        found[keys[by]] = found.get(keys[by], Tokens()).plus(Tokens(*row[4:]))
        return found


_REQUEST = "file, {}, time, version, input + cache_read + cache_write"


def first_requests(db: Connection, files: Files) -> list[Request]:
    """The first request of each file, unless a fork copied it."""
    query = f"""SELECT file, offset, time, version, context FROM (
            SELECT {_REQUEST.format("min(offset) AS offset")} AS context, id FROM responses
            WHERE {IN_FILES} AND NOT is_aside GROUP BY file) r
        WHERE context > 0 AND {_IS_OWNED}"""
    return list(map(Request._make, db.execute(query, (listed(files),))))


def requests(db: Connection, file: int) -> list[Request]:
    query = f"""SELECT {_REQUEST.format("offset")} AS context FROM responses
        WHERE file = ? AND context > 0 AND (NOT is_aside OR NOT EXISTS
            (SELECT 1 FROM responses WHERE file = ?1 AND NOT is_aside)) ORDER BY offset"""
    return list(map(Request._make, db.execute(query, (file,))))


def origin(db: Connection, file: int) -> int | None:
    """The file that owns the first response of this one, if that is another."""
    query = f"""SELECT {_OWNER} FROM
        (SELECT id, min(offset) FROM responses WHERE file = ? AND NOT is_aside) r"""
    owner: int | None = db.execute(query, (file,)).fetchone()[0]
    return None if owner == file else owner
