"""A sheet over the screen: the help, or a list to choose from."""

from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget

from claude_tui.render.sheet import Layout, Place, Section
from claude_tui.ui.bar import Bar, Button, key_hint
from claude_tui.ui.keys import key
from claude_tui.ui.sheet_view import Bookmark, SheetView
from claude_tui.ui.viewport import MARGINS

_WIDEST, _BORDERS = 104, 2


class Popup(ModalScreen[None]):
    """A box that fits its sections, with a blank line and some controls beneath them."""

    AUTO_FOCUS = ""
    CONTROL_LINES = 1

    def __init__(self, sections: Sequence[Section], *controls: Widget) -> None:
        super().__init__()
        self._sections, self._controls = sections, controls
        self.body, self._box = SheetView(), Vertical(id="box")
        self.body.shows_cursor = False

    def compose(self) -> ComposeResult:
        with self._box:
            yield from (self.body, *self._controls)

    def on_resize(self) -> None:
        screen = self.app.size
        width = min(_WIDEST, screen.width - 2 if screen.width > 60 else screen.width)
        room = screen.height - 2 if screen.height > 16 else screen.height
        lines = len(Layout(self._sections, max(4, width - _BORDERS - MARGINS)))
        self._box.styles.width = width
        self._box.styles.height = min(lines + _BORDERS + 1 + self.CONTROL_LINES, room)

    def fill(self) -> None:
        self.on_resize()
        self.body.show(self._sections, Bookmark())

    def mask_again(self) -> None:
        self.body.show(self._sections)

    def action_close(self) -> None:
        if self.is_current:
            self.dismiss()


class Dialog(Popup):
    BINDINGS = [key("escape,q,n,question_mark", "close", "Close")]

    def __init__(
        self,
        sections: Sequence[Section],
        chosen: Callable[[Place], None] | None = None,
        at: Bookmark | None = None,
    ) -> None:
        self._keys = Bar("answers")
        super().__init__(sections, self._keys)
        self._chosen, self._at = chosen, at
        self.body.shows_cursor = chosen is not None
        self.body.when_chosen = self._choose

    def on_mount(self) -> None:
        self.set_focus(self.body)
        self.fill()
        if self._at and self._at.row:
            self.body.go_to(self._at.row)
        if self._chosen:
            choose = _key_button("enter", "choose", self.body.action_choose)
            self._keys.show([choose, _key_button("esc", "cancel", self.action_close)])
        else:
            self._keys.show([_key_button("esc", "close", self.action_close)])

    def _choose(self, place: Place) -> None:
        if self._chosen and self.is_current:
            self.dismiss()
            self._chosen(place)


def _key_button(name: str, label: str, press: Callable[[], None]) -> Button:
    return Button(key_hint(name, label, style=""), press)
