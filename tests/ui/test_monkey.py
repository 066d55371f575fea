"""Seeded random keys, clicks and resizes, while files change."""

import os
import random
import time

import pytest
from textual import events

from claude_tui.demo.store import build_demo
from claude_tui.own_folders import OwnFolders
from tests.store.test_odd_values import fuzzed_transcript
from tests.ui.driver import browsing

KEYS = [*"123456jkJKgGpPeEnNoOtTFhlsSzfiraAudDxmyYcvwWb", "space", "shift+tab", "ctrl+s", "slash"]
KEYS += ["plus", "minus", "question_mark", "left_square_bracket", "pagedown", "pageup"]
KEYS += ["enter", "escape", "down", "up", "right", "left", "tab", "right_square_bracket"] * 5
SIZES = [(40, 10), (80, 24), (160, 48), (63, 12), (120, 11)]
STEPS = int(os.environ.get("MONKEY_STEPS", "250"))


def disturb(root, chance, demo):
    files = sorted(root.glob("projects/**/*.jsonl"))
    path = chance.choice(files) if files else root / demo.live.path
    path.parent.mkdir(parents=True, exist_ok=True)
    match chance.randrange(5) if path.exists() else 0:
        case 0:
            demo.live.prompt("More").bash("ls", "a\nb").save(root)
        case 1:
            os.truncate(path, path.stat().st_size // 2)
        case 2:
            path.write_bytes(fuzzed_transcript(chance.randrange(100))[1])
        case 3:
            path.replace(chance.choice(files).with_name(path.name))
        case 4:
            path.unlink()


@pytest.mark.parametrize("seed", range(int(os.environ.get("MONKEY_SEEDS", "3"))))
async def test_nothing_a_user_does_crashes_it(home, tmp_path, seed):
    chance, demo = random.Random(seed), build_demo(tmp_path / "demo", time.time())
    index = home.index(own=OwnFolders.inside(tmp_path), store=demo.store, synced=False)
    async with browsing(home, index=index, size=(80, 24)) as user:
        for _ in range(STEPS):
            roll, (width, height) = chance.random(), user.app.size
            where = chance.randrange(width), chance.randrange(height - 1)  # not on "quit"
            if roll < 0.03:
                await user.pilot.resize_terminal(*chance.choice(SIZES))
            elif roll < 0.07:
                disturb(demo.store.root, chance, demo)
            elif roll < 0.15:
                await user.pilot.click(offset=where, times=chance.choice((1, 1, 2)))
            else:  # posted without waiting, as fast typing arrives
                for key in chance.choices(KEYS, k=chance.choice((1, 1, 4))):
                    name = events.Key(key, key if len(key) == 1 else None)
                    user.app.post_message(name)
                await user.pilot.pause(0.002)
        await user.pilot.resize_terminal(80, 24)
        await user.settle()
        assert user.app.is_running and user.app.return_code is None
