"""Searches text as a reader sees it, without escapes, emphasis or colour codes."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from claude_tui.secret_rules.patterns import compiled
from claude_tui.secret_rules.secret import Secret

COLOUR = r"\x1b\[[0-9;:]{0,64}[mK]"
# What a program adds when it prints a key: `ghp\_…`, `https:\/\/…`.
ESCAPES = rf"\\(?=[_./-]) | {COLOUR}"
# What Markdown and a terminal do not draw. An entity becomes its character.
# Each choice starts with a plain character, which lets `re` skip quickly to the next one.
MARKUP = rf"""
      \\(?P<escaped>[!-/:-@\[-`{{-~])
    | &(?P<entity> \#?\w{{2,8}}; )
    | \*[*`]* | `[*`]* | ~~
    | _(?<![^\s("']_)_* | __{{0,2}}(?![^\s)"'.,:;!?])       # before or after a word, not inside
    | \u00ad | \u200b | \u200c | \u200d | \u2060 | \ufeff   # characters without width
    | {COLOUR}
"""


def find_without(
    marks: str, find: Callable[[str], Iterable[Secret]], text: str
) -> Iterator[Secret]:
    """What `find` sees once the marks are gone, at its positions in the text as written."""
    pattern = compiled(marks)
    seen = pattern.sub(_drawn, text)
    if seen == text:
        return
    secrets = list(find(seen))
    if not secrets:
        return
    positions = _Positions(pattern.finditer(text))
    for secret in secrets:
        yield secret._replace(
            start=positions.start_of(secret.start), end=positions.end_of(secret.end - 1)
        )


def without_markup(text: str) -> str:
    return compiled(MARKUP).sub(_drawn, text)


def _drawn(mark: re.Match[str]) -> str:
    if mark.lastgroup == "escaped":
        return mark["escaped"]
    if mark.lastgroup == "entity":
        from html import unescape  # its table of entities is slow to load

        return unescape(mark[0])
    return ""


class _Positions:
    """Leads from a character of the text without marks back to the text as written."""

    def __init__(self, marks: Iterable[re.Match[str]]) -> None:
        self._starts = [0]  # where each stretch begins once the marks are gone
        self._written = [0]  # and where it begins as written
        for mark in marks:
            start = self._starts[-1] + mark.start() - self._written[-1]
            self._starts += [start, start + len(_drawn(mark))]
            self._written += [mark.start(), mark.end()]

    def start_of(self, position: int) -> int:
        stretch = bisect_right(self._starts, position) - 1
        return self._written[stretch] + position - self._starts[stretch]

    def end_of(self, position: int) -> int:
        following = bisect_right(self._starts, position)
        if self._starts[following : following + 1] == [position + 1]:
            return self._written[following]
        return self.start_of(position) + 1
