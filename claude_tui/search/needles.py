"""Byte strings of which one must be in a file wherever its text holds a term.

A short window of the term is spelled in every ordinary way: each letter case, raw or with JSON's
short escapes. Any other spelling has a tell-tale of its own, which is a needle by itself: a `\\u`
escape, a character such as ß that folds into the window, a combining mark, or a colour code in
the middle. Whatever a needle finds is then confirmed on the decoded text.
"""

import json
from collections import defaultdict
from functools import cache
from itertools import product
from unicodedata import combining, normalize

_WINDOW = 5
_MOST_NEEDLES = 60  # beyond 64, the library drops its SIMD search
# Where Unicode has characters that fold or decompose. A test holds these against all of it.
RELATED_TO_ASCII = (range(0x41, 0x2130), range(0xFB00, 0xFB07))
RELATED = (
    *(range(0x41, 0x3100), range(0xA640, 0xABC0), range(0xF900, 0xFB50), range(0xFF21, 0xFF3B)),
    *(range(0x10400, 0x11A00), range(0x16100, 0x16F00), range(0x1D15E, 0x1D1C1)),
    *(range(0x1E900, 0x1E922), range(0x2F800, 0x2FA1E)),
)
# Letters by how common they are in a store.
_RANK = dict(zip("etaoinsrlcdupmhfgbvywkxjqz", range(26), strict=True))
_RARE_COLOUR_CODES = (b"\\u001B", b"\x1b[")


@cache
def _relatives(ranges: tuple[range, ...]) -> dict[str, set[str]]:
    """For each character, the others that folding or normalising can turn into text that has it."""
    found: dict[str, set[str]] = defaultdict(set)
    for char in (chr(point) for span in ranges for point in span):
        if char.casefold() != char or normalize("NFC", char) != char:
            for piece in normalize("NFC", char).casefold():
                found[piece].add(char)
    return found


@cache
def _decompositions() -> list[tuple[str, str]]:
    chars = (chr(point) for span in RELATED for point in span)
    return [(char, pieces) for char in chars if (pieces := normalize("NFD", char)) != char]


@cache
def _carriers(char: str) -> set[str]:
    """The characters of which one is in the raw text wherever the folded text has `char`."""
    carriers = {char, *_relatives(RELATED_TO_ASCII if char.isascii() else RELATED).get(char, ())}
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


def _raw(char: str) -> set[bytes]:
    short = "\\/" if char == "/" else json.dumps(char, ensure_ascii=False)[1:-1]
    return {char.encode(), short.encode()}


def _escaped(char: str) -> set[bytes]:
    unit = char.encode("utf-16-be")[-2:].hex()
    unit = unit[:3] if char.isascii() else unit  # one needle serves 16 letters
    return {f"\\u{unit}".encode(), f"\\u{unit.upper()}".encode()}


def _spellings(window: str) -> set[bytes]:
    choices = [{raw for case in _ordinary(char) for raw in _raw(case)} for char in window]
    return {b"".join(choice) for choice in product(*choices)}


def _needles(window: str) -> set[bytes]:
    needles = _spellings(window)
    for position, char in enumerate(window):
        carriers = _carriers(char)
        needles.update(escape for carrier in carriers for escape in _escaped(carrier))
        needles.update(carrier.encode() for carrier in carriers - _ordinary(char))
        if position:
            needles.update(end + b"\\u001b" for end in _spellings(window[position - 1]))
            needles.update(_RARE_COLOUR_CODES)
    return needles


def _is_dependable(char: str) -> bool:
    """Spaces may be ours, marks may be reordered, and U+FFFD stands for anything."""
    return not (char.isspace() or combining(char) or char == "\ufffd" or char < " ")


def _rarity(window: str) -> float:
    """In bits, less a little for the letters whose two-byte relatives slow the search."""
    bits = sum(3.5 + _RANK.get(char, 6) / 5 if char.isascii() else 12 for char in window)
    return bits - 3 * any(char in "sijn" for char in window)


def needles_for(terms: tuple[str, ...]) -> list[bytes] | None:
    """For the term that looks rarest. None if every record has to be decoded."""
    for size in range(_WINDOW, 0, -1):
        windows = {term[start : start + size] for term in terms for start in range(len(term))}
        usable = [window for window in sorted(windows) if all(map(_is_dependable, window))]
        for window in sorted(usable, key=_rarity, reverse=True)[:3]:
            if len(needles := _needles(window)) <= _MOST_NEEDLES or size == 1:
                return sorted(needles)
    return None
