"""A label and a line to type in."""

from collections.abc import Callable

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Input

from claude_tui.render.sanitise import one_line
from claude_tui.search.query import LONGEST
from claude_tui.ui.bar import Bar, Button


class _InOrderInput(Input):
    async def on_key(self, event: events.Key) -> None:
        """Runs an editing key at once. As a binding it would come after letters typed behind it."""
        for binding in Input.BINDINGS:
            if isinstance(binding, Binding) and event.key in binding.key.split(","):
                event.stop()
                event.prevent_default()
                await self.run_action(binding.action)
                return


class LineInput(Widget):
    # Not by priority, or they would overtake the letters typed before them.
    BINDINGS = [
        Binding("escape", "leave('escape')", show=False),
        Binding("down,tab", "leave('down')", show=False),
    ]

    def __init__(
        self,
        label: str,
        value: str,
        typed: Callable[[str], None] | None,
        left: Callable[[str], None],
    ) -> None:
        """`left` is told how: by enter, escape, down or blur."""
        super().__init__()
        self._label, self._typed, self._left = Bar(), typed, left
        self._input = _InOrderInput(one_line(value), compact=True, max_length=LONGEST)
        self._input.cursor_blink = False
        self._reported = value
        self.set_label(label)

    def compose(self) -> ComposeResult:
        yield from (self._label, self._input)

    @property
    def value(self) -> str:
        return self._input.value

    @property
    def is_typing(self) -> bool:
        return self.is_attached and self.screen.focused is self._input

    def set_label(self, label: str) -> None:
        self._label.styles.width = len(label) + 3
        self._label.show([Button([(f" {label}:", "bold accent")])])

    def begin(self) -> None:
        self.screen.set_focus(self._input)

    def _report(self) -> None:
        if self._typed and self.value != self._reported:
            self._reported = self.value
            self._typed(self.value)

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        if not self.value.isprintable():  # a paste can hold anything
            self._input.value = one_line(self.value)
        self._report()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.action_leave("enter")

    def on_input_blurred(self, event: Input.Blurred) -> None:
        event.stop()
        if self.app.app_focus:
            self._left("blur")

    def action_leave(self, how: str) -> None:
        self._report()
        self._left(how)
