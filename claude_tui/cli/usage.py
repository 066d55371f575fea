"""The command for tokens, cost and how sessions ran."""

import click

from claude_tui.cli.call import SCOPED, Call, command
from claude_tui.cli.output import print_json, print_sheet, problems_json
from claude_tui.index.ledger import Tokens
from claude_tui.reports.problems import unread_files
from claude_tui.reports.usage import GROUPINGS, Slice
from claude_tui.reports.usage import usage as usage_report

_TOPICS = ("tokens", "latency", "context", "modes", "tools")


def _figures(tokens: Tokens) -> dict[str, object]:
    is_unpriced = tokens.unpriced and tokens.unpriced == tokens.responses
    return {
        "input": tokens.input,
        "output": tokens.output,
        "cache_write": tokens.cache_write,
        "cache_read": tokens.cache_read,
        "cost_usd": None if is_unpriced else round(tokens.cost, 8),
        "cache_hit_rate": round(tokens.cache_hit_rate, 4),
        "responses": tokens.responses,
        "unpriced_responses": tokens.unpriced,
    }


def _tokens(call: Call, by: str) -> dict[str, object]:
    report = usage_report(call.index, call.scope, by, Slice(call.since))
    sessions = call.index.catalog.sessions
    rows = [{"key": key, **_figures(tokens)} for key, tokens in report.rows.items()]
    for row, key in zip(rows, report.rows, strict=True) if by == "session" else ():
        row["client_cost_usd"] = sessions[key].facts.client_cost or None
    return {
        "total": _figures(report.total),
        "unpriced_models": report.unpriced_models,
        "by": by,
        "rows": rows,
    }


def _habits(call: Call, topic: str) -> dict[str, object]:
    from claude_tui.reports import context, habits

    index, scope, since, files = call.index, call.scope, call.since, call.index.catalog.transcripts
    if topic == "latency":
        found = habits.latency(index, scope, since)
        edges = zip((0, *habits.LATENCY_EDGES), found.histogram, strict=True)
        return {
            "turns": len(found.turns),
            "median_seconds": found.median if found.turns else None,
            "p90_seconds": found.p90 if found.turns else None,
            "histogram": [{"from_seconds": edge, "turns": turns} for edge, turns in edges],
            "slowest": [
                {
                    "session": files[turn.file].owner,
                    "time": call.clock.iso(turn.time),
                    "seconds": turn.seconds,
                }
                for turn in found.turns[:20]
            ],
        }
    if topic == "modes":
        uses = habits.modes(index, scope, since)
        return {
            "rows": [
                {"key": u.mode, "sessions": len(u.sessions), "prompts": u.prompts} for u in uses
            ]
        }
    if topic == "tools":
        totals = habits.tools(index, scope, since)
        return {
            "rows": [
                {"key": t.tool, "calls": t.calls, "errors": t.failures, "bytes": t.bytes}
                for t in totals
            ]
        }
    steps = context.context_by_turn(index, scope) if scope.session else []
    floors = {
        f"floor_by_{by}": [
            {"key": floor.key, "median": floor.median, "sessions": len(floor.sessions)}
            for floor in context.floors(index, scope, by, since)
        ]
        for by in ("version", "project")
    }
    turns = [
        {"time": call.clock.iso(s.time), "tokens": s.context, "compacted": s.follows_compaction}
        for s in steps
    ]
    return {**floors, "turns": turns}


@command(*SCOPED, "since", "reveal", "json")
@click.argument("topic", type=click.Choice(_TOPICS), default="tokens", required=False)
@click.option(
    "--by",
    type=click.Choice(GROUPINGS),
    default="day",
    show_default=True,
    help="How to group tokens.",
)
def usage(call: Call, topic: str, by: str) -> None:
    """Tokens and their cost at list prices; or turn latency, context, modes or tools."""
    call.transcripts_only = True
    if call.json:
        answer = _tokens(call, by) if topic == "tokens" else _habits(call, topic)
        print_json(answer | {"problems": problems_json(unread_files(call.index, call.scope))})
    elif topic == "tokens":
        from claude_tui.render.sheets.usage import usage_sheet

        print_sheet(usage_sheet(call.view, call.scope, by))
    else:
        from claude_tui.render.sheets import context, habits

        sheets = {
            "latency": habits.latency_sheet,
            "modes": habits.modes_sheet,
            "tools": habits.tools_sheet,
        }
        print_sheet(sheets.get(topic, context.context_sheet)(call.view, call.scope))
