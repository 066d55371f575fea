"""Reads one stretch of a transcript into rows, in this process or in a worker."""

import os
from collections.abc import Iterable, Sequence
from io import BufferedReader
from typing import Any, NamedTuple
from zlib import crc32

from xxhash import xxh3_64

from claude_tui.errors import reason
from claude_tui.index.rows import Rows
from claude_tui.store.digest import Digest, long_hash
from claude_tui.store.facts import Facts
from claude_tui.store.files import open_regular
from claude_tui.store.lines import BUFFER_SIZE, LineReader, skip_line

_SAMPLE = 4096


class Job(NamedTuple):
    file: int
    path: str
    start: int
    stop: int
    is_first: bool  # else `start` lies in some line, which is left to the job before


class Batch(NamedTuple):
    """What a job found. The fields from `kinds` on are rows of the tables of those names."""

    start: int = -1  # -1 if no line begins in the stretch
    end: int = 0
    lines: int = 0
    fingerprints: tuple[int, int] = (0, 0)  # before the start and before the end
    checksum: int = 0  # of all bytes from the start to the end
    problem: str = ""
    facts: Facts = Facts()
    rows: Rows | None = None
    kinds: Sequence[Any] = ()
    tallies: Sequence[Any] = ()
    growth: Sequence[Any] = ()
    responses: Sequence[Any] = ()
    calls: Sequence[Any] = ()
    late_results: Sequence[Any] = ()
    events: Sequence[Any] = ()


def _fingerprint(file: BufferedReader, end: int) -> int:
    """Of the first and last bytes before `end`: enough to tell an append from a rewrite."""
    if not end:
        return 0
    file.raw.seek(0, os.SEEK_SET)
    head = file.raw.read(min(end, _SAMPLE)) or b""
    file.raw.seek(max(0, end - _SAMPLE), os.SEEK_SET)
    return crc32(file.raw.read(min(end, _SAMPLE)) or b"", crc32(head))


def _checksum(file: BufferedReader, start: int, stop: int) -> int:
    digest = xxh3_64()
    file.raw.seek(start, os.SEEK_SET)
    for position in range(start, stop, BUFFER_SIZE):
        digest.update(file.raw.read(min(BUFFER_SIZE, stop - position)) or b"")
    return int.from_bytes(digest.digest(), signed=True)


def is_unchanged(path: str, checksums: Iterable[tuple[int, int, int]]) -> bool:
    """Whether each (start, stop, checksum) still holds. Raises OSError."""
    with open_regular(path) as file:
        return all(_checksum(file, start, stop) == known for start, stop, known in checksums)


def _is_between_lines(file: BufferedReader, offset: int) -> bool:
    """False if a record that lacked its newline has had more glued onto it."""
    file.seek(max(0, offset - 1))
    around = file.read(3)
    return offset == 0 or around[:1] == b"\n" or b"\r\n".startswith(around[1:]) or around[1] == 10


def _read(job: Job, file: BufferedReader) -> Batch:
    start = job.start
    if not job.is_first:
        file.seek(start - 1)
        if (start := skip_line(file, job.stop - 1)) < 0:
            return Batch()
    is_intact = _is_between_lines(file, start)
    file.seek(start)
    lines, digest = LineReader(file, job.stop), Digest(os.path.basename(job.path))
    for entry in lines:
        digest.add(*entry)
    before = _fingerprint(file, start) if is_intact else -1
    key = job.file
    responses = digest.responses.items()
    return Batch(
        start=start,
        end=lines.offset,
        lines=lines.lines,
        fingerprints=(before, _fingerprint(file, lines.offset)),
        checksum=_checksum(file, start, lines.offset),
        facts=digest.facts(),
        rows=Rows.of(digest.rows),
        kinds=[(tally[0], *kind) for kind, tally in digest.tallies.items()],
        tallies=[(key, *tally) for tally in digest.tallies.values()],
        growth=[(key, *quarter) for quarter in digest.growth.items()],
        responses=sorted((key, long_hash(id), *r[:-1], *r[-1]) for id, r in responses),
        calls=[(key, *call) for call in sorted(digest.calls, key=lambda call: call[0])],
        late_results=[(key, *result) for result in digest.late_results],
        events=[(key, *event) for event in digest.events],
    )


def read(job: Job) -> Batch:
    try:
        with open_regular(job.path, BUFFER_SIZE) as file:
            return _read(job, file)
    except OSError as error:
        return Batch(problem=reason(error))


def read_all(jobs: list[Job]) -> list[Batch]:
    return [read(job) for job in jobs]
