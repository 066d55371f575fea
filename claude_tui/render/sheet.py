"""A page of tables, charts and notes. A tab scrolls it and a command prints it."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate
from typing import Any, Generic, NamedTuple, TypeVar

from claude_tui.index.catalog import Scope
from claude_tui.render.lines import (
    Line,
    as_line,
    clipped,
    drawing_width,
    fit,
    hanging,
    styled,
    width_of,
    wrap,
)
from claude_tui.render.links import Link, Page

T = TypeVar("T")
_GAP = 2
_LEAST_FLEXIBLE = 16


class Column(NamedTuple, Generic[T]):
    title: str
    cell: Callable[[T], str | Line]
    width: int = 0  # 0 shares what is left
    right: bool = False
    order: Callable[[T], Any] | None = None
    spare: int = 0  # when there is no room, the highest goes first
    middle: bool = False  # cut in the middle, as paths are
    weight: int = 1
    widest: int = 300  # in output that no screen bounds


class Sort(NamedTuple):
    column: str
    descending: bool


class Table(NamedTuple, Generic[T]):
    name: str
    columns: Sequence[Column[T]]
    rows: Sequence[T]
    key: Callable[[T], Hashable]  # stays the same as data arrives
    link: Callable[[T], Link | None] = lambda row: None
    empty: str = ""  # why there are no rows
    sort: Sort | None = None
    sessions: Callable[[T], Sequence[str]] = lambda row: ()  # that keys act on
    copy: Callable[[T], str] | None = None
    detail: Callable[[T], str] = lambda row: ""  # for the chosen row, what a column has no room for
    position_of: Callable[[Hashable], int | None] | None = None  # for rows too many to look through
    scope: Callable[[T], Scope | None] = lambda row: None  # for a row that is a project, or all

    @property
    def has_header(self) -> bool:
        return any(column.title for column in self.columns)

    def sorted_by(self, sort: Sort | None) -> "Table[T]":
        order = next((c.order for c in self.columns if sort and c.title == sort.column), None)
        if not (sort and order):
            return self
        return self._replace(rows=sorted(self.rows, key=order, reverse=sort.descending), sort=sort)

    def find(self, key: Hashable) -> int | None:
        if self.position_of:
            return self.position_of(key)
        return next((number for number, row in enumerate(self.rows) if self.key(row) == key), None)

    def arranged(self, width: int) -> list[tuple[Column[T], int]]:
        """The columns that there is room for, each with its width."""
        shown = list(self.columns)
        while True:
            weights = sum(column.weight for column in shown if not column.width)
            room = width - sum(column.width + _GAP for column in shown) + _GAP
            sparest = max(shown, key=lambda column: column.spare)
            if room >= _LEAST_FLEXIBLE * weights or not sparest.spare:
                return [(c, c.width or max(2, room * c.weight // weights)) for c in shown]
            shown.remove(sparest)

    def natural(self) -> "Table[T]":
        """With each column as wide as its content, for output that no screen bounds."""
        rows = list(self.rows)
        columns = [(c if c.width else _measured(c, rows))._replace(spare=0) for c in self.columns]
        return self._replace(columns=columns, rows=rows)


def _measured(column: Column[T], rows: list[T]) -> Column[T]:
    """It remembers its cells, which are slow to make."""
    cells = {id(row): clipped(column.cell(row), column.widest, column.middle) for row in rows}
    width = max(len(column.title) + 2, *map(width_of, cells.values()))
    return column._replace(width=width, cell=lambda row: cells[id(row)])


Prose = Callable[[int], list[Line]]  # of the width
Section = Table[Any] | Prose


class Sheet(NamedTuple):
    title: str
    sections: Sequence[Section]
    aside: Sequence[Section] = ()  # beside the rest where there is room, and else after it
    views: Sequence[tuple[str, Page]] = ()  # this page among its siblings
    controls: frozenset[str] = frozenset()  # the settings of the view that change it

    @property
    def in_one_column(self) -> list[Section]:
        return [*self.sections, *[blank] * bool(self.aside), *self.aside]


class Place(NamedTuple):
    """A row of a table."""

    table: Table[Any]
    number: int

    @property
    def row(self) -> Any:
        return self.table.rows[self.number]

    @property
    def identity(self) -> tuple[str, Hashable]:
        return self.table.name, self.table.key(self.row)


class _Block(NamedTuple):
    lines: list[Line]  # for a table, its header
    table: Table[Any] | None = None
    columns: Sequence[tuple[Column[Any], int]] = ()

    @property
    def height(self) -> int:
        return len(self.lines) + (len(self.table.rows) if self.table else 0)


def _cells(
    columns: Sequence[tuple[Column[T], int]], content: Callable[[Column[T]], str | Line]
) -> Line:
    line: Line = []
    for column, width in columns:
        line += fit(content(column), width, column.right, column.middle)
        line.append((" " * _GAP, ""))
    return line[:-1]


def _block(section: Section, width: int) -> _Block:
    if not isinstance(section, Table):
        return _Block(section(width))
    if not section.rows:
        return _Block(wrap(section.empty, width, "muted") if section.empty else [])
    columns, sort = section.arranged(width), section.sort

    def title(column: Column[Any]) -> Line:
        if not sort or sort.column != column.title:
            return [(column.title, "muted")]
        return [(column.title + ("↓" if sort.descending else "↑"), "bold")]

    return _Block([_cells(columns, title)] if section.has_header else [], section, columns)


class Layout:
    """Sections at one width, as numbered lines. A table's row is drawn only when asked for."""

    def __init__(self, sections: Sequence[Section], width: int) -> None:
        self.width = width
        self._blocks = [block for s in sections if (block := _block(s, width)).height]
        self._starts = [0, *accumulate(block.height for block in self._blocks)]

    def __len__(self) -> int:
        return self._starts[-1]

    def _at(self, line: int) -> tuple[_Block, int]:
        number = bisect_right(self._starts, line) - 1
        return self._blocks[number], line - self._starts[number]

    def line(self, number: int) -> Line:
        block, within = self._at(number)
        if within < len(block.lines) or not block.table:
            return block.lines[within]
        row = block.table.rows[within - len(block.lines)]
        return _cells(block.columns, lambda column: column.cell(row))

    def place(self, line: int) -> Place | None:
        if not 0 <= line < len(self):
            return None
        block, within = self._at(line)
        row = within - len(block.lines)
        return Place(block.table, row) if block.table and row >= 0 else None

    def header_over(self, line: int) -> Line | None:
        block, _ = self._at(line)
        return block.lines[0] if block.table and block.lines else None

    def column_at(self, line: int, x: int) -> tuple[Table[Any], Column[Any]] | None:
        block, _ = self._at(line)
        for column, width in block.columns if block.table else ():
            if (x := x - width - _GAP) < 0 and block.table:
                return block.table, column
        return None

    def row_ranges(self) -> list[range]:
        """The lines that are rows."""
        blocks = zip(self._blocks, self._starts, strict=False)
        return [range(start + len(b.lines), start + b.height) for b, start in blocks if b.table]

    def line_of(self, identity: tuple[str, Hashable]) -> int | None:
        for block, start in zip(self._blocks, self._starts, strict=False):
            is_named = block.table and block.table.name == identity[0]
            if block.table and is_named and (row := block.table.find(identity[1])) is not None:
                return start + len(block.lines) + row
        return None


def heading(title: str, detail: str = "", first: bool = False) -> Prose:
    def draw(width: int) -> list[Line]:
        width = drawing_width(width)
        line = clipped([(title, "bold accent"), (f"  {detail}" * bool(detail), "muted")], width)
        rule = [(" " + "─" * room, "faint")] if (room := width - width_of(line) - 1) > 0 else []
        return [*([] if first else [list[tuple[str, str]]()]), line + rule]

    return draw


def note(content: str | Line, style: str = "") -> Prose:
    return lambda width: wrap(content, width, style)


def warning(text: str) -> Prose:
    return lambda width: hanging(wrap(text, width - 2, "warn"), [("⚠ ", "warn")])


def blank(width: int) -> list[Line]:
    return [[]]


def pairs(*rows: tuple[str, str | Line], style: str = "muted") -> Prose:
    """Labels and their values. A pair without a value is left out."""
    shown = [(label, value) for label, value in rows if value]
    margin = max((len(label) for label, _ in shown), default=0) + _GAP

    def draw(width: int) -> list[Line]:
        labels = (styled(fit(label, margin), style) for label, _ in shown)
        values = (wrap(as_line(value), width - margin) for _, value in shown)
        return [line for pair in zip(values, labels, strict=True) for line in hanging(*pair)]

    return draw
