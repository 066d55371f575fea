"""Goes on writing the demo's newest session."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from claude_tui.demo import stories
from claude_tui.demo.script import encode, stamp
from claude_tui.demo.store import Demo

_PAUSE = 1.5  # seconds between records


def _write(demo: Demo, stop: threading.Event) -> None:
    script, root = demo.live, demo.store.root
    chore = stories.Chore("", "", "src/cart.py", "An empty cart had no total")
    while not stop.wait(_PAUSE):
        if not script.unsaved:
            script.time = time.time()
            stories.follow_up(script, chore)
            with (root / "history.jsonl").open("ab") as log:
                log.write(encode(script.logged[-1]))
        script.time = time.time()
        if "timestamp" in (record := script.unsaved[0]):
            record["timestamp"] = stamp(script.time)
        script.save(root, 1)


@contextmanager
def appending(demo: Demo) -> Iterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=_write, args=(demo, stop), name="demo")
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
