"""Finds needles in files, on two threads. The library releases the GIL while it searches."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain, islice
from mmap import mmap
from operator import itemgetter
from threading import get_ident
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from claude_tui.search.threads import map_with_helper
from claude_tui.store.files import open_raw
from claude_tui.store.lines import Span

CHUNK = 1 << 20
_STRETCH = 1 << 24
_BUNDLE = 2_000_000
_WORTH_THREADS = 30_000  # bytes in the mean file. Below it, threads only wait on each other
_DENSE = 1024  # bytes for each match. Beyond that, decoding everything is the quicker way
_SAMPLES, _SAMPLE_SIZE = 64, 2048
# So long a needle keeps the library from a prefilter that is many times slower. It is not UTF-8.
_PADDING = b"\xf8" + b"\xf9" * 255

# Given the bytes, the number of the needle and its position, whether a match is worth a look.
Sieve = Callable[[memoryview, int, int], bool]


class Target(NamedTuple):
    path: str
    size: int
    is_json: bool


def needs_own_pass(needle: bytes) -> bool:
    """One short needle slows the search for all. Rare bytes are quick to find by themselves."""
    return len(needle) < 3 and not needle.isascii()


class Finder:
    def __init__(self, needles: Sequence[bytes], sieve: Sieve) -> None:
        self.sieve, self.longest = sieve, max(map(len, needles), default=0)
        apart = list(filter(needs_own_pass, needles))
        groups = [*(needle for needle in needles if needle not in apart), _PADDING], apart
        self._passes = [
            BytesAhoCorasick(group, matchkind=MatchKind.LeftmostFirst) for group in groups if group
        ]

    def matches(self, data: memoryview) -> list[tuple[int, int, int]]:
        """(needle, start, end), in order."""
        found = self._passes[0].find_matches_as_indexes(data)
        for other in self._passes[1:]:
            if more := other.find_matches_as_indexes(data):
                found = sorted(found + more, key=itemgetter(1))
        return found


class Scanner:
    def __init__(self, in_json: Finder, in_text: Finder, reach: int, exact: bool = False) -> None:
        """`reach` is how far the sieves look. Unless `exact`, a crowd of matches is one span."""
        self._in_json, self._in_text, self._reach, self._is_exact = in_json, in_text, reach, exact
        self._overlap = 2 * reach + in_json.longest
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
        found: list[list[Span] | OSError] = []
        for file, start in stretches:
            try:
                stop = min(start + _STRETCH, file.size)
                found.append(
                    list(self.spans(file, start and start + self._reach, stop + self._reach))
                )
            except OSError as error:
                found.append(error)
        return found

    def spans(self, target: Target, start: int, stop: int) -> Iterator[Span]:
        """Those that begin between two offsets. The sieve sees the bytes beyond them too."""
        if (thread := get_ident()) not in self._buffers:
            # Unlike a bytearray, it starts on a page, which makes reading a sixth quicker.
            self._buffers[thread] = memoryview(mmap(-1, CHUNK + self._overlap))
        buffer, finder = self._buffers[thread], self._in_json if target.is_json else self._in_text
        sieve, stop = finder.sieve, min(stop, target.size)
        with open_raw(target.path) as file:
            while start < stop:
                if base := max(0, start - self._reach):
                    file.seek(base)
                first, end = start - base, min(stop - base, CHUNK + self._reach)
                data = buffer[: file.readinto(buffer[: end - self._reach + self._overlap]) or 0]
                matches = finder.matches(data)
                if self._is_crowded(matches, data, sieve):
                    # The denser, the further before we look again, so that looking stays cheap.
                    end = min(stop - base, end + len(matches) * _DENSE)
                    yield start, base + end - 1
                else:
                    for needle, at, _ in matches:
                        if (
                            first <= at < end
                            and data[at] != _PADDING[0]
                            and sieve(data, needle, at)
                        ):
                            yield base + at, base + at
                start = base + end

    def _is_crowded(
        self, matches: list[tuple[int, int, int]], data: memoryview, sieve: Sieve
    ) -> bool:
        if self._is_exact or len(matches) <= CHUNK // _DENSE:
            return False
        return any(sieve(data, needle, at) for needle, at, _ in matches[:: 1 + len(matches) // 8])


def sample_of(files: Sequence[Target]) -> bytes:
    """Small pieces, evenly spread over the files."""
    step = max(_SAMPLE_SIZE, sum([file.size for file in files]) // _SAMPLES)
    pieces, start = [], 0
    for path, size, _ in files:
        if start < size:
            with suppress(OSError), open_raw(path) as file:  # the scan will report it
                for offset in range(start, size, step):
                    file.seek(offset)
                    pieces.append(file.read(_SAMPLE_SIZE) or b"")
        start = (start - size) % step
    return b"".join(pieces)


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
