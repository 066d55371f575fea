"""The one sanitiser. Store text that has passed it cannot command a terminal or reorder a line."""

import re

# C0 without tab and newline, DEL, C1, bidi controls, the Unicode line breaks, and surrogates.
_BEYOND_C0 = "\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
# Left for `re` to compile on first use: they are slow to build, and most commands need neither.
_UNSAFE = f"[\x00-\x08\x0b-\x1f{_BEYOND_C0}]"
_UNSAFE_IN_JSON = f"[{_BEYOND_C0}]"
_CONTROL_PICTURES = 0x2400


def _picture(match: re.Match[str]) -> str:
    point = ord(match[0])
    if point < 0x20:
        return chr(_CONTROL_PICTURES + point)
    return "\ufffd" if 0xD800 <= point <= 0xDFFF else f"<U+{point:04X}>"


def clean(text: str) -> str:
    """With a visible stand-in for each unsafe character. Tabs and newlines stay."""
    return text if text.isprintable() else re.sub(_UNSAFE, _picture, text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return text if text.isprintable() else " ".join(clean(text).split())


def _escape(match: re.Match[str]) -> str:
    return "\ufffd" if "\ud800" <= match[0] <= "\udfff" else f"\\u{ord(match[0]):04x}"


def clean_json(document: str) -> str:
    """The same JSON, with the unsafe characters that it may hold raw written as escapes."""
    if document.isascii() and "\x7f" not in document:
        return document
    return re.sub(_UNSAFE_IN_JSON, _escape, document)
