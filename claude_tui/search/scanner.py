"""Finds needles in files, on two threads. The library releases the GIL while it searches."""

import os
import threading
from collections.abc import Callable, Generator, Sequence
from queue import SimpleQueue
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from claude_tui.errors import reason
from claude_tui.search.needles import Needles
from claude_tui.store.files import open_regular

CHUNK = 1 << 18
_STRETCH = 16_000_000
_THREADS = 2
_STRETCHES_AHEAD = 64
_DENSE = 1024  # bytes for each match. Beyond that, decoding everything is the quicker way
# With few needles the library picks a slow prefilter. These cannot occur in UTF-8.
_FIRST_PADDING = 0xF8
_PADDING = [bytes([_FIRST_PADDING + number]) * 4 for number in range(4)]

# Given the bytes, the number of the needle and its position, whether a match is worth a look.
Sieve = Callable[[memoryview, int, int], bool]


class Target(NamedTuple):
    path: str
    size: int
    is_json: bool


class Found(NamedTuple):
    spans: list[tuple[int, int]]  # of offsets, in order
    problem: str = ""


class Scanner:
    def __init__(self, needles: Needles, sieve: Sieve, reach: int, exact: bool = False) -> None:
        """`reach` is how far the sieve looks. Unless `exact`, a crowd of matches is one span."""
        self._in_json, self._in_text = (
            BytesAhoCorasick([*own, *_PADDING], matchkind=MatchKind.LeftmostFirst)
            for own in (needles.in_json, needles.in_text)
        )
        self._sieve, self._is_exact = sieve, exact
        self._overlap = max(map(len, needles.in_json)) + reach

    def scan(self, files: Sequence[Target]) -> Generator[Found, None, None]:
        """For each file in turn. Closing the iterator stops the threads."""
        counts = [max(1, -(-size // _STRETCH)) for _, size, _ in files]
        tasks = [
            (path, is_json, part * _STRETCH, min((part + 1) * _STRETCH, size))
            for (path, size, is_json), count in zip(files, counts, strict=True)
            for part in range(count)
        ]
        results = self._in_order(tasks)
        try:
            for count in counts:
                parts = [next(results) for _ in range(count)]
                yield Found([span for part in parts for span in part.spans], parts[-1].problem)
        finally:
            results.close()

    def _in_order(self, tasks: list[tuple[str, bool, int, int]]) -> Generator[Found, None, None]:
        waiting: SimpleQueue[int | None] = SimpleQueue()
        finished: SimpleQueue[tuple[int, Found | Exception]] = SimpleQueue()
        is_stopped = False

        def work() -> None:
            buffer = memoryview(bytearray(CHUNK + self._overlap))
            while (number := waiting.get()) is not None and not is_stopped:
                try:
                    finished.put((number, self._stretch(*tasks[number], buffer)))
                except OSError as error:
                    finished.put((number, Found([], reason(error))))
                except Exception as error:  # raised again below, or the reader would wait for ever
                    finished.put((number, error))

        for number in range(min(len(tasks), _STRETCHES_AHEAD)):
            waiting.put(number)
        for _ in range(_THREADS):
            threading.Thread(target=work, name="scanner", daemon=True).start()
        ready: dict[int, Found | Exception] = {}
        try:
            for number in range(len(tasks)):
                while number not in ready:
                    ready.update([finished.get()])
                if isinstance(result := ready.pop(number), Exception):
                    raise result
                if number + _STRETCHES_AHEAD < len(tasks):
                    waiting.put(number + _STRETCHES_AHEAD)
                yield result
        finally:
            is_stopped = True
            for _ in range(_THREADS):
                waiting.put(None)

    def _stretch(
        self, path: str, is_json: bool, start: int, stop: int, buffer: memoryview
    ) -> Found:
        spans: list[tuple[int, int]] = []
        finder = self._in_json if is_json else self._in_text
        with open_regular(path) as file:
            for base in range(start, stop, CHUNK):
                file.raw.seek(base, os.SEEK_SET)
                data = buffer[: file.raw.readinto(buffer) or 0]
                matches = finder.find_matches_as_indexes(data)
                if len(matches) > CHUNK // _DENSE and not self._is_exact:
                    return Found([*spans, (base, stop)])
                for needle, at, _ in matches:
                    if at < CHUNK and data[at] < _FIRST_PADDING and self._sieve(data, needle, at):
                        spans.append((base + at, base + at))
        return Found(spans)
