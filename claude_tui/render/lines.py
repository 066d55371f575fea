"""Styled lines, and fitting them to a width. `fit` and `wrap` sanitise all that passes them.

A line is a list of (text, style). A style is a few words, such as `bold accent`, which the screen
and the commands each turn into their own colours.
"""

from collections.abc import Callable, Iterable
from functools import cache

from claude_tui.render.sanitise import clean, one_line

Span = tuple[str, str]
Line = list[Span]
UNBOUNDED = 1 << 20  # the width of a pipe
ELLIPSIS = "…"
_TAB = 4


def drawing_width(width: int) -> int:
    """For rules and charts, which would fill any width."""
    return 100 if width == UNBOUNDED else width


@cache
def _measures() -> tuple[Callable[[str], int], Callable[[str, int], list[str]]]:
    """Loaded late, because a quick command with plain output has no need of them."""
    from rich.cells import cell_len, chop_cells

    return cell_len, chop_cells


def cells(text: str) -> int:
    return len(text) if text.isascii() else _measures()[0](text)


def text_of(line: Line) -> str:
    return "".join([text for text, _ in line])


def width_of(line: Line) -> int:
    return sum([cells(text) for text, _ in line])


def as_line(content: str | Line, style: str = "") -> Line:
    return [(content, style)] if isinstance(content, str) else content


def styled(line: Line, style: str) -> Line:
    """With a style laid over each span's own."""
    return [(text, f"{own} {style}") for text, own in line]


def joined(lines: Iterable[Line], separator: Span) -> Line:
    return [span for line in lines if line for span in (separator, *line)][1:]


def _fitting(text: str, width: int) -> int:
    """How many characters from the start of the text fit."""
    head = text[: 4 * width + 8]
    if head.isascii() or width < 1:
        return max(0, min(width, len(text)))
    first = next(iter(_measures()[1](head, width)), "")
    return len(first) if cells(first) <= width else 0


def cut(line: Line, start: int, stop: int) -> Line:
    """By character positions."""
    kept, position = [], 0
    for text, style in line:
        if position < stop and position + len(text) > start:
            kept.append((text[max(0, start - position) : stop - position], style))
        position += len(text)
    return kept


def restyled(line: Line, start: int, stop: int, style: str) -> Line:
    return cut(line, 0, start) + styled(cut(line, start, stop), style) + cut(line, stop, 1 << 30)


def sanitised(line: Line, limit: int | None = None) -> Line:
    """Safe, and without line breaks."""
    return [(one_line(text[:limit]), style) for text, style in line]


def clipped(content: str | Line, width: int, middle: bool = False) -> Line:
    """On one line of at most that width, with an ellipsis where it was cut."""
    line = sanitised(as_line(content), None if middle else 8 * width + 400)
    if width_of(line) <= width or width < 1:
        return line if width > 0 else []
    text = text_of(line)
    tail = _fitting(text[::-1], (width - 1) * 2 // 3) if middle else 0
    end = cut(line, len(text) - tail, len(text))
    start = cut(line, 0, _fitting(text, width - 1 - width_of(end)))
    return [*start, (ELLIPSIS, (start or line)[-1][1]), *end]


def fit(content: str | Line, width: int, right: bool = False, middle: bool = False) -> Line:
    """Clipped or padded to exactly that width."""
    if (
        type(content) is str
        and len(content) <= width
        and content.isascii()
        and content.isprintable()
    ):
        return [(content.rjust(width) if right else content.ljust(width), "")]  # as most cells are
    line = clipped(content, width, middle)
    padding = [(" " * room, "")] if (room := width - width_of(line)) > 0 else []
    return padding + line if right else line + padding


def spread(left: Line, right: Line, width: int) -> Line:
    """One part at each end. The left one gives way."""
    right = clipped(right, width)
    room = width - width_of(right)
    return fit(left, room - 1) + [(" ", "")] * (room > 0) + right


def split_lines(line: Line) -> list[Line]:
    lines: list[Line] = [[]]
    for text, style in line:
        first, *rest = text.split("\n")
        lines[-1].append((first, style))
        lines += ([(piece, style)] for piece in rest)
    return lines


def wrap(content: str | Line, width: int, style: str = "") -> list[Line]:
    """Broken at newlines and between words."""
    width, wrapped = max(width, 2), []
    safe = [(clean(text).expandtabs(_TAB), own) for text, own in as_line(content, style)]
    for line in split_lines(safe):
        text, start = text_of(line), 0
        if cells(text) <= width:
            wrapped.append(line)
            continue
        while start < len(text):
            stop = after = start + max(1, _fitting(text[start : start + 4 * width + 8], width))
            if (
                stop < len(text)
                and (space := text.rfind(" ", start + width // 3, stop + 1)) > start
            ):
                stop, after = space, space + 1
            wrapped.append(cut(line, start, stop))
            start = after
    return wrapped


def hanging(lines: list[Line], first: Line, rest: Line | None = None) -> list[Line]:
    """With one prefix on the first line and another, blank by default, on the others."""
    rest = [(" " * width_of(first), "")] if rest is None else rest
    return [(rest if number else first) + line for number, line in enumerate(lines)]
