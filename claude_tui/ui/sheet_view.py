"""Scrolls the sections of a sheet, with a cursor on the rows of its tables."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from claude_tui.render.lines import Line, fit, styled
from claude_tui.render.sheet import Column, Layout, Place, Section, Sort, Table
from claude_tui.ui.keys import key
from claude_tui.ui.viewport import Viewport

_LEAP = 3  # lines that one key scrolls through text between tables


class Bookmark(NamedTuple):
    row: tuple[str, Hashable] | None = None
    y: int = 0  # of the cursor on the screen
    top: int = 0


def _ignore(*_: object) -> None:
    pass


class SheetView(Viewport):
    ALLOW_SELECT = False
    BINDINGS = [
        key("enter", "choose", "Open what is behind the row", "open"),
        key("down,j", "move(1)", "Next or previous row"),
        key("up,k", "move(-1)", ""),
        key("pagedown,ctrl+d", "page(1)", "Next or previous page"),
        key("pageup,ctrl+u", "page(-1)", ""),
        key("home,g", "edge(-1)", "Top or end"),
        key("end,G", "edge(1)", ""),
        key("s", "sort", "Sort by the next column, or click its heading", "sort"),
        key("S", "reverse", "Reverse the order"),
    ]

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.when_chosen: Callable[[Place], None] = _ignore
        self.when_moved: Callable[[], None] = _ignore
        self.when_sorted: Callable[[str, Sort], None] = _ignore
        self.keeps_cursor = False  # it shows its cursor even without the focus
        self.shows_cursor = True  # else it is only text to scroll
        self._sections: Sequence[Section] = ()
        self._layout = Layout((), 0)
        self._cursor = self._top = 0
        self._is_touched = False

    @property
    def place(self) -> Place | None:
        return self._layout.place(self._cursor) if self.shows_cursor else None

    @property
    def bookmark(self) -> Bookmark:
        place = self.place if self._is_touched or self.is_active else None
        return Bookmark(place.identity if place else None, self._cursor - self._top, self._top)

    @property
    def lines_below(self) -> int:
        return len(self._layout) - self._top - self.room.height

    def show(self, sections: Sequence[Section], bookmark: Bookmark | None = None) -> None:
        """Without a bookmark, the cursor stays on its row and that row where it is."""
        self._sections = sections
        self._lay_out(bookmark)
        self.redraw()

    def _lay_out(self, given: Bookmark | None) -> None:
        mark, was_on = given or self.bookmark, self.place
        self._layout = layout = Layout(self._sections, self.room.width)
        self._is_touched = mark.row is not None
        place = None if given or not was_on else layout.place(self._cursor)
        line = self._cursor if place and place.identity == mark.row else None
        if line is None and mark.row:
            line = layout.line_of(mark.row)
        if line is None:
            self._top = mark.top
            self._cursor = self._nearest(mark.top + mark.y if mark.row else 0, 1)
        else:
            stays_at_top = mark.top == 0 and line < self.room.height
            self._top, self._cursor = 0 if stays_at_top else line - mark.y, line

    def _nearest(self, line: int, direction: int) -> int:
        """The first row from a line on in one direction, or else the last one before it."""
        rows = self._layout.row_ranges()[::direction]
        for span in rows:
            if line in span or (span[0] - line) * direction > 0:
                return min(max(line, span[0]), span[-1])
        return rows[-1][::direction][-1] if rows else 0

    def frame(self) -> list[Line]:
        width, height = self.room
        if self._layout.width != width:
            self._lay_out(None)
            if self._is_touched:
                self._reveal()
        layout = self._layout
        self._top = max(0, min(self._top, len(layout) - height))
        lines = []
        for number in range(self._top, min(len(layout), self._top + height)):
            is_hidden = number == self._top != self._cursor and layout.place(number)
            line = [(" ", ""), *((is_hidden and layout.header_over(number)) or layout.line(number))]
            if number == self._cursor and self.place and (self.is_active or self.keeps_cursor):
                line = styled(fit(line, width + 2), "cursor" if self.is_active else "resting")
            lines.append(line)
        return lines

    def extent(self) -> tuple[float, float] | None:
        total, height = len(self._layout), self.room.height
        return (self._top / (total - height), height / total) if total > height else None

    def _reveal(self) -> None:
        height = self.room.height
        self._top = min(max(self._top, self._cursor - height + 1), self._cursor - (height > 2))

    def _go(self, line: int) -> None:
        self._is_touched, self._cursor = True, line
        self._reveal()
        self.redraw()
        self.when_moved()

    def go_to(self, row: tuple[str, Hashable]) -> bool:
        if (line := self._layout.line_of(row)) is not None:
            self._is_touched, self._cursor = True, line
            self.once_sized(self._reveal)
        return line is not None

    def action_move(self, direction: int) -> None:
        target = self._nearest(self._cursor + direction, direction)
        reach = range(self._top - _LEAP, self._top + self.room.height + _LEAP)
        is_near = target in reach or self._cursor not in reach
        if self.place and (target - self._cursor) * direction > 0 and is_near:
            self._go(target)
        else:
            self.nudge(direction * _LEAP)

    def action_page(self, direction: int) -> None:
        step = direction * max(1, self.room.height - 2)
        self._top = top = max(0, min(self._top + step, len(self._layout) - self.room.height))
        self._rest_on(self._nearest(self._cursor + step, direction), top)

    def action_edge(self, direction: int) -> None:
        line = 0 if direction < 0 else len(self._layout) - 1
        self._rest_on(self._nearest(line, -direction), max(0, line - self.room.height + 1))

    def _rest_on(self, cursor: int, top: int) -> None:
        self._is_touched, self._cursor, self._top = True, cursor, top
        self.redraw()
        self.when_moved()

    def nudge(self, lines: int) -> None:
        self._top += lines
        self.redraw()

    def seek(self, fraction: float) -> None:
        self._top = round(fraction * (len(self._layout) - self.room.height))
        self.redraw()

    def clicked(self, x: int, y: int, is_double: bool) -> None:
        if not 0 <= (line := self._top + y) < len(self._layout):
            return
        is_under_header = y == 0 and line != self._cursor and self._layout.header_over(line)
        if self._layout.place(line) and not is_under_header:
            self._go(line)
            if is_double:
                self.action_choose()
        elif (found := self._layout.column_at(line, x)) and found[1].order:
            self._sort_by(*found)

    def action_choose(self) -> None:
        if place := self.place:
            self._is_touched = True
            self.when_chosen(place)

    def _sort_by(self, table: Table[Any], column: Column[Any]) -> None:
        is_same = table.sort and table.sort.column == column.title
        descending = not table.sort.descending if table.sort and is_same else column.right
        self.when_sorted(table.name, Sort(column.title, descending))

    def _sortable(self) -> list[Column[Any]]:
        shown = place.table.arranged(self._layout.width) if (place := self.place) else ()
        return [column for column, _ in shown if column.order and column.title]

    def action_sort(self) -> None:
        if (place := self.place) and (columns := self._sortable()):
            titles, sort = [column.title for column in columns], place.table.sort
            after = titles.index(sort.column) + 1 if sort and sort.column in titles else 0
            self._sort_by(place.table, columns[after % len(columns)])

    def action_reverse(self) -> None:
        if (place := self.place) and (sort := place.table.sort):
            self.when_sorted(place.table.name, sort._replace(descending=not sort.descending))

    def offers(self, action: str) -> bool:
        return bool(self._sortable()) if action == "sort" else self.place is not None
