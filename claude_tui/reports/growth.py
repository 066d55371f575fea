"""How fast transcripts grow, by the times of their records."""

from collections import Counter
from datetime import date, timedelta
from typing import NamedTuple

from claude_tui.clock import DAY, QUARTER_HOUR
from claude_tui.index import queries
from claude_tui.index.catalog import Scope, Session
from claude_tui.index.index import Index

WINDOW_DAYS = 30
RECENT_MINUTES = 15


class Growth(NamedTuple):
    days: list[tuple[date, int]]  # each local day of the window, oldest first
    bytes_per_day: float
    measured_days: float  # what that is the mean of


class Recent(NamedTuple):
    minutes: list[int]  # bytes in each, oldest first
    sessions: list[tuple[Session, int]]  # those that grew, fastest first

    @property
    def bytes_per_minute(self) -> float:
        return sum(self.minutes) / len(self.minutes)


def _in_store(index: Index, scope: Scope) -> list[int]:
    return [t.id for t in index.catalog.transcripts_in(scope) if not t.kept]


def growth(index: Index, scope: Scope) -> Growth:
    clock, policy = index.clock, index.catalog.policy
    now, today = clock.now(), clock.today()
    quarters = index.ask(queries.growth_by_quarter, _in_store(index, scope))
    dated = [(quarter * QUARTER_HOUR, size) for quarter, size in quarters if quarter]
    by_day: Counter[date] = Counter()
    for moment, size in dated:
        if moment > now - (WINDOW_DAYS + 1) * DAY:
            by_day[clock.day(moment)] += size
    # Days that the sweep has already emptied would drag the mean down.
    window = min(WINDOW_DAYS, policy.days if policy else WINDOW_DAYS) * DAY
    span = max(DAY, min(window, now - min((moment for moment, _ in dated), default=now)))
    written = sum(size for moment, size in dated if now - span - QUARTER_HOUR < moment <= now)
    days = [today - timedelta(back) for back in reversed(range(WINDOW_DAYS))]
    return Growth([(day, by_day[day]) for day in days], written / span * DAY, span / DAY)


def recent_growth(index: Index, scope: Scope) -> Recent:
    now = index.clock.now()
    start, minutes, sessions = now - RECENT_MINUTES * 60, [0] * RECENT_MINUTES, []
    for session in index.catalog.members(scope):
        if session.updated <= start:
            break
        before = sum(minutes)
        for transcript in (t for t in session.transcripts if t.facts.ended > start):
            rows, time = index.rows(transcript), 0
            for dated, length in zip(rows.times, rows.lengths, strict=True):
                if start < (time := dated or time) <= now + 1:
                    minutes[min(int(time - start) // 60, RECENT_MINUTES - 1)] += length + 1
        if grown := sum(minutes) - before:
            sessions.append((session, grown))
    return Recent(minutes, sorted(sessions, key=lambda pair: -pair[1]))


def growth_on(index: Index, scope: Scope, day: date) -> list[tuple[Session, int]]:
    """The sessions that grew on a day, and by how much."""
    start, stop = (int(index.clock.midnight(day + timedelta(n))) // QUARTER_HOUR for n in (0, 1))
    catalog, grown = index.catalog, Counter[str]()
    for file, size in index.ask(
        queries.growth_by_file, _in_store(index, scope), start, stop
    ).items():
        if session := catalog.session_of(file):
            grown[session.id] += size
    return [(catalog.sessions[id], size) for id, size in grown.most_common()]
