"""Results go to stdout, and progress and notices to stderr."""

import os
import sys
import time
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

import orjson

from claude_tui.render.sanitise import clean, clean_json

if TYPE_CHECKING:
    from claude_tui.render.lines import Line
    from claude_tui.render.sheet import Section, Sheet

_WIDEST_PROSE = 100
_QUIET = 0.2  # seconds before progress shows


class PipeClosed(SystemExit):
    """Ends a command quietly. Whatever is written afterwards goes nowhere."""


def write(text: str, flush: bool = False) -> None:
    try:
        sys.stdout.write(text)
        if flush:
            sys.stdout.flush()
    except BrokenPipeError:  # click would exit with 1, but a closed pipe is no failure
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise PipeClosed(0) from None


def tell(notice: str) -> None:
    print(clean(notice), file=sys.stderr)


def json_line(value: object) -> str:
    try:
        document = orjson.dumps(value).decode()
    except orjson.JSONEncodeError:  # a file name that is not UTF-8, or very deep nesting
        import json

        document = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return clean_json(document) + "\n"


def print_json(*values: object) -> None:
    write("".join(map(json_line, values)))


def problems_json(problems: Iterable[tuple[str, str]]) -> list[dict[str, str]]:
    return [{"file": path, "reason": why} for path, why in problems]


@cache
def has_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def _coloured(text: str, words: str) -> str:
    from rich.style import Style

    from claude_tui.render.terminal_colours import TERMINAL_STYLES

    return Style.parse(" ".join(TERMINAL_STYLES.get(word, "") for word in words.split())).render(
        text
    )


def _text(line: "Line") -> str:
    spans = (_coloured(text, style) if style and has_colour() else text for text, style in line)
    return "".join(spans).rstrip() + "\n"


def print_lines(lines: Iterable["Line"]) -> None:
    for line in lines:
        write(_text(line))


def print_sections(sections: Sequence["Section"]) -> None:
    """On a terminal they fit its width. Into a pipe, no column is cut or left out."""
    from claude_tui.render.lines import UNBOUNDED
    from claude_tui.render.sheet import Layout, Table

    screen = os.get_terminal_size(sys.stdout.fileno()).columns if sys.stdout.isatty() else 0
    for section in sections:
        width = min(screen, _WIDEST_PROSE) or UNBOUNDED
        if isinstance(section, Table) and section.rows:
            natural = section.natural()
            width = screen or UNBOUNDED
            section = natural if sum(c.width + 2 for c in natural.columns) <= width else section
        layout = Layout([section], width)
        print_lines(map(layout.line, range(len(layout))))


def print_sheet(sheet: "Sheet") -> None:
    print_sections(sheet.in_one_column)


class ProgressLine:
    """A percentage on a terminal, for work that turns out to be long."""

    def __init__(self, doing: str) -> None:
        self._doing, self._due, self._is_shown = doing, time.monotonic() + _QUIET, False

    def __call__(self, done: int, total: int) -> None:
        if time.monotonic() >= self._due and total and sys.stderr.isatty():
            print(f"\r{self._doing} {done / total:.0%}", end="", file=sys.stderr, flush=True)
            self._due, self._is_shown = time.monotonic() + _QUIET / 2, True

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_shown:
            print("\r" + " " * (len(self._doing) + 5) + "\r", end="", file=sys.stderr, flush=True)
