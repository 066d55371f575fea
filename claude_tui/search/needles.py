"""Byte strings of which one must be in a file wherever its text holds a term.

A short window of the term is spelled in every ordinary way: each letter case, raw or with JSON's
short escapes. Any other spelling has a tell-tale of its own, which is a needle by itself: a `\\u`
escape, a character such as ß that folds into the window, a combining mark, a colour code in the
middle, or the tag that becomes the space after a command's name.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple
from unicodedata import combining, is_normalized, normalize

import orjson

from claude_tui.search.finder import Followers
from claude_tui.store.parts import BEFORE_ARGUMENTS

_ODD_STARTS = frozenset((*b"\\\x1b", *range(0x80, 0x100)))
# The characters that fold or decompose. A test holds these against all of Unicode.
RELATED_TO_ASCII = "ABCDEFGHIJKLMNOPQRSTUVWXYZßİŉſǰ\u037eẖẗẘẙẚẞ\u1fef\u212aﬀﬁﬂﬃﬄﬅﬆ"
RELATED = (
    *(range(0x41, 0x3100), range(0xA640, 0xABC0), range(0xF900, 0xFB50), range(0xFF21, 0xFF3B)),
    *(range(0x10400, 0x11A00), range(0x16100, 0x16F00), range(0x1D15E, 0x1D1C1)),
    *(range(0x1E900, 0x1E922), range(0x2F800, 0x2FA1E)),
)


class Needles(NamedTuple):
    in_json: list[bytes]
    in_text: list[bytes]
    followers: dict[bytes, Followers]  # for JSON


def as_json(text: str) -> str:
    return orjson.dumps(text).decode()[1:-1]


def is_dependable(char: str) -> bool:
    """Line breaks may be ours, marks may be reordered, and U+FFFD stands for anything."""
    return char == " " or not (char.isspace() or combining(char) or char == "\ufffd" or char < " ")


def _related() -> Iterator[str]:
    return (chr(point) for span in RELATED for point in span)


@cache
def _relatives(of_ascii: bool) -> dict[str, list[str]]:
    """For each character, the others that folding or normalising can turn into text that has it."""
    found: dict[str, list[str]] = {}
    for char in RELATED_TO_ASCII if of_ascii else _related():
        if char.casefold() != char or not is_normalized("NFC", char):
            for piece in normalize("NFC", char).casefold():
                found.setdefault(piece, []).append(char)
    return found


@cache
def _decompositions() -> list[tuple[str, str]]:
    return [(c, pieces) for c in _related() if (pieces := normalize("NFD", c)) != c]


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
    relatives = _relatives(char.isascii()).get(char, ())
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
    unit = char.encode("utf-16-be")[-2:].hex()[:3]  # one needle serves 16 characters
    return {f"\\u{unit}", f"\\u{unit.upper()}"}


def _before(cases: list[set[str]], code: str) -> set[str]:
    """The code after each character but the last. A space is too common to stand alone."""
    needles, leads = set[str](), {""}
    for own in cases[:-1]:
        leads = {lead + " " for lead in leads} if own == {" "} else own
        needles |= {lead + code for lead in leads}
    return needles


def _starts(char: str) -> Followers:
    """The bytes with which a spelling of it can start. A space can be a command's closing tag."""
    base = normalize("NFD", char)[0]
    return _ODD_STARTS.union(f"{base}{base.upper()}{'<' * (char == ' ')}".encode())


def _followers(term: str, window: range, spellings: set[str]) -> dict[bytes, Followers]:
    found = {}
    if window.stop < len(term) and is_dependable(following := term[window.stop]):
        found = dict.fromkeys((text.encode().lower() for text in spellings), _starts(following))
    if arguments := [_starts(term[at + 1]) for at in window if term[at] == " "]:
        found[BEFORE_ARGUMENTS.encode()] = Followers().union(*arguments)
    return found


def needles_for(term: str, window: range) -> Needles:
    as_text = [_ordinary(term[position]) for position in window]
    escaped = [{*map(as_json, cases), *("\\/",) * ("/" in cases)} for cases in as_text]
    by_position = [_carriers(term, position) for position in window]
    odd = {c for own, ordinary in zip(by_position, as_text, strict=True) for c in own - ordinary}
    tag = BEFORE_ARGUMENTS * ({" "} in as_text)
    spellings = set(map("".join, product(*escaped)))
    in_json = {*spellings, *odd, *_before(escaped, "\\u001"), tag} - {""}
    in_json.update(*map(_escaped, set(tag).union(*by_position)))
    in_text = {*map("".join, product(*as_text)), *odd, *_before(as_text, "\x1b[")}
    json_needles, text_needles = (list(map(str.encode, own)) for own in (in_json, in_text))
    return Needles(json_needles, text_needles, _followers(term, window, spellings))
