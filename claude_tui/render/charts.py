"""Charts of block characters, each with its scale."""

from collections.abc import Callable, Collection, Sequence
from math import ceil

from claude_tui.render.lines import Line, drawing_width, fit, spread

_EIGHTHS_UP = " ▁▂▃▄▅▆▇█"
_WIDEST_COLUMN = 5


def bar(value: float, largest: float, width: int) -> Line:
    halves = min(ceil(2 * width * value / largest), 2 * width) if largest > 0 else 0
    return [("━" * (halves // 2) + "╸" * (halves % 2), "accent")]


def columns(
    values: Sequence[float],
    ends: tuple[str, str],
    label: Callable[[float], str],
    width: int,
    height: int = 4,
    marked: Collection[int] = (),
) -> list[Line]:
    """One column for each value. Where they do not fit, neighbours show as their largest."""
    width, largest = drawing_width(width), max(values, default=0)
    scale = label(largest)
    room = max(1, width - len(scale) - 2)
    group = ceil(len(values) / room) or 1
    shown = [max(values[start : start + group]) for start in range(0, len(values), group)]
    step = min(_WIDEST_COLUMN, max(1, room // max(1, len(shown))))
    lines: list[Line] = []
    for level in reversed(range(height)):
        heights = (
            ceil(8 * height * value / largest) - 8 * level if largest else 0 for value in shown
        )
        blocks = (_EIGHTHS_UP[min(max(eighths, 0), 8)] for eighths in heights)
        drawn = "".join((block * max(1, step - 1)).ljust(step) for block in blocks)
        axis = f"{scale} ┤" if level == height - 1 else " " * len(scale) + " │"
        lines.append([(axis, "muted"), (drawn, "accent")])
    marks = {position // group for position in marked}
    base = "".join(("▲" if n in marks else "─").ljust(step, "─") for n in range(len(shown)))
    span = min(room, max(len(base), len(ends[0]) + len(ends[1]) + 2))
    lines.append([("0 └".rjust(len(scale) + 2) + base.ljust(span, "─"), "muted")])
    lines.append(
        [(" " * (len(scale) + 2), ""), *spread([(ends[0], "muted")], [(ends[1], "muted")], span)]
    )
    return [fit(line, width) for line in lines]
