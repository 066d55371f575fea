"""The main screen: the tree, the workspace, and moving between them."""

import os
from collections.abc import Callable, Hashable
from typing import TypeVar

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.screen import Screen

from claude_tui.index.catalog import Scope
from claude_tui.index.watcher import News, Watcher
from claude_tui.render.links import Jump, Link, Open, Page
from claude_tui.render.sheet import Sort, Table, heading
from claude_tui.render.sheets.tree import TREE
from claude_tui.render.sheets.welcome import welcome_sheet
from claude_tui.render.view import View
from claude_tui.store.folder_names import is_within
from claude_tui.ui.background_audit import BackgroundAudit
from claude_tui.ui.footer import Footer
from claude_tui.ui.header import Header
from claude_tui.ui.keys import key
from claude_tui.ui.navigation import SEARCH, SESSIONS, STORAGE, TABS, Navigator, Place, views_of
from claude_tui.ui.preferences import Preferences
from claude_tui.ui.project_tree import ProjectTree
from claude_tui.ui.sheet_view import Bookmark
from claude_tui.ui.workspace import Workspace

T = TypeVar("T")
_NARROW, _TINY = 110, 64  # columns: the tree gives way on entering a pane; only one side fits


class Frame(Screen[None]):
    """Layout and navigation. `Browser` adds the keys that act on what is shown."""

    AUTO_FOCUS = ""
    BINDINGS = [
        key("escape", "back", "Stop a wait, clear a filter, or go back to where you were", "back"),
        key("slash", "search", "Search the tree's scope", "search"),
        key(
            "ctrl+s",
            "widen",
            "Widen the search to the whole store, or narrow it again",
            "whole store",
        ),
        key(
            "1", "tab(1)", "Tabs: sessions or transcript, records, storage, usage, prompts, secrets"
        ),
        *(key(str(number), f"tab({number})", "") for number in range(2, len(TABS) + 1)),
        key("right_square_bracket", "view(1)", "Next or previous view of the tab", "next view"),
        key("left_square_bracket", "view(-1)", ""),
        key("tab", "cycle(1)", "Next or previous pane"),
        key("shift+tab", "cycle(-1)", ""),
        key("z", "zoom", "Hide or show the tree"),
    ]

    def __init__(
        self, view: View, scope: Scope, preferences: Preferences, watcher: Watcher
    ) -> None:
        super().__init__()
        self.view, self.watcher, self._preferences = view, watcher, preferences
        self.navigator = Navigator(scope)
        self.header, self.footer = Header(self, self._open_storage), Footer()
        self.projects = ProjectTree(self, self._choose, self._enter)
        self.workspace = Workspace(self, self.navigator, self.action_tab, self.action_back)
        self._is_zoomed = self._is_update_due = self.is_missing = False
        self.is_current_with_store = False
        self.audit = BackgroundAudit(self, view, self._mask_again, self.say)

    def compose(self) -> ComposeResult:
        yield self.header
        with Horizontal(id="body"):
            yield from (self.projects, self.workspace)
        yield self.footer

    def on_mount(self) -> None:
        scope, here = self.navigator.place.scope, _working_directory()
        own = [key for key in self.view.catalog.projects if is_within(here, key)]
        nearest = max(own, key=len, default="") or next(iter(self.view.catalog.projects), "")
        self.projects.unfolded.add((Scope(project=nearest), ""))
        self.projects.rebuild(Bookmark((TREE, (Scope(), ""))))
        self.projects.point_at(scope)
        self.set_focus(self.projects)
        self._fit()
        self._update_bars()
        if scope.session:
            self._start()
            self.call_after_refresh(self._enter)
        else:
            self.call_after_refresh(self._start)

    def _start(self) -> None:
        self._check_store()
        self.workspace.show()
        self.watcher.start()

    def _check_store(self) -> bool:
        """Returns whether the store has just appeared or vanished."""
        catalog, store = self.view.catalog, self.view.index.store
        was_missing = self.is_missing
        self.is_missing = not (catalog.sessions or os.path.isdir(store.root))
        if self.is_missing != was_missing and self.navigator.place.scope.is_store:
            self.navigator.choose(Scope())
            self._to_tree()
            if self.is_missing:
                self.navigator.place = Place(Scope(), STORAGE, Page(welcome_sheet))
                self._is_zoomed = True
                self._fit()
                self.set_focus(None)
        return self.is_missing != was_missing

    def take(self, news: News) -> None:
        self.workspace.take(news)
        self.header.take(news)
        self.is_current_with_store = news.is_current
        if news.has_catalog:
            if self._check_store():
                self.workspace.show()
            self.projects.data_changed()
            self._match_tree()
            self.changed()
        if news.is_current:
            self.audit.data_changed()

    def _mask_again(self) -> None:
        """The audit has found values that may be on the screen."""
        self.projects.restyle()
        self.workspace.mask_again()
        for screen in self.app.screen_stack:
            if mask_again := getattr(screen, "mask_again", None):
                mask_again()
        self.changed()

    def _match_tree(self) -> None:
        """The panes show the scope, so the tree's cursor must not be seen anywhere else."""
        scope, catalog, tree = self.navigator.place.scope, self.view.catalog, self.projects
        if not tree.node or tree.node.scope == scope or tree.filter:
            return
        if scope.session in catalog.sessions or scope.project in catalog.projects:
            tree.point_at(scope)
        elif self.focused is tree:
            self._choose(tree.node.scope)

    # What panes ask of their host.

    def say(self, message: str) -> None:
        self.footer.say(message)

    def copy_text(self, text: str, what: str) -> None:
        self.footer.copy_text(text, what)

    def changed(self) -> None:
        if not self._is_update_due:
            self._is_update_due = True
            self.call_later(self._update_bars)

    def _update_bars(self) -> None:
        self._is_update_due = False
        self.header.update()
        self.workspace.update_bars()
        self.footer.update_hints()

    def sort(self, table: str, sort: Sort) -> None:
        self.view.sorts = self._preferences.sorts = {**self.view.sorts, table: sort}
        self._preferences.save()
        self.projects.restyle() if table == TREE else self.workspace.sheets.reload()

    def pick(self, title: str, table: Table[T], at: Hashable, then: Callable[[T], None]) -> None:
        from claude_tui.ui.dialog import Dialog

        sections = heading(title, first=True), table
        self.app.push_screen(
            Dialog(sections, lambda place: then(place.row), Bookmark((table.name, at)))
        )

    def follow(self, link: Link) -> None:
        place = self.navigator.place
        if isinstance(link, Open):
            self.go(Place(link.scope or place.scope, place.tab, link.page))
        elif not isinstance(link, Jump):
            from claude_tui.ui.pager import Pager

            was_revealed = self.view.mask.reveal
            self.app.push_screen(
                Pager(self.view, link),
                lambda _: self.restyle() if self.view.mask.reveal != was_revealed else None,
            )
        elif session := self.view.catalog.session_of(link.file):
            self.go(
                Place(session.scope_of(self.view.catalog.transcripts[link.file]), SESSIONS), link
            )
        else:
            self.say("That transcript is no longer in the store.")

    # Moving about.

    def go(self, place: Place, at: object = None) -> None:
        transcript = self.workspace.transcript
        self.navigator.go(
            place, transcript.view.spot if transcript else None, self.focused is self.projects
        )
        self._show(at)
        self._enter()

    def _show(self, at: object = None) -> None:
        self.projects.point_at(self.navigator.place.scope)
        self.workspace.show(at)
        self.changed()

    def restyle(self) -> None:
        self.projects.restyle()
        self.workspace.reload()
        self.changed()

    def _choose(self, scope: Scope) -> None:
        if scope != self.navigator.place.scope:
            self.navigator.choose(scope)
            self.workspace.show()
        self.changed()

    def _open_storage(self, name: str) -> None:
        self.navigator.choose(Scope())
        self.navigator.switch(STORAGE)
        self.navigator.turn_to(dict(views_of(STORAGE))[name])
        self._show()

    def _enter(self) -> None:
        self._is_zoomed |= self.app.size.width < _NARROW
        self._fit()
        if self.focused not in self.workspace.stops:
            self.workspace.take_focus()
        self.changed()

    def _to_tree(self) -> None:
        self._is_zoomed = False
        self._fit()
        self.set_focus(self.projects)
        self._match_tree()
        self.changed()

    def _fit(self) -> None:
        width = self.app.size.width
        self.projects.display = not self._is_zoomed
        self.workspace.display = self._is_zoomed or width >= _TINY
        self.projects.styles.width = (
            min(max(width * 28 // 100, 33), 56) if width >= _TINY else width
        )

    def on_resize(self) -> None:
        self._is_zoomed |= self.app.size.width < _TINY and self.focused is not self.projects
        self._fit()

    def on_descendant_focus(self) -> None:
        self.changed()

    def on_screen_resume(self) -> None:
        self.changed()

    def on_text_selected(self) -> None:
        self.footer.copy_selection()

    def action_tab(self, number: int) -> None:
        self.navigator.switch(TABS[number - 1])
        self.view.filter = ""
        self.workspace.show()
        if not self.workspace.display:
            self._enter()
        self.changed()

    def action_view(self, step: int) -> None:
        if pages := [page for _, page in self.workspace.views()]:
            self.workspace.turn_to(pages[(pages.index(self.navigator.page) + step) % len(pages)])

    def action_cycle(self, step: int) -> None:
        stops = [self.projects, *self.workspace.stops]
        at = stops.index(self.focused) if self.focused in stops else 0
        if (target := stops[(at + step) % len(stops)]) is self.projects:
            self._to_tree()
        else:
            self._enter()
            self.set_focus(target)

    def action_zoom(self) -> None:
        if self._is_zoomed:
            self._to_tree()
        else:
            self._is_zoomed = True
            self._enter()

    async def action_search(self) -> None:
        await self.workspace.prepare_search()
        is_new, scope = self.workspace.search is None, self.navigator.place.scope
        if is_new:
            self.go(Place(scope, SEARCH))
        if search := self.workspace.search:
            search.begin(scope if is_new else None)

    def action_widen(self) -> None:
        if search := self.workspace.search:
            search.widen()

    def action_back(self) -> None:
        workspace, is_in_tree = self.workspace, self.focused is self.projects
        if workspace.asker.status and not workspace.transcript:
            (workspace.search or workspace.sheets).stop()
            if workspace.search or not self.navigator.trail:
                self.changed()
                return
        if is_in_tree and self.projects.filter:
            self.projects.set_filter("")
        elif self.view.filter and not self.navigator.trail:
            self.view.filter = ""
            workspace.reload()
        elif self.focused in workspace.stops[1:] and self.focused is workspace.sheets.inspector:
            workspace.take_focus()
        elif stop := self.navigator.back():
            self._show(stop.state)
            self._to_tree() if stop.was_in_tree else self._enter()
        else:
            self._to_tree()
        self.changed()


def _working_directory() -> str:
    try:
        return os.getcwd()
    except OSError:
        return ""
