"""Finds the places in raw files that may hold a secret, so that only those are decoded.

It has no rules of its own. It unescapes a small window around each anchor and asks the real ones.
"""

import re
from collections.abc import Callable
from functools import cache

from claude_tui.search.finder import Finder, Followers
from claude_tui.search.scanner import Scanner
from claude_tui.secret_rules import LONGEST_SECRET, find_secrets
from claude_tui.secret_rules.detection import ANCHORS, rules_at
from claude_tui.secret_rules.rule import LEAD, Rule
from claude_tui.store.values import plain

# These can split an anchor, as in `ghp\_…`, so all rules are tried around them.
_MARKS_IN_TEXT = (b"\\_", b"\\-", b"\\.", b"\\/", b"\x1b[")
_MARKS_IN_JSON = (b"\\\\_", b"\\\\-", b"\\\\.", b"\\\\/", b"\\u001b", b"\\u001B")
_MARK_INSIDE_A_WORD = rb"""
    (?<=[\w:.-]) (?: \\{1,2}[_./-] | (?: (?:\x1b|\\u001[bB]) \[ [0-9;:]{0,64} [mK] ){1,4} )
    [\w\\:./-]{2}
"""
_AROUND_A_MARK = 400
# Every response counts its `input_tokens`. The rules pass those over, but this is quicker.
_FOLLOWERS = {b"oken": Followers(range(256)) - {ord("s")}}

_AFTER_KEY = re.compile(r'":[ ]?\[?"?')
_BETWEEN_STRINGS = re.compile(r'"[\]},\[{ ]*"?')
_UNICODE_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
# Control characters, which JSON never holds unescaped, stand in while a window is unescaped.
_BACKSLASH, _QUOTE, _ANCHOR = "\x01", "\x02", "\x03"


def candidate_scanner() -> Scanner:
    in_json = _Sieve(_MARKS_IN_JSON, _as_fields).finder()
    in_text = _Sieve(_MARKS_IN_TEXT, str).finder()
    return Scanner(in_json, in_text, LONGEST_SECRET, exact=True)


class _Sieve:
    """Decides whether the rules find a secret at an anchor in the raw bytes of a file."""

    def __init__(self, marks: tuple[bytes, ...], unescape: Callable[[str], str]) -> None:
        self._marks = marks
        self._unescape = unescape

    def finder(self) -> Finder:
        needles = [*(anchor.encode() for anchor in ANCHORS), *self._marks]
        return Finder(needles, self._has_secret, _FOLLOWERS)

    def _has_secret(self, data: memoryview, needle: int, position: int) -> bool:
        if needle >= len(ANCHORS):
            return self._has_secret_near_mark(data, position)
        for rule, gate in _gated_rules(needle):
            if gate.match(data, position):
                text, anchor = self._window(data, position, rule.reach)
                if any(rule.find(text, anchor)):
                    return True
        return False

    def _has_secret_near_mark(self, data: memoryview, position: int) -> bool:
        if not re.compile(_MARK_INSIDE_A_WORD, re.VERBOSE).match(data, position):
            return False
        text, _ = self._window(data, position, _AROUND_A_MARK)
        return any(find_secrets(text))

    def _window(self, data: memoryview, position: int, reach: int) -> tuple[str, int]:
        """The text around a position as the rules would get it, and the position in that text."""
        # Escapes make raw text longer than what it stands for.
        before = str(data[max(0, position - LEAD * 3 // 2) : position], "utf-8", "replace")
        after = str(data[position : position + reach * 3 // 2], "utf-8", "replace")
        text = plain(self._unescape(before.replace(_ANCHOR, " ") + _ANCHOR + after))
        before, _, after = text.partition(_ANCHOR)
        return before + after, len(before)


@cache
def _gated_rules(needle: int) -> list[tuple[Rule, re.Pattern[bytes]]]:
    rules = rules_at(ANCHORS[needle])
    return [(rule, re.compile(rule.gate.encode(), re.VERBOSE)) for rule in rules]


def _as_fields(json: str) -> str:
    """A piece of JSON as `key: value` lines, which is how the rules get a record."""
    text = json.replace("\\\\", _BACKSLASH).replace('\\"', _QUOTE)
    if '"' in text:
        text = _AFTER_KEY.sub(": ", text)
        text = _BETWEEN_STRINGS.sub("\n", text)
    text = text.replace("\\n", "\n").replace("\\t", "\t").replace("\\r", "\r")
    if "\\u" in text:
        text = _UNICODE_ESCAPE.sub(_character, text)
    return text.replace(_QUOTE, '"').replace(_BACKSLASH, "\\")


def _character(escape: re.Match[str]) -> str:
    code = int(escape[1], 16)
    is_surrogate = 0xD800 <= code <= 0xDFFF
    return "\ufffd" if is_surrogate else chr(code)
