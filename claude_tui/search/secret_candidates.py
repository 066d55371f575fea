"""Finds the places in raw files that may hold a secret, so that only those are decoded.

It has no rules of its own. It unescapes a small window around each anchor and asks the real ones.
"""

import re
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import cache, lru_cache, partial

from claude_tui.search.finder import Finder, Followers
from claude_tui.search.scanner import Bundle, BundleSpans, Scanner, Target
from claude_tui.secret_rules import LONGEST_SECRET, find_secrets
from claude_tui.secret_rules.detection import ANCHORS, rules_at
from claude_tui.secret_rules.rule import LEAD, Rule
from claude_tui.store.lines import Span
from claude_tui.store.values import plain

# An escape or a colour code can split an anchor, as in `ghp\_…`, so they are needles too.
_MARKS_IN_TEXT = (b"\\_", b"\\-", b"\\.", b"\\/", b"\x1b[")
_MARKS_IN_JSON = (b"\\\\_", b"\\\\-", b"\\\\.", b"\\\\/", b"\\u001b", b"\\u001B")
_MARK_INSIDE_A_WORD = r"""
    (?<=[\w:.-])
    (?: \\{1,2}[_./-] | (?: (?:\x1b|\\u001[bB]) \[ [0-9;:]{0,64} [mK] ){1,4} )
    [\w\\:./-]{2}
"""
_ALL_RULES = Rule(anchors=(), find=lambda text, _: find_secrets(text), gate=_MARK_INSIDE_A_WORD)
# Every response counts its `input_tokens`. The rules pass those over, but this is quicker.
_FOLLOWERS = {b"oken": Followers(range(256)) - {ord("s")}}

_AFTER_KEY = re.compile(r'":[ ]?\[?"?')
_BETWEEN_STRINGS = re.compile(r'"[\]},\[{ ]*"?')
_UNICODE_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
# Control characters, which JSON never holds unescaped, stand in while a window is unescaped.
_BACKSLASH, _QUOTE, _ANCHOR = "\x01", "\x02", "\x03"

_WORTH_WORKERS = (
    30_000_000  # bytes. Fewer are scanned before workers would have paid for their start
)

_Unescape = Callable[[str], str]


def scan_for_candidates(files: Sequence[Target]) -> Generator[Iterator[Span], None, None]:
    """As `Scanner.scan`. Most of the time goes to the rules, so threads would not help."""
    if sum(file.size - file.start for file in files) < _WORTH_WORKERS:
        return _scanner().scan(files)
    from claude_tui.index.workers import map_in_workers

    return _scanner().scan(files, partial(map_in_workers, _scan_bundle))


def _scan_bundle(bundle: Bundle) -> BundleSpans:
    return _scanner().scan_bundle(bundle)


@cache
def _scanner() -> Scanner:
    anchors = [anchor.encode() for anchor in ANCHORS]
    in_json = Finder([*anchors, *_MARKS_IN_JSON], partial(_is_candidate, _as_fields), _FOLLOWERS)
    in_text = Finder([*anchors, *_MARKS_IN_TEXT], partial(_is_candidate, str), _FOLLOWERS)
    return Scanner(in_json, in_text, LONGEST_SECRET, exact=True)


def _is_candidate(unescape: _Unescape, data: memoryview, needle: int, position: int) -> bool:
    """Whether a rule finds a secret at a needle in the raw bytes of a file."""
    for rule, gate in _gated_rules(needle):
        if gate.match(data, position):
            # Escapes make raw text longer than what it stands for.
            before = data[max(0, position - LEAD * 3 // 2) : position]
            after = data[position : position + rule.reach * 3 // 2]
            if _finds_secret(rule, unescape, bytes(before), bytes(after)):
                return True
    return False


@cache
def _gated_rules(needle: int) -> list[tuple[Rule, re.Pattern[bytes]]]:
    rules = rules_at(ANCHORS[needle]) if needle < len(ANCHORS) else [_ALL_RULES]
    return [(rule, re.compile(rule.gate.encode(), re.VERBOSE)) for rule in rules]


@lru_cache(maxsize=2048)  # a tool's result is written twice, and files are read again and again
def _finds_secret(rule: Rule, unescape: _Unescape, before: bytes, after: bytes) -> bool:
    lead = before.decode(errors="replace").replace(_ANCHOR, " ")
    window = plain(unescape(lead + _ANCHOR + after.decode(errors="replace")))
    lead, _, rest = window.partition(_ANCHOR)
    return any(rule.find(lead + rest, len(lead)))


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
