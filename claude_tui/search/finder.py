"""Needles arranged so that the library finds them with its SIMD filter, and without the GIL."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from operator import itemgetter

from ahocorasick_rs import BytesAhoCorasick, MatchKind

# The filter runs at half speed beyond the first number, and is dropped beyond the second.
FEW_NEEDLES, MOST_NEEDLES = 31, 63
# A needle that is not UTF-8, and so long that the library rules out a much slower filter. Its low
# half-bytes are those of a JSON escape, so that it takes up no bucket of its own.
_STEERING = b"\xfc\xf5" + b"\xf0" * 254
# The filter compares four bytes of each needle. One of only three makes it a quarter quicker.
HEAD = 3

Match = tuple[int, int, int]  # the needle's number, its start and its end
# Given the bytes, the number of the needle and its position, whether a match is worth a look.
Sieve = Callable[[memoryview, int, int], bool]
# The bytes that may follow a needle. They rule out most matches far quicker than a sieve.
Followers = frozenset[int]
_ANY = frozenset(range(256))


def needs_own_pass(needle: bytes) -> bool:
    """One very short needle slows the search for all. Rare bytes are quick to find alone."""
    return len(needle) < 3 and not needle.isascii()


def arranged(needles: Iterable[bytes]) -> list[bytes]:
    """Without those that another one starts, in the order that suits the filter.

    It has eight buckets, and picks one by the position of the first needle with each head. Unlike
    heads in one bucket raise a false alarm at every mixture of their bytes.
    """
    kept: list[bytes] = []
    for needle in sorted(needles):
        if not (kept and needle.startswith(kept[-1])):
            kept.append(needle)
    length = HEAD if any(len(needle) == HEAD for needle in kept) else HEAD + 1
    firsts = {needle[:length].lower(): needle for needle in reversed(kept)}
    return list(dict.fromkeys((*sorted(firsts.values()), *kept)))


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
        """`followers` is by needle, with ASCII in lower case, and needs them `arranged`."""
        self._sieve, self.longest = sieve, max(map(len, needles), default=0)
        together = [needle for needle in needles if not needs_own_pass(needle)]
        groups = [*together, _STEERING], list(filter(needs_own_pass, needles))
        self._passes = [BytesAhoCorasick(g, matchkind=MatchKind.LeftmostFirst) for g in groups if g]
        self._first_apart, lowered = len(groups[0]), set(map(bytes.lower, needles))
        known = {needle: _widened(own, needle, lowered) for needle, own in followers.items()}
        known[_STEERING] = Followers()
        self._followers = [known.get(needle.lower(), _ANY) for group in groups for needle in group]

    def matches(self, data: memoryview) -> list[Match]:
        """In order, and not yet sifted."""
        found = self._passes[0].find_matches_as_indexes(data)
        for other in self._passes[1:]:
            if more := other.find_matches_as_indexes(data):
                found += [(self._first_apart + needle, at, end) for needle, at, end in more]
                found.sort(key=itemgetter(1))
        return found

    def sifted(self, data: memoryview, matches: list[Match], within: range) -> list[int]:
        """The positions of those that the sieve passes."""
        sieve, followers, size = self._sieve, self._followers, len(data)
        return [
            at
            for needle, at, end in matches
            if (data[end] in followers[needle] if end < size else followers[needle])
            and at in within
            and sieve(data, needle, at)
        ]
