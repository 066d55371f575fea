"""Asks before an action, in such a way that no typed text can answer.

Someone who believes that they are typing into a search box or a shell sends letters, Tab and
Enter. So Cancel has the focus, only an arrow key or the mouse leaves it, and text closes the box.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from textual import events

from claude_tui.render.lines import Line
from claude_tui.render.sheet import Section
from claude_tui.ui.bar import Bar, Button, key_hint
from claude_tui.ui.dialog import Popup
from claude_tui.ui.line_input import LineInput
from claude_tui.words import is_same_phrase

_MOVES = {"left": -1, "right": 1}
_IGNORED = ("tab", "shift+tab")  # a guess at how to move, which the hint corrects


class Answer(NamedTuple):
    label: str
    then: Callable[[], object]
    phrase: str = ""  # what must be typed after pressing it


class _Buttons(Bar):
    def on_click(self, event: events.Click) -> None:
        if event.chain > 1:  # the second half of a double click was meant for the box before
            event.prevent_default()


class Question(Popup):
    CONTROL_LINES = 2

    def __init__(
        self, sections: Sequence[Section], answers: Sequence[Answer] = (), is_harmless: bool = False
    ) -> None:
        """If it `is_harmless`, the first answer has the focus, so that Enter is enough."""
        self._buttons, self._hints = _Buttons("answers"), Bar()
        self._phrase_input = LineInput("", "", None, self._left_phrase)
        self._phrase_input.display = False
        super().__init__(sections, self._buttons, self._phrase_input, self._hints)
        self.body.can_focus = False
        self._answers = [Answer("Cancel" if answers else "Close", lambda: None), *answers]
        self._focused_answer = 1 if is_harmless else 0
        self._is_drawn = False

    def on_mount(self) -> None:
        self.fill()
        self._show_buttons()
        self.call_after_refresh(self._note_drawn)

    def _note_drawn(self) -> None:
        self._is_drawn = True

    def take_key(self, key: str) -> bool:
        """The app calls this first, so that keys act in order. Returns whether it used the key."""
        scrolls = {
            "up": partial(self.body.action_move, -1),
            "down": partial(self.body.action_move, 1),
            "pageup": partial(self.body.action_page, -1),
            "pagedown": partial(self.body.action_page, 1),
            "home": partial(self.body.action_edge, -1),
            "end": partial(self.body.action_edge, 1),
        }
        if not self._is_drawn:  # nobody can answer what they have not seen
            self.action_close()
        elif key in scrolls:
            scrolls[key]()
        elif self._phrase_input.display:
            self._phrase_input.begin()
            return False
        elif key in _MOVES:
            last = len(self._answers) - 1
            self._focused_answer = min(max(self._focused_answer + _MOVES[key], 0), last)
            self._show_buttons()
        elif key == "enter":
            self._press(self._focused_answer)
        elif key not in _IGNORED:
            self.action_close()
        return True

    def _show_buttons(self) -> None:
        buttons = []
        for number, answer in enumerate(self._answers):
            distance = abs(number - self._focused_answer)
            text = f"[ {answer.label}{'…' if answer.phrase else ''} ]"
            label = [(" ", ""), (text, "" if distance else "tab")]
            buttons.append(Button(label, partial(self._press, number), spare=distance))
        self._buttons.show(buttons)
        if len(self._answers) > 1:
            self._show_hints(
                key_hint("← →", "choose"), key_hint("enter", "press"), key_hint("esc", "cancel")
            )
        else:
            self._show_hints(key_hint("esc", "close"))

    def _show_hints(self, *hints: Line) -> None:
        self._hints.show([Button(hint) for hint in hints])

    def _press(self, number: int) -> None:
        self._focused_answer = number
        if not (phrase := self._answers[number].phrase):
            self._give_answer()
            return
        self._buttons.display, self._phrase_input.display = False, True
        self._phrase_input.set_label(f"Type “{phrase}” to confirm")
        self._phrase_input.begin()
        self._show_hints(key_hint("enter", "confirm"), key_hint("esc", "cancel"))

    def _left_phrase(self, how: str) -> None:
        phrase = self._answers[self._focused_answer].phrase
        if how == "escape":
            self.action_close()
        elif how == "enter" and is_same_phrase(self._phrase_input.value, phrase):
            self._give_answer()
        elif how == "enter":
            self._show_hints([(" That is not the phrase. ", "warn")], key_hint("esc", "cancel"))

    def _give_answer(self) -> None:
        if self.is_current:
            self.dismiss()
            self.app.call_later(self._answers[self._focused_answer].then)
