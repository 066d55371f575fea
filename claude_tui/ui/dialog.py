"""A sheet over the screen, with a few keys to answer it: plans, choices, messages and help."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen

from claude_tui.render.sheet import Layout, Place, Section
from claude_tui.ui.bar import Bar, Button
from claude_tui.ui.keys import key
from claude_tui.ui.sheet_view import Bookmark, SheetView
from claude_tui.ui.viewport import MARGINS

_WIDEST, _BORDERS, _KEY_LINES = 104, 2, 2


class Answer(NamedTuple):
    key: str
    label: str
    then: Callable[[], object]


class Dialog(ModalScreen[None]):
    BINDINGS = [
        key("escape,q,n", "close", "Close"),
        key("question_mark", "close_help", ""),
        *(key(letter, f"answer('{letter}')", "") for letter in "yapctmhd"),
    ]

    def __init__(
        self,
        sections: Sequence[Section],
        answers: Sequence[Answer] = (),
        chosen: Callable[[Place], None] | None = None,
        at: Bookmark | None = None,
    ) -> None:
        super().__init__()
        self._sections, self._answers, self._chosen, self._at = sections, answers, chosen, at
        self.body, self._keys, self._box = SheetView(), Bar("answers"), Vertical(id="box")
        self.body.shows_cursor = chosen is not None
        self.body.when_chosen = self._choose

    def compose(self) -> ComposeResult:
        with self._box:
            yield from (self.body, self._keys)

    def on_mount(self) -> None:
        self.on_resize()
        self.set_focus(self.body)
        self.body.show(self._sections, Bookmark())
        if self._at and self._at.row:
            self.body.go_to(self._at.row)
        keys: list[tuple[str, str, Callable[[], None]]]
        keys = [(a.key, a.label, partial(self.action_answer, a.key)) for a in self._answers]
        keys += [("enter", "choose", self.body.action_choose)] * bool(self._chosen)
        keys.append(("esc", "cancel" if keys else "close", self.action_close))
        self._keys.show(
            [Button([(f" {k}", "bold accent"), (f" {word} ", "")], do) for k, word, do in keys]
        )

    def on_resize(self) -> None:
        screen = self.app.size
        width = min(_WIDEST, screen.width - 2 * (screen.width > 60))
        lines = len(Layout(self._sections, max(4, width - _BORDERS - MARGINS)))
        self._box.styles.width = width
        self._box.styles.height = min(
            lines + _BORDERS + _KEY_LINES, screen.height - 2 * (screen.height > 16)
        )

    def _choose(self, place: Place) -> None:
        if self._chosen and self.is_current:
            self.dismiss()
            self._chosen(place)

    def action_close(self) -> None:
        if self.is_current:
            self.dismiss()

    def action_close_help(self) -> None:
        if not (self._answers or self._chosen):
            self.action_close()

    def action_answer(self, letter: str) -> None:
        answer = next((answer for answer in self._answers if answer.key == letter), None)
        if not answer or not self.is_current:
            raise SkipAction
        self.dismiss()
        self.app.call_later(answer.then)
