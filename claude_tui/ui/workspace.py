"""The right side: the tabs, and the pane that answers the chosen one for the chosen scope."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.widget import Widget

from claude_tui.index.watcher import News
from claude_tui.render.lines import width_of
from claude_tui.render.links import Page
from claude_tui.render.view import FILTER
from claude_tui.ui.asker import Asker
from claude_tui.ui.bar import Bar, Button
from claude_tui.ui.host import Host
from claude_tui.ui.navigation import SEARCH, SESSIONS, TABS, Navigator, views_of
from claude_tui.ui.sheet_pane import SheetPane

if TYPE_CHECKING:
    from claude_tui.ui.search_pane import SearchPane
    from claude_tui.ui.transcript_pane import TranscriptPane


class Workspace(Widget):
    """Panes are made when first needed, so that the first screen does not wait for them."""

    def __init__(
        self,
        host: Host,
        navigator: Navigator,
        on_tab: Callable[[int], None],
        on_back: Callable[[], None],
    ) -> None:
        super().__init__(id="workspace")
        self._host, self._navigator, self._on_tab, self._on_back = host, navigator, on_tab, on_back
        self._tabs, self._subtitle = Bar("tabs"), Bar("subtitle")
        self._detail = Bar("detail")
        self.sheets = SheetPane(host)
        self._transcript: TranscriptPane | None = None
        self._search: SearchPane | None = None
        self._is_started = False

    def compose(self) -> ComposeResult:
        yield from (self._tabs, self._subtitle, self.sheets, self._detail)

    @property
    def transcript(self) -> "TranscriptPane | None":
        """If it is the pane on show, as with `search`."""
        return self._transcript if self._navigator.place.is_transcript else None

    @property
    def search(self) -> "SearchPane | None":
        return self._search if self._navigator.place.tab == SEARCH else None

    @property
    def stops(self) -> list[Widget]:
        if transcript := self.transcript:
            return [transcript.view]
        return [search.results] if (search := self.search) else self.sheets.stops

    @property
    def asker(self) -> Asker:
        return self.transcript.view.asker if self.transcript else (self.search or self.sheets).asker

    @property
    def controls(self) -> frozenset[str]:
        is_sheet = not (self.transcript or self.search)
        return self.sheets.sheet.controls if is_sheet else frozenset()

    async def prepare_search(self) -> None:
        if self._search is None:
            from claude_tui.ui.search_pane import SearchPane

            self._search = SearchPane(self._host, self._on_back)
            self._search.display = False
            await self.mount(self._search)

    def show(self, at: object = None) -> None:
        """The navigator's place. `at` is a spot in a transcript, or the identity of a row."""
        place, had_focus = self._navigator.place, self.screen.focused in self.walk_children()
        self._is_started = True
        if place.is_transcript and self._transcript is None:
            from claude_tui.ui.transcript_pane import TranscriptPane

            self._transcript = TranscriptPane(self._host)
            self._transcript.mount_in(self)
        active = self.transcript or self.search or self.sheets
        for pane in (self.sheets, self._transcript, self._search):
            if pane is not None:
                pane.display = pane is active
        self._subtitle.display = not place.is_transcript
        self._detail.display = active is self.sheets
        if active is not self.sheets:
            self.sheets.asker.cancel()
        if transcript := self.transcript:
            transcript.open(place.scope, at)
        elif not self.search:
            row: tuple[str, Hashable] | None = at if type(at) is tuple else None
            self.sheets.open(place.scope, self._navigator.page, row)
        if had_focus and self.screen.focused not in self.stops:
            self.take_focus()

    def take_focus(self) -> None:
        self.screen.set_focus(self.stops[0])

    def reload(self) -> None:
        """After the user has changed how things are shown."""
        if self._transcript:
            self._transcript.restyle()
        if self._search:  # also while it is hidden, because Escape leads back to its hits
            self._search.mask_again()
        if not (self.search or self.transcript):
            self.sheets.reload()

    def mask_again(self) -> None:
        """As `reload`, but nothing moves, because the user has not asked for it."""
        for pane in (self._transcript, self._search):
            if pane:
                pane.mask_again()
        self.sheets.reload(quiet=True)

    def take(self, news: News) -> None:
        if transcript := self.transcript:
            transcript.take(news)
        elif news.has_catalog and not self.search:
            self.sheets.data_changed()

    def views(self) -> list[tuple[str, Page]]:
        place = self._navigator.place
        if place.is_transcript or not self._is_started:
            return []
        views = views_of(place.tab) if place.page is None else list(self.sheets.sheet.views)
        return views if len(views) > 1 and self._navigator.page in dict(views).values() else []

    def turn_to(self, page: Page) -> None:
        self._navigator.turn_to(page)
        self.show()
        self._host.changed()

    def update_bars(self) -> None:
        self._update_tabs()
        if transcript := self.transcript:
            transcript.update_heading()
            return
        view, status = self._host.view, self.asker.status
        if search := self.search:
            left = [Button([(f" In {view.title_of(search.scope)}", "bold")], search.widen, spare=1)]
            self._subtitle.show([*left, Button([(f" {search.status}", "muted")])])
            return
        row = self.sheets.place if self.screen.focused in self.sheets.stops else None
        self._detail.show(
            [Button([(f" {row.table.detail(row.row)}", "muted italic")])] if row else []
        )
        title, views = self.sheets.sheet.title if self.sheets.is_current else "", self.views()
        left = []
        if self._navigator.trail and self._navigator.place.page is not None:
            left.append(
                Button([(" ‹ ", "accent"), (f"{title} ", "bold")], self._on_back, spare=bool(views))
            )
        elif not views:
            left.append(Button([(f" {title}", "bold")]))
        pages = [page for _, page in views]
        for number, (name, page) in enumerate(views):
            distance = abs(number - pages.index(self._navigator.page))
            label = [(" ", ""), (name, "muted" if distance else "bold accent underline"), (" ", "")]
            left.append(Button(label, partial(self.turn_to, page), spare=distance and distance + 1))
        notes = [f"filter: {view.filter} "] * bool(view.filter and FILTER in self.controls)
        right = [Button([(text, "accent")]) for text in (*notes, status and f"{status} ")]
        if pages and sum(width_of(button.label) for button in left) >= self.size.width > 0:
            following = pages[(pages.index(self._navigator.page) + 1) % len(pages)]
            right.append(Button([("› ", "accent")], partial(self.turn_to, following)))
        self._subtitle.show(left, right)

    def _update_tabs(self) -> None:
        place = self._navigator.place
        names = ["Transcript" if tab == SESSIONS and place.scope.session else tab for tab in TABS]
        room = self.size.width or self.app.size.width
        is_roomy = sum(len(name) + 4 for name in names) < room
        chosen = dict(zip(TABS, names, strict=True)).get(place.tab, "")
        letters = max(0, (room - len(chosen) - 5) // (len(names) - 1) - 3)
        buttons = []
        for number, (tab, name) in enumerate(zip(TABS, names, strict=True), 1):
            if tab == place.tab:
                label = [(f" {number} {name} ", "tab")]
            else:
                shown = f" {name} " if is_roomy else f" {name[:letters]}".rstrip()
                label = [(f" {number}", "accent"), (shown, "muted")]
            buttons.append(Button(label, partial(self._on_tab, number)))
        self._tabs.show(buttons, [Button([(" Search ", "tab")])] * (place.tab == SEARCH))

    def on_resize(self) -> None:
        self.update_bars()
