"""Shows one page: it builds the sheet in a worker, and keeps it up to date."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widget import Widget

from claude_tui.errors import Refusal
from claude_tui.index.catalog import Scope
from claude_tui.progress import Progress
from claude_tui.render.figures import size
from claude_tui.render.links import Page
from claude_tui.render.sheet import Place, Sheet, note, warning
from claude_tui.render.view import INSPECTOR
from claude_tui.reports.problems import problem_lines, unread_files
from claude_tui.ui.asker import Asker
from claude_tui.ui.bar import Bar, Button
from claude_tui.ui.host import Host
from claude_tui.ui.sheet_view import Bookmark, SheetView

if TYPE_CHECKING:
    from claude_tui.ui.inspector import Inspector

_SIDE_BY_SIDE_FROM = 108  # columns
_REMEMBERED = 200


class _Memory(NamedTuple):
    main: Bookmark = Bookmark()
    aside: Bookmark = Bookmark()
    was_aside: bool = False


class SheetPane(Widget):
    def __init__(self, host: Host) -> None:
        super().__init__(id="sheets")
        self._host, self.asker = host, Asker(self, self._waiting)
        self.main, self.aside = SheetView("main"), SheetView("aside")
        self.inspector: Inspector | None = None
        self._inspecting, self._caption = Vertical(id="inspecting"), Bar()
        self.sheet = Sheet("", ())
        self._wanted: tuple[Scope, Page] | None = None
        self._showing: tuple[Scope, Page] | None = None
        self._memory: dict[tuple[Scope, Page], _Memory] = {}
        for view in (self.main, self.aside):
            view.when_chosen = self._chosen
            view.when_sorted = host.sort
            view.when_moved = self._moved

    def compose(self) -> ComposeResult:
        yield from (self.main, self.aside)
        with self._inspecting:
            yield self._caption

    @property
    def is_current(self) -> bool:
        return self._showing == self._wanted

    @property
    def stops(self) -> list[Widget]:
        """What can take the focus, in order."""
        inspector = [self.inspector] if self.inspector and self._inspecting.display else []
        return [self.main, *[self.aside] * self.aside.display, *inspector]

    @property
    def place(self) -> Place | None:
        return (
            (self.aside if self.aside.is_active else self.main).place if self.is_current else None
        )

    def open(self, scope: Scope, page: Page, at: tuple[str, Hashable] | None = None) -> None:
        if self._showing:
            self._memory[self._showing] = _Memory(
                self.main.bookmark, self.aside.bookmark, self.aside.is_active
            )
            if len(self._memory) > _REMEMBERED:
                del self._memory[next(iter(self._memory))]
        self._wanted = scope, page
        if at:
            self._memory[scope, page] = _Memory(Bookmark(at, self.main.room.height // 3, 1))
            self._showing = None
        self.reload()

    def reload(self, quiet: bool = False) -> None:
        if not (wanted := self._wanted):
            return
        (scope, page), view = wanted, self._host.view.pinned()

        def build(progress: Progress) -> Sheet:
            view.progress = progress
            sheet = page.build(view, scope, *page.args)
            unread = map(warning, problem_lines(unread_files(view.index, scope)))
            return sheet._replace(sections=[*unread, *sheet.sections])

        def refused(refusal: Refusal) -> None:
            self._show(Sheet("", [note(str(refusal), "muted")]))

        self.asker.ask(build, self._show, refused, quiet and self.is_current)

    def data_changed(self) -> None:
        self.asker.refresh_soon(lambda: self.reload(quiet=True))

    def stop(self) -> None:
        self.asker.cancel()
        if not self.is_current:
            self._show(Sheet("", [note("Stopped. Choose the tab again to start over.", "muted")]))
            self._wanted = None

    def _waiting(self) -> None:
        if self.asker.status and not self.is_current:  # what is shown belongs to another place
            self._showing, self.sheet = None, Sheet("", ())
            self._arrange(_Memory())
        self._host.changed()

    def _show(self, sheet: Sheet) -> None:
        memory = (
            None
            if self.is_current or not self._wanted
            else self._memory.get(self._wanted, _Memory())
        )
        self.sheet, self._showing = sheet, self._wanted
        if INSPECTOR in sheet.controls and self.inspector is None:
            from claude_tui.ui.inspector import Inspector

            self.inspector = Inspector(self._host)
            self._inspecting.mount(self.inspector)
        self._arrange(memory)
        self._moved()

    def _arrange(self, memory: _Memory | None) -> None:
        sheet, width, had_focus = self.sheet, self.size.width, self.screen.focused in self.stops
        was_in = self.screen.focused
        is_beside = bool(sheet.aside) and width >= _SIDE_BY_SIDE_FROM
        self.aside.display, self._inspecting.display = is_beside, INSPECTOR in sheet.controls
        self.set_class(self._inspecting.display and width < _SIDE_BY_SIDE_FROM, "stacked")
        self.main.keeps_cursor = self._inspecting.display
        if had_focus and (memory or was_in not in self.stops):
            self.screen.set_focus(
                self.aside if is_beside and memory and memory.was_aside else self.main
            )
        self.main.show(sheet.sections if is_beside else sheet.in_one_column, memory and memory.main)
        self.aside.show(sheet.aside if is_beside else (), memory and memory.aside)

    def on_resize(self) -> None:
        self._arrange(None)

    def _chosen(self, place: Place) -> None:
        if self.is_current and (link := place.table.link(place.row)):
            self._host.follow(link)

    def _moved(self) -> None:
        if self.inspector:
            place = self.main.place if self._inspecting.display else None
            self.inspector.inspect(record := place.row if place else None)
            about = f" line {record.line:,} · {size(record.length)}" if record else ""
            self._caption.show(
                [Button([(about, "muted")])], [Button([("raw, not masked ", "warn")])]
            )
        self._host.changed()
