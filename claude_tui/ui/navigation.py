"""Where the user is, and the way back."""

from functools import cache
from importlib import import_module
from typing import NamedTuple

from claude_tui.index.catalog import Scope
from claude_tui.render.links import Page

SESSIONS, RECORDS, STORAGE, SECRETS, SEARCH = "Sessions", "Records", "Storage", "Secrets", "Search"
# Each tab's views: a name, then the module and function of its sheet and any arguments. They
# are named, not imported, so that the first screen does not wait for them.
_VIEWS: dict[str, list[tuple[str, ...]]] = {
    SESSIONS: [("", "sessions", "sessions_sheet")],
    RECORDS: [("", "records", "types_sheet")],
    STORAGE: [
        ("Overview", "storage", "storage_sheet"),
        ("Growth", "growth", "growth_sheet"),
        ("Retention", "retention", "retention_sheet"),
        ("Coverage", "coverage", "coverage_sheet"),
    ],
    "Usage": [
        *(
            (by.capitalize(), "usage", "usage_sheet", by)
            for by in ("day", "project", "session", "model", "version")
        ),
        ("Latency", "habits", "latency_sheet"),
        ("Context", "context", "context_sheet"),
        ("Modes", "habits", "modes_sheet"),
        ("Tools", "habits", "tools_sheet"),
    ],
    "Prompts": [
        ("Logged", "prompts", "prompts_sheet"),
        ("Without transcript", "prompts", "gone_sheet"),
        ("Not logged", "prompts", "unlogged_sheet"),
    ],
    SECRETS: [("", "secrets", "secrets_sheet")],
}
TABS = tuple(_VIEWS)


@cache
def views_of(tab: str) -> list[tuple[str, Page]]:
    return [
        (
            name,
            Page(
                getattr(import_module(f"claude_tui.render.sheets.{module}"), function), tuple(args)
            ),
        )
        for name, module, function, *args in _VIEWS.get(tab, ())
    ]


class Place(NamedTuple):
    scope: Scope
    tab: str
    page: Page | None = None  # None is the view last chosen in the tab

    @property
    def is_transcript(self) -> bool:
        return self.tab == SESSIONS and bool(self.scope.session) and self.page is None


class Stop(NamedTuple):
    """A place that was left by a link, and how it looked."""

    place: Place
    state: object
    was_in_tree: bool


class Navigator:
    def __init__(self, scope: Scope) -> None:
        self._tabs = {False: STORAGE, True: SESSIONS}  # by whether the scope is a session
        self._views: dict[str, Page] = {}
        self.trail: list[Stop] = []
        self.place = Place(scope, self._tabs[bool(scope.session)])

    @property
    def page(self) -> Page:
        tab = self.place.tab
        return self.place.page or self._views.get(tab) or views_of(tab)[0][1]

    def choose(self, scope: Scope) -> None:
        self.trail.clear()
        self.place = Place(scope, self._tabs[bool(scope.session)])

    def switch(self, tab: str) -> None:
        """A session opens as a transcript until another tab is chosen for one."""
        self._tabs[bool(self.place.scope.session)] = tab
        if tab != SESSIONS:
            self._tabs[False] = tab
        self.choose(self.place.scope)

    def turn_to(self, page: Page) -> None:
        """Another view of the same thing, which adds no step to the way back."""
        if self.place.page is None:
            self._views[self.place.tab] = page
        else:
            self.place = self.place._replace(page=page)

    def go(self, place: Place, state: object, was_in_tree: bool) -> None:
        self.trail.append(Stop(self.place, state, was_in_tree))
        self.place = place

    def back(self) -> Stop | None:
        stop = self.trail.pop() if self.trail else None
        self.place = stop.place if stop else self.place
        return stop
