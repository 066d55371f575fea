"""Hides secrets in text."""

import json
from collections.abc import Iterable, Iterator

from ahocorasick_rs import AhoCorasick, MatchKind

from claude_tui.secret_rules import LONGEST_SECRET, Secret, find_secrets
from claude_tui.secret_rules.marks import MARKUP, find_without, without_markup
from claude_tui.secret_rules.secret import PRIVATE_KEY, without_overlaps

_CONTEXT = 600  # room for the name or the command that gives a value away
_KEY_HEAD = "-----BEGIN"
# A private key is wrapped at 64, 70 or 76 characters, so each full line holds a whole piece.
_KEY_PIECE = 32
# This much at the start of a private key tells its type, and is the same in many keys.
_KEY_PREAMBLE = {"b3BlbnNzaC1rZXktdjE": 96, "MI": 64}
_BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
_LONGEST_KEY_LINE = 76
_SHORTEST_SPELLING = 10


class KnownSecrets:
    """Finds a known secret anywhere, even with no `PASSWORD=` before it.

    A value that is not distinctive, such as `postgres`, is left out.
    """

    def __init__(self, secrets: Iterable[Secret] = ()) -> None:
        self._secrets = {secret.value: secret for secret in secrets if secret.is_distinctive}
        self._by_spelling = {
            spelling: secret for secret in self._secrets.values() for spelling in _spellings(secret)
        }
        self._by_spelling |= {
            value: secret for value, secret in self._secrets.items() if secret.kind != PRIVATE_KEY
        }
        self.values = list(self._by_spelling)
        self._finder: AhoCorasick | None = None

    def find(self, text: str) -> Iterator[Secret]:
        """In order and without overlaps."""
        return without_overlaps(self._matches(text))

    def _matches(self, text: str) -> Iterator[Secret]:
        if not self.values:
            return
        if self._finder is None:
            self._finder = AhoCorasick(self.values, matchkind=MatchKind.LeftmostLongest)
        for number, start, end in self._finder.find_matches_as_indexes(text):
            secret = self._by_spelling[self.values[number]]
            if secret.kind == PRIVATE_KEY:
                start, end = _key_line_around(text, start, end)
            yield secret._replace(start=start, end=end)

    def __or__(self, other: "KnownSecrets") -> "KnownSecrets":
        return KnownSecrets([*self._secrets.values(), *other._secrets.values()])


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
        offset = _context_start(text, start)
        window = text[offset : _context_end(text, end)]
        as_written = self._find(window)
        as_drawn = find_without(MARKUP, self._find, window)
        pieces: list[str] = []
        position = start
        for secret in without_overlaps([*as_written, *as_drawn]):
            if offset + secret.end > position and offset + secret.start < end:
                pieces += [text[position : offset + secret.start], secret.masked]
                position = offset + secret.end
                self.count += 1
        return "".join(pieces) + text[position:end]

    def _find(self, text: str) -> list[Secret]:
        return [*find_secrets(text), *self.known.find(text)]


def _spellings(secret: Secret) -> list[str]:
    """The strings that give a secret away."""
    from urllib.parse import quote, unquote  # slow to load, and seldom needed

    value = secret.value
    if secret.kind == PRIVATE_KEY:
        return _key_pieces(value)
    others = [json.dumps(value)[1:-1], quote(value, safe=""), unquote(value), without_markup(value)]
    others.append(value.rstrip(".,;"))
    return [value, *(other for other in others if len(other) >= _SHORTEST_SPELLING)]


def _key_pieces(body: str) -> list[str]:
    lengths = [length for head, length in _KEY_PREAMBLE.items() if body.startswith(head)]
    first = min(max(lengths, default=0), len(body) - _KEY_PIECE)
    starts = [*range(first, len(body) - _KEY_PIECE, _KEY_PIECE), len(body) - _KEY_PIECE]
    pieces = [body[start : start + _KEY_PIECE] for start in starts]
    return [piece for piece in pieces if "AAAA" not in piece]  # zeros, which all keys have


def _key_line_around(text: str, start: int, end: int) -> tuple[int, int]:
    """Widens a piece of a private key to the line of base64 that holds it."""
    before = text[max(0, start - _LONGEST_KEY_LINE) : start]
    after = text[end : end + _LONGEST_KEY_LINE]
    start -= len(before) - len(before.rstrip(_BASE64))
    end += len(after) - len(after.lstrip(_BASE64))
    return start, end


def _context_start(text: str, start: int) -> int:
    """From where to read so that a secret that covers `start` is seen whole."""
    if start == 0:
        return 0
    reach = max(0, start - LONGEST_SECRET)
    line = max(reach, text.rfind("\n", reach, start))
    word = max(text.rfind(" ", 0, start), text.rfind("\n", 0, start))
    first = min(line, word)
    key_head = text.rfind(_KEY_HEAD, reach, start + len(_KEY_HEAD))
    if key_head >= 0:
        first = min(first, key_head)
    return max(0, first - _CONTEXT)


def _context_end(text: str, end: int) -> int:
    gaps = (text.find(space, end, end + LONGEST_SECRET) for space in " \n")
    return min((gap for gap in gaps if gap >= 0), default=end + LONGEST_SECRET) + _CONTEXT
