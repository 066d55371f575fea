"""A scratch home with a copy of the store, and the table that measurements are printed in."""

import json
import os
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from statistics import median

from tests.support import COMMAND

LARGE = 3_000_000_000  # from here on, the targets for ten times the reference store apply


def p95(values):
    return sorted(values)[min(len(values) - 1, int(0.95 * len(values)))]


class Bench:
    def __init__(self, source, scratch, ccusage):
        self.scratch, self.ccusage = scratch, ccusage and ccusage.absolute()
        self.home = scratch / "home"
        self.root, self.cache = self.home / ".claude", self.home / ".cache"
        shutil.copytree(source, self.root, symlinks=True, ignore=shutil.ignore_patterns(".cred*"))
        if (config := source.parent / ".claude.json").is_file():
            shutil.copy2(config, self.home)
        os.sync()
        self.env = {"HOME": str(self.home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        (report,) = self.rows("report")
        self.bytes, self.runs = report["bytes"], 3 if report["bytes"] > LARGE / 3 else 7
        found = report["transcripts"]
        print(f"{self.bytes / 1e6:,.1f} MB in {report['files']:,} files: ", end="")
        print(f"{found['sessions']:,} sessions, {found['records']:,} records\n")
        print("| Job | Measured | Against | Result | Target | Met |\n|---|--:|---|--:|--:|---|")

    def rows(self, *args):
        done = subprocess.run([COMMAND, *args, "--json"], env=self.env, capture_output=True)
        return list(map(json.loads, done.stdout.splitlines()))

    def forget_index(self):
        shutil.rmtree(self.cache, ignore_errors=True)

    def forget_audit(self):
        (index,) = self.cache.rglob("*.sqlite")
        with closing(sqlite3.connect(index, isolation_level=None)) as db:
            db.execute("DELETE FROM audits")

    def once(self, command):
        began = time.perf_counter()
        nowhere = subprocess.DEVNULL
        done = subprocess.run(command, env=self.env, stdout=nowhere, stderr=nowhere, cwd=self.home)
        assert done.returncode in (0, 1), command
        return time.perf_counter() - began

    def race(self, ours, theirs, rounds=1):
        """Times the two in turn, so that both meet the same machine."""
        pairs = [(ours(), theirs()) for _ in range(rounds * self.runs)]
        return [median(times) for times in zip(*pairs, strict=True)]

    def compare(self, job, ours, name, theirs, targets=None):
        self.ratio(job, self.race(ours, theirs), name, targets)

    def ratio(self, job, times, name, targets=None):
        mine, other = times
        target = targets and targets[self.bytes > LARGE]
        met = "" if not target else "yes" if mine / other <= target else "**no**"
        figures = f"{mine:.3f} s | {name}, {other:.3f} s | {mine / other:.2f} ×"
        print(f"| {job} | {figures} | {f'{target} ×' if target else ''} | {met} |", flush=True)

    def limit(self, job, value, unit, target=None):
        target = target[self.bytes > LARGE] if isinstance(target, tuple) else target
        met = "" if not target else "yes" if value <= target else "**no**"
        wanted = f"{target} {unit}" if target else ""
        shown = f"{value:.{2 if value < 10 else 0}f} {unit}"
        print(f"| {job} | {shown} | | | {wanted} | {met} |", flush=True)
