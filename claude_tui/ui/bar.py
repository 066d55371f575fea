"""A few lines of text whose parts can be clicked: the header, the tabs and the footer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events
from textual.strip import Strip
from textual.widget import Widget

from claude_tui.render.lines import Line, clipped, spread, width_of
from claude_tui.ui.palette import palette_of


class Button(NamedTuple):
    label: Line
    press: Callable[[], object] | None = None
    spare: int = 0  # when there is no room, the highest goes first


def key_hint(key: str, action: str, style: str = "muted") -> Line:
    """A key's name, and what it does."""
    return [(f" {key}", "bold accent"), (f" {action} ", style)]


def _fitting(buttons: Sequence[Button], width: int) -> list[Button]:
    shown = list(buttons)
    while sum(width_of(b.label) for b in shown) > width and any(b.spare for b in shown):
        shown.remove(max(reversed(shown), key=lambda button: button.spare))
    return shown


class Bar(Widget):
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._left: Sequence[Button] = ()
        self._right: Sequence[Button] = ()
        self._below: Sequence[Line] = ()

    def show(
        self, left: Sequence[Button], right: Sequence[Button] = (), below: Sequence[Line] = ()
    ) -> None:
        labels = [
            [button.label for button in side] for side in (left, right, self._left, self._right)
        ]
        if len(below) != len(self._below):
            self.styles.height = 1 + len(below)
        if labels[:2] != labels[2:] or below != self._below:
            self.refresh()
        self._left, self._right, self._below = left, right, below

    def _arranged(self) -> tuple[list[Button], Line]:
        right = [span for button in self._right for span in button.label]
        return _fitting(self._left, self.size.width - width_of(right) - 1), right

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        if y:
            line = clipped(self._below[y - 1], width) if y <= len(self._below) else []
        else:
            left, right = self._arranged()
            line = spread([span for button in left for span in button.label], right, width)
        return palette_of(self.app).paint(line, self.rich_style, width)

    def on_click(self, event: events.Click) -> None:
        left, right = self._arranged()
        start = self.size.width - width_of(right)
        buttons, x = (self._right, event.x - start) if event.x >= start else (left, event.x)
        for button in buttons if event.y == 0 else ():
            if (x := x - width_of(button.label)) < 0:
                if button.press:
                    self.app.call_later(button.press)
                return
