"""Finds text in the open transcript, and steps from match to match."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from claude_tui.progress import Progress
from claude_tui.render.transcript import item_panels
from claude_tui.search.folding import fold, position_of
from claude_tui.ui.asker import Asker
from claude_tui.ui.finding import neighbour, next_in
from claude_tui.ui.flow import Position
from claude_tui.ui.host import Host

if TYPE_CHECKING:
    from claude_tui.ui.transcript_view import TranscriptView

_ALWAYS_DRAWN = 20_000  # characters of a text. A match in a longer one may need the pager


class TranscriptFinder:
    def __init__(self, viewer: "TranscriptView", host: Host) -> None:
        self._viewer, self._host, self._asker = viewer, host, Asker(viewer)
        self.match: Position | None = None
        self._matches: tuple[object, list[int]] = None, []

    def find(self, text: str) -> None:
        viewer = self._viewer
        viewer.terms, self.match = (fold(text),) if text.strip() else (), None
        viewer.forget()
        viewer.redraw()
        if viewer.terms:
            self._with_matches(lambda items: self._next_item(items, 1, viewer.top[0] - 1))

    def step(self, step: int) -> None:
        viewer = self._viewer
        is_at_match = self.match is not None and self.match[0] == viewer.cursor
        if not viewer.terms:
            self._host.say("Nothing to find yet. f finds in this session.")
        elif is_at_match and (within := next_in(viewer, viewer.cursor, self.match, step)):
            self.match = within
            viewer.reveal(within, viewer.room.height // 3)
            viewer.update()
        else:
            self._with_matches(lambda items: self._next_item(items, step, viewer.cursor))

    def arrive(self, item: int, step: int) -> None:
        """At an item, unfolded and at its match if there are terms."""
        viewer, terms = self._viewer, self._viewer.terms
        if not viewer.conversation:
            return
        if terms or not viewer.is_shown(item):
            viewer.force_open(item)
        self.match = next_in(viewer, item, None, step) if terms else None
        viewer.reveal(self.match or (item, 0, 0), viewer.room.height // 3 if self.match else 0)
        if terms and not self.match:
            texts = (panel.text for panel in item_panels(viewer.conversation.item(item)))
            if any(len(t) > _ALWAYS_DRAWN and position_of(terms[0], t) >= 0 for t in texts):
                viewer.call_later(viewer.action_pager)

    def _with_matches(self, then: Callable[[list[int]], None]) -> None:
        """Calls back with the items that hold the terms, scanning for them if it must."""
        viewer, index = self._viewer, self._host.view.index
        conversation, terms = viewer.conversation, viewer.terms
        if not conversation:
            return
        state = conversation, conversation.rows.size, terms
        if self._matches[0] == state:
            then(self._matches[1])
            return

        def scan(progress: Progress) -> list[int]:
            from claude_tui.search.text import offsets_holding

            return offsets_holding(index.pinned(), conversation.transcript, terms, progress)

        def found(offsets: list[int]) -> None:
            if (viewer.conversation, viewer.terms) == (conversation, terms):
                self._matches = state, sorted(set(conversation.positions_at(offsets)))
                then(self._matches[1])

        self._asker.ask(scan, found)

    def _next_item(self, items: list[int], step: int, after: int) -> None:
        if not items:
            self._host.say("Not found in this transcript.")
            return
        target = neighbour(items, after, step)
        target = items[-(step < 0)] if target is None else target
        self.arrive(target, step)
        self._viewer.update()
        self._host.say(f"Item {items.index(target) + 1:,} of {len(items):,} with a match.")
