"""Drives the app as a user would, and waits for its work instead of for the clock."""

import time
from contextlib import asynccontextmanager

from claude_tui.index.catalog import Scope
from claude_tui.ui.app import BrowserApp
from claude_tui.ui.asker import Asker

_PATIENCE = 20


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app, self.browser = pilot, pilot.app, pilot.app.browser

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def words(self):
        """Without the wrapping and the frames."""
        return " ".join(self.text.translate(dict.fromkeys(map(ord, "│┃▌"), " ")).split())

    def _is_working(self):
        nodes = [node for s in self.app.screen_stack for node in s.walk_children(with_self=True)]
        owners = [*nodes, self.browser.audit]
        if "deeds" in vars(self.browser):
            owners.append(self.browser.deeds.runner)
        askers = (v for owner in owners for v in vars(owner).values() if isinstance(v, Asker))
        return not self.browser.is_current_with_store or any(a.has_work for a in askers)

    async def until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.text
            await self.pilot.pause(0.01)

    async def settle(self):
        for _ in range(2):
            await self.pilot.pause(0)
            await self.until(lambda: not self._is_working())
        await self.pilot.pause(0)

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def type(self, text, *then):
        await self.pilot.press(*text)
        await self.settle()
        await self.press(*then)

    async def answer(self, label, phrase=""):
        """Moves to a button of the question with the arrow keys, and presses it."""
        buttons = next(line for line in self.lines if "[ Cancel ]" in line)
        await self.press(*["right"] * buttons[: buttons.index(f"[ {label}")].count("[ "), "enter")
        if phrase:
            assert f"Type “{phrase}” to confirm" in self.words
            await self.type(phrase, "enter")

    async def sees(self, words):
        await self.until(lambda: words in self.words)

    async def click(self, words, times=1):
        y, line = next((y, line) for y, line in enumerate(self.lines) if words in line)
        await self.pilot.click(offset=(line.index(words), y), times=times)
        await self.settle()


def app_on(index, session=""):
    index.glance()
    return BrowserApp(index, Scope(session=session))


@asynccontextmanager
async def browsing(home, session="", size=(160, 48), index=None):
    async with app_on(index or home.index(synced=False), session).run_test(size=size) as pilot:
        driver = Driver(pilot)
        await driver.settle()
        yield driver
