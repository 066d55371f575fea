"""Finds needles in files, on two threads. The library releases the GIL while it searches."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from mmap import mmap
from threading import get_ident
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from claude_tui.search.needles import Needles
from claude_tui.search.threads import map_with_helper
from claude_tui.store.files import open_raw

CHUNK = 1 << 19
_STRETCH = 16_000_000
_BUNDLE = 2_000_000
_WORTH_THREADS = 30_000  # bytes in the mean file. Below it, threads only wait on each other
_DENSE = 1024  # bytes for each match. Beyond that, decoding everything is the quicker way
# With few needles the library picks a slow prefilter. These cannot occur in UTF-8.
_FIRST_PADDING = 0xF8
_PADDING = [bytes([_FIRST_PADDING + number]) * 4 for number in range(4)]

Span = tuple[int, int]  # of offsets
# Given the bytes, the number of the needle and its position, whether a match is worth a look.
Sieve = Callable[[memoryview, int, int], bool]


class Target(NamedTuple):
    path: str
    size: int
    is_json: bool


class Scanner:
    def __init__(self, needles: Needles, sieve: Sieve, reach: int, exact: bool = False) -> None:
        """`reach` is how far the sieve looks. Unless `exact`, a crowd of matches is one span."""
        self._in_json, self._in_text = (
            BytesAhoCorasick([*own, *_PADDING], matchkind=MatchKind.LeftmostFirst)
            for own in (needles.in_json, needles.in_text)
        )
        self._sieve, self._is_exact = sieve, exact
        self._overlap = max(map(len, needles.in_json)) + reach
        self._buffers: dict[int, memoryview] = {}  # by thread

    def scan(self, files: Sequence[Target]) -> Generator[Iterator[Span], None, None]:
        """For each file, its spans as they are found, which raise OSError if it cannot be read.

        Closing the iterator stops the threads.
        """
        tasks = list(_bundles(files))
        if sum([file.size for file in files]) > _WORTH_THREADS * len(files):
            bundles = map_with_helper(self._bundle, tasks)
        else:
            bundles = (self._bundle(task) for task in tasks)
        with closing(bundles):
            stretches = chain.from_iterable(bundles)
            for file in files:
                own = islice(stretches, len(_starts(file)))
                yield chain.from_iterable(map(_or_raise, own))
                deque(own, maxlen=0)  # whatever the reader left

    def _bundle(self, stretches: list[tuple[Target, int]]) -> list[list[Span] | OSError]:
        if (thread := get_ident()) not in self._buffers:
            # Unlike a bytearray, it starts on a page, which makes reading a sixth quicker.
            self._buffers[thread] = memoryview(mmap(-1, CHUNK + self._overlap))
        buffer = self._buffers[thread]
        found: list[list[Span] | OSError] = []
        for file, start in stretches:
            try:
                found.append(self._stretch(file, start, buffer))
            except OSError as error:
                found.append(error)
        return found

    def _stretch(self, target: Target, start: int, buffer: memoryview) -> list[Span]:
        spans: list[Span] = []
        finder = self._in_json if target.is_json else self._in_text
        stop = min(start + _STRETCH, target.size)
        with open_raw(target.path) as file:
            for base in range(start, stop, CHUNK):
                if base:
                    file.seek(base)
                data = buffer[: file.readinto(buffer) or 0]
                matches = finder.find_matches_as_indexes(data)
                if len(matches) > CHUNK // _DENSE and not self._is_exact:
                    return [*spans, (base, stop)]
                for needle, at, _ in matches:
                    if at < CHUNK and data[at] < _FIRST_PADDING and self._sieve(data, needle, at):
                        spans.append((base + at, base + at))
        return spans


def _or_raise(found: list[Span] | OSError) -> list[Span]:
    if isinstance(found, OSError):
        raise found
    return found


def _starts(file: Target) -> range:
    return range(0, max(1, file.size), _STRETCH)


def _bundles(files: Sequence[Target]) -> Iterator[list[tuple[Target, int]]]:
    """A large file is shared between the threads, and small ones are handed over together."""
    bundle, size = [], 0
    for file in files:
        for start in _starts(file):
            bundle.append((file, start))
            if (size := size + file.size - start) >= _BUNDLE:
                yield bundle
                bundle, size = [], 0
    yield bundle
