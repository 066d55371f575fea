import json
import os
import subprocess
import sys

import pytest

from claude_tui.demo.script import encode
from claude_tui.store.folder_names import folder_name


def projects(cli):
    return {row["path"] or row["folder"]: row["sessions"] for row in cli.rows("projects")}


def test_projects_that_share_a_folder_or_a_prefix_stay_apart(home, cli):
    paths = ["/w/my-lib", "/w/my_lib", "D:\\Projects\\App", "D:\\Projects\\App\\web", "/w/😀"]
    for path in paths:
        home.session(project=path)
    assert projects(cli) == dict.fromkeys(paths, 1)


def test_a_session_belongs_where_it_was_started_or_moved_to(home, cli):
    wandered, moved = home.script("/w/a").prompt("Hi"), home.script("/w/a").prompt("Hi")
    wandered.cwd = "/w/a/src"
    home.put("projects/-w-a/one.jsonl", b"".join(map(encode, wandered.reply("Ho").records)))
    moved.note("relocated", relocatedCwd="/w/b")
    home.put("projects/-w-b/two.jsonl", b"".join(map(encode, moved.records)))
    assert {s["id"]: s["project"] for s in cli.rows("sessions")} == {"one": "/w/a", "two": "/w/b"}


def test_a_path_comes_from_the_config_or_the_log_or_is_unverified(home, cli):
    for folder in ("-w-config", "-w-log", "-w-other", "C--Work"):
        records = home.script("/first/cwd").prompt("Hi").records
        home.put(f"projects/{folder}/s{folder}.jsonl", encode(records[0]))
    home.put("projects/-nameless/memory/MEMORY.md")
    home.put("history.jsonl", encode({"display": "Hi", "project": "/w/log"}))
    home.configure("/w/config", "C:/Work")
    assert {row["path"]: row["verified"] for row in cli.rows("projects")} == {
        "/w/config": True,
        "/w/log": True,
        "C:\\Work": True,
        "/first/cwd": False,
        None: False,
    }
    check = cli("check")
    assert check.code == 1
    assert [line.split(":")[0] for line in check.out.splitlines()] == [
        "projects/-nameless",
        "projects/-w-other",
    ]


def test_a_new_config_changes_the_projects_of_an_open_index(home):
    home.put("projects/-w-a/s.jsonl", encode(home.script("/x").prompt("Hi").records[0]))
    index = home.index()
    home.configure("/w/a")
    assert list(index.upkeep.publish().projects) == ["/w/a"]


def test_long_paths_match_whichever_hash_ends_their_folder(home, cli):
    path = "/w/" + "e" * 300
    records = home.script(path).prompt("Hi").records
    home.put(f"projects/{folder_name(path)[:200]}-older/s.jsonl", encode(records[0]))
    assert [(row["path"], row["verified"]) for row in cli.rows("projects")] == [(path, True)]


def test_titles_follow_their_precedence(home, cli):
    scripts = [home.script() for _ in range(6)]
    custom, generated, summarised, prompted, commanded, bare = scripts
    custom.prompt("P").note("custom-title", customTitle="Mine").note("ai-title", aiTitle="No")
    generated.prompt("P").note("ai-title", aiTitle="Old").note("ai-title", aiTitle="New")
    prompted.command("/clear").prompt("First\n  words").prompt("Second")
    prompted.note("summary", summary="Of another", leafUuid=summarised.prompt("P").parent)
    commanded.command("/init", "now")
    bare.reply("Unasked")
    for script in scripts:
        home.save(script)
    titles = {row["id"]: row["title"] for row in cli.rows("sessions")}
    expected = ["Mine", "New", "Of another", "First words", "/init now", bare.session[:8]]
    assert [titles[script.session] for script in scripts] == expected


def test_every_file_of_a_session_counts_toward_it_and_rows_add_up(home, cli):
    script = home.script()
    script.slug = "calm-heron"
    script.prompt("Hi").subagent("look", "Look", "Seen").save(home.root)
    home.save(script)
    folder, id = script.path.rpartition("/")[0], script.session
    flat = encode({"type": "user", "sessionId": id, "isSidechain": True})
    home.put(f"{folder}/agent-flat.jsonl", flat)
    for path in (f"{id}.orphaned-1-a.jsonl", f"{id}.jsonl.superseded-1", f"{id}/tool-results/a"):
        home.put(f"{folder}/{path}", "{}\n")
    for path in (f"tasks/{id}/1.json", f"debug/{id}.txt", f"todos/{id}-agent-{id}.json"):
        home.put(path)
    home.put("plans/calm-heron.md")
    os.link(home.put(f"file-history/{id}/a@v1", "12345"), home.root / f"file-history/{id}/a@v2")
    own = sum(f.stat().st_size for f in home.root.rglob("*") if f.is_file()) - 5
    own -= (home.root / "history.jsonl").stat().st_size
    home.put(f"{folder}/empty.jsonl", "")
    home.put(f"{folder}/gone/subagents/agent-orphan.jsonl", flat)
    home.put(f"{folder}/memory/MEMORY.md", "123")
    (session,), (project,) = cli.rows("sessions"), cli.rows("projects")
    assert (session["bytes"], session["transcripts"], session["prompts"]) == (own, 3, 1)
    assert project["bytes"] == own + len(flat) + 3
    assert cli.json("report")["transcripts"]["files"] == 5


def test_gone_directories_and_worktrees_are_known(home, cli):
    home.session(project="/no/such/place")
    home.session(project="repo/.claude/worktrees/spike")
    home.session(project="linked")
    (home.path / "linked/.git").write_text("gitdir: ../repo/.git/worktrees/linked\n")
    found = sorted((row["gone"], row["repository"] or "") for row in cli.rows("projects"))
    assert found == [(False, str(home.path / "repo"))] * 2 + [(True, "")]


def test_a_session_is_live_while_held_or_just_written(home, cli):
    held, killed, touched = (home.session(days_ago=3) for _ in range(3))
    fresh = home.session(days_ago=20 / 86_400)
    home.age(touched.path, 0)
    ended = subprocess.Popen([sys.executable, "-c", ""])
    ended.wait()
    for script, pid in ((held, os.getpid()), (killed, ended.pid)):
        home.put(f"sessions/{pid}.json", {"pid": pid, "sessionId": script.session}, days_ago=3)
    assert {s["id"] for s in cli.rows("sessions") if s["live"]} == {held.session, fresh.session}


def test_credentials_and_keys_are_never_opened(home, cli):
    script, opened = home.session(), []
    for path in (".credentials.json", "sessions/1.abc.key", "backups/.claude.json.backup.1"):
        home.put(path, json.dumps({"token": "x"}))
    sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))
    for command in ("report", "secrets", "search token", "keep --all", f"show {script.session}"):
        cli(*command.split())
    assert "never opened" in cli("show", home.root / ".credentials.json").err
    assert any(path.endswith(".jsonl") for path in opened)
    assert not [path for path in opened if path.endswith((".key", "credentials.json", "backup.1"))]


@pytest.mark.parametrize(
    "file", ["transcript", "history.jsonl", "settings.json", "../.claude.json"]
)
def test_files_as_editors_save_them_give_the_same_answers(home, cli, file):
    script = home.session()
    home.put("settings.json", json.dumps({"cleanupPeriodDays": 9}, indent=2))
    home.put("../.claude.json", json.dumps({"numStartups": 3}, indent=2))

    def answers():
        report = cli.json("report")
        found = cli.rows("types"), cli("records").out, cli.rows("prompts"), report["launches"]
        return *found, report["retention_days"], cli.rows("sessions")[0]["title"], cli("check")

    clean, path = answers(), home.root / (script.path if file == "transcript" else file)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert answers() == clean
