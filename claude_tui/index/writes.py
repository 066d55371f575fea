"""Every change to the index's rows for a transcript. The caller holds the transaction."""

import os
from collections.abc import Container
from sqlite3 import Connection

import orjson

from claude_tui.clock import QUARTER_HOUR
from claude_tui.index.database import FILE_TABLES, DamagedIndex
from claude_tui.index.reader import Batch
from claude_tui.index.transcript import Mark, Stamp, Transcript
from claude_tui.store.facts import Facts

_USAGE = "output, input, cache_read, cache_write, cache_write_1h, searches, model, fast, us_only"
_NEW_USAGE = ", ".join(f"excluded.{column}" for column in _USAGE.split(", "))
_INSERTS = {
    "kinds": "INSERT OR IGNORE INTO kinds VALUES (?, ?, ?)",
    "tallies": """INSERT INTO tallies VALUES (?, ?, ?, ?) ON CONFLICT (file, kind)
        DO UPDATE SET records = records + excluded.records, bytes = bytes + excluded.bytes""",
    "calls": "INSERT OR IGNORE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
    "events": "INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?, ?)",
    "responses": f"""INSERT INTO responses VALUES ({", ".join("?" * 16)}) ON CONFLICT (file, id)
        DO UPDATE SET ({_USAGE}) = ({_NEW_USAGE}) WHERE ({_NEW_USAGE}) > ({_USAGE})""",
}
_GROW = """INSERT INTO growth VALUES (?, ?, ?) ON CONFLICT (file, quarter)
    DO UPDATE SET bytes = bytes + excluded.bytes"""
_ANSWER = """UPDATE calls SET result = ?3, failed = ?4, bytes = ?5
    WHERE file = ?1 AND id = ?2 AND (result IS NULL OR result < offset) AND offset =
        (SELECT max(offset) FROM calls WHERE file = ?1 AND id = ?2 AND offset <= ?3)"""
# A result whose call is not in the file stands as a call without a tool.
_ADOPT = "INSERT OR IGNORE INTO calls VALUES (?1, ?2, ?3, 0, 0, NULL, ?3, ?4, ?5)"
# The client sometimes writes a result just before its call.
_ANSWER_EARLY = """UPDATE calls
    SET (result, failed, bytes) = (early.result, early.failed, early.bytes)
    FROM (SELECT * FROM calls WHERE file = ?1 AND id = ?2 AND offset < ?3
        ORDER BY offset DESC LIMIT 1) AS early
    WHERE early.tool IS NULL AND (calls.file, calls.id, calls.offset) = (?1, ?2, ?3)"""
UNSETTLE = """INSERT INTO unsettled {} ON CONFLICT (file)
    DO UPDATE SET since = min(since, excluded.since)"""


def stored(db: Connection, transcript: Transcript) -> Transcript:
    """The transcript as the index has it now, which another program may have changed."""
    row = db.execute("SELECT revision, state FROM transcripts WHERE file = ?", (transcript.id,))
    return restored(transcript, *(row.fetchone() or (0, b"")))


def restored(transcript: Transcript, revision: int, state: bytes) -> Transcript:
    if revision == transcript.revision:
        return transcript
    if not revision:
        return transcript.indexed(Stamp(), Mark(), Facts(), 0)
    try:
        stamp, mark, facts = orjson.loads(state)
        return transcript.indexed(
            Stamp._make(stamp), Mark._make(mark), Facts._make(facts), revision
        )
    except (ValueError, TypeError):
        raise DamagedIndex("A row of the index is damaged") from None


def all_stored(db: Connection, known: Container[int]) -> dict[int, tuple[int, bytes]]:
    """(revision, state) by file. The state of a revision that is already known is left out."""
    rows = db.execute("SELECT file, revision, state FROM transcripts")
    return {file: (revision, b"" if revision in known else state) for file, revision, state in rows}


def save(
    db: Connection, transcript: Transcript, stamp: Stamp, mark: Mark, facts: Facts
) -> Transcript:
    saved = transcript.indexed(stamp, mark, facts, int.from_bytes(os.urandom(7)) + 1)
    state = orjson.dumps([tuple(stamp), tuple(mark), tuple(facts)])
    session = saved.owner.encode("utf-8", "replace").decode()
    row = saved.id, saved.revision, state, facts.started, bool(facts.continued_in), session
    db.execute("INSERT OR REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?, ?)", row)
    return saved


def append(db: Connection, before: Transcript, batch: Batch, stamp: Stamp) -> Transcript:
    mark, facts = before.mark, before.facts
    if batch.rows and batch.rows.size:
        rows = batch.rows.shifted(mark.lines)
        chunk = before.id, facts.rows, *(column.tobytes() for column in rows)
        db.execute("INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", chunk)
        _add_rows(db, before, batch)
        facts = facts.followed_by(batch.facts) if mark.offset else batch.facts
    if batch.end > batch.start:
        checksum = before.id, batch.start, batch.end, batch.checksum
        db.execute("INSERT INTO checksums VALUES (?, ?, ?, ?)", checksum)
    mark = mark._replace(
        offset=batch.end, lines=mark.lines + batch.lines, fingerprint=batch.fingerprints[1]
    )
    return save(db, before, stamp, mark, facts)


def checksums(db: Connection, file: int) -> list[tuple[int, int, int]]:
    """(start, stop, checksum) for each stretch of the file that has been read."""
    query = "SELECT start, stop, checksum FROM checksums WHERE file = ? ORDER BY start"
    return db.execute(query, (file,)).fetchall()


def _add_rows(db: Connection, before: Transcript, batch: Batch) -> None:
    # First, so that a result is not paired with a later call that uses its id again.
    for result in batch.late_results:
        if not db.execute(_ANSWER, result).rowcount:
            db.execute(_ADOPT, result)
    for table, statement in _INSERTS.items():
        if rows := getattr(batch, table):
            db.executemany(statement, rows)
    db.executemany(_ANSWER_EARLY, [call[:3] for call in batch.calls if call[6] is None])
    latest = int(before.facts.last_time) // QUARTER_HOUR
    db.executemany(_GROW, [(file, quarter or latest, size) for file, quarter, size in batch.growth])
    if not before.facts.started or batch.facts.continued_in or not before.facts.session_id:
        db.execute(UNSETTLE.format("VALUES (?, 0)"), (before.id,))  # its claim on copies changed
    else:
        earliest = UNSETTLE.format("SELECT file, time FROM responses WHERE file = ? AND id = ?")
        db.executemany(earliest, [response[:2] for response in batch.responses])


def forget(db: Connection, file: int) -> None:
    heirs = """SELECT other.file, 0 FROM responses own JOIN responses other USING (id)
        WHERE own.file = ?1 AND other.file != ?1"""
    db.execute(UNSETTLE.format(heirs), (file,))
    for table in FILE_TABLES:
        db.execute(f"DELETE FROM {table} WHERE file = ?", (file,))


def start_over(db: Connection, rewritten: Transcript) -> Transcript:
    """Clears its stamp, so that the file is read again from its start."""
    return save(db, rewritten, Stamp(), rewritten.mark, rewritten.facts)


def move(db: Connection, old: Transcript, new: Transcript) -> Transcript:
    """Give the rows of a file that was renamed to its new name, so that it is not read again."""
    forget(db, new.id)
    for table in FILE_TABLES:
        db.execute(f"UPDATE {table} SET file = ? WHERE file = ?", (new.id, old.id))
    db.execute(UNSETTLE.format("VALUES (?, 0)"), (new.id,))
    mark = old.mark._replace(needs_check=True)
    return save(db, new, old.stamp._replace(ctime=new.file.ctime), mark, old.facts)
