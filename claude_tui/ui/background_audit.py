"""Audits the store behind the screen, so that a secret named anywhere is masked everywhere."""

from collections.abc import Callable

from textual.widget import Widget

from claude_tui.index.catalog import Catalog
from claude_tui.render.view import View
from claude_tui.ui.asker import Asker


class BackgroundAudit:
    def __init__(self, owner: Widget, view: View, on_found: Callable[[], None]) -> None:
        self._view, self._on_found = view, on_found
        self.asker = Asker(owner)
        self._audited: Catalog | None = None
        self._drawn_with = view.mask.known

    def data_changed(self) -> None:
        if self._view.catalog is not self._audited:
            self.asker.refresh_soon(self._start)

    def _start(self) -> None:
        index, mask = self._view.index.pinned(), self._view.mask

        def ended(has_problems: bool) -> None:
            # A file that could not be read is tried again at the next look at the store.
            self._audited = None if has_problems else index.catalog
            if mask.known is not self._drawn_with:
                self._drawn_with = mask.known
                self._on_found()

        self.asker.ask(
            lambda progress: bool(mask.audit(index, progress).problems), ended, quiet=True
        )
