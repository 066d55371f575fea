"""Writes a store of an awkward shape, to give to the benchmark.

python -m tests.benchmark.stores tiny|sessions|huge|side-files HOME
"""

import sys
import time
from pathlib import Path

from claude_tui.clock import DAY
from claude_tui.demo import stories
from claude_tui.demo.script import Script


def small_sessions(root, count, projects):
    scripts = []
    for number in range(count):
        start = time.time() - 25 * DAY * (number + 1) / count
        script = Script(f"/work/project-{number % projects}", start, number)
        chore = stories.CHORES[number % len(stories.CHORES)]
        stories.chore_turn(script, chore, f"{chore.prompt} ({number})")
        script.save(root)
        scripts.append(script.session)
    return scripts


def huge(root):
    small_sessions(root, 3, 2)
    script = Script("/work/huge", time.time() - 12 * DAY, "huge")
    while True:
        stories.follow_up(script, script.random.choice(stories.CHORES), scale=6)
        if script.save(root).stat().st_size > 1_000_000_000:
            return


def side_files(root):
    (root / "debug").mkdir(parents=True)
    ids = Script("", 0, "ids")
    for session in small_sessions(root, 500, 10):
        (folder := root / "file-history" / session).mkdir(parents=True)
        for number in range(200):
            (folder / f"{ids.new_id('')}@v1").write_text(stories.CART)
            (root / f"debug/{ids.new_uuid() if number else session}.txt").write_text(
                "[DEBUG] ok\n" * 9
            )


SHAPES = {
    "tiny": lambda root: small_sessions(root, 3, 2),
    "sessions": lambda root: small_sessions(root, 20_000, 500),
    "huge": huge,
    "side-files": side_files,
}

if __name__ == "__main__":
    shape, home = sys.argv[1:]
    if (target := Path(home, ".claude")).exists():
        sys.exit(f"{target} exists")
    SHAPES[shape](target)
