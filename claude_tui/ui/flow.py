"""Scrolls items of unknown height. A position is (item, piece, line), never a line number.

So opening and jumping cost the same at any size, and only what is visible is read and laid out.
"""

from collections import OrderedDict, deque
from collections.abc import Iterator
from itertools import islice

from claude_tui.render.hits import highlighted
from claude_tui.render.lines import Line
from claude_tui.render.pieces import GAP, Piece
from claude_tui.ui.keys import key
from claude_tui.ui.viewport import Viewport

Position = tuple[int, int, int]
LAST = 1 << 60
_CACHED_ITEMS, _CACHED_PIECES = 128, 200
_LEAP = 3  # lines that an arrow key scrolls within a long item
_HEADROOM = 2


class Flow(Viewport):
    BINDINGS = [
        key("down", "step(1)", "Next or previous item, scrolling through a long one"),
        key("up", "step(-1)", ""),
        key("j", "line(1)", "Scroll by a line"),
        key("k", "line(-1)", ""),
        key("J", "item(1)", "Jump by an item"),
        key("K", "item(-1)", ""),
        key("pagedown,space,ctrl+d", "page(1)", "Scroll by a page"),
        key("pageup,b,ctrl+u", "page(-1)", ""),
        key("home,g", "top", "Top or end"),
        key("end,G", "end", ""),
    ]
    has_cursor = True

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.top: Position = (0, 0, 0)
        self.cursor = 0
        self.is_following = False  # the end stays in view
        self.terms: tuple[str, ...] = ()  # folded, and highlighted
        self._shown: list[Position] = []
        self._pieces: OrderedDict[int, list[Piece]] = OrderedDict()
        self._lines: OrderedDict[tuple[int, int], list[Line]] = OrderedDict()
        self._width = 0

    @property
    def count(self) -> int:
        raise NotImplementedError

    def build(self, item: int) -> list[Piece]:
        raise NotImplementedError

    def is_shown(self, item: int) -> bool:
        return True

    def when_empty(self) -> list[Line]:
        return []

    def moved(self) -> None:
        """The user has scrolled or chosen another item."""

    def forget(self, items: set[int] | None = None) -> None:
        """Build these items again, or all."""
        for item in self._pieces.keys() & items if items is not None else list(self._pieces):
            del self._pieces[item]
        for place in [place for place in self._lines if items is None or place[0] in items]:
            del self._lines[place]

    def pieces_of(self, item: int) -> list[Piece]:
        if item not in self._pieces:
            self._pieces[item] = self.build(item)
            if len(self._pieces) > _CACHED_ITEMS:
                self._pieces.popitem(last=False)
        self._pieces.move_to_end(item)
        return self._pieces[item]

    def lines_of(self, item: int, piece: int) -> list[Line]:
        if self._width != self.room.width:
            self._width = self.room.width
            self._lines.clear()
        if (item, piece) not in self._lines:
            self._lines[item, piece] = self._marked(self.pieces_of(item)[piece].draw(self._width))
            if len(self._lines) > _CACHED_PIECES:
                self._lines.popitem(last=False)
        self._lines.move_to_end((item, piece))
        return self._lines[item, piece]

    def _marked(self, lines: list[Line]) -> list[Line]:
        return [highlighted(line, self.terms) for line in lines] if self.terms else lines

    def walk(self, start: Position, step: int) -> Iterator[Position]:
        """Every line from a position on, in either direction."""

        def onward(first: int, length: int) -> range:
            return range(first, length) if step > 0 else range(min(first, length - 1), -1, -1)

        edge = 0 if step > 0 else LAST
        for item in filter(self.is_shown, onward(start[0], self.count)):
            is_first = item == start[0]
            for piece in onward(start[1] if is_first else edge, len(self.pieces_of(item))):
                first = start[2] if is_first and piece == start[1] else edge
                yield from (
                    (item, piece, n) for n in onward(first, len(self.lines_of(item, piece)))
                )

    def away(self, start: Position, lines: int) -> Position:
        """So many lines on or back, or as far as there are."""
        reached = deque(islice(self.walk(start, 1 if lines > 0 else -1), abs(lines) + 1), 1)
        return reached[0] if reached else start

    def _is_gap(self, position: Position) -> bool:
        return position[1] == 0 and self.pieces_of(position[0])[0] is GAP

    def _settle(self) -> None:
        height = self.room.height
        shown = [] if self.is_following else list(islice(self.walk(self.top, 1), height))
        if len(shown) < height:
            shown = list(islice(self.walk((LAST, LAST, LAST), -1), height))[::-1]
        self._shown, self.top = shown, shown[0] if shown else (0, 0, 0)
        if items := [position[0] for position in shown if not self._is_gap(position)]:
            wanted = items[-1] if self.is_following else self.cursor
            self.cursor = min(items, key=lambda item: abs(item - wanted))

    def frame(self) -> list[Line]:
        self._settle()
        bar = ("▌", "accent" if self.is_active else "faint")
        lines = []
        for item, piece, number in self._shown:
            has_bar = self.has_cursor and item == self.cursor and not self._is_gap((item, piece, 0))
            lines.append([bar if has_bar else (" ", ""), *self.lines_of(item, piece)[number]])
        return lines or self.when_empty()

    def is_at_edge(self, step: int) -> bool:
        return not self._shown or self.away(end := self._shown[-(step > 0)], step) == end

    def extent(self) -> tuple[float, float] | None:
        at_top, at_end = self.is_at_edge(-1), self.is_following or self.is_at_edge(1)
        if at_top and at_end:
            return None
        first, last = (
            item + (piece + line / len(self.lines_of(item, piece))) / len(self.pieces_of(item))
            for item, piece, line in (self._shown[0], self._shown[-1])
        )
        share = min(0.9, (last - first) / self.count)
        return 1 if at_end else min(1, first / self.count / (1 - share)), share

    def update(self, follow: bool = False) -> None:
        self.is_following = follow
        if self.text_selection:
            self.screen.clear_selection()  # it is of the screen's lines, which now change
        self._settle()
        self.redraw()
        self.moved()

    def nudge(self, lines: int) -> None:
        was_at_edge = self.is_at_edge(lines)
        self.top, self.is_following = self.away(self.top, lines), False
        self._settle()
        if was_at_edge:
            self.cursor = self._neighbour(1 if lines > 0 else -1)
        self.update(
            follow=lines > 0 and self.is_at_edge(1) and (not was_at_edge or self._is_on_last())
        )

    def _is_on_last(self) -> bool:
        return self._neighbour(1) == self.cursor

    def seek(self, fraction: float) -> None:
        item, within = divmod(fraction * self.count, 1)
        pieces = len(self.pieces_of(int(item))) if item < self.count else 0
        self.top = int(item), int(within * pieces), 0
        self.update(follow=fraction == 1)

    def clicked(self, x: int, y: int, is_double: bool) -> None:
        if y < len(self._shown):
            self.cursor = self._shown[y][0]
            self.update()

    def _neighbour(self, step: int) -> int:
        beyond = (self.cursor + 1, 0, 0) if step > 0 else (self.cursor - 1, LAST, LAST)
        return next((position[0] for position in self.walk(beyond, step)), self.cursor)

    def reveal(self, position: Position, headroom: int = _HEADROOM) -> None:
        """Choose an item, and scroll only if that line of it is not well in view."""
        self.cursor, self.is_following = position[0], False
        self._settle()
        if position not in self._shown[: max(1, len(self._shown) - _HEADROOM)]:
            self.top = self.away(position, -headroom)
        self.cursor = position[0]

    def action_step(self, step: int) -> None:
        self.is_following = False
        edge = self._shown[-(step > 0)] if self._shown else self.top
        beyond = self.away(edge, step)
        if not self.has_cursor or (
            beyond != edge and beyond[0] == self.cursor and not self._is_gap(beyond)
        ):
            self.nudge(step * (_LEAP if self.has_cursor else 1))
            return
        target = self._neighbour(step)
        near = (target, 0, 0) if step > 0 else (target, LAST, LAST)
        own = [
            position for position in islice(self.walk(near, step), _LEAP) if position[0] == target
        ]
        if own and own[-1] not in self._shown:
            self.top = self.away(own[-1], 1 - self.room.height) if step > 0 else own[-1]
        self.cursor = target
        self._settle()
        self.update(follow=step > 0 and self._is_on_last() and self.is_at_edge(1))

    def action_line(self, step: int) -> None:
        self.nudge(step)

    def action_item(self, step: int) -> None:
        self.reveal((self._neighbour(step), 0, 0))
        self.update()

    def action_page(self, step: int) -> None:
        self.nudge(step * max(1, self.room.height - 1))

    def action_top(self) -> None:
        self.top, self.cursor = (0, 0, 0), 0
        self.update()

    def action_end(self) -> None:
        self.update(follow=True)
