"""Needles arranged so that the library finds them with its SIMD filter, and without the GIL."""

from collections.abc import Callable, Sequence
from operator import itemgetter

from ahocorasick_rs import BytesAhoCorasick, MatchKind

# The filter runs at half speed beyond the first number, and is dropped beyond the second.
FEW_NEEDLES, MOST_NEEDLES = 31, 63
# Needles that only steer the library, and are not UTF-8. The long one rules out a filter that is
# many times slower. The filter compares as many bytes as the shortest needle has, up to four.
_LONG, _SHORT = b"\xf8" + b"\xf9" * 255, b"\xf8" * 3

Match = tuple[int, int, int]  # the needle's number, its start and its end
# Given the bytes, the number of the needle and its position, whether a match is worth a look.
Sieve = Callable[[memoryview, int, int], bool]


def needs_own_pass(needle: bytes) -> bool:
    """One very short needle slows the search for all. Rare bytes are quick to find alone."""
    return len(needle) < 3 and not needle.isascii()


class Finder:
    def __init__(
        self, needles: Sequence[bytes], sieve: Sieve, has_rare_heads: bool = False
    ) -> None:
        """Where the needles' first three bytes are rare, comparing a fourth only costs time."""
        self._sieve, self.longest = sieve, max(map(len, needles), default=0)
        together = [needle for needle in needles if not needs_own_pass(needle)]
        steering = [_LONG, _SHORT] if has_rare_heads and len(together) < FEW_NEEDLES else [_LONG]
        self._passes = [
            BytesAhoCorasick(group, matchkind=MatchKind.LeftmostFirst)
            for group in (together + steering, list(filter(needs_own_pass, needles)))
            if group
        ]

    def matches(self, data: memoryview) -> list[Match]:
        """In order, and not yet sifted."""
        found = self._passes[0].find_matches_as_indexes(data)
        for other in self._passes[1:]:
            if more := other.find_matches_as_indexes(data):
                found = sorted(found + more, key=itemgetter(1))
        return found

    def sifted(self, data: memoryview, matches: list[Match], within: range) -> list[int]:
        """The positions of those that the sieve passes."""
        sieve, steering = self._sieve, _LONG[0]
        return [
            at
            for needle, at, _ in matches
            if at in within and data[at] != steering and sieve(data, needle, at)
        ]
