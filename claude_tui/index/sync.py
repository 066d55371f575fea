"""Makes the index agree with the files, reading only what was appended.

Several programs can share one index. Each reads without a lock, and writes a batch only if the
transcript's row is still the one it started from; otherwise it plans that file again.
"""

import os
from collections import deque
from sqlite3 import Connection
from typing import TYPE_CHECKING, NamedTuple

from claude_tui.index import writes
from claude_tui.index.database import Database, writing
from claude_tui.index.disk import Changes, Disk
from claude_tui.index.reader import Batch, Job, is_unchanged, read
from claude_tui.index.transcript import Mark, Stamp, Transcript
from claude_tui.store.facts import Facts

if TYPE_CHECKING:
    from claude_tui.index.bulk_reader import BulkReader

_STRETCH = 8_000_000  # bytes in one job, so that workers can share a large file
_NEWEST_FIRST = 400  # files
_IN_PLACE = 12_000_000  # less than this is read before workers would have started


class _Reading(NamedTuple):
    """A file whose jobs are under way."""

    stamp: Stamp
    from_start: bool
    is_spoiled: bool = False


class Sync:
    def __init__(self, disk: Disk, database: Database) -> None:
        self._disk, self._database = disk, database
        self.transcripts: dict[int, Transcript] = {}
        self.changed: set[int] = set()  # for the caller to take and clear
        self.urgent: frozenset[int] = frozenset()  # files to read before the others that wait
        self.done = self.total = 0  # bytes, since the index was last up to date
        self.unchecked: set[int] = set()  # files whose mark needs a check
        self.failed: set[int] = set()  # files to try again at the next full look
        self._stale: set[int] = set()
        self._gone: list[Transcript] = []
        self._arrived: dict[tuple[int, str], int] = {}  # ids by inode and name, to tell a move
        self._readings: dict[int, _Reading] = {}
        self._jobs: deque[Job] = deque()
        self._bulk_reader: BulkReader | None = None

    @property
    def busy(self) -> bool:
        return bool(self._stale or self._readings)

    def use(self, database: Database) -> None:
        """Start again on another database."""
        self.close()
        self._database = database
        self._readings.clear()
        self._jobs.clear()
        self.done = self.total = 0
        self._stale.update(self.transcripts)
        self.reconcile(self.stored_rows())

    def stored_rows(self) -> dict[int, tuple[int, bytes]]:
        with self._database.connection() as db:
            return writes.all_stored(db, {known.revision for known in self.transcripts.values()})

    def take(self, changes: Changes) -> None:
        """Note what changed on disk."""
        for (kept, path), file in changes.items():
            if file is None:
                self._gone.append(self.transcripts.pop(Transcript.id_of(path, kept)))
                self._stale.discard(self._gone[-1].id)
                self.changed.add(self._gone[-1].id)
                continue
            found = Transcript.found(path, kept, file)
            if known := self.transcripts.get(found.id):
                found = known._replace(file=file)
            else:
                self._arrived[file.inode, found.address.name] = found.id
            self._put(found)

    def reconcile(self, rows: dict[int, tuple[int, bytes]] | None) -> None:
        """Drop the rows of what is gone. With all `rows`, also learn what other programs did."""
        gone, arrived, self._gone, self._arrived = self._gone, self._arrived, [], {}
        lost = {transcript.id for transcript in gone}
        if rows is not None:
            lost |= rows.keys() - self.transcripts.keys()
            for known in list(self.transcripts.values()):
                revision, state = rows.get(known.id, (0, b""))
                if revision != known.revision and (state or not revision):
                    self._put(writes.restored(known, revision, state))
            self._stale |= self.failed & self.transcripts.keys()
            self.failed = set()
        if not lost:
            return
        with self._database.connection() as db, writing(db):
            for old in gone:
                new = self.transcripts.get(arrived.get((old.file.inode, old.address.name), 0))
                if new and (old := writes.stored(db, old)).revision:
                    self._put(writes.move(db, old, new))
            for id in lost:
                writes.forget(db, id)

    def _put(self, transcript: Transcript) -> None:
        self.transcripts[transcript.id] = transcript
        self.changed.add(transcript.id)
        if transcript.mark.needs_check:
            self.unchecked.add(transcript.id)
        if transcript.stamp != transcript.file_stamp:
            self._stale.add(transcript.id)
        else:
            self._stale.discard(transcript.id)

    def find_rewrites(self) -> None:
        """Compare what was read of each unchecked file with the file, and plan it anew if need be.

        That takes a pass over the whole file, so it is not done at every append.
        """
        for id in self.unchecked - self._readings.keys():
            if known := self.transcripts.get(id):
                with self._database.connection() as db:
                    self._put(self._checked(db, known))
            self.unchecked.discard(id)

    def _checked(self, db: Connection, known: Transcript) -> Transcript:
        known = writes.stored(db, known)
        if not known.mark.needs_check:
            return known
        path = self._disk.locate(known.path, known.kept)
        try:
            is_whole = is_unchanged(path, writes.checksums(db, known.id))
        except OSError:
            self.failed.add(known.id)
            return known
        with writing(db):
            if (latest := writes.stored(db, known)) is not known:
                return latest  # another program has gone on with it, and checks it too
            if not is_whole:
                return writes.start_over(db, known)
            mark = known.mark._replace(needs_check=False)
            return writes.save(db, known, known.stamp, mark, known.facts)

    def step(self) -> None:
        """Do a little of what is left: tens of milliseconds of it."""
        self._plan()
        if self._bulk_reader is None and self.total - self.done < _IN_PLACE:
            results = [(job, read(job)) for job in self._jobs]
            self._jobs.clear()
        else:
            if self._bulk_reader is None:
                from claude_tui.index.bulk_reader import BulkReader

                self._bulk_reader = BulkReader()
            results = self._bulk_reader.exchange(self._jobs)
        if results:
            self._write(results)
        if not self._readings:
            self.done = self.total = 0
            self.close()

    def _plan(self) -> None:
        ready = [self.transcripts[id] for id in self._stale - self._readings.keys()]
        ready.sort(key=lambda transcript: transcript.file.mtime)
        # Beyond the newest, the tables fill far quicker in the order of their keys.
        ready[:-_NEWEST_FIRST] = sorted(
            ready[:-_NEWEST_FIRST], key=lambda transcript: -transcript.id
        )
        with self._database.connection() as db:
            for known in ready:
                # Each goes to the front, so that the last of them is read first.
                self._jobs.extendleft(reversed(self._jobs_for(writes.stored(db, known))))
                self._stale.discard(known.id)
        if urgent := self.urgent:
            self.urgent = frozenset()
            self._jobs = deque(sorted(self._jobs, key=lambda job: job.file not in urgent))

    def _jobs_for(self, known: Transcript) -> list[Job]:
        self._put(known._replace(problem=""))
        path, stamp, old = self._disk.locate(known.path, known.kept), known.file_stamp, known.stamp
        if known.revision:
            try:  # after the row was fetched, or another program's newer row would look rewritten
                stamp = Stamp.of(os.stat(path))
            except OSError:
                self.failed.add(known.id)
                return []
        if stamp == old:
            return []
        grew = stamp.inode == old.inode and stamp.size > old.size >= 0
        from_start = not grew
        self._readings[known.id] = _Reading(stamp, from_start)
        first = 0 if from_start else known.mark.offset
        self.total += stamp.size - first
        return [
            Job(known.id, path, start, min(start + _STRETCH, stamp.size), start == first)
            for start in range(first, max(stamp.size, first + 1), _STRETCH)
        ]

    def _write(self, results: list[tuple[Job, Batch]]) -> None:
        written: dict[int, Transcript] = {}
        with self._database.connection() as db, writing(db):
            for job, batch in results:
                self.done += job.stop - job.start
                known = written.get(job.file) or self.transcripts.get(job.file)
                if known and not self._readings[job.file].is_spoiled:
                    written[job.file] = self._add(db, known, job, batch)
                if job.stop == self._readings[job.file].stamp.size:
                    del self._readings[job.file]
        # Only now, so that nobody sees a transcript whose rows cannot be read yet.
        self.transcripts.update(written)
        self.changed.update(written)

    def _add(self, db: Connection, known: Transcript, job: Job, batch: Batch) -> Transcript:
        reading = self._readings[job.file]
        if batch.problem:
            self._readings[job.file] = reading._replace(is_spoiled=True)
            self.failed.add(known.id)
            return known._replace(problem=batch.problem)
        if writes.stored(db, known) is not known:
            return self._plan_again(known)
        if job.is_first and reading.from_start:
            if known.revision:
                writes.forget(db, known.id)
            known = known.indexed(
                Stamp(), Mark(generation=int.from_bytes(os.urandom(7))), Facts(), 0
            )
        elif job.is_first:
            known = known._replace(mark=known.mark._replace(needs_check=True))
            self.unchecked.add(known.id)
        # Until its last job, a file is stamped as a shorter one, so that a kill loses nothing.
        stamp = reading.stamp._replace(size=job.stop)
        if batch.start < 0:
            return writes.save(db, known, stamp, known.mark, known.facts)
        if (batch.start, batch.fingerprints[0]) != (known.mark.offset, known.mark.fingerprint):
            return self._plan_again(writes.start_over(db, known) if job.is_first else known)
        return writes.append(db, known, batch, stamp)

    def _plan_again(self, known: Transcript) -> Transcript:
        self._readings[known.id] = self._readings[known.id]._replace(is_spoiled=True)
        self._stale.add(known.id)
        return known

    def close(self) -> None:
        if bulk_reader := self._bulk_reader:
            self._bulk_reader = None
            bulk_reader.close()
