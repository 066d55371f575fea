"""Finds needles in files, on two threads. The library releases the GIL while it searches."""

import os
import threading
from collections.abc import Callable, Generator, Sequence
from queue import SimpleQueue
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from claude_tui.errors import reason
from claude_tui.store.files import open_regular

CHUNK = 1 << 18
_STRETCH = 16_000_000
_THREADS = 2
_STRETCHES_AHEAD = 64
_DENSE = 256  # bytes for each match. Beyond that, decoding everything is the quicker way
# With few needles the library picks a slow prefilter. These cannot occur in UTF-8.
_PADDING = [bytes([byte]) * 4 for byte in range(0xF8, 0xFC)]

# Given the bytes, the number of the needle and its position, whether a match is worth a look.
Sieve = Callable[[memoryview, int, int], bool]


class Found(NamedTuple):
    spans: list[tuple[int, int]]  # of offsets, in order
    problem: str = ""


class Scanner:
    def __init__(
        self, needles: Sequence[bytes], sieve: Sieve | None = None, reach: int = 0
    ) -> None:
        """`reach` is how many bytes after a needle the sieve may need."""
        self._finder = BytesAhoCorasick([*needles, *_PADDING], matchkind=MatchKind.LeftmostFirst)
        self._needles, self._sieve = len(needles), sieve
        self._overlap = max(map(len, needles)) + reach

    def scan(self, files: Sequence[tuple[str, int]]) -> Generator[Found, None, None]:
        """For each (path, size) in turn. Closing the iterator stops the threads."""
        counts = [max(1, -(-size // _STRETCH)) for _, size in files]
        tasks = [
            (path, part * _STRETCH, min((part + 1) * _STRETCH, size))
            for (path, size), count in zip(files, counts, strict=True)
            for part in range(count)
        ]
        results = self._in_order(tasks)
        try:
            for count in counts:
                parts = [next(results) for _ in range(count)]
                yield Found([span for part in parts for span in part.spans], parts[-1].problem)
        finally:
            results.close()

    def _in_order(self, tasks: list[tuple[str, int, int]]) -> Generator[Found, None, None]:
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

    def _stretch(self, path: str, start: int, stop: int, buffer: memoryview) -> Found:
        spans: list[tuple[int, int]] = []
        with open_regular(path) as file:
            for base in range(start, stop, CHUNK):
                file.raw.seek(base, os.SEEK_SET)
                data = buffer[: file.raw.readinto(buffer) or 0]
                matches = self._finder.find_matches_as_indexes(data)
                if sieve := self._sieve:
                    matches = [
                        m for m in matches if m[0] < self._needles and sieve(data, m[0], m[1])
                    ]
                elif len(matches) > CHUNK // _DENSE:
                    return Found([*spans, (base, stop)])
                spans += ((base + at, base + at) for _, at, _ in matches if at < CHUNK)
        return Found(spans)
