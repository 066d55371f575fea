"""What a sweep would remove, and when."""

from bisect import bisect_left
from datetime import date, timedelta
from functools import cached_property
from math import inf
from operator import attrgetter
from typing import NamedTuple

from claude_tui.clock import DAY, QUARTER_HOUR
from claude_tui.errors import Refusal
from claude_tui.index.catalog import Catalog, Scope, Session
from claude_tui.index.index import Index
from claude_tui.reports.growth import Growth
from claude_tui.store.files import read_text
from claude_tui.store.layout import LAST_SWEEP, PROJECTS, lineage, owner_of
from claude_tui.store.settings import Policy
from claude_tui.store.sweep import Doomed, doomed_in_project, doomed_outside_projects
from claude_tui.store.values import moment
from claude_tui.words import counted

_SINCE = attrgetter("since")


class Loss(NamedTuple):
    """What becomes eligible on one day, or is already."""

    day: date | None
    bytes: int
    sessions: list[Session]  # whose transcripts are among it
    doomed: list[Doomed]


class Settling(NamedTuple):
    """The size at which sweeping balances growth."""

    transcripts: int
    side_files: int
    never_swept: int

    @property
    def total(self) -> int:
        return sum(self)


def policy_of(catalog: Catalog) -> Policy:
    if catalog.policy is None:
        raise Refusal("Retention is a matter of a whole store, and this file is not in one.")
    return catalog.policy


def all_doomed(catalog: Catalog) -> list[Doomed]:
    """Oldest first."""
    found = list(doomed_outside_projects(catalog.tree, catalog.running))
    for name, folder in catalog.tree.folder(PROJECTS).folders.items():
        found += doomed_in_project(name, folder, catalog.desktop)
    return sorted(found, key=_SINCE)


def _sessions_by_path(catalog: Catalog) -> dict[str, Session]:
    return {s.transcripts[0].path: s for s in catalog.sessions.values() if not s.is_stray}


class Outlook:
    """The sweep's view of a scope, under the policy in force or a supposed one."""

    def __init__(self, index: Index, scope: Scope, policy: Policy | None = None) -> None:
        self._clock, self.catalog, self._scope = index.clock, index.catalog, scope
        self.policy = policy or policy_of(self.catalog)
        self.now = index.clock.now()

    @cached_property
    def doomed(self) -> list[Doomed]:
        catalog = self.catalog
        if self._scope.is_store:
            return catalog.derived(all_doomed)
        own = {h.path for s in catalog.members(self._scope) for h in s.holdings(catalog.tree)}
        ids = {owner_of(path) for path in own}
        found = (doomed for doomed in catalog.derived(all_doomed) if owner_of(doomed.path) in ids)
        return [doomed for doomed in found if not own.isdisjoint(lineage(doomed.path))]

    @cached_property
    def _by_path(self) -> dict[str, Doomed]:
        return {doomed.path: doomed for doomed in self.doomed}

    def eligible(self, path: str) -> float | None:
        """From when a file may be deleted. None if never, or not while the sweep is paused."""
        doomed = next(filter(None, map(self._by_path.get, lineage(path))), None)
        return doomed.eligible(self.policy) if doomed and not self.policy.paused else None

    @cached_property
    def _by_period(self) -> list[tuple[float, list[Doomed]]]:
        """What a sweep takes at all, after the seconds for which it is spared."""
        periods = ((self.policy.eligible(0, desktop), desktop) for desktop in (False, True))
        return [
            (period, [doomed for doomed in self.doomed if doomed.is_desktop == desktop])
            for period, desktop in periods
            if period is not None
        ]

    def _between(self, start: float, end: float) -> list[Doomed]:
        """What becomes eligible in that time."""
        found: list[Doomed] = []
        for period, doomed in () if self.policy.paused else self._by_period:
            first, last = (bisect_left(doomed, at - period, key=_SINCE) for at in (start, end))
            found += doomed[first:last]
        return found

    def _loss(self, day: date | None, doomed: list[Doomed]) -> Loss:
        mains = self.catalog.derived(_sessions_by_path)
        sessions = [mains[item.path] for item in doomed if item.path in mains]
        return Loss(day, sum([item.bytes for item in doomed]), sessions, doomed)

    def within(self, days: float) -> Loss:
        """Everything that is eligible now or will be within so many days."""
        return self._loss(None, self._between(-inf, self.now + days * DAY))

    def calendar(self, days: int) -> list[Loss]:
        """The coming days on which something becomes eligible."""
        clock, end = self._clock, self.now + days * DAY
        quarters = {
            (doomed.since + period) // QUARTER_HOUR
            for period, own in self._by_period
            for doomed in own
        }
        losses = []
        for day in sorted({clock.day(quarter * QUARTER_HOUR) for quarter in quarters}):
            start, stop = clock.midnight(day), clock.midnight(day + timedelta(1))
            if found := self._between(max(start, self.now), min(stop, end)):
                losses.append(self._loss(day, found))
        return losses

    def files(self, loss: Loss) -> list[str]:
        return sorted(path for item in loss.doomed for path, _ in self.catalog.tree.walk(item.path))

    def sessions_touched(self, loss: Loss) -> list[Session]:
        """Those that lose any file, even if the transcript stays."""
        paths = {
            path for doomed in loss.doomed for path in lineage(doomed.path)[:-2] or [doomed.path]
        }
        tree, members = self.catalog.tree, self.catalog.members(self._scope)
        return [s for s in members if any(h.path in paths for h in s.holdings(tree))]

    def settling(self, growth: Growth) -> Settling:
        start, days = self.now - growth.measured_days * DAY, self.policy.days
        swept = [doomed for _, own in self._by_period for doomed in own]
        side = sum([d.bytes for d in swept if d.since >= start and not d.path.endswith(".jsonl")])
        members = self.catalog.members(self._scope)
        size = (
            self.catalog.tree.bytes if self._scope.is_store else sum(s.store_bytes for s in members)
        )
        return Settling(
            round(growth.bytes_per_day * days),
            round(side / growth.measured_days * days),
            max(0, size - sum([doomed.bytes for doomed in swept])),
        )


def supposing(policy: Policy, days: int) -> Policy:
    """The policy if the user's settings said `days`. Another file may still override them."""
    if days < 1:
        raise Refusal("The period must be at least 1 day. The client takes 0 as an error.")
    return policy.with_user_days(days)


def last_sweep(index: Index) -> float:
    try:
        return moment(read_text(index.store.root / LAST_SWEEP).strip())
    except OSError:
        return 0


def overrides(policy: Policy, days: int) -> list[str]:
    """The files that would override the user's setting of `days`, in words."""
    verb = "overrides" if policy.is_surely_managed else "may override"
    managed = [
        f"{settings.path} {verb} this with {counted(settings.days, 'day')}."
        for settings in policy.managed
        if settings.days
    ]
    if policy.is_surely_managed:
        return managed
    return managed + [
        f"{project.path} overrides this with {counted(project.days, 'day')} for launches there"
        + (", and those sweep the whole store." if project.days < days else ".")
        for project in policy.projects
        if project.days and project.days != days
    ]
