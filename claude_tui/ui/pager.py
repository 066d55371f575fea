"""A screen for text that is too long to draw in place, and for the store's side files."""

import os
from collections.abc import Sequence

from textual.app import ComposeResult
from textual.screen import Screen

from claude_tui.errors import Refusal, reason
from claude_tui.progress import Progress
from claude_tui.render.lines import Line, hanging, wrap
from claude_tui.render.links import Read, Show
from claude_tui.render.pieces import GAP, Piece, panel_pieces
from claude_tui.render.view import View
from claude_tui.search.folding import fold, position_of
from claude_tui.store.files import is_text, read_side_file
from claude_tui.store.layout import SPILLS, is_off_limits
from claude_tui.store.tools import Form, Panel
from claude_tui.ui.asker import Asker
from claude_tui.ui.bar import Bar, Button
from claude_tui.ui.finding import next_in
from claude_tui.ui.flow import Flow, Position
from claude_tui.ui.footer import Footer
from claude_tui.ui.keys import key


def _file_panel(view: View, link: Read) -> Panel:
    if is_off_limits(link.path):
        raise Refusal("This file holds credentials or keys, and is never opened.")
    if not is_text(link.path):
        raise Refusal("This file is not text.")
    try:
        text = read_side_file(view.index.locate(link.path, link.kept))
    except OSError as error:
        raise Refusal(f"It cannot be read: {reason(error)}.") from None
    if f"/{SPILLS}/" in link.path:
        return Panel(Form.TEXT, text)
    is_markdown = link.path.endswith(".md") and not link.line
    return Panel(
        Form.MARKDOWN if is_markdown else Form.CODE, text, link.name or os.path.basename(link.path)
    )


class Pages(Flow):
    """Each piece is an item."""

    has_cursor = False
    BINDINGS = [
        key("n", "match(1)", "Next or previous match", "next match"),
        key("N", "match(-1)", ""),
    ]

    def __init__(self) -> None:
        super().__init__("pages")
        self.all: Sequence[Piece] = ()
        self.why_empty = "Reading…"
        self._match: Position | None = None

    @property
    def count(self) -> int:
        return len(self.all)

    def build(self, item: int) -> list[Piece]:
        return [self.all[item]]

    def when_empty(self) -> list[Line]:
        return hanging(wrap(self.why_empty, self.room.width, "muted"), [(" ", "")])

    def find(self, terms: tuple[str, ...]) -> bool:
        self.terms, self._match = terms, None
        self.forget()
        return self.action_match(1)

    def action_match(self, step: int) -> bool:
        start = self._match or self.top
        for item in range(start[0], self.count if step > 0 else -1, step) if self.all else ():
            matches = any(position_of(term, self.all[item].text) >= 0 for term in self.terms)
            if matches and (found := next_in(self, item, self._match, step)):
                self._match = found
                self.reveal(found, self.room.height // 3)
                self.update()
                return True
        self.redraw()
        return False

    def go_to_line(self, line: int) -> None:
        for item, piece in enumerate(self.all):
            if (line := line - piece.text.count("\n") - 1) <= 0:
                self.top = item, 0, 0
                return

    def offers(self, action: str) -> bool:
        return bool(self.terms)


class Pager(Screen[None]):
    BINDINGS = [
        key("escape,q", "close", "Close the pager", "back"),
        key("f,slash", "find", "Find", "find"),
        key("y", "copy", "Copy all of it", "copy"),
        key("v", "reveal", "Reveal or mask secrets", "reveal"),
    ]

    def __init__(self, view: View, link: Read | Show) -> None:
        super().__init__()
        self._view, self._link = view, link
        self._pages, self._title, self.footer = Pages(), Bar("header"), Footer()
        self.asker = Asker(self)
        self._text = ""
        self._is_placed = False  # it has gone to the line or the match that it was opened for

    def compose(self) -> ComposeResult:
        yield from (self._title, self._pages, self.footer)

    def on_mount(self) -> None:
        self.set_focus(self._pages)
        self._load()

    def mask_again(self) -> None:
        self._load()

    def _load(self) -> None:
        link, view = self._link, self._view
        title = (
            link.title
            if isinstance(link, Show)
            else " · ".join(filter(None, (link.name, link.path)))
        )
        revealed = [Button([("secrets revealed ", "warn")])] * view.mask.reveal
        self._title.show([Button([(f" {title}", "bold")])], revealed)

        def read(progress: Progress) -> tuple[list[Piece], str]:
            panels = link.panels if isinstance(link, Show) else [_file_panel(view, link)]
            masked = [panel._replace(text=view.mask(panel.text)) for panel in panels if panel.text]
            pieces = [piece for panel in masked for piece in (GAP, *panel_pieces(panel))]
            return pieces[1:], "\n\n".join(panel.text for panel in masked)

        def show(answer: tuple[list[Piece], str], why_empty: str = "It is empty.") -> None:
            pages = self._pages
            (pages.all, self._text), pages.why_empty = answer, why_empty
            pages.forget()
            if not self._is_placed:
                self._is_placed = True
                pages.go_to_line(link.line if isinstance(link, Read) else 0)
                pages.find(link.terms)
            pages.redraw()
            self.footer.update_hints()

        self.asker.ask(read, show, lambda refusal: show(([], ""), str(refusal)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not self.footer.is_asking

    def action_close(self) -> None:
        self.dismiss()

    async def action_find(self) -> None:
        def find(text: str) -> None:
            if not self._pages.find((fold(text),) if text.strip() else ()) and text.strip():
                self.footer.say("Not found below.")

        await self.footer.ask("Find", find)

    def action_copy(self) -> None:
        self.footer.copy_text(self._text, "the text")

    def action_reveal(self) -> None:
        self._view.mask.reveal = not self._view.mask.reveal
        self._load()

    def on_text_selected(self) -> None:
        self.footer.copy_selection()
