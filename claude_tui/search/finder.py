"""Needles arranged so that the library finds them with its SIMD filter, and without the GIL."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate, chain, product
from math import ceil
from operator import itemgetter

from ahocorasick_rs import BytesAhoCorasick, MatchKind

# The filter runs at half speed beyond the first number, and is dropped beyond the second.
FEW_NEEDLES, MOST_NEEDLES = 31, 63
MOST_PASSES = 3
# It compares the first four bytes of each needle. One needle of three makes it a quarter quicker.
HEAD = 3
# A needle that is not UTF-8, and so long that the library rules out a much slower filter. Its low
# half-bytes are those of a JSON escape, so that it takes up no bucket of its own.
_STEERING = b"\xfc\xf5" + b"\xf0" * 254

Match = tuple[int, int, int]  # the needle's place in the finder, its start and its end
# Given the bytes, the number of the needle and its position, whether a match is worth a look.
Sieve = Callable[[memoryview, int, int], bool]
# The bytes that may follow a needle. They rule out most matches far quicker than a sieve.
Followers = frozenset[int]
_ANY = Followers(range(256))


def needs_own_pass(needle: bytes) -> bool:
    """One very short needle slows the search for all. Rare bytes are quick to find alone."""
    return len(needle) < HEAD and not needle.isascii()


def _shortest(needles: Iterable[bytes]) -> list[bytes]:
    """Without those that start with another, which finds them too."""
    kept: list[bytes] = []
    for needle in sorted(needles):
        if not (kept and needle.startswith(kept[-1])):
            kept.append(needle)
    return kept


def _dealt(needles: list[bytes]) -> list[bytes]:
    """In the order that puts heads of like shape into the same bucket of the filter.

    Heads with equal low half-bytes share one, which the position of the first of them picks. Unlike
    heads in a bucket raise a false alarm at each mixture of their bytes, and can triple the time.
    """
    length, buckets = min([4, *map(len, needles)]), 16 if len(needles) > FEW_NEEDLES else 8
    firsts = {bytes(byte & 15 for byte in needle[:length]): needle for needle in needles[::-1]}
    by_shape = sorted(firsts.values(), key=lambda n: ([byte >> 4 for byte in n[:length]], n))
    positions = sorted(range(len(firsts)), key=lambda position: position % buckets)
    dealt = (needle for _, needle in sorted(zip(positions, by_shape[::-1], strict=True)))
    return list(dict.fromkeys((*dealt, *needles)))


def _groups(needles: list[bytes]) -> list[list[bytes]]:
    """The needles of each pass. A few passes with the filter are quicker than one without."""
    together = [needle for needle in needles if not needs_own_pass(needle)]
    shares = [together]
    if MOST_NEEDLES < len(together) <= MOST_PASSES * MOST_NEEDLES:
        together.sort(key=len)
        size = ceil(len(together) / ceil(len(together) / MOST_NEEDLES))
        shares = [together[start : start + size] for start in range(0, len(together), size)]
    groups = [[*_dealt(share), _STEERING] for share in shares]
    if apart := list(filter(needs_own_pass, needles)):
        groups.append(apart)
    return groups


def _widened(followers: Followers, needle: bytes, others: Iterable[bytes]) -> Followers:
    """A match hides any that starts within it, so it must pass on their behalf too."""
    for other, tail in product(others, (needle[at:] for at in range(1, len(needle)))):
        if tail.startswith(other):
            return _ANY
        if other.startswith(tail):
            byte = other[len(tail) :][:1]
            followers = followers.union(byte, byte.upper())
    return followers


class Finder:
    def __init__(
        self, needles: Sequence[bytes], sieve: Sieve, followers: Mapping[bytes, Followers] = {}
    ) -> None:
        """`followers` is by needle, with ASCII in lower case."""
        self._sieve, self.longest = sieve, max(map(len, needles), default=0)
        kept = _shortest(needles)
        groups = _groups(kept)
        self._passes = [
            BytesAhoCorasick(group, matchkind=MatchKind.LeftmostFirst) for group in groups
        ]
        self._first_places = list(accumulate(map(len, groups), initial=0))
        placed = list(chain.from_iterable(groups))
        lowered = set(map(bytes.lower, kept))
        known = {needle: _widened(own, needle, lowered) for needle, own in followers.items()}
        known[_STEERING] = Followers()
        self._followers = [known.get(needle.lower(), _ANY) for needle in placed]
        numbers = {needle: number for number, needle in enumerate((*needles, _STEERING))}
        self._numbers = [numbers[needle] for needle in placed]

    def matches(self, data: memoryview) -> list[Match]:
        """In order, and not yet sifted."""
        found = self._passes[0].find_matches_as_indexes(data)
        for other, first in zip(self._passes[1:], self._first_places[1:], strict=False):
            if more := other.find_matches_as_indexes(data):
                found += [(first + place, at, end) for place, at, end in more]
                found.sort(key=itemgetter(1))
        return found

    def sifted(self, data: memoryview, matches: list[Match], within: range) -> list[int]:
        """The positions of those that their followers and the sieve pass."""
        sieve, followers, numbers, size = self._sieve, self._followers, self._numbers, len(data)
        return [
            at
            for place, at, end in matches
            if (data[end] in followers[place] if end < size else followers[place])
            and at in within
            and sieve(data, numbers[place], at)
        ]
