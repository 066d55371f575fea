"""Columns and tables that several sheets share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from claude_tui.index.catalog import Session
from claude_tui.index.ledger import Tokens
from claude_tui.render.charts import bar
from claude_tui.render.figures import compact, dollars, percent, size, when
from claude_tui.render.lines import Line
from claude_tui.render.links import Jump, Link
from claude_tui.render.sheet import Column, Table
from claude_tui.render.view import View

T = TypeVar("T")
_BAR = 10


def size_column(value: Callable[[T], float], title: str = "Size", spare: int = 0) -> Column[T]:
    return Column(title, lambda row: size(value(row)), max(8, len(title) + 1), True, value, spare)


def count_column(
    title: str, value: Callable[[T], int], spare: int = 0, width: int = 7
) -> Column[T]:
    return Column(
        title, lambda row: f"{value(row):,}", max(width, len(title) + 1), True, value, spare
    )


def tokens_column(title: str, value: Callable[[T], float], spare: int = 0) -> Column[T]:
    return Column(
        title, lambda row: compact(value(row)), max(6, len(title) + 1), True, value, spare
    )


def time_column(
    view: View, value: Callable[[T], float], title: str = "Time", spare: int = 0
) -> Column[T]:
    return Column(
        title, lambda row: [(when(value(row), view.clock), "muted")], 12, True, value, spare
    )


def share_column(value: Callable[[T], float], whole: float, spare: int = 0) -> Column[T]:
    return Column(
        "Share", lambda row: [(percent(value(row), whole), "muted")], 5, True, spare=spare
    )


def bar_column(
    value: Callable[[T], float], rows: Sequence[T], spare: int = 0, width: int = _BAR
) -> Column[T]:
    """To the scale of the largest row, whose figure stands beside it."""
    largest = max(map(value, rows), default=0)
    return Column("", lambda row: bar(value(row), largest, width), width, spare=spare)


def cost_text(tokens: Tokens) -> str:
    """A plus says that some of it has no price."""
    if tokens.unpriced and tokens.unpriced == tokens.responses:
        return "unpriced"
    return dollars(tokens.cost) + "+" * bool(tokens.unpriced) if tokens.responses else ""


def cost_summary(total: Tokens, client_cost: float = 0) -> str:
    """The client's own figure stands beside ours. The two are never added."""
    ours = f"{compact(total.tokens)} tokens, {cost_text(total) or dollars(0)}"
    return ours + (f" (the client counted {dollars(client_cost)})" if client_cost else "")


def cost_column(value: Callable[[T], Tokens], spare: int = 0) -> Column[T]:
    return Column(
        "Cost", lambda row: cost_text(value(row)), 9, True, lambda row: value(row).cost, spare
    )


def title_column(view: View, session: Callable[[T], Session]) -> Column[T]:
    def cell(row: T) -> Line:
        found = session(row)
        return [*view.marks(found), (" ", ""), (view.title(found), "muted" * found.is_stray)]

    return Column(
        "Session", cell, order=lambda row: view.title(session(row)).casefold(), weight=2, widest=70
    )


def project_column(view: View, key: Callable[[T], str], spare: int = 0) -> Column[T]:
    def cell(row: T) -> Line:
        return [(view.project_name(key(row)), "muted" * bool(spare))]

    return Column("Project", cell, order=key, spare=spare, middle=True)


def file_title_column(view: View, file: Callable[[T], int], spare: int = 0) -> Column[T]:
    def cell(row: T) -> str:
        return view.title(session) if (session := view.catalog.session_of(file(row))) else ""

    return Column("Session", cell, spare=spare)


def sessions_with(
    view: View, rows: Sequence[tuple[Session, T]], *columns: Column[tuple[Session, T]]
) -> Table[tuple[Session, T]]:
    """The sessions behind a figure, each with its part of it."""
    return view.sorted(
        Table(
            "sessions behind",
            [
                title_column(view, lambda row: row[0]),
                project_column(view, lambda row: row[0].project, spare=9),
                *columns,
            ],
            rows,
            key=lambda row: row[0].id,
            link=lambda row: Jump(row[0].main.id),
            empty="No sessions.",
            sessions=lambda row: [row[0].id],
        )
    )


class Choice(NamedTuple):
    label: str
    value: str | Line
    link: Link | None
    sessions: Sequence[str] = ()


def menu(name: str, *choices: Choice) -> Table[Choice]:
    """Figures that each lead to what is behind them."""
    width = max((len(choice.label) for choice in choices), default=1)
    columns: list[Column[Choice]] = [
        Column("", lambda choice: choice.label, width),
        Column("", lambda choice: choice.value),
    ]
    return Table(
        name,
        columns,
        choices,
        key=lambda c: c.label,
        link=lambda c: c.link,
        sessions=lambda c: c.sessions,
    )
