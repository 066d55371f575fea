"""Delete takes what was named, all of it, and nothing that may be in use."""

import json
import os
import shutil
import subprocess
import sys

import psutil
import pytest

from claude_tui.actions.delete import DeleteOptions, plan_delete
from claude_tui.errors import Refusal
from claude_tui.progress import unwatched
from claude_tui.store.folder_names import folder_name
from claude_tui.store.status_files import own_pid_domain, start_ticks
from tests.actions.test_keep_and_restore import data, full_session, sweep
from tests.support import AWS_KEY, COMMAND, WITHOUT_PRIVILEGE, contents, finished


@pytest.mark.parametrize("is_continued", [False, True])
def test_deleting_a_project_leaves_its_sessions_copies_in_another_project(home, cli, is_continued):
    script, new = full_session(home, project="old"), home.session(project="new")
    old_folder, new_folder = (f"projects/{folder_name(s.cwd)}" for s in (script, new))
    shutil.copytree(home.root / old_folder, home.root / new_folder, dirs_exist_ok=True)
    old_path = script.cwd
    if is_continued:
        script.cwd = new.cwd
        script.prompt("In the new place").save(home.root)
    cli("keep", "--all")
    wanted = {path: data for path, data in data(home.root).items() if old_folder not in path}
    result = cli("delete", "--project", old_path, "--kept", "--permanent", "--yes")
    assert (result.code, f"Stays: the copy of 1 session in {new_folder}" in result.out) == (0, True)
    assert data(home.root) == data(home.archive) == wanted
    cli("delete", "--project", old_path, "--kept", "--permanent", "--yes")
    assert data(home.root) == data(home.archive) == wanted


def test_a_session_in_another_projects_folder_is_not_deleted_with_its_first_directory(home, cli):
    moved, new = home.session(project="old"), home.session(project="new")
    target = (home.root / new.path).with_name(f"{moved.session}.jsonl")
    (home.root / moved.path).rename(target)
    (home.root / "history.jsonl").unlink()
    assert "Stays: the copy of 1 session" in cli("delete", "--project", moved.cwd, "--yes").out
    assert target.exists()


def test_bookkeeping_in_another_folder_does_not_hold_a_sessions_files_back(home, cli):
    script = full_session(home)
    home.put(f"projects/-other/{script.session}.jsonl", '{"type":"cost-state"}\n')
    cli("delete", "--project", script.cwd, "--permanent", "--yes")
    assert data(home.root) == {}


@pytest.mark.parametrize("empty", ["", " "])
def test_every_empty_name_or_path_is_refused(home, cli, monkeypatch, empty):
    script, calls = home.session(), home.fake_claude()
    before = contents(home.path)
    for command in (
        ["purge", "--all", "--yes", "--store", empty],
        ["delete", script.session, "--yes", f"--store={empty}"],
        ["delete", script.session, "--yes", "--project", empty],
        ["delete", script.session, empty, "--yes"],
        ["purge", empty, "--all", "--yes"],
        ["keep", "--all", "--project", empty],
        ["retention", 1, "--set", "--yes", "--session", empty],
        ["sessions", "--since", empty],
        ["records", "--type", empty],
        ["show", script.session, "--force", "-o", empty],
        *([name, empty] for name in ("show", "types", "resume", "restore", "browse")),
    ):
        result = cli(*command)
        assert (result.code, "is empty" in result.err, result.out) == (2, True, ""), command
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", empty)
    assert "CLAUDE_CONFIG_DIR is empty" in cli("delete", script.session, "--yes").err
    assert (contents(home.path), calls()) == (before, [])


def status_file(home, script, days_ago=0, **fields):
    entry = {"pid": os.getpid(), "sessionId": script.session, "pidDomain": own_pid_domain()}
    return home.put("sessions/1.json", entry | fields, days_ago)


def ended_pid():
    with subprocess.Popen([sys.executable, "-c", ""]) as process:
        return process.pid


def step_the_clock(monkeypatch):
    """After a step forward, every process seems to have begun later."""
    create_time = psutil.Process.create_time
    monkeypatch.setattr(psutil.Process, "create_time", lambda self: create_time(self) + 36_000)


@pytest.mark.parametrize(("days_ago", "shown_live"), [(0.5, True), (3, False)])
def test_a_client_in_a_container_may_be_live_until_overruled(home, cli, days_ago, shown_live):
    script, calls = home.session(days_ago=4), home.fake_claude()
    status_file(home, script, days_ago, pid=ended_pid(), pidDomain="linux:abc:pid:[1]")
    assert cli.rows("sessions")[0]["live"] == shown_live
    for command in (("delete", script.session), ("purge", script.cwd), ("purge", "--all")):
        result = cli(*command, "--yes")
        assert (result.code, calls(), (home.root / script.path).exists()) == (1, [], True)
        assert "sessions/1.json was written in another container" in result.err
        assert "--assume-ended" in result.err
    assert cli("delete", script.session, "--permanent", "--yes", "--assume-ended").code == 0
    assert not (home.root / script.path).exists()


def test_a_client_is_live_after_a_clock_step_and_cannot_be_overruled(home, cli, monkeypatch):
    script = home.session()
    status_file(home, script, procStart=start_ticks(os.getpid()))
    step_the_clock(monkeypatch)
    assert "is live" in cli("delete", script.session, "--yes", "--assume-ended").err


def test_without_a_start_in_ticks_a_clock_step_leaves_a_doubt(home, cli, monkeypatch):
    script = home.session()
    status_file(home, script)
    step_the_clock(monkeypatch)
    assert "change of the clock" in cli("delete", script.session, "--yes").err


def test_a_killed_client_or_a_reused_number_holds_nothing(home, cli):
    for fields in ({"pid": ended_pid()}, {"procStart": "1"}):
        script = home.session()
        status_file(home, script, **fields)
        assert cli("delete", script.session, "--permanent", "--yes").code == 0


def test_a_status_file_that_cannot_be_read_may_hold_any_session(home, cli):
    script = home.session()
    torn = home.put(f"sessions/{os.getpid()}.json", '{"pid":', days_ago=1)
    assert "is not valid JSON" in cli("delete", script.session, "--yes").err
    torn.parent.chmod(0)
    refused = finished("delete", script.session, "--yes", before=WITHOUT_PRIVILEGE)
    torn.parent.chmod(0o700)
    assert "may be live: sessions cannot be read" in refused.err


def test_a_status_file_that_names_no_process_may_be_live(home, cli):
    script = home.session()
    status_file(home, script, pid="x")
    assert "sessions/1.json names no process" in cli("delete", script.session, "--yes").err


def test_an_overruled_file_that_is_written_again_counts_again(home):
    script = home.session()
    status_file(home, script, days_ago=2, pidDomain="elsewhere")
    index = home.index()
    options = DeleteOptions(permanent=True, overruled=index.catalog.status_files)
    plan = plan_delete(index, [index.catalog.sessions[script.session]], options)
    status_file(home, script, pidDomain="elsewhere")
    with pytest.raises(Refusal, match="may be live"):
        plan.execute(unwatched)


def test_a_session_that_is_only_in_the_archive_is_not_said_to_be_deleted(home, cli):
    script = full_session(home)
    assert cli("keep", "--all").code == cli("keep", "--all").code == 0
    sweep(home)
    for named in ([script.session], ["--project", script.cwd]):
        result = cli("delete", *named, "--yes")
        assert (result.code, "only in the archive" in result.err) == (1, True)
        assert cli.json("delete", *named, "--yes")["done"] is False
    assert cli("delete", script.session, "--kept", "--permanent", "--yes").code == 0
    assert data(home.archive) == {}


def test_a_keep_that_could_not_see_everything_fails(home):
    seen, walled = home.session(), home.session(project="walled")
    (home.root / walled.path).parent.chmod(0)
    result = finished("keep", "--all", "--quiet", before=WITHOUT_PRIVILEGE)
    of_project = finished("keep", "--project", walled.cwd, before=WITHOUT_PRIVILEGE)
    (home.root / walled.path).parent.chmod(0o700)
    assert of_project.code == 1
    assert (result.code, "Could not copy projects/" in result.err) == (1, True)
    assert list(data(home.archive)) == [seen.path]


def test_a_restore_that_cannot_bring_the_conversation_back_fails(home, cli):
    script = home.session("Before")
    cli("keep", "--all")
    (home.root / script.path).unlink()
    newer = script.prompt("Afterwards").save(home.root).read_bytes()
    result = cli("restore", script.session, "--yes")
    assert (result.code, "never overwritten" in result.err) == (1, True)
    assert (home.root / script.path).read_bytes() == newer


def test_a_purge_that_leaves_the_logged_prompts_fails(home, cli):
    script = home.session()
    folder = str((home.root / script.path).parent)
    home.fake_claude(f"'--yes' in sys.argv and shutil.rmtree({folder!r})")
    result = cli("purge", script.cwd, "--yes")
    assert (result.code, "Could not filter history.jsonl" in result.err) == (1, True)


@pytest.mark.parametrize("mounted", ["", "projects"])
def test_a_trash_inside_the_store_is_in_the_plan_and_in_the_audit(home, mounted):
    path = os.defpath + ":/usr/sbin:/sbin"
    if not shutil.which("unshare", path=path):
        pytest.skip("no way to make a mount")
    unshare = [shutil.which("unshare", path=path), "--mount", "--map-root-user"]
    if subprocess.run([*unshare, "/bin/true"], capture_output=True).returncode:
        pytest.skip("may not make a mount")
    script = home.script().prompt("Look").read(".env", AWS_KEY)
    home.save(script)
    steps = f"""set -e; cd "$HOME"; cp -a .claude/{mounted} saved
        mount -t tmpfs none .claude/{mounted}; cp -a saved/. .claude/{mounted}
        {COMMAND} delete {script.session} --yes --json; {COMMAND} secrets --json
        {COMMAND} usage --json"""
    environment = os.environ | {"PATH": path}
    done = subprocess.run([*unshare, "sh", "-c", steps], capture_output=True, env=environment)
    plan, leak, usage = map(json.loads, done.stdout.splitlines())
    assert "its trash lies inside the store" in plan["warnings"][0]
    assert [place["how"] for place in leak["places"]] == ["in the trash inside the store"]
    assert usage["total"]["responses"] == 0
