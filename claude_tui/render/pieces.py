"""Text of any length as small pieces, so that only what is on the screen is ever laid out."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from claude_tui.render.highlight import Highlighted
from claude_tui.render.lines import Line, hanging, styled, width_of, wrap
from claude_tui.render.markdown import markdown_chunks, markdown_lines
from claude_tui.render.sanitise import clean
from claude_tui.store.tools import Form, Panel

_PIECE = 2000  # characters
_PIECE_LINES = 24
_CODE_RUN = 24_000  # characters that are highlighted as one, which keeps long strings in step
_LARGEST_MARKDOWN = 30_000  # a single block beyond this is shown as it was written
_NUMBERED = re.compile(r" *(\d+)[\t→]")
_HUNK = re.compile(r"@@ -(\d+),\d+ \+(\d+)")
_TEXT_STYLES = {Form.FAILURE: "bad", Form.OUTPUT: "soft"}


class Piece(NamedTuple):
    text: str  # for finding
    draw: Callable[[int], list[Line]]  # of the width


GAP = Piece("", lambda width: [[]])


def _slices(text: str, size: int) -> Iterator[tuple[int, int]]:
    """Cut at a newline, or else a space, where there is one."""
    start = 0
    while len(text) - start > size:
        stop = text.rfind("\n", start, start + size)
        stop = stop if stop > start else text.rfind(" ", start + size // 2, start + size)
        stop, after = (stop, stop + 1) if stop > start else (start + size, start + size)
        yield start, stop
        start = after
    yield start, len(text)


def text_pieces(text: str, style: str = "") -> list[Piece]:
    parts = (text[start:stop] for start, stop in _slices(text, _PIECE))
    return [Piece(part, partial(wrap, part, style=style)) for part in parts]


def markdown_pieces(text: str) -> list[Piece]:
    pieces: list[Piece] = []
    for chunk in markdown_chunks(clean(text), _PIECE // 2):
        pieces += [GAP] * bool(pieces)
        is_huge = len(chunk) > _LARGEST_MARKDOWN
        pieces += text_pieces(chunk) if is_huge else [Piece(chunk, partial(markdown_lines, chunk))]
    return pieces


class _CodeLine(NamedTuple):
    gutter: str
    code: str
    style: str = ""


def _listing(lines: list[str]) -> Iterator[_CodeLine]:
    for line in lines:
        number = _NUMBERED.match(line)
        yield _CodeLine(f"{number[1]:>4} ", line[number.end() :]) if number else _CodeLine("", line)


def _diff(lines: list[str]) -> Iterator[_CodeLine]:
    old = new = 0
    for position, line in enumerate(lines):
        if line.startswith("@@"):
            old, new = map(int, hunk.groups()) if (hunk := _HUNK.match(line)) else (0, 0)
            yield from [_CodeLine("   ⋮", "")] * bool(position)
            continue
        sign, number = line[:1] or " ", old if line[:1] == "-" else new
        gutter = f"{number:>4} {sign} " if old or new else f"{sign} "
        yield _CodeLine(gutter, line[1:], {"+": "added", "-": "removed"}.get(sign, ""))
        if old or new:
            old, new = old + (sign in " -"), new + (sign in " +")


def _draw_code(lines: list[_CodeLine], code: Highlighted, numbers: range, width: int) -> list[Line]:
    drawn: list[Line] = []
    for number in numbers:
        gutter, _, style = lines[number]
        mark = [(gutter, {"added": "good", "removed": "bad"}.get(style, "muted"))]
        for line in hanging(wrap(code[number], width - len(gutter)), mark):
            drawn.append(
                styled([*line, (" " * (width - width_of(line)), "")], style) if style else line
            )
    return drawn


def _code_pieces(panel: Panel) -> Iterator[Piece]:
    for start, stop in _slices(text := clean(panel.text).removesuffix("\n"), _CODE_RUN):
        raw = text[start:stop].split("\n")
        readers = {Form.LISTING: _listing, Form.DIFF: _diff}
        read = readers.get(panel.form, lambda lines: (_CodeLine("", line) for line in lines))
        lines = list(read(raw))
        code = Highlighted([line.code for line in lines], panel.language)
        for first in range(0, len(lines), _PIECE_LINES):
            numbers = range(len(lines))[first : first + _PIECE_LINES]
            source = "\n".join(lines[number].code for number in numbers)
            yield Piece(source, partial(_draw_code, lines, code, numbers))


def panel_pieces(panel: Panel) -> list[Piece]:
    if panel.form is Form.MARKDOWN:
        return markdown_pieces(panel.text)
    if panel.form in (Form.CODE, Form.LISTING, Form.DIFF):
        return list(_code_pieces(panel))
    style = "muted" if panel.language == "fields" else _TEXT_STYLES.get(panel.form, "")
    return text_pieces(panel.text.strip("\n"), style)


def _draw_prefixed(piece: Piece, first: Line, rest: Line, style: str, width: int) -> list[Line]:
    lines = hanging(piece.draw(width - width_of(first)), first, rest)
    if not style:
        return lines
    return [styled([*line, (" " * (width - width_of(line)), "")], style) for line in lines]


def prefixed(
    pieces: list[Piece], first: Line, rest: Line | None = None, style: str = ""
) -> list[Piece]:
    """With a mark on the first line and another on the rest, and a style across the whole width."""
    rest = [(" " * width_of(first), "")] if rest is None else rest
    return [
        Piece(piece.text, partial(_draw_prefixed, piece, rest if number else first, rest, style))
        for number, piece in enumerate(pieces)
    ]
