"""The context floor, and one session's context turn by turn."""

from claude_tui.index.catalog import Scope
from claude_tui.render.charts import columns as chart
from claude_tui.render.figures import compact
from claude_tui.render.links import Jump, Open, page
from claude_tui.render.sheet import Column, Section, Sheet, Table, heading, note
from claude_tui.render.sheets.columns import (
    bar_column,
    count_column,
    sessions_with,
    time_column,
    tokens_column,
)
from claude_tui.render.view import PERIOD, View
from claude_tui.reports.context import Floor, Step, context_by_turn, floors
from claude_tui.reports.record_types import version_order


def _floor_table(view: View, scope: Scope, by: str) -> Table[Floor]:
    rows = floors(view.index, scope, by, view.since)
    if by == "version":
        rows.sort(key=lambda floor: version_order(floor.key), reverse=True)
    else:
        rows.sort(key=lambda floor: -floor.median)
    columns: list[Column[Floor]] = [
        Column(by.capitalize(), lambda floor: view.project_name(floor.key), middle=True),
        tokens_column("Median", lambda floor: floor.median),
        bar_column(lambda floor: floor.median, rows, spare=3),
        tokens_column("Least", lambda floor: floor.tokens[0], spare=2),
        tokens_column("Most", lambda floor: floor.tokens[-1], spare=2),
        count_column("Sessions", lambda floor: len(floor.sessions), spare=1),
    ]
    table = Table(
        f"floor by {by}",
        columns,
        rows,
        lambda f: f.key,
        lambda f: Open(page(_floor_sheet, by, f.key)),
        "No session began in this period.",
    )
    return view.sorted(table)


def _floor_sheet(view: View, scope: Scope, by: str, key: str) -> Sheet:
    rows = [
        row for f in floors(view.index, scope, by, view.since) if f.key == key for row in f.sessions
    ]
    rows.sort(key=lambda row: -row[1])
    table = sessions_with(view, rows, tokens_column("Floor", lambda row: row[1]))
    return Sheet(f"Context floor: {view.project_name(key)}", [table])


def _by_turn(view: View, scope: Scope) -> list[Section]:
    steps = context_by_turn(view.index, scope)
    if not steps:
        return [note("This transcript has no requests with token counts.", "muted")]
    rows = list(enumerate(steps, 1))
    marked = [number for number, step in enumerate(steps) if step.follows_compaction]
    columns: list[Column[tuple[int, Step]]] = [
        count_column("Turn", lambda row: row[0], width=4),
        time_column(view, lambda row: row[1].time, spare=1),
        tokens_column("Context", lambda row: row[1].context),
        bar_column(lambda row: row[1].context, rows, spare=2, width=16),
        Column("", lambda row: [("▲ compacted" * row[1].follows_compaction, "accent")], 11),
    ]
    ends, sizes = ("turn 1", str(len(steps))), [step.context for step in steps]
    first = [floor.median for floor in floors(view.index, scope, "version") if not scope.transcript]
    return [
        heading(
            "Context by turn",
            f"tokens, from a floor of {compact(first[0])}" if first else "tokens",
            first=True,
        ),
        lambda width: chart(sizes, ends, compact, width, 5, marked),
        Table(
            "context",
            columns,
            rows,
            lambda row: row[0],
            lambda row: Jump(row[1].file, row[1].offset),
            sessions=lambda row: [scope.session],
        ),
    ]


def context_sheet(view: View, scope: Scope) -> Sheet:
    if scope.session:
        return Sheet("Context", _by_turn(view, scope))
    sections: list[Section] = [
        note(
            "The floor is the tokens in a session's first request, before any work. "
            f"Period: {view.period}.",
            "muted",
        ),
        heading("By client version"),
        _floor_table(view, scope, "version"),
        heading("By project"),
        _floor_table(view, scope, "project"),
    ]
    return Sheet("Context floor", sections, controls=frozenset({PERIOD}))
