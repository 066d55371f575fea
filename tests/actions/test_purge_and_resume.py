import os
import shutil

import pytest

from claude_tui.demo.script import encode
from tests.actions.test_keep_and_restore import data, full_session

PURGING = """
name = ''.join(c if c.isalnum() else '-' for c in sys.argv[3])
folder = os.path.expanduser('~/.claude/projects/') + name
if '--yes' not in sys.argv:
    sys.exit(print('  dir:    ' + folder))
ids = [file.removesuffix('.jsonl') for file in os.listdir(folder)]
shutil.rmtree(folder)
os.chdir(os.path.expanduser('~/.claude'))
for side in (f'{entry}/{id}' for entry in ('file-history', 'tasks') for id in ids):
    shutil.rmtree(side, ignore_errors=True)
others = [line for line in open('history.jsonl') if json.loads(line)['project'] != sys.argv[3]]
open('history.jsonl', 'w').writelines(others)
"""


def test_the_plan_adds_what_the_client_omits(home, cli):
    script, _ = full_session(home, project="repo/web"), home.session(project="repo/web/admin")
    home.session(project="repo/web-v2")
    home.put(script.path.rpartition("/")[0] + "/memory/MEMORY.md")
    (home.path / "repo/.git").mkdir()
    home.configure(home.path / "repo")
    before, result = data(home.root), cli("purge", script.cwd, "--yes")
    for said in (
        "1 file of memory",
        "web/admin lies inside it",
        "repository root",
        "the trash",
        " kB",
    ):
        assert said in " ".join(result.out.split())
    assert "web-v2" not in result.out
    assert (result.code, "not on the PATH" in result.err, data(home.root)) == (1, True, before)


def test_what_survives_is_listed_and_removed_only_if_asked(home, cli):
    calls = home.fake_claude(PURGING)
    for flags in ([], ["--leftovers"]):
        script = full_session(home, project=f"app{len(flags)}")
        for project, paste in (
            (script.cwd, f"own{len(flags)}"),
            (script.cwd, "both"),
            ("/other", "both"),
        ):
            home.put(f"paste-cache/{paste}.txt")
            with (home.root / "history.jsonl").open("ab") as log:
                log.write(
                    encode({"project": project, "pastedContents": {"1": {"contentHash": paste}}})
                )
        cli("keep", script.session)
        planned = {s["file"] for s in cli.json("purge", script.cwd, "--dry-run", *flags)["steps"]}
        survivors = {s["file"] for s in cli.json("purge", script.cwd, "--yes", *flags)["survivors"]}
        own = {f"paste-cache/own{len(flags)}.txt", f"plans/{script.slug}.md"}
        assert calls()[-1] == [["project", "purge", script.cwd, "--yes"], str(home.path), None]
        assert own | {script.path} <= (planned if flags else survivors)
        assert bool(survivors) == (not flags)
        assert {(home.root / path).exists() for path in own} == {not flags}
        assert (home.archive / script.path).exists() == (not flags)
    assert (home.root / "paste-cache/both.txt").exists()


def test_a_purge_that_left_the_sessions_fails_and_removes_nothing_more(home, cli):
    script, _ = full_session(home), home.fake_claude()
    cli("keep", "--all")
    before, result = data(home.root), cli("purge", script.cwd, "--yes", "--leftovers")
    assert (result.code, "left it in place" in result.err) == (1, True)
    assert data(home.root) == data(home.archive) == before


def test_purge_refuses_what_would_take_too_much(home, cli):
    calls, mine, live = (
        home.fake_claude(),
        home.session(project="my-lib"),
        home.session(project="busy"),
    )
    home.session(project="my_lib")
    home.put("sessions/1.json", {"pid": os.getpid(), "sessionId": live.session})
    causes = {mine.cwd: "Use delete", live.cwd: "is live", "--all": "is live"}
    causes |= dict.fromkeys((home.path, home.path / "my.lib"), "is no project")
    for target, cause in causes.items():
        result = cli("purge", target, "--yes")
        assert (result.code, cause in result.err, calls()) == (1, True, [])


def test_purge_stops_if_the_clients_own_plan_is_wider(home, cli):
    script = home.session()
    calls = home.fake_claude("print('  dir:    /home/x/.claude/projects/-another')")
    assert "would also delete the folder -another" in cli("purge", script.cwd, "--yes").err
    assert [call[0][-1] for call in calls()] == ["--dry-run"]


def test_resume_starts_the_client_in_the_sessions_directory(home, cli):
    script, calls = home.session(project="a b; touch $x"), home.fake_claude("sys.exit(3)")
    assert cli("resume", script.session[:5]).code == 3
    assert calls() == [[["--resume", script.session], script.cwd, None]]


def test_the_client_starts_on_the_browsed_store_or_not_at_all(home, cli, monkeypatch):
    script, calls, copy = home.session(), home.fake_claude(), home.path / "copy"
    shutil.copytree(home.root, copy)
    for command in (("resume", script.session), ("purge", script.cwd, "--yes")):
        assert "another store" in cli(*command, "--store", copy).err
    assert (
        "demo never starts" in cli("resume", cli.rows("sessions", "--demo")[0]["id"], "--demo").err
    )
    (copy / ".claude.json").write_text("{}")
    cli("resume", script.session, "--store", copy)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(copy))
    cli("resume", script.session, "--store", home.root)
    assert [call[2] for call in calls()] == [str(copy), None]


@pytest.mark.parametrize("lack", ["directory", "program", "id"])
def test_resume_names_what_is_missing(home, cli, lack):
    script = home.script("/no/such/place" if lack == "directory" else "app")
    script.session = "x --dangerous" if lack == "id" else script.session
    home.save(script.prompt("Hi"))
    calls = list if lack == "program" else home.fake_claude()
    result = cli("resume", script.session)
    named = {"directory": "/no/such/place", "program": "claude is not", "id": "not a session id"}
    assert (result.code, named[lack] in result.err, calls()) == (1, True, [])


def test_resuming_a_swept_session_restores_it_first(home, cli):
    script, calls = home.session(), home.fake_claude()
    cli("keep", "--all")
    (home.root / script.path).unlink()
    assert (cli("resume", script.session).code, calls()) == (1, [])
    assert (cli("resume", script.session, "--yes").code, len(calls())) == (0, 1)
    assert (home.root / script.path).exists()


def test_a_stray_config_inside_the_default_store_is_ignored(home, cli):
    script, calls = home.session(), home.fake_claude()
    home.configure(numStartups=5)
    home.put(".claude.json", {"numStartups": 1})
    for store in ([], ["--store", home.root]):
        assert cli.json("report", *store)["launches"] == 5
        cli("resume", script.session, *store)
    assert [call[2] for call in calls()] == [None, None]


def test_the_variable_is_passed_on_exactly_as_it_was_given(home, cli, monkeypatch):
    script, calls = home.session(), home.fake_claude()
    given = [f"{home.root}/", f"{home.path}//app/../.claude"]
    for text in (*given, ".claude"):
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", text)
        cli("resume", script.session)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", given[0])
    cli("resume", script.session, "--store", home.root)
    # From the session's directory, the relative one would name another store.
    assert [call[2] for call in calls()] == [*given, str(home.root), given[0]]
