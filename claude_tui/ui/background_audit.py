"""Audits the store behind the screen, so that a secret named anywhere is masked everywhere."""

from collections.abc import Callable

from textual.widget import Widget

from claude_tui.index.catalog import Catalog, Problem
from claude_tui.render.view import View
from claude_tui.reports.problems import unaudited_warning
from claude_tui.ui.asker import Asker


class BackgroundAudit:
    def __init__(
        self, owner: Widget, view: View, on_found: Callable[[], None], say: Callable[[str], None]
    ) -> None:
        self._view, self._on_found, self._say = view, on_found, say
        self.asker = Asker(owner)
        self._catalog: Catalog | None = None  # the last one that was audited in full
        self._problems: list[Problem] = []
        self._drawn_with = view.mask.known

    def data_changed(self) -> None:
        if self._view.catalog is not self._catalog:
            self.asker.refresh_soon(self._start)

    def _start(self) -> None:
        index, mask = self._view.index.pinned(), self._view.mask

        def ended(problems: list[Problem]) -> None:
            # A file that could not be read is tried again at the next look at the store.
            self._catalog = None if problems else index.catalog
            if problems and problems != self._problems:
                self._say(unaudited_warning(problems))
            self._problems = problems
            if mask.known is not self._drawn_with:
                self._drawn_with = mask.known
                self._on_found()

        self.asker.ask(lambda progress: mask.audit(index, progress).problems, ended, quiet=True)
