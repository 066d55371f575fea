"""Snapshots, on the demo's store at a fixed time."""

import os
from datetime import UTC, datetime

import pytest

from claude_tui.clock import Clock
from claude_tui.demo.store import build_demo
from claude_tui.own_folders import OwnFolders
from tests.ui.driver import Driver, app_on

NOW = datetime(2026, 11, 20, 15, 30, tzinfo=UTC).timestamp()
WIDE, NARROW = (160, 48), (80, 24)
CART, DISCOUNT = ["down", "down"], ["down", "down", "down"]
SCENES = {
    "overview": ((132, 36), CART),
    "dashboard": (WIDE, []),
    "dashboard_narrow": (NARROW, []),
    "dashboard_tiny": ((40, 10), []),
    "sessions": (WIDE, ["1", "tab"]),
    "transcript_narrow": (NARROW, [*CART, "enter"]),
    "types_narrow": (NARROW, ["2", "tab"]),
    "records": (WIDE, [*CART, "enter", "up", "up", "i"]),
    "growth": (WIDE, ["]"]),
    "what_if_narrow": (NARROW, ["tab", "]", "]", "minus"]),
    "coverage": (WIDE, ["["]),
    "usage": (WIDE, ["4"]),
    "latency": (WIDE, ["4", *"]]]]]"]),
    "context_narrow": (NARROW, [*DISCOUNT, "enter", "4", *"[[["]),
    "prompts_narrow": (NARROW, ["5", "tab"]),
    "secrets_narrow": (NARROW, ["6", "tab"]),
    "search_narrow": (NARROW, ["/", *"round", "down"]),
    "delete_narrow": (NARROW, [*DISCOUNT, "d"]),
    "phrase_narrow": (NARROW, ["end", "up", "d", "right", "enter", *"dele"]),
    "help_narrow": (NARROW, ["?"]),
}
# Between them, these have every kind of item.
ITEMS = {"tools": [*CART, "enter", "t", "T"], "turns": [*DISCOUNT, "enter"]}


def add_oddities(demo):
    """The kinds of item that the demo lacks."""
    script = demo.live.user("<task-notification><status>completed</status><summary>Built</summary>")
    script.user("Count the carts", isSidechain=True).respond(
        {"type": "text", "text": "Two."}, isSidechain=True
    )
    script.tool("TaskUpdate", {"taskId": "1", "status": "completed"}, "Updated")
    script.attach("hook_blocking_error", hookName="Stop", stderr="lint failed")
    with script.note("not-invented-yet", payload="new").save(demo.store.root).open("a") as file:
        file.write('{"type":"user","torn\n')
    os.utime(file.name, (NOW, NOW))


@pytest.fixture
def looks(home, tmp_path, snap_compare):
    def compare(size, keys, theme="night", with_oddities=False):
        demo, own = build_demo(tmp_path / "demo", NOW), OwnFolders.inside(tmp_path)
        if with_oddities:
            add_oddities(demo)
        app = app_on(home.index(Clock(lambda: NOW, UTC), own, demo.store))
        app.theme = theme

        async def drive(pilot):
            await Driver(pilot).settle()
            await Driver(pilot).press(*keys)

        return snap_compare(app, terminal_size=size, run_before=drive)

    return compare


@pytest.mark.parametrize("scene", SCENES)
def test_scene(looks, scene):
    assert looks(*SCENES[scene])


@pytest.mark.parametrize("theme", ["night", "day"])
@pytest.mark.parametrize("items", ITEMS)
def test_items(looks, items, theme):
    assert looks((100, 80), ITEMS[items], theme, with_oddities=True)
