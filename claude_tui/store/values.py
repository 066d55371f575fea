"""Typed reads of JSON in which any field may be missing, null or of another type."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, TypeAlias

Json: TypeAlias = dict[str, Any]
JsonValue: TypeAlias = "dict[str, JsonValue] | list[JsonValue] | str | int | float | bool | None"

_LATEST_MOMENT = 2**32 - 1  # the index keeps times in 32 bits
_LARGEST_COUNT = 2**40  # so that sums of counts fit SQLite's integers
_NAME_LIMIT = 200
_SURROGATE = re.compile("[\ud800-\udfff]")
COLOUR_AFTER_ESC = r"\[[0-9;:]{0,64}[mK]"
_COLOUR = re.compile(f"\x1b{COLOUR_AFTER_ESC}")
_OPAQUE_KEYS = frozenset({"data", "base64", "signature", "encrypted_content"})


def text(value: object) -> str:
    return value if type(value) is str else ""


def plain(value: object) -> str:
    """A string without a terminal's colour codes."""
    string = text(value)
    return _COLOUR.sub("", string) if "\x1b" in string else string


def name(value: object) -> str:
    """A string that serves as an identifier, so is bounded."""
    return value[:_NAME_LIMIT] if type(value) is str else ""


def mapping(value: object) -> Json:
    return value if type(value) is dict else {}


def sequence(value: object) -> list[Any]:
    return value if type(value) is list else []


def mappings(value: object) -> list[Json]:
    return [item for item in sequence(value) if type(item) is dict]


def number(value: object) -> float | None:
    if type(value) is int or type(value) is float:
        return value if 0 <= value < _LARGEST_COUNT else None
    return None


def count(value: object) -> int:
    if type(value) is int:
        return value if 0 <= value < _LARGEST_COUNT else 0
    return int(number(value) or 0)


def moment(value: object) -> float:
    """Seconds since the epoch, from ISO 8601 or milliseconds; 0 if it is neither."""
    try:
        if type(value) is str:
            seconds = datetime.fromisoformat(value).timestamp()
        elif type(value) is int or type(value) is float:
            seconds = value / 1000
        else:
            return 0
    except (ValueError, OverflowError, OSError):
        return 0
    return seconds if 0 < seconds < _LATEST_MOMENT else 0


def leaves(value: object) -> Iterator[tuple[str, object]]:
    """Each scalar with its nearest key, in order. Not recursive: records nest 1,024 deep."""
    pending: list[tuple[str, object]] = [("", value)]
    while pending:
        key, item = pending.pop()
        if type(item) is dict:
            pending += reversed(item.items())
        elif type(item) is list:
            pending += ((key, child) for child in reversed(item))
        else:
            yield key, item


def _is_readable(key: str, value: object) -> bool:
    if type(value) is str and key in _OPAQUE_KEYS:
        return not re.fullmatch(r"[A-Za-z0-9+/=]{16,}", value[:200])
    return value is not None


def values_text(value: object) -> str:
    """The strings and whole numbers in a value, a line each: no keys, and no base64."""
    found = (str(v) for k, v in leaves(value) if type(v) in (str, int) and _is_readable(k, v))
    return "\n".join(found)


def fields_text(value: object) -> str:
    """As `values_text`, but for reading: each scalar after its key."""
    return "\n".join(
        f"{key}{': ' * bool(key)}{item if type(item) is str else json.dumps(item)}"
        for key, item in leaves(value)
        if _is_readable(key, item)
    )


def without_surrogates(value: Any) -> Any:
    """The same JSON with U+FFFD for each lone surrogate, which no encoder accepts."""
    return json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))


def jq_step(key: str | int) -> str:
    """One step of a jq path."""
    is_plain = isinstance(key, str) and key.isascii() and key.isidentifier()
    return f".{key}" if is_plain else f"[{json.dumps(key, ensure_ascii=False)}]"
