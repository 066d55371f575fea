"""Whole processes, from start to exit."""

import os
import shutil
import subprocess
import sys
from functools import partial

from tests.support import COMMAND

RARE, COMMON = "quillfeather migration", "the"
# Rare phrases of everyday words. One oddly spelled phrase says little about the scan.
PHRASES = (
    "connection reset by peer",
    "certificate has expired",
    "rotate the signing key",
    "why is the build slow",
    "too many open files",
    "invoice rounding error",
    "staging database password",
    "retry with backoff",
    "undo the last rebase",
    "index out of range",
    "dark mode toggle",
    "memory leak in the worker",
    "flaky login test",
    "Überweisung fehlgeschlagen",
    "连接超时",
)
_FLOOR = """
import glob, sys, time, orjson
files, began = glob.glob(sys.argv[1] + "/projects/**/*.jsonl", recursive=True), time.perf_counter()
for file in files:
    for line in open(file, "rb", 1 << 20):
        try: orjson.loads(line)
        except ValueError: pass
print(time.perf_counter() - began)
"""


def rare_searches(bench):
    def race(phrase):
        ours = partial(bench.once, [COMMAND, "search", f'"{phrase}"'])
        grep = partial(bench.once, ["rg", "-i", phrase, bench.root / "projects"])
        return bench.race(ours, grep, rounds=3)  # both are short, so one hiccup counts for much

    bench.ratio("`search`, rare phrase", race(RARE), "`rg -i`", (3, 1.7))
    ranked = sorted(map(race, PHRASES), key=lambda times: times[0] / times[1])
    job = f"`search`, {len(PHRASES)} everyday phrases"
    bench.ratio(f"{job}, median", ranked[len(ranked) // 2], "`rg -i`", (3, 1.7))
    bench.ratio(f"{job}, worst", ranked[-1], "`rg -i`")


def measure(bench):
    def ours(*args):
        return partial(bench.once, [COMMAND, *args])

    def floor():
        return float(subprocess.check_output([sys.executable, "-c", _FLOOR, bench.root]))

    def cold():
        bench.forget_index()
        return bench.once([COMMAND, "report"])

    def unaudited(*args):
        def run():
            bench.forget_audit()
            return bench.once([COMMAND, *args])

        return run

    bench.compare("Whole index from nothing (`report`)", cold, "parse floor", floor, (1, 1))
    bench.limit("First `usage`, which prices everything", 1000 * ours("usage")(), "ms")
    bench.rows("sessions")  # so that the audit is in the index too
    size = sum(file.stat().st_size for file in bench.cache.rglob("*") if file.is_file())
    bench.limit("Index on disk, share of the store", 100 * size / bench.bytes, "%", 1.5)
    # In a network namespace of its own, where that is allowed.
    offline = ["unshare", "-n"] * (os.geteuid() == 0)
    peer = partial(bench.once, [*offline, bench.ccusage, "claude", "daily", "--offline", "--json"])
    for args in [
        (name, *form) for name in ("report", "sessions", "usage") for form in ([], ["--json"])
    ]:
        job = f"`{' '.join(args)}`, index warm"
        if bench.ccusage:
            bench.compare(job, ours(*args), "ccusage", peer, (0.5, 0.15))
        else:
            bench.limit(job, 1000 * min(ours(*args)() for _ in range(3)), "ms")
    if shutil.which("rg"):
        rare_searches(bench)
    bench.compare(
        "`search`, common word, all hits", ours("search", COMMON), "parse floor", floor, (2, 2)
    )
    bench.compare("The first `secrets`", unaudited("secrets"), "parse floor", floor, (1, 1))
    bench.compare("`secrets` again", ours("secrets"), "parse floor", floor, (1, 1))
    bench.compare("The first `sessions`, which audits", unaudited("sessions"), "parse floor", floor)
    others = ("projects", "prompts", "types", "retention", "check", "usage latency", "usage tools")
    slowest = max((min(ours(*name.split())() for _ in range(2)), name) for name in others)
    bench.limit(f"Slowest other listing (`{slowest[1]}`)", 1000 * slowest[0], "ms")

    def copying(command, target):
        seconds = bench.once(command)
        shutil.rmtree(target)
        os.sync()
        return seconds

    keep = partial(copying, [COMMAND, "keep", "--all", "--quiet"], bench.home / ".local")
    copy = partial(copying, ["cp", "-a", bench.root, bench.scratch / "cp"], bench.scratch / "cp")
    bench.compare("`keep --all`", keep, "`cp -a`", copy, (1.5, 1.5))
