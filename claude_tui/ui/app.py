"""Wires the index, the watcher and the main screen together."""

import asyncio
import os
import signal
import sys
from collections.abc import Iterable
from functools import partial
from typing import Protocol, runtime_checkable

from textual import events
from textual.app import SystemCommand
from textual.binding import Binding
from textual.screen import Screen

from claude_tui.index.catalog import Scope
from claude_tui.index.index import Index
from claude_tui.index.watcher import News, Watcher
from claude_tui.render.view import View
from claude_tui.ui.browser import Browser
from claude_tui.ui.palette import THEMES
from claude_tui.ui.preferences import Preferences
from claude_tui.ui.tuning import load_ahead, tune_process
from claude_tui.ui.workarounds import DiscreetApp

_TERMINAL_CHECK, _LOAD_AHEAD = 2, 0.5  # seconds


@runtime_checkable
class TakesKeys(Protocol):
    def take_key(self, key: str) -> bool: ...


class BrowserApp(DiscreetApp):
    TITLE = "claude-tui"
    CSS_PATH = "app.tcss"
    BINDINGS = [Binding("ctrl+c", "quit", show=False)]

    def __init__(self, index: Index, scope: Scope, reveal: bool = False) -> None:
        self._is_colourless = "NO_COLOR" in os.environ
        super().__init__(ansi_color=self._is_colourless or None)
        self._preferences = Preferences(index.own.preferences)
        for theme in THEMES:
            self.register_theme(theme)
        saved = self._preferences.theme if self._preferences.theme in self.available_themes else ""
        self.theme = "ansi-dark" if self._is_colourless else saved or THEMES[0].name
        view = View(index, reveal)
        view.sorts = self._preferences.sorts
        self._watcher = Watcher(index, self._tell, partial(self.call_later, self.crash))
        self.browser = Browser(view, scope, self._preferences, self._watcher)

    def get_default_screen(self) -> Screen[None]:
        return self.browser

    def _tell(self, news: News) -> None:
        self.browser.call_later(self.browser.take, news)

    def on_ready(self) -> None:
        self.theme_changed_signal.subscribe(self, lambda theme: self._remember(theme.name))
        tune_process()
        if sys.platform != "win32" and not self.is_headless:
            for number in (signal.SIGHUP, signal.SIGTERM):  # so that it tidies up
                asyncio.get_running_loop().add_signal_handler(number, self.exit)
            self.set_interval(_TERMINAL_CHECK, self._check_terminal)
        self.set_timer(_LOAD_AHEAD, partial(self.run_worker, load_ahead, thread=True))

    def _check_terminal(self) -> None:
        """Textual spins on a terminal that has gone without a signal."""
        if not os.isatty(0):
            self.exit()

    def _remember(self, theme: str) -> None:
        if not self._is_colourless and theme != (self._preferences.theme or THEMES[0].name):
            self._preferences.theme = theme
            self._preferences.save()

    async def on_event(self, event: events.Event) -> None:
        is_users = isinstance(event, events.Key | events.MouseDown) and not event.is_forwarded
        if is_users and self.browser.footer.message:
            self.browser.say("")
        if not (is_users and isinstance(event, events.Key) and self._is_taken(event.key)):
            await super().on_event(event)

    def _is_taken(self, key: str) -> bool:
        """A question, or a plan that leads to one, has each key before any binding does."""
        screen = self.screen
        return screen.take_key(key) if isinstance(screen, TakesKeys) else False

    def on_unmount(self) -> None:
        self._watcher.stop()

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        yield SystemCommand("Theme", "Choose the colours", self.action_change_theme)
        actives = {
            a.binding.action: a for a in screen.active_bindings.values() if a.binding.priority
        }
        for node, binding, *_ in actives.values():
            if binding.description and binding.key_display:
                run = partial(self.run_action, binding.action, node)
                yield SystemCommand(
                    binding.description, f"Key: {binding.key_display}".replace("[", "\\["), run
                )
