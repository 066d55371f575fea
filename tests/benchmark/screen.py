"""The browser in a pseudo-terminal of 160 by 48, from a key's write to the frame's last byte."""

import itertools
import random
import re
import sys
import threading
import time
from statistics import median

import psutil

from claude_tui.demo.script import Script
from tests.benchmark.bench import p95
from tests.benchmark.commands import COMMON, RARE
from tests.support import COMMAND
from tests.terminal import Terminal

UP, DOWN, PAGE_UP, PAGE_DOWN, ESCAPE = "\x1b[A", "\x1b[B", "\x1b[5~", "\x1b[6~", "\x1b[27u"
_BARE_APP = """
from textual.app import App
from textual.widgets import Footer, Static, Tree
class Bare(App):
    def compose(self): yield from (Tree("All projects"), Static("Bare"), Footer())
Bare().run()
"""


def first_screen(bench, command):
    with Terminal(command, env=bench.env, cwd=bench.home) as terminal:
        return terminal.writes("All projects") - terminal.started


def started(bench, *args):
    terminal = Terminal([COMMAND, *args], env=bench.env, cwd=bench.home)
    terminal.writes("All projects")
    terminal.quiet(1)
    while psutil.Process(terminal.process.pid).cpu_percent(0.5) > 10:
        terminal.quiet(0.5)
    return terminal


def frame_after(terminal, keys, pause=0.03):
    """Milliseconds, or None if the keys changed nothing."""
    while terminal.read(0):
        pass
    sent = terminal.send(keys)
    if not terminal.read(0.5):
        return None
    drawn = terminal.quiet(0.002)
    time.sleep(pause)
    return 1000 * (drawn - sent)


def frames(terminal, keys):
    return [ms for key in keys if (ms := frame_after(terminal, key)) is not None] or [0]


def until(terminal, keys, words):
    terminal.quiet(0.3)
    sent = terminal.send(keys)
    return 1000 * (terminal.writes(words, 40) - sent)


def answer_to(terminal, keys):
    """For an answer that comes from a worker: until the screen is still."""
    terminal.quiet(0.3)
    sent, still = terminal.send(keys), terminal.quiet(0.4)
    while "working…" in terminal.text:
        still = terminal.quiet(0.4)
    return 1000 * (still - sent)


def open_session(terminal, id):
    terminal.send(f"{ESCAPE}{ESCAPE}gf")
    terminal.quiet()
    terminal.send(id[:13])
    terminal.sees(f"Filter: {id[:13]}")
    took = until(terminal, "\r", "▌")  # the cursor of the transcript
    terminal.quiet(0.6)
    terminal.send("\r")
    terminal.quiet(0.6)
    return took


def clicks_on_the_scrollbar(count):
    rows = random.Random(1).sample(range(7, 46), count)
    return [f"\x1b[<0;160;{row}M\x1b[<0;160;{row}m" for row in rows]


def memory(bench, terminal, job):
    bench.limit(job, psutil.Process(terminal.process.pid).memory_info().rss / 1e6, "MB", (150, 200))


def appends(bench, terminal, script, count=40):
    took = []
    for number in range(count):
        terminal.quiet(0.02) if terminal.read(0.1) else None
        script.reply(f"Appended{number}x").save(bench.root)
        written = time.perf_counter()
        took.append(1000 * (terminal.writes(f"Appended{number}x") - written))
    return took


def busy_sessions(bench, stop):
    """Five, each at 100 records a second."""
    scripts = [Script("/work/busy", time.time(), ("busy", number)) for number in range(5)]
    for tick in itertools.count(time.monotonic(), 0.02):
        if stop.wait(max(0, tick - time.monotonic())):
            return
        for script in scripts:
            script.bash("make", "a line of output\n" * 50).time = time.time()
            script.save(bench.root)


def measure(bench):
    def bare():
        return first_screen(bench, [sys.executable, "-c", _BARE_APP])

    def cold():
        bench.forget_index()
        return first_screen(bench, [COMMAND])

    sessions = bench.rows("sessions")
    bench.compare(
        "First screen, index warm",
        lambda: first_screen(bench, [COMMAND]),
        "bare app",
        bare,
        (1.5, 2),
    )
    bench.compare("First screen, no index", cold, "bare app", bare, (2, 2.5))
    keys = [ms for _ in range(3) for ms in _keys_while_indexing(bench)]
    bench.limit("Key to frame while indexing, p95", p95(keys), "ms", 50)
    bench.rows("report")
    keys = [ms for _ in range(3) for ms in _keys_while_auditing(bench)]
    bench.limit("Key to frame while auditing, p95", p95(keys), "ms", 50)
    bench.rows("sessions")  # which finishes the audit, or the browser would not be idle
    largest = max(sessions, key=lambda session: session["bytes"])
    with started(bench) as terminal:
        _tabs(bench, terminal)
        _searching(bench, terminal)
        bench.limit(
            f"Open the {largest['bytes'] / 1e6:,.0f} MB session",
            open_session(terminal, largest["id"]),
            "ms",
            100,
        )
        jumps = frames(terminal, [*"gGPPeEgppeG", *clicks_on_the_scrollbar(12)])
        bench.limit("Slowest jump in it", max(jumps), "ms", 100)
        keys = [
            "g",
            *[PAGE_DOWN] * 40,
            *[DOWN] * 20,
            "t",
            *[PAGE_DOWN] * 60,
            *[PAGE_UP] * 20,
            "t",
            "t",
            "G",
        ]
        bench.limit("Key to frame in it, p95", p95(frames(terminal, keys)), "ms", 50)
        memory(bench, terminal, "Memory after all of the above")
        _live(bench, terminal)
    took = median(_first_append(bench, number) for number in range(5))
    bench.limit("First append after a quiet minute, median", took, "ms")


def _keys_while_indexing(bench):
    bench.forget_index()
    with Terminal([COMMAND], env=bench.env, cwd=bench.home) as terminal:
        terminal.writes("All projects")
        return frames(terminal, [DOWN, UP] * 20)


def _keys_while_auditing(bench):
    bench.forget_audit()
    with Terminal([COMMAND], env=bench.env, cwd=bench.home) as terminal:
        terminal.writes("All projects")
        return frames(terminal, [DOWN, UP] * 10)


def _first_append(bench, seed):
    """A browser that has seen no event yet waits as it does after a quiet minute."""
    script = Script("/work/live", time.time(), ("quiet", seed)).prompt("Watch this").reply("Ready")
    script.save(bench.root)
    with started(bench, script.session) as terminal:
        return appends(bench, terminal, script, 1)[0]


def _tabs(bench, terminal):
    process = psutil.Process(terminal.process.pid)
    before, began = sum(process.cpu_times()[:2]), time.monotonic()
    while time.monotonic() < began + 30:
        terminal.read(1)
    bench.limit(
        "CPU while idle",
        100 * (sum(process.cpu_times()[:2]) - before) / (time.monotonic() - began),
        "%",
        1,
    )
    bench.limit("Sessions tab, pricing everything first", until(terminal, "1", "Expires"), "ms")
    bench.limit("Dashboard", until(terminal, "3", "What fills it"), "ms", 100)
    until(terminal, "]]", "Calendar")
    bench.limit(
        "What-if step, slowest of 4",
        max(until(terminal, key, "What if it were") for key in "--++"),
        "ms",
        100,
    )
    views = {"Sessions": "1", "Records": "2", "Prompts": "5", "Usage": "4"}
    took = {name: answer_to(terminal, key) for name, key in views.items()}
    names = ("project", "session", "model", "version", "latency", "context", "modes", "tools")
    took |= {f"Usage, {name}": answer_to(terminal, "]") for name in names}
    bench.limit(f"Slowest other view ({max(took, key=took.get)})", max(took.values()), "ms")
    bench.limit("Secrets tab", answer_to(terminal, "6"), "ms")
    terminal.send("3[[")


def _searching(bench, terminal):
    def paste(text):
        return f"\x15\x1b[200~{text}\x1b[201~"

    until(terminal, "/", "literal")
    a_screenful = re.compile(rb" ([4-9]\d|\d{3}) hits| hits? in ")
    took = []
    for word in (COMMON, "and", "to"):
        took.append(until(terminal, paste(word), a_screenful))
        until(terminal, "\x15", "literal")
    bench.limit("Search, a screenful of hits for a common word", median(took), "ms", 100)
    bench.limit("Search, all of a rare phrase", until(terminal, paste(RARE), " files, "), "ms")
    terminal.send("\x15")
    bench.limit(
        "Key to frame while searching, p95",
        p95(frames(terminal, "the session state of e" * 2)),
        "ms",
        50,
    )
    terminal.send(ESCAPE)
    terminal.quiet(0.5)


def _live(bench, terminal):
    script = Script("/work/live", time.time(), "live").prompt("Watch this").reply("Ready")
    script.save(bench.root)
    time.sleep(1)
    open_session(terminal, script.session)
    took = appends(bench, terminal, script)
    bench.limit("Appended record on screen, median", median(took), "ms", 50)
    bench.limit("Appended record on screen, p95", p95(took), "ms", 100)
    writer = threading.Thread(target=busy_sessions, args=(bench, stop := threading.Event()))
    writer.start()
    try:
        bench.limit(
            "The same beside 500 records a second, p95",
            p95(appends(bench, terminal, script)),
            "ms",
            100,
        )
        bench.limit(
            "Key to frame beside them, p95", p95(frames(terminal, [UP, UP, DOWN] * 20)), "ms", 50
        )
    finally:
        stop.set()
        writer.join()


def extremes(bench):
    """On two sessions that are added to the copy."""
    giant, many = (Script("/work/extremes", time.time() - 3600, seed) for seed in ("giant", "many"))
    for turn in range(30):
        output = "a line of a very long output\n" * (500_000 if turn == 15 else 5)
        giant.prompt(f"Turn {turn}").bash("cat log", output).reply("Seen.")
    giant.save(bench.root)
    many.prompt("Many")
    for number in range(200_000):
        many.note("progress", step=number, padding="x" * (number % 97))
    many.save(bench.root)
    bench.rows("usage")
    with started(bench) as terminal:
        open_session(terminal, giant.session)
        keys = [*[UP] * 50, "t", *[PAGE_DOWN] * 30, *[PAGE_UP] * 30]
        bench.limit("Key to frame across a 30 MB line, p95", p95(frames(terminal, keys)), "ms", 50)
        open_session(terminal, many.session)
        until(terminal, "2", "progress")
        bench.limit("List a type of 200,000 records", until(terminal, "\r", "padding"), "ms", 200)
        bench.limit("The same, largest first", until(terminal, "]", "193 B"), "ms", 200)
        frames(terminal, [*[PAGE_DOWN] * 50, "G", *[PAGE_UP] * 50])
        memory(bench, terminal, "Memory after these")
