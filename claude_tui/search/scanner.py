"""Reads files in chunks for a finder, on two threads."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from itertools import chain, islice
from mmap import ACCESS_COPY, mmap
from threading import get_ident
from typing import NamedTuple

from claude_tui.search.finder import Finder, Match
from claude_tui.search.threads import map_with_helper
from claude_tui.store.files import open_raw
from claude_tui.store.lines import Span

CHUNK = 1 << 20
_STRETCH = 1 << 24
_BUNDLE = 2_000_000
_WORTH_THREADS = 30_000  # bytes in the mean file. Below it, threads only wait on each other
_DENSE = 1024  # bytes for each match. Beyond that, decoding everything is the quicker way
_SAMPLES, _SAMPLE_SIZE = 64, 2048


class Target(NamedTuple):
    path: str
    size: int
    is_json: bool
    start: int = 0  # what lies before it is not scanned


Bundle = list[tuple[Target, int]]  # stretches of files, each by its start
BundleSpans = list[list[Span] | OSError]
ScanBundles = Callable[[list[Bundle]], Generator[BundleSpans, None, None]]


class Scanner:
    def __init__(self, in_json: Finder, in_text: Finder, reach: int, exact: bool = False) -> None:
        """`reach` is how far the sieves look. Unless `exact`, a crowd of matches is one span."""
        self._in_json, self._in_text, self._reach, self._is_exact = in_json, in_text, reach, exact
        self._overlap = 2 * reach + in_json.longest
        self._buffers: dict[int, memoryview] = {}  # by thread

    def scan(
        self, files: Sequence[Target], elsewhere: ScanBundles | None = None
    ) -> Generator[Iterator[Span], None, None]:
        """For each file, its spans as they are found, which raise OSError if it cannot be read.

        `elsewhere` does the work in place of this process. Closing the iterator stops it.
        """
        tasks = list(_bundles(files))
        if elsewhere:
            bundles = elsewhere(tasks)
        elif sum([file.size - file.start for file in files]) > _WORTH_THREADS * len(files):
            bundles = map_with_helper(self.scan_bundle, tasks)
        else:
            bundles = (self.scan_bundle(task) for task in tasks)
        with closing(bundles):
            stretches = chain.from_iterable(bundles)
            for file in files:
                own = islice(stretches, len(_starts(file)))
                yield chain.from_iterable(map(_or_raise, own))
                deque(own, maxlen=0)  # whatever the reader left

    def scan_bundle(self, stretches: Bundle) -> BundleSpans:
        found: BundleSpans = []
        for file, base in stretches:
            # Shifted by the reach, so that reading begins at the base, which is on a page.
            start = base if base == file.start else base + self._reach
            stop = base + _STRETCH + self._reach
            try:
                found.append(list(self.spans(file, start, stop)))
            except OSError as error:
                found.append(error)
        return found

    def spans(self, target: Target, start: int, stop: int) -> Iterator[Span]:
        """Those that begin between two offsets. The sieve sees the bytes beyond them too."""
        finder, stop = self._in_json if target.is_json else self._in_text, min(stop, target.size)
        with open_raw(target.path) as file:
            while start < stop:
                if base := max(0, start - self._reach):
                    file.seek(base)
                own = range(start - base, min(stop - base, CHUNK + self._reach))
                room = self._buffer()[: own.stop - self._reach + self._overlap]
                matches = finder.matches(data := room[: file.readinto(room) or 0])
                end = base + own.stop
                if self._is_crowded(finder, data, matches):
                    # The denser, the further before we look again, so that looking stays cheap.
                    end = min(stop, end + len(matches) * _DENSE)
                    yield start, end - 1
                elif matches:
                    yield from [(base + at,) * 2 for at in finder.sifted(data, matches, own)]
                start = end

    def _buffer(self) -> memoryview:
        if (thread := get_ident()) not in self._buffers:
            # Unlike a bytearray, it starts on a page, which makes reading a sixth quicker.
            self._buffers[thread] = memoryview(mmap(-1, CHUNK + self._overlap, access=ACCESS_COPY))
        return self._buffers[thread]

    def _is_crowded(self, finder: Finder, data: memoryview, matches: list[Match]) -> bool:
        if self._is_exact or len(matches) <= CHUNK // _DENSE:
            return False
        return bool(finder.sifted(data, matches[:: 1 + len(matches) // 8], range(len(data))))


def sample_of(files: Sequence[Target]) -> bytes:
    """Small pieces, evenly spread over the files."""
    step = max(_SAMPLE_SIZE, sum([file.size for file in files]) // _SAMPLES)
    pieces, start = [], 0
    for path, size, *_ in files:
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
    return range(file.start, max(file.start + 1, file.size), _STRETCH)


def _bundles(files: Sequence[Target]) -> Iterator[Bundle]:
    """A large file is shared between the threads, and small ones are handed over together."""
    bundle, size = [], 0
    for file in files:
        for start in _starts(file):
            bundle.append((file, start))
            if (size := size + file.size - start) >= _BUNDLE:
                yield bundle
                bundle, size = [], 0
    yield bundle
