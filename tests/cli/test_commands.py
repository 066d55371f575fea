import shutil
import subprocess

import pytest

from claude_tui.cli.main import COMMANDS
from claude_tui.demo.script import encode
from tests.support import COMMAND, FORBIDDEN, HOSTILE, finished

READING = ["report", "projects", "sessions", "prompts", "types", "records", "search owned", "check"]
READING += [
    "secrets",
    "retention",
    "keep --all --dry-run",
    "usage --by model",
    "usage --by version",
]
READING += [f"usage {topic}" for topic in ("latency", "context", "modes", "tools")]


def hostile_session(home):
    script = home.script(f"/w/{HOSTILE}")
    script.model = script.version = script.mode = HOSTILE
    script.prompt(HOSTILE).reply(HOSTILE, HOSTILE).tool(HOSTILE, {HOSTILE: HOSTILE}, HOSTILE)
    script.edit(HOSTILE, HOSTILE, "b").end_turn().note(HOSTILE, **{HOSTILE: HOSTILE})
    home.save(script.note("custom-title", customTitle=HOSTILE))
    home.put("\x1b[2J[bold")
    home.put("projects/\x1b[2J\u202e/\x07.jsonl", "\x1b[2J damaged\n")
    return script


def test_store_text_is_harmless_from_every_command(home, cli):
    script = hostile_session(home)
    commands = [[*command.split(), *form] for command in READING for form in ([], ["--json"])]
    commands += [["show", script.session, "--format", f] for f in ("text", "markdown", "html")]
    commands += [["resume", script.session], ["records", "--type", "(damaged)"], ["types", "user"]]
    for command in commands:
        _, out, err = cli(*command)
        assert not [bad for bad in (*FORBIDDEN, "\x1b", "\ud83d") if bad in out + err], command
    assert "[/bold][x y='a␛]0;owned␇" in cli("sessions").out
    assert cli.rows("prompts")[0]["text"] == HOSTILE.replace("\ud83d", "\ufffd")


@pytest.mark.parametrize("command", READING)
def test_every_command_works_on_the_demo_and_on_an_empty_store(home, cli, command):
    assert cli(*command.split(), "--demo").code == (command == "search owned")
    assert list(home.path.iterdir()) == []
    home.root.mkdir()
    assert cli(*command.split()).code == cli(*command.split(), "--json").code <= 1


def test_the_store_is_the_option_then_the_variable_then_the_default(home, cli, monkeypatch):
    home.session()
    home.configure(numStartups=1)
    for launches, name in enumerate(("variable", "option"), 2):
        home.put(f"../{name}/.claude.json", {"numStartups": launches})
    assert cli.json("report")["launches"] == 1
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home.path / "variable"))
    assert cli.json("report")["launches"] == 2
    assert cli("--store", "option", "report", "--json").rows[0]["launches"] == 3


def test_wrong_calls_name_their_cause(home, cli):
    assert f"no store at {home.root}" in cli("report").err
    for id in ("abc1", "abc2"):
        home.put(f"projects/-p/{id}.jsonl", encode(home.script().prompt("Hi").records[0]))
    for args, code, cause in [
        (("show", "abc"), 1, "the ids of 2 sessions"),
        (("show", "zzz"), 1, "No session's id starts with 'zzz'"),
        (("missing.jsonl",), 1, "No such file"),
        (("reprot",), 2, "Did you mean report?"),
        (("sessions", "--since", "soon"), 2, "'soon' is not a time"),
        (("sessions", "--project", "/nowhere"), 1, "no project of this store"),
        (("report", "--store", home.path), 1, "is not a store, but holds one"),
        (("types", "nope"), 1, "No record here has the type"),
        (("keep",), 2, "Give one of"),
        ((), 1, "needs a terminal"),
    ]:
        result = cli(*args)
        assert (result.code, result.out, cause in result.err) == (code, "", True), args


def test_scopes_and_periods_narrow_the_answers(home, cli):
    old, new = home.session(project="a", days_ago=9), home.session(project="b")
    for option in (("--project", "b"), ("--session", new.session[:8]), ("--since", "2d")):
        assert [row["id"] for row in cli.rows("sessions", *option)] == [new.session]
        assert {record["sessionId"] for record in cli("records", *option).rows} == {new.session}
        assert (
            len(cli.rows("prompts", *option))
            == cli.json("usage", *option)["total"]["responses"]
            == 1
        )
    assert cli("sessions", "--session", old.session, "--since", "today").code == 1


def test_records_are_printed_as_written_and_types_describe_them(home, cli):
    script = home.script().prompt("Hi").attach("date", date="now").attach("model").end_turn()
    path = home.save(script.note("mode", mode="a").note("mode", mode=None, extra=[1]))
    assert cli("records").out == path.read_text()
    assert cli("records", "--type", "attachment/date").rows == [script.records[1]]
    types = {row["type"]: row for row in cli.rows("types")}
    assert sum(row["bytes"] for row in types.values()) == path.stat().st_size
    assert [sub["type"] for sub in types["attachment"]["subtypes"]] == [
        "attachment/date",
        "attachment/model",
    ]
    fields = {row["field"]: (row["types"], row["records"]) for row in cli.rows("types", "mode")}
    assert (fields[".mode"], fields[".extra[]"]) == ((["null", "string"], 2), (["number"], 1))
    assert f"Written by client {script.version} (1)" in cli("types", "user").out


def test_a_file_outside_any_store_can_be_shown(home, cli):
    script = home.session("Travelling light")
    shutil.move(home.root / script.path, home.path / "copy.txt")
    shutil.rmtree(home.root)
    assert "Travelling light" in cli("show", "copy.txt").out
    assert not home.cache.exists()


def test_an_export_is_private_and_replaces_nothing_unasked(home, cli):
    script, file = home.session(), home.path / "out.html"
    assert cli("show", script.session, "-o", file).code == 0
    assert (file.stat().st_mode & 0o777, file.read_text()[:15]) == (0o600, "<!doctype html>")
    file.write_text("mine")
    assert (cli("show", script.session, "-o", file).code, file.read_text()) == (1, "mine")
    assert cli("show", script.session, "-o", file, "--force").code == 0
    assert (
        "lies in the store"
        in cli("show", script.session, "-o", home.root / script.path, "--force").err
    )


def test_commands_load_neither_the_screen_nor_the_network(home):
    home.session()
    guard = """import sys
sys.modules["textual"] = None
network = ("socket.conn", "socket.get")
sys.addaudithook(lambda event, _: event.startswith(network) and sys.exit(9))"""
    for command in ("report", "usage", "sessions", "search hello", "keep --all"):
        assert finished(*command.split(), before=guard).code == 0


def test_a_crash_prints_no_store_text(home):
    home.session("Confidential words")
    broken = "from claude_tui.render import titles; titles.title_line = lambda text, _: {}[text]"
    result = finished("sessions", "--json", before=broken)
    assert (result.code, "KeyError" in result.err, "Confidential" in result.err) == (1, True, False)


def test_the_shell_completes_commands_and_session_ids(home, cli, monkeypatch):
    script = home.session()

    def completed(words):
        variables = {"_CLAUDE_TUI_COMPLETE": "bash_complete", "COMP_WORDS": f"claude-tui {words}"}
        for name, value in (variables | {"COMP_CWORD": str(words.count(" ") + 1)}).items():
            monkeypatch.setenv(name, value)
        lines = subprocess.run([COMMAND], capture_output=True, text=True).stdout.split()
        return [line.partition(",")[2] for line in lines]

    assert "_CLAUDE_TUI_COMPLETE" in cli("completion", "zsh").out
    assert completed("") == list(COMMANDS)
    assert completed("se") == ["sessions", "search", "secrets"]
    assert completed("resume ") == [script.session]
    assert completed("usage --b") == ["--by"]
