"""A value that the audit knows is masked by every command and view, with no step by the user."""

import os
import shutil
import threading
import time

import pytest

from claude_tui.search import secret_tracker
from claude_tui.search.scanner import Scanner
from tests.support import WITHOUT_PRIVILEGE, finished, letters
from tests.ui.driver import Driver, app_on, browsing

VALUE = letters(24)
QUOTING = f"{letters(9)}\\{letters(12, seed=3)}"  # JSON spells it with an escape


def named_in_a_transcript(home, value=VALUE):
    home.save(home.script("other", 3).prompt("Look").bash("cat .env", f"DB_PASSWORD={value}"))


def named_in_a_side_file(home, value=VALUE):
    home.put("shell-snapshots/a.sh", f"export DB_PASSWORD={value}\n")


def bare(home, value=VALUE):
    script = home.script().prompt(f"Try {value} now").reply(f"Trying `{value}` now", value)
    home.save(script.bash(f"login {value}", f"Welcome {value}").end_turn())
    return script


@pytest.mark.parametrize("value", [VALUE, QUOTING])
@pytest.mark.parametrize("name_it", [named_in_a_transcript, named_in_a_side_file])
def test_every_command_masks_a_value_that_is_named_elsewhere(home, cli, name_it, value):
    script = bare(home, value)
    name_it(home, value)
    copy = shutil.copy(home.root / script.path, home.path / "copy.jsonl")
    commands = ["sessions", "prompts", "search try", "search welcome", "usage --by session"]
    commands += ["usage latency", f"report --project {script.cwd}", f"purge {script.cwd} --dry-run"]
    commands += [f"{action} {script.session} --dry-run" for action in ("delete", "keep")]
    commands += [f"{command} --json" for command in commands]
    commands += [f"show {script.session} --format {form}" for form in ("text", "markdown", "html")]
    for command in (*commands, f"show {copy}"):
        shutil.rmtree(home.cache, ignore_errors=True)
        for result in (cli(*command.split()), cli(*command.split())):  # without the index, and with
            assert result.out and value[-12:] not in result.out + result.err, command
    assert value in cli("show", script.session, "--reveal").out
    assert value[-12:] in cli("records").out
    assert not any(value[-12:].encode() in file.read_bytes() for file in home.cache.iterdir())


def test_the_audit_of_one_session_lists_a_value_that_is_named_in_another(home, cli):
    script = bare(home)
    named_in_a_transcript(home)
    (leak,) = cli.rows("secrets", "--session", script.session, "--reveal")
    assert (leak["value"], {place["session"] for place in leak["places"]}) == (
        VALUE,
        {script.session},
    )


def test_an_ordinary_word_is_not_hidden_everywhere(home, cli):
    named_in_a_transcript(home, "postgres")
    assert "Try postgres now" in cli("show", bare(home, "postgres").session).out


def test_only_what_was_appended_is_audited_again(home, cli, monkeypatch):
    bare(home)
    script = home.script("other").prompt("Look")
    path, scanned, scan = home.save(script), [], Scanner.scan
    monkeypatch.setattr(
        Scanner, "scan", lambda self, files: scanned.append(files) or scan(self, files)
    )
    assert VALUE in cli("sessions").out
    size, line = path.stat().st_size, f'{{"type":"user","message":"DB_PASSWORD={VALUE}"}}\n'
    for piece in (line[:-15], line[-15:]):  # the audit sees half of the line first
        with path.open("a") as file:
            file.write(piece)
        scanned.clear()
        shown = cli("sessions").out
        assert [[(file.path, file.start) for file in files] for files in scanned] == [
            [(str(path), size)]
        ]
    scanned.clear()
    assert (VALUE[-12:] in shown + cli("sessions").out, scanned) == (False, [])


def test_the_places_follow_a_rewrite_and_a_deletion(home, cli):
    bare(home)
    script = home.script("other").prompt(f"DB_PASSWORD={VALUE}")
    path = script.save(home.root)
    assert VALUE not in cli("sessions").out
    path.write_bytes(b"{}\n" * 9 + path.read_bytes())
    assert VALUE[4:] not in cli("sessions").out
    path.unlink()
    assert cli.rows("secrets") == []


def test_a_rewrite_that_keeps_size_and_time_is_audited_again(home, cli):
    file = home.put("plans/a.md", f"DB_XXXXXXXX={VALUE}")
    before = file.stat()
    assert cli.rows("secrets") == []
    time.sleep(0.02)  # file times move in steps
    file.write_text(f"DB_PASSWORD={VALUE}")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert len(cli.rows("secrets")) == 1


def test_a_file_that_could_not_be_audited_is_named(home):
    bare(home)
    home.put("shell-snapshots/a.sh").chmod(0)
    home.put("settings.json", {"cleanupPeriodDays": 5}).chmod(0)
    said = finished("sessions", before=WITHOUT_PRIVILEGE).err
    assert "A secret may show" in said and "shell-snapshots/a.sh (Permission denied)" in said
    assert "settings.json cannot be read" in said


async def test_the_screen_masks_it_in_every_view_without_a_visit_to_the_audit(home):
    script = bare(home)
    named_in_a_side_file(home)
    async with browsing(home, script.session) as user:
        for keys in (
            "t",
            "T",
            "o",
            "escape",
            "O",
            "escape",
            "y",
            "5",
            "4",
            "]",
            "]",
            "d",
            "escape",
        ):
            await user.press(keys)
            assert "••••" in user.text and VALUE[4:] not in user.text + user.app.clipboard, keys
        await user.type("/welcome")
        assert "1 hit" in user.text and VALUE[4:] not in user.text


@pytest.mark.parametrize("keys", [[], ["o"], ["g", "O"], ["5"], ["d"], [*"/welcome"]])
async def test_what_is_open_is_drawn_again_when_the_audit_finds_more(home, keys):
    script = bare(home)
    async with browsing(home, script.session) as user:
        await user.press(*keys)
        assert VALUE in user.text
        named_in_a_transcript(home)
        await user.until(lambda: VALUE[4:] not in user.text and "••••" in user.text)


async def test_it_is_masked_in_the_name_of_a_branch(home):
    script = home.script().prompt("Hello", gitBranch=f"fix-{VALUE}")
    home.save(script)
    named_in_a_side_file(home)
    async with browsing(home, script.session) as user:
        assert "fix-••••" in user.text and VALUE[4:] not in user.text


async def test_the_screen_does_not_wait_for_the_audit(home, monkeypatch):
    script, gate, files = bare(home), threading.Event(), secret_tracker.audited_entries
    named_in_a_transcript(home)
    monkeypatch.setattr(secret_tracker, "audited_entries", lambda *a: gate.wait(20) and files(*a))
    async with app_on(home.index(synced=False), script.session).run_test(size=(160, 48)) as pilot:
        user = Driver(pilot)
        await user.sees("Trying")
        gate.set()
        await user.until(lambda: VALUE[4:] not in user.text)
