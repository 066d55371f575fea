"""Tokens and cost."""

from functools import reduce
from typing import Any, NamedTuple

from claude_tui.clock import QUARTER_HOUR
from claude_tui.index.catalog import Scope
from claude_tui.index.index import Index
from claude_tui.index.ledger import Grouping, Ledger, Tokens
from claude_tui.reports.prices import ListPrices

GROUPINGS = ("day", "project", "session", "model", "version")
UNDATED = "undated"
_COLUMNS: dict[str, Grouping] = {"day": "quarter", "model": "model", "version": "version"}


class Slice(NamedTuple):
    """Which responses of a scope to count."""

    since: float = 0
    until: float = 2**40
    only: tuple[Grouping, str] | None = None  # one model, or one client version


EVERYTHING = Slice()


class UsageReport(NamedTuple):
    total: Tokens
    rows: dict[str, Tokens]  # days in order, all else dearest first
    unpriced_models: list[str]


def _totals(index: Index, files: list[int], column: Grouping, part: Slice) -> dict[Any, Tokens]:
    return index.ask(lambda db: Ledger(db, ListPrices()).totals(files, column, *part))


def tokens_by(index: Index, scope: Scope, by: str, part: Slice = EVERYTHING) -> dict[str, Tokens]:
    catalog, clock = index.catalog, index.clock
    grouped: dict[str, Tokens] = {}
    for raw, tokens in _totals(
        index, catalog.file_ids(scope), _COLUMNS.get(by, "file"), part
    ).items():
        if by == "day":
            key = clock.day(raw * QUARTER_HOUR).isoformat() if raw else UNDATED
        elif by in _COLUMNS:
            key = raw or "unknown"
        else:
            session = catalog.sessions[catalog.transcripts[raw].owner]
            key = session.id if by == "session" else session.project
        grouped[key] = grouped[key].plus(tokens) if key in grouped else tokens
    return grouped


def total_of(rows: dict[str, Tokens]) -> Tokens:
    return reduce(Tokens.plus, rows.values(), Tokens())


def usage(index: Index, scope: Scope, by: str, part: Slice = EVERYTHING) -> UsageReport:
    rows = tokens_by(index, scope, by, part)
    total = total_of(rows)
    models = tokens_by(index, scope, "model", part) if total.unpriced else {}
    order = sorted(rows, key=None if by == "day" else lambda k: (-rows[k].cost, -rows[k].tokens, k))
    unpriced = sorted(model for model, tokens in models.items() if tokens.unpriced)
    return UsageReport(total, {key: rows[key] for key in order}, unpriced)
