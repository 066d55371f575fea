"""The top line: the store's live totals."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from claude_tui.index.catalog import SOON_DAYS, Scope
from claude_tui.index.watcher import News
from claude_tui.progress import Progress
from claude_tui.render.figures import size
from claude_tui.render.links import Jump
from claude_tui.render.view import EXPIRING, LIVE, MARKED, View
from claude_tui.ui.asker import Asker
from claude_tui.ui.bar import Bar, Button
from claude_tui.ui.host import Host
from claude_tui.words import counted


class _Totals(NamedTuple):
    per_day: float | None = None
    live: Sequence[int] = ()  # their main transcripts, newest first
    expiring: int = 0  # and not kept


def _totals(view: View) -> _Totals:
    from claude_tui.reports.growth import growth

    catalog, now = view.catalog, view.clock.now()
    sessions = catalog.conversations(Scope())
    return _Totals(
        growth(view.index, Scope()).bytes_per_day,
        [session.main.id for session in sessions if catalog.is_live(session, now)],
        sum(catalog.is_at_risk(session, now) for session in sessions),
    )


class Header(Bar):
    def __init__(self, host: Host, open_storage: Callable[[str], None]) -> None:
        super().__init__("header")
        self._host, self._open_storage, self.asker = host, open_storage, Asker(self)
        self._totals = _Totals()
        self._progress: float | None = None

    @property
    def expiring(self) -> int:
        return self._totals.expiring

    def take(self, news: News) -> None:
        self._progress = news.progress
        if news.has_catalog:
            self.asker.refresh_soon(self._count)
        self.update()

    def _count(self) -> None:
        view = self._host.view.pinned()

        def count(progress: Progress) -> _Totals:
            return _totals(view)

        def show(totals: _Totals) -> None:
            self._totals = totals
            self._host.changed()

        self.asker.ask(count, show, quiet=True)

    def update(self) -> None:
        view, (per_day, live, expiring) = self._host.view, self._totals
        store, policy = view.index.store, view.catalog.policy

        def figure(text: str, style: str, spare: int, leads_to: str = "Overview") -> Button:
            return Button([(f"  {text}", style)], lambda: self._open_storage(leads_to), spare)

        left = [
            Button([(" claude-tui", "bold accent")], spare=5),
            figure(
                store.abbreviated(store.root / store.lone_file) + " (demo)" * bool(store.machine),
                "muted",
                4,
            ),
            figure(size(view.catalog.tree.bytes), "bold", 0),
        ]
        left += [figure(f"▲ {size(per_day)}/day", "", 3, "Growth")] if per_day else []
        if live:
            label = [(f"  {LIVE} {len(live)} live", "good")]
            left.append(Button(label, lambda: self._host.follow(Jump(live[0])), 1))
        soon = f"{EXPIRING} {expiring:,} expire{'s' * (expiring == 1)} in {SOON_DAYS} days"
        left += [figure(soon, "warn", 2, "Retention")] * bool(expiring)
        left += [figure("⚠ sweep paused", "warn", 2, "Retention")] * bool(policy and policy.paused)
        right = [Button([(f"{MARKED} {counted(len(view.marked), 'session')} ", "accent")])] * bool(
            view.marked
        )
        right += [Button([("secrets revealed ", "warn")])] * view.mask.reveal
        if self._progress is not None:
            right.append(Button([(f"indexing {self._progress:.0%} ", "accent")]))
        self.show(left, right)
