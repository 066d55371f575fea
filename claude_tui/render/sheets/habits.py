"""Turn latency, permission modes and tools."""

from claude_tui.index.catalog import Scope
from claude_tui.index.queries import ToolTotal
from claude_tui.render.figures import duration, percent
from claude_tui.render.links import Jump, Open, page
from claude_tui.render.sheet import Column, Section, Sheet, Table, blank, heading, note
from claude_tui.render.sheets.columns import (
    bar_column,
    count_column,
    file_title_column,
    sessions_with,
    share_column,
    size_column,
    time_column,
)
from claude_tui.render.view import PERIOD, View
from claude_tui.reports import habits
from claude_tui.reports.habits import LATENCY_EDGES, ModeUse, ToolCall, Turn
from claude_tui.store.tools import tool_name
from claude_tui.words import counted

_SLOWEST = 50
_BY_PERIOD = frozenset({PERIOD})


def bucket_name(bucket: int) -> str:
    if bucket == len(LATENCY_EDGES):
        return f"{duration(LATENCY_EDGES[-1])} or more"
    upper = duration(LATENCY_EDGES[bucket])
    return f"{duration(LATENCY_EDGES[bucket - 1])} to {upper}" if bucket else f"under {upper}"


def _turn_table(view: View, turns: list[Turn]) -> Table[Turn]:
    columns: list[Column[Turn]] = [
        Column("Took", lambda turn: duration(turn.seconds), 8, True, lambda turn: turn.seconds),
        time_column(view, lambda turn: turn.time, spare=1),
        file_title_column(view, lambda turn: turn.file),
    ]
    table = Table(
        "turns",
        columns,
        turns,
        key=lambda turn: turn,
        link=lambda turn: Jump(turn.file, turn.offset),
        sessions=lambda turn: [view.catalog.transcripts[turn.file].owner],
    )
    return view.sorted(table)


def latency_sheet(view: View, scope: Scope) -> Sheet:
    found = habits.latency(view.index, scope, view.since)
    if not found.turns:
        why = f"No timed turns ({view.period}). Headless runs and older clients record none."
        return Sheet("Turn latency", [note(why, "muted")], controls=_BY_PERIOD)
    buckets = list(enumerate(found.histogram))
    columns: list[Column[tuple[int, int]]] = [
        Column("Took", lambda row: bucket_name(row[0]), 12),
        count_column("Turns", lambda row: row[1]),
        bar_column(lambda row: row[1], buckets, width=24),
    ]
    summary = f"median {duration(found.median)} · p90 {duration(found.p90)} · {view.period}"
    sections: list[Section] = [
        note([(counted(len(found.turns), "turn"), "bold"), (f" · {summary}", "")]),
        blank,
        Table(
            "buckets",
            columns,
            buckets,
            lambda row: row[0],
            lambda row: Open(page(_bucket_sheet, row[0])),
        ),
        heading("Slowest turns"),
        _turn_table(view, found.turns[:_SLOWEST]),
    ]
    return Sheet("Turn latency", sections, controls=_BY_PERIOD)


def _bucket_sheet(view: View, scope: Scope, bucket: int) -> Sheet:
    turns = habits.latency(view.index, scope, view.since).turns
    table = _turn_table(view, [turn for turn in turns if habits.bucket_of(turn.seconds) == bucket])
    return Sheet(f"Turns that took {bucket_name(bucket)}", [table._replace(empty="No turns.")])


def modes_sheet(view: View, scope: Scope) -> Sheet:
    uses = habits.modes(view.index, scope, view.since)
    columns: list[Column[ModeUse]] = [
        Column("Permission mode", lambda use: use.mode, 18),
        count_column("Sessions", lambda use: len(use.sessions)),
        count_column("Prompts", lambda use: use.prompts),
        share_column(lambda use: use.prompts, sum(use.prompts for use in uses), spare=1),
        bar_column(lambda use: use.prompts, uses, spare=2, width=20),
    ]
    table = Table(
        "modes",
        columns,
        uses,
        lambda use: use.mode,
        lambda use: Open(page(_mode_sheet, use.mode)),
        "No prompts in this period.",
    )
    about = note(
        "A session counts under each mode that it used, and a prompt that forks share counts once. "
        f"Period: {view.period}.",
        "muted",
    )
    return Sheet("Permission modes", [about, blank, view.sorted(table)], controls=_BY_PERIOD)


def _mode_sheet(view: View, scope: Scope, mode: str) -> Sheet:
    uses = habits.modes(view.index, scope, view.since)
    ids = {id for use in uses if use.mode == mode for id in use.sessions}
    rows = [
        (session, session.updated) for session in view.catalog.members(scope) if session.id in ids
    ]
    return Sheet(
        f"Sessions in mode {mode}",
        [sessions_with(view, rows, time_column(view, lambda row: row[1]))],
    )


def tools_sheet(view: View, scope: Scope) -> Sheet:
    totals = habits.tools(view.index, scope, view.since)
    columns: list[Column[ToolTotal]] = [
        Column("Tool", lambda total: tool_name(total.tool), order=lambda total: total.tool),
        count_column("Calls", lambda total: total.calls),
        bar_column(lambda total: total.calls, totals, spare=2),
        Column(
            "Errors",
            lambda t: percent(t.failures, t.calls),
            7,
            True,
            lambda t: t.failures / t.calls,
        ),
        size_column(lambda total: total.bytes, "Results", spare=1),
    ]
    table = Table(
        "tools",
        columns,
        totals,
        lambda t: t.tool,
        lambda t: Open(page(tool_calls_sheet, t.tool, view.since)),
        "No tool calls in this period.",
    )
    about = note(
        [(counted(sum(t.calls for t in totals), "call"), "bold"), (f" · {view.period}", "")]
    )
    return Sheet("Tools", [about, blank, view.sorted(table)], controls=_BY_PERIOD)


def tool_calls_sheet(view: View, scope: Scope, tool: str, since: float = 0) -> Sheet:
    calls = habits.tool_calls(view.index, scope, tool, since)
    columns: list[Column[ToolCall]] = [
        time_column(view, lambda call: call.time),
        size_column(lambda call: call.bytes, "Result"),
        Column(
            "Outcome",
            lambda call: [("✗ failed" * call.failed, "bad")],
            8,
            order=lambda call: not call.failed,
        ),
        file_title_column(view, lambda call: call.file),
    ]
    table = Table(
        "calls",
        columns,
        calls,
        lambda call: call[:2],
        lambda call: Jump(call.file, call.offset),
        "No calls.",
        sessions=lambda call: [view.catalog.transcripts[call.file].owner],
    )
    return Sheet(f"{tool_name(tool)}: {counted(len(calls), 'call')}", [view.sorted(table)])
