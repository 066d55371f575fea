"""Against the published client, in the shared sandbox.

CLAUDE_TUI_TEST_CLIENTS lists the client programs to try, separated by colons.
"""

import json
import os
import shutil
import subprocess
import sysconfig

import pytest

from tests.support import PROJECT_ROOT, SHARED

CLIENTS = [path for path in os.environ.get("CLAUDE_TUI_TEST_CLIENTS", "").split(":") if path]
pytestmark = [
    pytest.mark.skipif(not (CLIENTS and SHARED.is_dir()), reason="no client to try"),
    pytest.mark.parametrize("client", CLIENTS or [None], ids=lambda path: str(path)[-70:]),
]
PRELUDE = """
import sys
sys.path[:0] = ["/mnt/harness", "/home/dev/lib"]
from common import *
from pathlib import Path
ENV["PYTHONPATH"] = "/home/dev/lib"
APP = HOME + "/work/app"
SCRIPTS["linger"] = [{"blocks": [text("ok")], "delay": 11}]
settings(); onboard()

def tui(*args, cwd=HOME):
    command = [sys.executable, "-m", "claude_tui", *args]
    return subprocess.run(command, env=ENV, cwd=cwd, text=True, capture_output=True, input="")

def rows(*args): return [json.loads(line) for line in tui(*args, "--json").stdout.splitlines()]
def files(): return {str(p.relative_to(C)) for p in Path(C).rglob("*") if p.is_file()}
def sweep(): sh("rm -f .claude/.last-cleanup"); headless("linger", cwd=HOME + "/work/sweeper")
def age(days): sh(f"find .claude -exec touch -d '{days} days ago' {{}} +")
def answer(**found): print(json.dumps(found))
"""


@pytest.fixture
def sandbox(client, tmp_path):
    """Runs a script there, with this program and its libraries on the path."""

    def run(script):
        lib = tmp_path / "box/home/lib"
        unneeded = shutil.ignore_patterns("mypy*", "pip*", "*.pth", "ruff*", "uv*")
        shutil.copytree(sysconfig.get_path("purelib"), lib, ignore=unneeded)
        for package in ("claude_tui", "tests"):
            shutil.copytree(PROJECT_ROOT / package, lib / package, dirs_exist_ok=True)
        (lib.parent / "script.py").write_text(PRELUDE + script)
        command = [SHARED / "client/sandbox.sh", client, tmp_path / "box", "python3", "script.py"]
        done = subprocess.run(command, capture_output=True, text=True, env={"PATH": os.defpath})
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    return run


def test_due_is_exactly_what_the_sweep_removes(sandbox):
    found = sandbox("""
from tests.reports.test_retention import plant
from tests.support import Home
home = Home.__new__(Home)
home.path, home.root, home._seed = Path(HOME), Path(C), 0
plant(home)
for top in ("statsig", "logs", "telemetry", "usage-data", "uploads", "traces", "feedback-bundles",
            "feedback/drafts", "skills/.trash", "cache", "jobs", "plans", "paste-cache", "debug"):
    for name in ("a.json", "a.html", "a.zip", "a.md", "a.txt", "old/a", "new/a"):
        home.put(f"{top}/{name}", "{}", 40)
    home.age(f"{top}/old", 40)
before, due = files(), rows("retention")[0]["due"]
sweep()
answer(due=due, removed=sorted(before - files()))
""")
    assert len(found["removed"]) > 40
    assert found["due"] == found["removed"]


def test_keep_sweep_browse_restore_sweep_resume(sandbox):
    found = sandbox("""
SCRIPTS["big"] = [[bash("seq 1 20000")], [text("Counted to the end.")]]
id = headless("big output please", cwd=APP)["session_id"]
path = Path(f"{folder(APP)}/{id}.jsonl")
original, own = path.read_bytes(), {name for name in files() if id in name}
age(40); tui("keep", "--expiring", "0"); sweep()
swept, shown = not path.exists(), tui("show", id).stdout
hits = [hit["file"] for hit in rows("search", "19999")]
tui("restore", id, "--yes"); sweep()
same, whole = path.read_bytes() == original, own <= files()
resumed = headless("again", "--resume", id, cwd=APP)
answer(swept=swept, shown="Counted to the end." in shown, same=same, whole=whole,
       spill_searched=any("tool-results" in hit for hit in hits),
       resumes=(resumed["rc"], resumed.get("session_id")) == (0, id),
       grew=path.read_bytes().startswith(original) and path.read_bytes() != original)
""")
    assert found == dict.fromkeys(found, True)


def test_purging_my_lib_loses_nothing_of_its_neighbour(sandbox):
    found = sandbox("""
mine, other, alone = (HOME + "/work/" + name for name in ("my-lib", "my_lib", "alone"))
ids = [headless("hello", cwd=path)["session_id"] for path in (mine, other, alone)]
age(1)
neighbour = Path(f"{folder(other)}/{ids[1]}.jsonl")
before, refused = neighbour.read_bytes(), tui("purge", mine, "--yes")
codes = [refused.returncode, tui("delete", "--project", mine, "--yes").returncode,
         tui("purge", alone, "--yes").returncode]
answer(codes=codes, offered="delete" in refused.stderr, whole=neighbour.read_bytes() == before,
       left=[row["project"] for row in rows("sessions")])
""")
    left = ["/home/dev/work/my_lib"]
    assert found == {"codes": [1, 0, 0], "offered": True, "whole": True, "left": left}


def test_the_browser_shows_a_session_as_the_client_writes_it_and_resumes_it(sandbox):
    found = sandbox("""
def screen(): return tmux("capture-pane", "-p", "-t", "browser")
def press(*keys): [(tmux("send-keys", "-t", "browser", key), time.sleep(0.5)) for key in keys]
def sees(words): return any(words in screen() or time.sleep(0.2) for _ in range(100))

SCRIPTS["second"] = [[bash("echo from-the-tool")], [text("The second answer.")]]
command = ["env", *(f"{k}={v}" for k, v in ENV.items()), sys.executable, "-m", "claude_tui"]
tmux("new-session", "-d", "-s", "browser", "-x", "160", "-y", "48", shlex.join(command))
client = Tui(APP)
client.say("the first prompt")
seen = {"live": sees("1 live")}
press("Down", "Right", "Down")
seen["prompt"] = sees("the first prompt")
client.say("the second prompt")
seen["appended"] = sees("from-the-tool") and sees("The second answer.")
client.quit()
press("r"); sees("[ Resume ]"); press("Enter")
seen["resumed"] = sees("shift+tab")
press("/exit", "Enter")
seen["back"] = sees("1 Transcript")
answer(**seen)
""")
    assert found == dict.fromkeys(found, True)


def test_the_documented_hook_keeps_a_session_as_it_ends(sandbox):
    manual = (PROJECT_ROOT / "docs/scripting.md").read_text()
    hooks = next(block for block in manual.split("```") if "SessionEnd" in block)
    hooks = hooks.removeprefix("json").replace("claude-tui", "python3 -m claude_tui")
    found = sandbox(f"""
settings(**{hooks.strip()})
SCRIPTS["hello"] = [[text("Kept on the way out.")]]
id = headless("hello", cwd=APP)["session_id"]
sh("rm -r .claude/projects")
answer(shown=tui("show", id).stdout)
""")
    assert "Kept on the way out." in found["shown"]


PLANTING = """
from tests.reports.test_retention import plant_desktop
from tests.support import Home
home = Home.__new__(Home)
home.path, home.root, home._seed = Path(HOME), Path(C), 0
for days in (10, 40, 90):
    home.session(days_ago=days)
plant_desktop(home)
"""
MANAGED = "/etc/claude-code/managed-settings"
SETTINGS = {
    "desktop releases": "",
    "a desktop period below the period": "settings(desktopSessionCleanupPeriodDays=5)",
    "a remote period": "home.put('remote-settings.json', {'cleanupPeriodDays': 365})",
    "a hidden drop-in": f"""put('{MANAGED}.json', {{'cleanupPeriodDays': 60}})
put('{MANAGED}.d/.z.json', {{'cleanupPeriodDays': 365}})""",
}


@pytest.mark.parametrize("case", SETTINGS)
def test_nothing_that_we_call_safe_is_swept(sandbox, case):
    found = sandbox(f"""{PLANTING}
{SETTINGS[case]}
before, due = files(), rows("retention")[0]["due"]
sweep()
answer(due=due, removed=sorted(before - files() - {{"remote-settings.json"}}))
""")
    assert found["removed"]
    if case == "a remote period":  # it may apply too, and would end the desktop app's exemption
        assert set(found["removed"]) < set(found["due"])
    else:
        assert found["due"] == found["removed"]


def test_a_running_client_is_live_and_a_killed_one_is_not(sandbox):
    found = sandbox("""
client = Tui(APP)
client.say("hello")
(status,) = live()
sh("sed -i 's/\\"timestamp\\":\\"20../\\"timestamp\\":\\"2020/' .claude/projects/*/*.jsonl")
refused = tui("delete", status["sessionId"], "--yes", "--assume-ended").stderr
os.kill(status["pid"], 9); time.sleep(1)
answer(refused="is live" in refused, file_stays=bool(live()),
       deleted=tui("delete", status["sessionId"], "--yes").returncode == 0)
""")
    assert found == dict.fromkeys(found, True)


def test_resume_passes_a_stray_config_by_and_purging_all_succeeds(sandbox):
    found = sandbox("""
client = Tui(APP)
client.say("the first prompt")
client.quit()
put(C + "/.claude.json", {})
(session,) = rows("sessions")
command = ["env", *(f"{k}={v}" for k, v in ENV.items()), sys.executable, "-m", "claude_tui"]
tmux("new-session", "-d", "-s", client.name, shlex.join([*command, "resume", session["id"]]))
resumed = client.wait("the first prompt")
client.keys("C-c", "C-c"); time.sleep(2)
sh("sed -i 's/\\"timestamp\\":\\"20../\\"timestamp\\":\\"2020/' .claude/projects/*/*.jsonl")
purged = tui("purge", "--all", "--leftovers", "--yes")
answer(resumed=resumed, purged=purged.returncode == 0 or purged.stderr)
""")
    assert found == dict.fromkeys(found, True)
