"""How sessions ran: turn latency, permission modes and tools. Copies in forks count once."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil
from statistics import median
from typing import NamedTuple

from claude_tui.index import queries
from claude_tui.index.catalog import Scope
from claude_tui.index.index import Index
from claude_tui.index.queries import Event, ToolTotal
from claude_tui.store.digest import MODE_SET, PROMPTED, TURN_ENDED

LATENCY_EDGES = (2, 5, 10, 30, 60, 120, 300, 600, 1800)  # seconds
UNRECORDED = "not recorded"


class Turn(NamedTuple):
    file: int
    offset: int  # of its prompt
    time: int
    seconds: float


class Latency(NamedTuple):
    turns: list[Turn]  # slowest first
    median: float
    p90: float
    histogram: list[int]  # one more than there are edges


class ModeUse(NamedTuple):
    mode: str
    sessions: list[str]
    prompts: int


class ToolCall(NamedTuple):
    file: int
    offset: int
    time: int
    failed: bool
    bytes: int


def _events(index: Index, scope: Scope, kinds: Sequence[int]) -> list[Event]:
    """In file order, and an original's before those of its forks."""
    transcripts = index.catalog.transcripts_in(scope)
    age = {t.id: (bool(t.facts.forked_from), t.facts.started, t.owner) for t in transcripts}
    return sorted(index.ask(queries.events, list(age), kinds), key=lambda event: age[event.file])


def bucket_of(seconds: float) -> int:
    return bisect_right(LATENCY_EDGES, seconds)


def latency(index: Index, scope: Scope, since: float = 0) -> Latency:
    turns: dict[int, Turn] = {}
    prompts: dict[int, int] = {}
    for event in _events(index, scope, (PROMPTED, TURN_ENDED)):
        if event.kind == PROMPTED:
            prompts.setdefault(event.file, event.offset)
            continue
        start = prompts.pop(event.file, event.offset)
        if event.time >= since:
            turns.setdefault(
                event.uuid, Turn(event.file, start, event.time, int(event.value or 0) / 1000)
            )
    slowest = sorted(turns.values(), key=lambda turn: -turn.seconds)
    seconds = [turn.seconds for turn in reversed(slowest)] or [0]
    buckets = Counter(bucket_of(turn.seconds) for turn in slowest)
    histogram = [buckets[bucket] for bucket in range(len(LATENCY_EDGES) + 1)]
    return Latency(slowest, median(seconds), seconds[ceil(0.9 * len(seconds)) - 1], histogram)


def modes(index: Index, scope: Scope, since: float = 0) -> list[ModeUse]:
    """A prompt runs in the mode that it names, or else the one last set in its file."""
    catalog, in_force, counted = index.catalog, dict[int, str](), set[int]()
    sessions: dict[str, dict[str, None]] = defaultdict(dict)
    prompts = Counter[str]()
    for event in _events(index, scope, (PROMPTED, MODE_SET)):
        if event.value or event.kind == MODE_SET:
            in_force[event.file] = str(event.value)
        mode = in_force.get(event.file) or UNRECORDED
        transcript = catalog.transcripts.get(event.file)
        if (
            not transcript
            or (event.time or transcript.facts.ended) < since
            or event.uuid in counted
        ):
            continue
        counted.add(event.uuid)
        if event.kind == PROMPTED or event.value:
            sessions[mode][transcript.owner] = None
            prompts[mode] += event.kind == PROMPTED
    found = [ModeUse(mode, list(ids), prompts[mode]) for mode, ids in sessions.items()]
    return sorted(found, key=lambda use: (-use.prompts, use.mode))


def tools(index: Index, scope: Scope, since: float = 0) -> list[ToolTotal]:
    totals = index.ask(queries.tool_totals, index.catalog.file_ids(scope), since, once=True)
    return sorted(totals, key=lambda total: (-total.calls, total.tool))


def tool_calls(index: Index, scope: Scope, tool: str, since: float = 0) -> list[ToolCall]:
    rows = index.ask(queries.calls_of_tool, index.catalog.file_ids(scope), tool, since)
    return list(map(ToolCall._make, rows))
