"""The bottom line: the keys that apply, a passing message, or a line to type in."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import ActiveBinding
from textual.timer import Timer
from textual.widget import Widget

from claude_tui.render.sanitise import clean
from claude_tui.ui.bar import Bar, Button, key_hint
from claude_tui.ui.keys import first_name

if TYPE_CHECKING:
    from claude_tui.ui.line_input import LineInput

_MESSAGE_SECONDS = 4
_LARGEST_COPY = 1_000_000  # characters. Terminals refuse far less than a store can hold
# On a narrow screen these hints go first, in this order. Those particular to a view stay.
_GIVING_WAY = (
    *("sort", "export", "record", "open", "outline", "prompt", "purge", "delete", "unfold"),
    *("tools", "keep", "filter", "next view", "find", "search", "resume"),
)
_PINNED = ("help", "quit")


class Footer(Widget):
    def __init__(self) -> None:
        super().__init__(id="footer")
        self._bar = Bar()
        self._input: LineInput | None = None
        self._timer: Timer | None = None
        self.message = ""

    def compose(self) -> ComposeResult:
        yield self._bar

    @property
    def is_asking(self) -> bool:
        return self._input is not None

    def _button(self, active: ActiveBinding) -> Button:
        binding = active.binding
        label = key_hint(first_name(binding), binding.tooltip)
        spare = (
            2 + _GIVING_WAY[::-1].index(binding.tooltip) if binding.tooltip in _GIVING_WAY else 1
        )
        return Button(label, partial(self.app.run_action, binding.action, active.node), spare)

    def update_hints(self) -> None:
        offered: dict[str, ActiveBinding] = {}
        for active in self.screen.active_bindings.values():
            binding, offers = active.binding, getattr(active.node, "offers", lambda action: True)
            if binding.show and binding.tooltip and offers(binding.action):
                offered.setdefault(binding.tooltip, active)
        pinned = [self._button(offered.pop(name)) for name in _PINNED if name in offered]
        # The way back comes first, then the keys of the focused pane.
        hints = [self._button(offered[name]) for name in sorted(offered, key="back".__ne__)]
        if self.message:
            self._bar.show([Button([(f" {self.message}", "bold")])])
        else:
            self._bar.show(hints, pinned)

    def say(self, message: str) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(_MESSAGE_SECONDS, partial(self.say, "")) if message else None
        self.message = message
        self.update_hints()

    def copy_text(self, text: str, what: str) -> None:
        if len(text) > _LARGEST_COPY:
            self.say("That is over a million characters, too much for a terminal's clipboard.")
        elif text:
            self.app.copy_to_clipboard(clean(text))
            self.say(f"Copied {what}")
        else:
            self.say("There is nothing to copy here.")

    def copy_selection(self) -> None:
        if text := self.screen.get_selected_text():
            self.copy_text(text, "the selection")

    async def ask(
        self,
        label: str,
        done: Callable[[str], object],
        value: str = "",
        typed: Callable[[str], None] | None = None,
    ) -> None:
        """`typed` follows each key, and gets an empty text if the user gives up."""
        from claude_tui.ui.line_input import LineInput

        before = self.screen.focused

        def finish(how: str) -> None:
            if self._input is not line:
                return
            self._input, self._bar.display = None, True
            if how != "blur":
                self.screen.set_focus(before)
            line.remove()
            if how == "enter":
                done(line.value)
            elif typed:
                typed("" if how == "escape" else line.value)
            self.update_hints()

        if self._input is None:
            self._input = line = LineInput(label, value, typed, finish)
            self._bar.display = False
            await self.mount(line)
            line.begin()
