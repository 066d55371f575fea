"""Hides secrets in text."""

from collections.abc import Iterable, Iterator
from heapq import merge
from operator import attrgetter

from ahocorasick_rs import AhoCorasick, MatchKind

from claude_tui.secret_rules import LONGEST_SECRET, Secret, find_secrets

_CONTEXT = 200  # room for a name before a value, or for the first line of a private key


class KnownSecrets:
    """Finds values that a name gave away in one place wherever else they stand, without it."""

    def __init__(self, secrets: Iterable[Secret] = ()) -> None:
        self._secrets = list({secret.value: secret for secret in secrets}.values())
        self.values = [secret.value for secret in self._secrets]
        self._finder = AhoCorasick(self.values, matchkind=MatchKind.LeftmostLongest)

    def find(self, text: str) -> Iterator[Secret]:
        for number, start, end in self._finder.find_matches_as_indexes(text) if self.values else ():
            yield self._secrets[number]._replace(start=start, end=end)

    def __or__(self, other: "KnownSecrets") -> "KnownSecrets":
        return KnownSecrets([*self._secrets, *other._secrets])


class Masker:
    """Hides secrets in the text that passes through it, and counts them."""

    def __init__(self, reveal: bool = False) -> None:
        self.reveal = reveal
        self.count = 0
        self.known = KnownSecrets()

    def __call__(self, text: str, start: int = 0, end: int | None = None) -> str:
        """`text[start:end]`, masked before it is cut so that no part of a secret shows."""
        end = len(text) if end is None else min(end, len(text))
        if self.reveal:
            return text[start:end]
        first, last = _context_start(text, start), _context_end(text, end)
        pieces, position = list[str](), start
        found = find_secrets(window := text[first:last])
        if self.known.values:
            found = iter(merge(found, self.known.find(window), key=attrgetter("start")))
        for secret in found:
            if first + secret.end > position and first + secret.start < end:
                pieces += text[position : first + secret.start], secret.masked
                position = first + secret.end
                self.count += 1
        return "".join(pieces) + text[position:end]


def _context_start(text: str, start: int) -> int:
    """Where a secret that covers `start` could begin. Only a private key has spaces in it."""
    reach = max(0, start - LONGEST_SECRET)
    key_head = text.rfind("-----BEGIN", reach, start + len("-----BEGIN"))
    word = max(reach, text.rfind(" ", reach, start), text.rfind("\n", reach, start))
    return max(0, min(word, key_head if key_head >= 0 else word) - _CONTEXT)


def _context_end(text: str, end: int) -> int:
    gaps = (text.find(space, end, end + LONGEST_SECRET) for space in " \n")
    return min((gap for gap in gaps if gap >= 0), default=end + LONGEST_SECRET) + _CONTEXT
