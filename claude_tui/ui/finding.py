"""Steps through the matches of terms in a flow."""

from collections.abc import Iterator

from claude_tui.search.folding import position_of
from claude_tui.ui.flow import Flow, Position


def matches_in(flow: Flow, item: int) -> Iterator[Position]:
    """The lines of an item that hold a match. Only pieces whose text has one are laid out."""
    for number, piece in enumerate(flow.pieces_of(item)):
        found = [at for term in flow.terms if (at := position_of(term, piece.text)) >= 0]
        if not found and piece.text:
            continue
        lines = flow.lines_of(item, number)
        marked = [n for n, line in enumerate(lines) if any("hit" in style for _, style in line)]
        if found and not marked:  # it is broken by wrapping or Markdown, so the line is a guess
            marked = [min(found) * len(lines) // len(piece.text)]
        yield from ((item, number, line) for line in marked)


def next_in(flow: Flow, item: int, after: Position | None, step: int) -> Position | None:
    """The next or previous match within an item; with no position, its first or last."""
    matches = matches_in(flow, item)
    if step > 0:
        return next((match for match in matches if after is None or match > after), None)
    return max((match for match in matches if after is None or match < after), default=None)


def neighbour(items: list[int], current: int, step: int) -> int | None:
    """The next of some sorted items after the current one, or the last before it."""
    beyond = (item for item in items[::step] if (item - current) * step > 0)
    return next(beyond, None)
