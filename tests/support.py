"""Stores to test on, and ways to run the program."""

import json
import os
import random
import shutil
import string
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pytest

from claude_tui.cli.main import run
from claude_tui.clock import DAY, Clock
from claude_tui.demo.script import Script, encode
from claude_tui.index.index import Index
from claude_tui.own_folders import OwnFolders
from claude_tui.store.location import find_store

PROJECT_ROOT = Path(__file__).parent.parent
SHARED = Path(os.environ.get("SHARED_STORES", PROJECT_ROOT.parent / "shared"))
COMMAND = str(Path(sys.executable).with_name("claude-tui"))
HOSTILE = "[/bold][x y='a\x1b]0;owned\x07\x1b[2J\x9b31m\u202egnp\ud83d <b>&amp;"
FORBIDDEN = ("\x1b]0", "\x1b[2J", "owned\x07", "\x9b", "\u202e")

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the shared stores are absent")


def shared_stores(*patterns):
    found = [path for pattern in patterns for path in sorted(SHARED.glob(f"stores/{pattern}"))]
    stores = [path for path in found if (path / ".claude").is_dir()]
    return pytest.mark.parametrize("source", stores, ids=[path.name for path in stores])


every_shared_store = shared_stores("public/*", "client/rich-*", "cases/*")


def letters(count, alphabet=string.ascii_letters + string.digits, seed=1):
    """For made-up keys, so that none stands in the source."""
    return "".join(random.Random(seed).choices(alphabet, k=count))


AWS_KEY = "AKIA" + letters(16, string.ascii_uppercase + "234567")


class Home:
    """A user's home folder, whose store is the default one."""

    def __init__(self, path):
        self.path, self.root, self.bin = path, path / ".claude", path.parent / "bin"
        self.bin.mkdir()
        path.mkdir()
        self._seed, self._open = 0, []

    def script(self, project="app", days_ago=0.1):
        """A session in a directory that exists, unless its path is absolute."""
        self._seed += 1
        is_absolute = project.startswith("/") or project[1:2] == ":"
        if not is_absolute:
            (self.path / project).mkdir(parents=True, exist_ok=True)
        cwd = project if is_absolute else str(self.path / project)
        return Script(cwd, time.time() - days_ago * DAY, self._seed)

    def save(self, script):
        path = script.save(self.root)
        with (self.root / "history.jsonl").open("ab") as log:
            log.writelines(map(encode, script.logged))
        script.logged.clear()
        return path

    def session(self, prompt="Hello", project="app", days_ago=0.1):
        script = self.script(project, days_ago).prompt(prompt).reply("Done.")
        self.save(script)
        return script

    def put(self, path, content="x", days_ago=0):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        content = json.dumps(content) if isinstance(content, dict) else content
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        self.age(path, days_ago)
        return file

    def age(self, path, days):
        os.utime(self.root / path, (time.time() - days * DAY,) * 2)

    def configure(self, *projects, **keys):
        config = {"projects": {str(path): {} for path in projects}, **keys}
        self.put("../.claude.json", config)

    def adopt(self, source):
        """A writable copy of one of the shared stores."""
        for file in (path for path in source.rglob("*") if path.is_file()):
            target = self.path / file.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)

    def fake_claude(self, body=""):
        """Notes each call as a line of JSON, then runs some Python."""
        program, log = self.bin / "claude", self.bin / "calls"
        note = "[sys.argv[1:], os.getcwd(), os.environ.get('CLAUDE_CONFIG_DIR')]"
        program.write_text(
            f"#!{sys.executable}\nimport json, os, shutil, sys\n"
            f"print(json.dumps({note}), file=open({str(log)!r}, 'a'), flush=True)\n{body}\n"
        )
        program.chmod(0o755)
        log.touch()
        return lambda: [json.loads(line) for line in log.read_text().splitlines()]

    @property
    def archive(self):
        return OwnFolders.of_user().archive(find_store(None).key)

    @property
    def cache(self):
        return OwnFolders.of_user().cache

    def index(self, clock=None, own=None, store=None, synced=True):
        index = Index(store or find_store(None), own or OwnFolders.of_user(), clock or Clock())
        self._open.append(index)
        if synced:
            index.sync()
        return index

    def close(self):
        for index in self._open:
            index.close()


def contents(folder):
    """Every file's bytes and modification time."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(f.relative_to(folder)): (f.read_bytes(), f.stat().st_mtime_ns) for f in files}


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


class Cli:
    """Runs commands in this process, as the entry point does."""

    def __init__(self, capsys, monkeypatch):
        self._capsys, self._monkeypatch = capsys, monkeypatch

    def __call__(self, *args):
        self._monkeypatch.setattr(sys, "argv", ["claude-tui", *map(str, args)])
        self._capsys.readouterr()
        result = Result(run(), *self._capsys.readouterr())
        assert "a fault of its own" not in result.err, result.err
        return result

    def rows(self, *args):
        return self(args[0], "--json", *args[1:]).rows

    def json(self, *args):
        (value,) = self.rows(*args)
        return value


def patched(before, *args):
    """The program's command line, after some Python that can set up a fault."""
    code = f"{before}\nfrom claude_tui.__main__ import start\nstart()"
    return [sys.executable, "-c", code, *map(str, args)]


def spawn(*args, before="", **options):
    command = patched(before, *args)
    pipe = subprocess.PIPE
    return subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, text=True, **options
    )


def finished(*args, **options):
    process = spawn(*args, **options)
    out, err = process.communicate(timeout=120)
    return Result(process.returncode, out, err)


# Root ignores permissions. Without its capabilities it is bound by them like any owner.
WITHOUT_PRIVILEGE = """
import ctypes, os
if os.geteuid() == 0:
    for capability in range(41):
        ctypes.CDLL(None).prctl(24, capability, 0, 0, 0)
    ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)())
"""


def with_file_size_limit(size):
    """Writes fail beyond it, as on a full disk."""
    return f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"


def killed_at(function, call=1):
    """Dies without warning just before that call of a function in `os`."""
    return f"""
import itertools, os
real, calls = os.{function}, itertools.count(1)
os.{function} = lambda *a, **k: os.kill(os.getpid(), 9) if next(calls) == {call} else real(*a, **k)
"""


def eventually(condition, seconds=15):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result
