"""Builds the demo's store: the same one for the same seed and time."""

import json
import os
import random
from pathlib import Path
from typing import NamedTuple

from claude_tui.clock import DAY
from claude_tui.demo import stories
from claude_tui.demo.script import Script, encode, stamp
from claude_tui.store.folder_names import folder_name
from claude_tui.store.location import Store

HOME = "/home/dev"
SHOP = f"{HOME}/work/shop_api"
_GONE = f"{HOME}/work/old-prototype"
_PROJECTS = (
    *[SHOP] * 3,
    *[f"{HOME}/work/data-pipeline"] * 2,
    f"{HOME}/notes/café menu",
    f"{SHOP}/.claude/worktrees/refunds",
    _GONE,
)
_SESSIONS = 22


class Demo(NamedTuple):
    store: Store
    live: Script  # the session that is still being written


def _put(path: Path, content: str | bytes, mtime: float) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    for aged in (path, path.parent):
        os.utime(aged, (mtime, mtime))


def _chores(root: Path, now: float, seed: int) -> list[Script]:
    chance, scripts = random.Random(seed), []
    for number in range(_SESSIONS):
        days = 28.6 - 28 * number / _SESSIONS - chance.random() / 2
        script = Script(_PROJECTS[number * 3 % len(_PROJECTS)], now - days * DAY, (seed, number))
        script.model = chance.choice(("claude-opus-5", "claude-opus-5", "claude-sonnet-5"))
        script.version = "2.1.235" if days > 12 else script.version
        script.mode = chance.choice(("default", "acceptEdits"))
        chore = stories.CHORES[number % len(stories.CHORES)]
        stories.chore_session(script, chore)
        backup = {"backupFileName": f"{script.new_id('')[:16]}@v1", "version": 1}
        script.note("file-history-delta", trackingPath=chore.file, backup=backup)
        checkpoint = root / "file-history" / script.session / str(backup["backupFileName"])
        _put(checkpoint, stories.CART * chance.randint(5, 90), script.time)
        scripts.append(script)
    return scripts


def _featured(root: Path, now: float, seed: int) -> list[Script]:
    discount, leak = (Script(SHOP, now - days * DAY, (seed, days)) for days in (1.1, 4.2))
    spill = f"projects/{folder_name(SHOP)}/{discount.session}/tool-results/b81kq.txt"
    stories.discount_session(discount, f"{HOME}/.claude/{spill}")
    _put(root / spill, stories.test_log(discount, 1500), discount.time)
    _put(root / "plans" / f"{discount.slug}.md", stories.PLAN, discount.time)
    task = {"id": "1", "subject": "Refuse old codes", "status": "pending"}
    _put(root / "tasks" / discount.session / "1.json", json.dumps(task, indent=2), discount.time)
    settings = stories.leak_session(leak)
    _put(root / "file-history" / leak.session / "5f0c2a9e41d7b386@v1", settings, leak.time)
    live = Script(SHOP, now - 75, (seed, "live"))
    agent = stories.cart_session(live)
    meta = {"agentType": "Explore", "description": "survey the money code"}
    _put(root / agent.path.replace(".jsonl", ".meta.json"), json.dumps(meta), agent.time)
    return [discount, leak, agent, live]


def build_demo(folder: Path, now: float, seed: int = 1) -> Demo:
    """`folder` stands in for the root of a machine, so the projects' paths are invented too."""
    store = Store(folder / HOME.lstrip("/") / ".claude", HOME, "--demo", machine=folder)
    root = store.root
    scripts = [*_chores(root, now, seed), *_featured(root, now, seed)]
    for script in scripts:
        script.save(root)
    swept = Script(SHOP, now - 41 * DAY, (seed, "swept")).prompt("Sketch the first checkout page")
    logged = sorted(
        (line for s in (swept, *scripts) for line in s.logged), key=lambda e: e["timestamp"]
    )
    _put(root / "history.jsonl", b"".join(map(encode, logged)), now)
    _put(root / "projects" / folder_name(SHOP) / "memory/MEMORY.md", "- Money is Decimal.\n", now)
    _put(root / "settings.json", '{\n  "model": "opus"\n}\n', now)
    _put(root / ".last-cleanup", stamp(now - 0.4 * DAY), now)
    projects = {
        script.cwd: {
            "hasTrustDialogAccepted": True,
            "lastSessionId": script.session,
            "lastCost": 0.42,
        }
        for script in scripts
    }
    projects[SHOP] |= {"allowedTools": ["Bash(pytest:*)"], "mcpServers": {"tracker": {}}}
    config = {"numStartups": 61, "firstStartTime": stamp(now - 74 * DAY), "projects": projects}
    _put(store.config_path, json.dumps(config, indent=2), now)
    for path in set(_PROJECTS) - {_GONE}:
        store.on_disk(path).mkdir(parents=True, exist_ok=True)
    return Demo(store, scripts[-1])
