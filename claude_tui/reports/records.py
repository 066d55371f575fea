"""The records of one type in a scope, as a list that is read only where it is looked at."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from heapq import nlargest
from itertools import accumulate, compress
from typing import NamedTuple, overload

from claude_tui.index import queries
from claude_tui.index.catalog import Scope
from claude_tui.index.index import Index
from claude_tui.index.rows import Rows
from claude_tui.index.transcript import Transcript
from claude_tui.store.digest import BROKEN
from claude_tui.store.record import Record

_SORTED_AT_FIRST = 500  # the rest is sorted only for someone who scrolls that far


class Located(NamedTuple):
    transcript: Transcript
    line: int  # counted from 1
    offset: int
    length: int
    time: int
    flags: int

    @classmethod
    def of(cls, transcript: Transcript, rows: Rows, row: int) -> "Located":
        place = rows.lines[row] + 1, rows.offsets[row], rows.lengths[row]
        return cls(transcript, *place, rows.times[row], rows.flags[row])

    @property
    def key(self) -> tuple[int, int, bool]:
        return self.transcript.id, self.offset, bool(self.flags & BROKEN)

    def read(self, index: Index) -> Record:
        return index.read(self.transcript, self.offset, self.length, self.flags)


class Listing(Sequence[Located]):
    """In file order, oldest session first, or else largest first. An empty `kind` is all."""

    def __init__(self, index: Index, scope: Scope, kind: str, by_size: bool = False) -> None:
        self._index = index
        transcripts = sorted(
            index.catalog.transcripts_in(scope), key=lambda t: (t.facts.started, t.path)
        )
        files = [transcript.id for transcript in transcripts]
        self._kinds = {
            id for id, known in index.ask(queries.kinds) if not kind or known.is_named(kind)
        }
        counts = index.ask(queries.records_by_file, files, list(self._kinds))
        self._transcripts = [transcript for transcript in transcripts if transcript.id in counts]
        self._counts = [counts[transcript.id] for transcript in self._transcripts]
        self._starts = [0, *accumulate(self._counts)]
        self._matching = lru_cache(maxsize=64)(self._read_matching)
        self._sizes = self._all_sizes() if by_size else None
        self._order = self._largest(_SORTED_AT_FIRST)

    def _read_matching(self, file: int) -> tuple[Rows, list[int]]:
        rows = self._index.rows(self._transcripts[file])
        matching = compress(range(rows.size), map(self._kinds.__contains__, rows.kinds))
        return rows, list(matching)[: self._counts[file]]

    def _all_sizes(self) -> list[int]:
        sizes: list[int] = []
        for file, transcript in enumerate(self._transcripts):
            rows = self._index.rows(transcript)
            sizes += compress(rows.lengths, map(self._kinds.__contains__, rows.kinds))
            # The file can have changed since it was counted.
            sizes[self._starts[file + 1] :] = []
            sizes += [0] * (self._starts[file + 1] - len(sizes))
        return sizes

    def _largest(self, count: int) -> list[int]:
        return (
            nlargest(count, range(len(sizes)), sizes.__getitem__) if (sizes := self._sizes) else []
        )

    def __len__(self) -> int:
        return self._starts[-1]

    @overload
    def __getitem__(self, position: int) -> Located: ...
    @overload
    def __getitem__(self, position: slice) -> list[Located]: ...
    def __getitem__(self, position: int | slice) -> Located | list[Located]:
        if isinstance(position, slice):
            return [self[number] for number in range(len(self))[position]]
        position = range(len(self))[position]
        if self._sizes:
            if position >= len(self._order):
                self._order = self._largest(len(self))
            position = self._order[position]
        file = bisect_right(self._starts, position) - 1
        rows, matching = self._matching(file)
        if (nth := position - self._starts[file]) >= len(matching):
            return Located(self._transcripts[file], 0, 0, 0, 0, 0)  # it is gone; news will follow
        return Located.of(self._transcripts[file], rows, matching[nth])

    def position_of(self, key: object) -> int | None:
        files = (
            n for n, t in enumerate(self._transcripts) if isinstance(key, tuple) and t.id == key[0]
        )
        if (file := next(files, None)) is None or not isinstance(key, tuple):
            return None
        rows, matching = self._matching(file)
        nth = bisect_left(
            matching,
            (key[1], not key[2]),
            key=lambda r: (rows.offsets[r], not rows.flags[r] & BROKEN),
        )
        position = self._starts[file] + min(nth, len(matching) - 1)
        if not self._sizes:
            return position
        if position not in self._order:
            self._order = self._largest(len(self))
        return self._order.index(position)

    def by_file(self) -> Iterator[tuple[Transcript, Rows, list[int]]]:
        for file, transcript in enumerate(self._transcripts):
            yield transcript, *self._read_matching(file)

    def records(self) -> Iterator[Record]:
        for transcript, rows, matching in self.by_file():
            with suppress(OSError):  # it vanished since it was listed
                yield from (record for _, record in self._index.records(transcript, rows, matching))
