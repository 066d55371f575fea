"""Byte strings of which one must be in a file wherever its text holds a term.

A short window of the term is spelled in every ordinary way: each letter case, raw or with JSON's
short escapes. Any other spelling has a tell-tale of its own, which is a needle by itself: a `\\u`
escape, a character such as ß that folds into the window, a combining mark, or a colour code in
the middle. Whatever a needle finds is then confirmed on the decoded text.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple
from unicodedata import combining, is_normalized, normalize

_WINDOW = 4  # the library's SIMD filter looks no further
_LONGEST_DETOUR = 80  # bytes of one colour code
_MOST_NEEDLES = 58  # and is dropped beyond 64
# Where Unicode has characters that fold or decompose. A test holds these against all of it.
RELATED_TO_ASCII = (
    range(0x41, 0x200),
    range(0x37E, 0x37F),
    range(0x1E96, 0x2130),
    range(0xFB00, 0xFB07),
)
RELATED = (
    *(range(0x41, 0x3100), range(0xA640, 0xABC0), range(0xF900, 0xFB50), range(0xFF21, 0xFF3B)),
    *(range(0x10400, 0x11A00), range(0x16100, 0x16F00), range(0x1D15E, 0x1D1C1)),
    *(range(0x1E900, 0x1E922), range(0x2F800, 0x2FA1E)),
)
# Letters by how common they are in a store.
_RANK = dict(zip("etaoinsrlcdupmhfgbvywkxjqz", range(26), strict=True))


class Needles(NamedTuple):
    in_json: list[bytes]
    in_text: list[bytes]
    word: bytes = b""  # the ASCII letters and digits of the term that hold the window

    @property
    def reach(self) -> int:
        return len(self.word) + _LONGEST_DETOUR

    def may_match(self, data: memoryview, needle: int, start: int) -> bool:
        """Rules out a window that stands in another word, if nothing nearby is spelled oddly."""
        if start < self.reach:
            return True
        near = bytes(data[start - self.reach : start + self.reach])
        return self.word in near.lower() or not near.isascii() or b"\\u" in near or b"\x1b" in near


def _characters(ranges: tuple[range, ...]) -> Iterator[str]:
    return (chr(point) for span in ranges for point in span)


@cache
def _relatives(ranges: tuple[range, ...]) -> dict[str, list[str]]:
    """For each character, the others that folding or normalising can turn into text that has it."""
    found: dict[str, list[str]] = {}
    for char in _characters(ranges):
        if char.casefold() != char or not is_normalized("NFC", char):
            for piece in normalize("NFC", char).casefold():
                found.setdefault(piece, []).append(char)
    return found


@cache
def _decompositions() -> list[tuple[str, str]]:
    return [(c, pieces) for c in _characters(RELATED) if (pieces := normalize("NFD", c)) != c]


def _fits(relative: str, term: str, position: int) -> bool:
    """Whether all that it folds to can lie over that place of the term, as ß over one s of two."""
    folded = relative.casefold()
    return not is_normalized("NFC", relative) or any(
        all(term[at] == piece for at, piece in enumerate(folded, start) if 0 <= at < len(term))
        for start in range(position - len(folded) + 1, position + 1)
    )


def _carriers(term: str, position: int) -> set[str]:
    """The characters of which one is in the raw text, for that character of a match."""
    char = term[position]
    relatives = _relatives(RELATED_TO_ASCII if char.isascii() else RELATED).get(char, ())
    carriers = {char, *(relative for relative in relatives if _fits(relative, term, position))}
    for whole in {normalize("NFD", case) for c in carriers for case in normalize("NFC", c)}:
        if len(whole) > 1:  # composed, so its last piece came alone or within another character
            base, mark = whole[0], whole[-1]
            carriers.add(mark)
            carriers.update(
                other
                for other, pieces in _decompositions()
                if mark in pieces and (pieces[0] in (base, mark) or combining(pieces[0]))
            )
    return carriers


def _ordinary(char: str) -> set[str]:
    return {case for case in (char, char.upper(), char.title()) if case.casefold() == char}


def _escaped(char: str) -> set[str]:
    unit = char.encode("utf-16-be")[-2:].hex()
    unit = unit[:3] if char.isascii() else unit  # one needle serves 16 letters
    return {f"\\u{unit}", f"\\u{unit.upper()}"}


def _needles(term: str, window: range) -> Needles:
    as_text = [_ordinary(term[position]) for position in window]
    as_json = [{json.dumps(c, ensure_ascii=False)[1:-1] for c in cases} for cases in as_text]
    as_json = [cases | {"\\/"} if "/" in cases else cases for cases in as_json]
    by_position = [_carriers(term, position) for position in window]
    carriers = {carrier for own in by_position for carrier in own}
    odd = {c for own, ordinary in zip(by_position, as_text, strict=True) for c in own - ordinary}
    in_json = {*map("".join, product(*as_json)), *odd, *(e for c in carriers for e in _escaped(c))}
    in_json |= {f"{case}\\u001" for cases in as_json[:-1] for case in cases}
    in_text = {*map("".join, product(*as_text)), *odd}
    in_text |= {f"{case}\x1b[" for cases in as_text[:-1] for case in cases}
    words = re.finditer(r"[a-z0-9]+", term)
    word = next((w[0] for w in words if w.start() <= window.start and window.stop <= w.end()), "")
    json_needles, text_needles = (sorted(map(str.encode, own)) for own in (in_json, in_text))
    return Needles(json_needles, text_needles, word.encode())


def _is_dependable(char: str) -> bool:
    """Spaces may be ours, marks may be reordered, and U+FFFD stands for anything."""
    return not (char.isspace() or combining(char) or char == "\ufffd" or char < " ")


def _rarity(term: str, window: range) -> float:
    """In bits, less a little where a two-byte relative such as ſ would slow the search."""
    text = term[window.start : window.stop]
    bits = sum(3.5 + _RANK.get(char, 6) / 5 if char.isascii() else 12 for char in text)
    return bits - 3 * ("s" in text or (window.stop == len(term) and text[-1] in "ijhtwy"))


def needles_for(terms: tuple[str, ...]) -> Needles | None:
    """For the window that looks rarest. None if every record has to be decoded."""
    for size in range(_WINDOW, 0, -1):
        windows = [
            (term, range(start, min(start + size, len(term))))
            for term in terms
            for start in range(len(term))
            if all(map(_is_dependable, term[start : start + size]))
        ]
        for term, window in sorted(windows, key=lambda found: -_rarity(*found))[:3]:
            if len((needles := _needles(term, window)).in_json) <= _MOST_NEEDLES or size == 1:
                return needles
    return None
