"""How fast a scope grows, and where that ends."""

from datetime import date

from claude_tui.index.catalog import Scope
from claude_tui.render.charts import columns
from claude_tui.render.figures import day_name, size, weekday
from claude_tui.render.links import Open, page
from claude_tui.render.sheet import Column, Section, Sheet, Table, heading, note, pairs
from claude_tui.render.sheets.columns import bar_column, sessions_with, size_column
from claude_tui.render.view import View
from claude_tui.reports.growth import RECENT_MINUTES, Growth, growth, growth_on, recent_growth
from claude_tui.reports.retention import Outlook, Settling
from claude_tui.words import counted


def settling_text(settling: Settling) -> str:
    return f"{size(settling.transcripts)} ({size(settling.total)} in all)"


def _daily(view: View, scope: Scope, found: Growth, height: int) -> list[Section]:
    ends = day_name(found.days[0][0], view.clock), "today"
    policy, settles = view.catalog.policy, ""
    if policy and not scope.session:
        settling = settling_text(Outlook(view.index, scope).settling(found))
        settles = "nowhere while the sweep is paused" if policy.paused else settling
    mean = f"{size(found.bytes_per_day)} a day, of {counted(round(found.measured_days), 'day')}"
    return [
        heading("Growth", "transcripts, by day", first=True),
        lambda width: columns([grown for _, grown in found.days], ends, size, width, height),
        pairs(("Mean", mean), ("Settles at", settles)),
    ]


def growth_summary(view: View, scope: Scope) -> list[Section]:
    recent = recent_growth(view.index, scope)
    now = f"{size(recent.bytes_per_minute)} a minute, {counted(len(recent.sessions), 'session')}"
    return [
        *_daily(view, scope, growth(view.index, scope), 4),
        pairs(("Now       ", now if recent.sessions else "")),
    ]


def growth_sheet(view: View, scope: Scope) -> Sheet:
    found, recent = growth(view.index, scope), recent_growth(view.index, scope)
    days = [(day, grown) for day, grown in reversed(found.days) if grown]
    day_columns: list[Column[tuple[date, int]]] = [
        Column("Day", lambda row: weekday(row[0], view.clock), 10),
        size_column(lambda row: row[1], "Grown"),
        bar_column(lambda row: row[1], days, spare=1, width=24),
    ]
    by_day = Table(
        "days",
        day_columns,
        days,
        lambda row: row[0],
        lambda row: Open(page(day_sheet, row[0])),
        "Nothing was written in these days.",
    )
    aside: list[Section] = [heading("Now", f"{size(recent.bytes_per_minute)} a minute", first=True)]
    if recent.sessions:
        aside.append(
            lambda width: columns(
                recent.minutes, (f"{RECENT_MINUTES} min ago", "now"), size, width, 3
            )
        )
        aside.append(sessions_with(view, recent.sessions, size_column(lambda row: row[1], "Grown")))
    else:
        aside.append(note(f"No session has grown in the last {RECENT_MINUTES} minutes.", "muted"))
    return Sheet("Growth", [*_daily(view, scope, found, 6), heading("By day"), by_day], aside)


def day_sheet(view: View, scope: Scope, day: date) -> Sheet:
    rows = growth_on(view.index, scope, day)
    table = sessions_with(view, rows, size_column(lambda row: row[1], "Grown"))
    return Sheet(f"Growth on {weekday(day, view.clock)}", [table])
