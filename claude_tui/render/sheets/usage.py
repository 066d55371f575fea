"""Tokens and cost."""

from datetime import date, timedelta

from claude_tui.index.catalog import Scope
from claude_tui.index.ledger import Tokens
from claude_tui.render.charts import columns as chart
from claude_tui.render.figures import compact, day_name, dollars, percent, weekday
from claude_tui.render.links import Jump, Link, Open, page
from claude_tui.render.sheet import Column, Section, Sheet, Table, blank, note, warning
from claude_tui.render.sheets.columns import (
    bar_column,
    cost_column,
    cost_summary,
    cost_text,
    project_column,
    title_column,
    tokens_column,
)
from claude_tui.render.view import PERIOD, View
from claude_tui.reports.usage import UNDATED, Slice, UsageReport, usage
from claude_tui.words import counted

Row = tuple[str, Tokens]


def _totals(view: View, scope: Scope, report: UsageReport) -> list[Section]:
    total, session = report.total, view.catalog.sessions.get(scope.session)
    own = session.facts.client_cost if session and not scope.transcript and not view.since else 0
    parts = zip(("input", "output", "cache write", "cache read"), total[1:5], strict=True)
    detail = " · ".join(f"{name} {compact(count)}" for name, count in parts)
    sections: list[Section] = [
        note(
            [
                (cost_text(total) or dollars(0), "bold"),
                (f" estimated at list prices, {view.period}", ""),
            ]
        ),
        note(
            f"{counted(total.responses, 'response')} · {detail} · "
            f"cache hits {percent(total.cache_hit_rate)}",
            "muted",
        ),
    ]
    if own:
        sections.append(
            note(f"The client's own figure, with its side calls: {dollars(own)}", "muted")
        )
    if report.unpriced_models:
        sections.append(
            warning(f"Unpriced, so not in the cost: {', '.join(report.unpriced_models)}")
        )
    return sections


def _by_day_chart(view: View, rows: dict[str, Tokens]) -> list[Section]:
    days = [date.fromisoformat(key) for key in rows if key != UNDATED]
    if len(days) < 2:
        return []
    first = days[0]
    span = [first + timedelta(number) for number in range((days[-1] - first).days + 1)]
    costs = [rows.get(day.isoformat(), Tokens()).cost for day in span]
    ends = day_name(first, view.clock), day_name(days[-1], view.clock)
    return [blank, lambda width: chart(costs, ends, dollars, width)]


def _name_column(view: View, by: str) -> Column[Row]:
    sessions = view.catalog.sessions
    if by == "session":
        return title_column(view, lambda row: sessions[row[0]])
    if by == "project":
        return project_column(view, lambda row: row[0])

    def name(row: Row) -> str:
        is_day = by == "day" and row[0] != UNDATED
        return weekday(date.fromisoformat(row[0]), view.clock) if is_day else row[0]

    return Column(by.capitalize(), name, 15 if by == "day" else 0, order=lambda row: row[0])


def _link(view: View, by: str, key: str, part: Slice) -> Link | None:
    if by == "session":
        return Jump(session.main.id) if (session := view.catalog.sessions.get(key)) else None
    if by == "project":
        return Open(page(usage_sheet, "session"), Scope(project=key))
    if by == "day" and key == UNDATED:
        part = Slice(0, 900)
    elif by == "day":
        start, stop = (view.clock.midnight(date.fromisoformat(key) + timedelta(n)) for n in (0, 1))
        part = Slice(max(start, part.since), stop)
    else:
        part = part._replace(
            only=("model", key) if by == "model" else ("version", key.replace("unknown", ""))
        )
    return Open(page(_sessions_behind_sheet, key, part))


def _table(view: View, by: str, report: UsageReport, part: Slice) -> Table[Row]:
    rows = list(report.rows.items())[:: -1 if by == "day" else 1]
    columns: list[Column[Row]] = [
        _name_column(view, by),
        cost_column(lambda row: row[1]),
        bar_column(lambda row: row[1].cost, rows, spare=6, width=8),
        tokens_column("Input", lambda row: row[1].input, spare=2),
        tokens_column("Output", lambda row: row[1].output, spare=1),
        tokens_column("Cache w", lambda row: row[1].cache_write, spare=4),
        tokens_column("Cache r", lambda row: row[1].cache_read, spare=3),
        Column(
            "Hits",
            lambda row: percent(row[1].cache_hit_rate),
            5,
            True,
            lambda row: row[1].cache_hit_rate,
            5,
        ),
    ]
    if by == "session" and part == Slice():
        costs = {id: session.facts.client_cost for id, session in view.catalog.sessions.items()}
        columns.append(
            Column(
                "Client's",
                lambda row: [(dollars(costs[row[0]]) * bool(costs.get(row[0])), "muted")],
                9,
                True,
                spare=7,
            )
        )
    table = Table(
        f"usage by {by}",
        columns,
        rows,
        key=lambda row: row[0],
        link=lambda row: _link(view, by, row[0], part),
        empty="No responses in this period.",
        sessions=lambda row: [row[0]] * (by == "session"),
        scope=lambda row: Scope(project=row[0]) if by == "project" else None,
    )
    return view.sorted(table)


def usage_sheet(view: View, scope: Scope, by: str) -> Sheet:
    part = Slice(view.since)
    report = usage(view.index, scope, by, part)
    charts = _by_day_chart(view, report.rows) if by == "day" else []
    sections = [*_totals(view, scope, report), *charts, blank, _table(view, by, report, part)]
    return Sheet(f"Usage by {by}", sections, controls=frozenset({PERIOD}))


def _sessions_behind_sheet(view: View, scope: Scope, name: str, part: Slice) -> Sheet:
    report = usage(view.index, scope, "session", part)
    return Sheet(f"{name}: {cost_summary(report.total)}", [_table(view, "session", report, part)])
