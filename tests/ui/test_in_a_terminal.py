"""The installed command, in a real pseudo-terminal."""

import base64
import re
import shutil
import signal

import psutil
import pytest

from tests.cli.test_commands import hostile_session
from tests.index.test_faults import IN_BULK, fill
from tests.support import COMMAND, FORBIDDEN, finished, patched
from tests.terminal import Terminal


def test_an_appended_record_appears(home):
    script = home.session("Already there")
    with Terminal([COMMAND, script.session[:8]], (80, 24)) as terminal:
        terminal.sees("Done.")
        script.reply("Appended just now.").save(home.root)
        terminal.sees("Appended just now.")
        terminal.send("q")
        assert (terminal.ends(), terminal.is_restored) == (0, True)


def test_a_file_outside_any_store_opens_and_is_followed(home):
    script = home.session("Travelling light")
    file = shutil.move(home.root / script.path, home.path / "copy.jsonl")
    shutil.rmtree(home.root)
    with Terminal([COMMAND, "copy.jsonl"]) as terminal:
        terminal.sees("Done.")
        with open(file, "ab") as grown:
            grown.write(script.reply("Still growing.").save(home.path / "other").read_bytes())
        terminal.sees("Still growing.")
        terminal.send("d")
        terminal.sees("it can only be read")


def test_the_first_run_offers_a_demo_that_leaves_nothing_behind(home, tmp_path, monkeypatch):
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    with Terminal([COMMAND]) as terminal:
        terminal.sees("There is no store at")
        terminal.send("\r")
        terminal.sees("Fix the cart total")
        terminal.send("jj")
        terminal.sees("I'll start with")
        terminal.send("q")
        assert terminal.ends() == 0
    assert (list(temporary.iterdir()), home.root.exists()) == ([], False)


@pytest.mark.parametrize("is_signalled", [True, False])
def test_it_ends_and_tidies_up_when_its_terminal_closes(home, tmp_path, monkeypatch, is_signalled):
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    with Terminal([COMMAND, "--demo"]) as terminal:
        terminal.sees("What fills it")
        terminal.hang_up()
        if is_signalled:
            terminal.process.send_signal(signal.SIGHUP)
        terminal.process.wait(30)
    assert list(temporary.iterdir()) == []


def test_two_browsers_and_a_command_share_one_index(home):
    fill(home)
    script = home.session("Shared", days_ago=0)
    with (
        Terminal(patched(IN_BULK, script.session)) as first,
        Terminal(patched(IN_BULK, script.session)) as second,
    ):
        for turn in range(3):
            script.reply(f"Turn {turn} of three.").save(home.root)
            (report,) = finished("report", "--json").rows
            assert report["transcripts"]["records"] == 1203 + turn
            first.sees(f"Turn {turn} of three.")
            second.sees(f"Turn {turn} of three.")


def test_it_is_usable_while_indexing_and_quitting_leaves_no_process(home):
    fill(home)
    slow = f"""{IN_BULK}
import time
write = sync.Sync._write
sync.Sync._write = lambda *args: time.sleep(0.2) or write(*args)
from claude_tui.index import bulk_reader; bulk_reader._TASK_JOBS = 1"""
    with Terminal(patched(slow)) as terminal:
        terminal.sees("indexing")
        terminal.send("?")
        terminal.sees("Moving about")
        workers = psutil.Process(terminal.process.pid).children()
        terminal.send("qq")
        assert (terminal.ends(), bool(workers)) == (0, True)
    assert not [worker for worker in workers if worker.is_running()]


def test_keys_typed_ahead_go_where_the_earlier_ones_led(home):
    home.session("A quadrant")
    with Terminal([COMMAND]) as terminal:
        terminal.sees("What fills it")
        terminal.send("/quadx\x7frant")
        terminal.sees("1 hit in 1 session")


def test_resume_hands_over_the_terminal_and_comes_back(home):
    script = home.session()
    calls = home.fake_claude("print('the client has', input('Say: '))")
    with Terminal([COMMAND, script.session]) as terminal:
        terminal.sees("Done.")
        terminal.send("r")
        terminal.sees("[ Resume ]")
        terminal.quiet()
        assert calls() == []
        terminal.send("\r")
        terminal.sees("Say: ")
        terminal.send("hello\r")
        terminal.sees("Back from claude.")
        assert b"the client has hello" in terminal.output
    assert calls() == [[["--resume", script.session], script.cwd, None]]


def test_a_command_asks_before_it_deletes(home):
    script = home.session()
    for answer, code in (("n", 1), ("y", 0)):
        with Terminal([COMMAND, "delete", script.session]) as terminal:
            terminal.sees("Go ahead?")
            assert "Delete 1 session" in terminal.text
            terminal.send(f"{answer}\r")
            assert (terminal.ends(), (home.root / script.path).exists()) == (code, bool(code))


@pytest.mark.parametrize("flags", [["--project", "app"], ["--project", "solo", "--permanent"]])
def test_a_command_takes_a_phrase_for_what_is_wide_or_permanent(home, flags):
    scripts = [home.session(), home.session(), home.session(project="solo")]
    count = 2 if "app" in flags else 1
    for answer, left in (("y", 3), ("", 3), ("delete", 3), (f"delete {count}", 3 - count)):
        with Terminal([COMMAND, "delete", *flags]) as terminal:
            terminal.sees(f"Type 'delete {count}' to confirm")
            terminal.send(f"{answer}\r")
            assert terminal.ends() == (1 if left == 3 else 0)
        assert sum((home.root / script.path).exists() for script in scripts) == left


def test_dragging_selects_and_copies(home):
    script = home.session("Select these words please")
    with Terminal([COMMAND, script.session], (80, 24)) as terminal:
        terminal.sees("tokens")
        x, y = terminal.find("❯ You")
        x, y = x + len("❯ Select "), y + 1
        for button, column, end in (
            (0, x, "M"),
            (32, x + 4, "M"),
            (32, x + 10, "M"),
            (0, x + 10, "m"),
        ):
            terminal.send(f"\x1b[<{button};{column};{y}{end}")
            terminal.quiet(0.05)
        terminal.sees("Copied the selection")
        copied = re.search(rb"\x1b\]52;c;([^\a]*)", terminal.output)[1]
        assert base64.b64decode(copied) == b"these words"


def test_no_store_text_commands_the_terminal_and_no_color_means_none(home, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    with Terminal([COMMAND, hostile_session(home).session]) as terminal:
        terminal.sees("esc back")
        terminal.send("t")
        terminal.sees("tools full")
        assert not [bad for bad in FORBIDDEN if bad.encode() in terminal.output]
        assert not re.search(rb"\x1b\[(\d+;)*([349][0-8]|10[0-7])(;\d+)*m", terminal.output)


def test_a_crash_restores_the_terminal_and_prints_no_store_text(home):
    script = home.script().prompt("Hi").reply("Confidential words")
    home.save(script)
    broken = (
        "from claude_tui.render import transcript as t; t.markdown_pieces = lambda text: {}[text]"
    )
    with Terminal(patched(broken, script.session)) as terminal:
        assert (terminal.ends(), terminal.is_restored) == (1, True)
        assert b"KeyError" in terminal.output and b"Confidential" not in terminal.output
