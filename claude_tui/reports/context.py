"""How large the context is: before any work, and turn by turn."""

from bisect import bisect_right
from collections import defaultdict
from statistics import median
from typing import NamedTuple

from claude_tui.index import ledger, queries
from claude_tui.index.catalog import Scope, Session
from claude_tui.index.index import Index
from claude_tui.index.ledger import Request
from claude_tui.store.digest import COMPACTED, PROMPTED


class Floor(NamedTuple):
    key: str
    sessions: list[tuple[Session, int]]  # each with the tokens of its first request

    @property
    def tokens(self) -> list[int]:
        return sorted(tokens for _, tokens in self.sessions)

    @property
    def median(self) -> int:
        return round(median(self.tokens))


class Step(NamedTuple):
    """A turn, or what is left of one after a compaction."""

    file: int
    offset: int
    time: int
    context: int  # of its last request
    follows_compaction: bool


def floors(index: Index, scope: Scope, by: str, since: float = 0) -> list[Floor]:
    """By `version` or `project`. Forks are left out: their first request carries history."""
    sessions = {session.main.id: session for session in index.catalog.conversations(scope)}
    grouped: dict[str, list[tuple[Session, int]]] = defaultdict(list)
    for request in index.ask(ledger.first_requests, list(sessions)):
        session = sessions[request.file]
        if request.time >= since and not session.facts.forked_from:
            key = request.version or "unknown" if by == "version" else session.project
            grouped[key].append((session, request.context))
    return [Floor(key, found) for key, found in grouped.items()]


def context_by_turn(index: Index, scope: Scope) -> list[Step]:
    transcripts = index.catalog.transcripts_in(scope)
    if not transcripts:
        return []
    file = transcripts[0].id
    marks = index.ask(queries.events, [file], (PROMPTED, COMPACTED))
    offsets = [mark.offset for mark in marks]
    last: dict[int, Request] = {}
    for request in index.ask(ledger.requests, file):
        # A subagent has no prompts, so each of its requests is a step.
        last[bisect_right(offsets, request.offset) if marks else len(last)] = request
    steps, previous = [], 0
    for turn, request in last.items():
        compacted = any(mark.kind == COMPACTED for mark in marks[previous:turn])
        start = offsets[turn - 1] if marks and turn else request.offset
        steps.append(Step(file, start, request.time, request.context, compacted))
        previous = turn
    return steps
