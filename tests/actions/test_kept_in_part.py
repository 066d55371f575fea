import pytest

from tests.actions.test_keep_and_restore import data, full_session, sweep
from tests.support import WITHOUT_PRIVILEGE, finished, killed_at
from tests.ui.driver import browsing


def kept_state(cli):
    (row,) = cli.rows("sessions")
    return row["kept"], row["kept_in_part"]


def kept_then_continued(home, cli):
    script = home.session(days_ago=26)
    cli("keep", "--all")
    for turn in range(200):
        script.prompt(f"Turn {turn}")
    home.save(script)
    return script


def test_a_session_that_went_on_is_kept_in_part_until_it_is_kept_again(home, cli):
    script, _ = kept_then_continued(home, cli), home.fake_claude()
    assert kept_state(cli) == (False, True)
    report = cli.json("report")
    assert (report["kept_sessions"], report["kept_in_part_sessions"]) == (0, 1)
    lost = f"Session {script.session[:8]} is kept only in part. The archive lacks 200 prompts"
    for action in (("delete", script.session), ("purge", script.cwd), ("retention", 7, "--set")):
        plan = cli.json(*action, "--dry-run")
        assert any(warning.startswith(lost) for warning in plan["warnings"]), action
        assert not any("the kept copy" in note for note in plan["notes"])
    cli("keep", "--expiring", 7)
    assert kept_state(cli) == (True, False)


async def test_it_is_marked_and_counted_as_expiring(home, cli):
    script = kept_then_continued(home, cli)
    assert "(1 kept in part)" in cli("retention").out
    async with browsing(home) as user:
        assert "1 expires in 7 days" in user.lines[0] and "◇ Hello" in user.words
        await user.press("A")
        await user.answer("Keep")
        await user.until(lambda: "◆ Hello" in user.words and "expires" not in user.lines[0])
        script.prompt("One more").save(home.root)
        await user.sees("◇ Hello")


def test_a_new_side_file_counts_and_a_new_time_or_folder_does_not(home, cli):
    script = full_session(home)
    cli("keep", "--all")
    sweep(home)
    cli("restore", script.session, "--yes")
    assert kept_state(cli) == (True, False)
    (home.root / script.path).parent.rename(home.root / "projects/-moved")
    assert kept_state(cli) == (True, False)
    home.put(f"file-history/{script.session}/b@v1")
    assert kept_state(cli) == (False, True)
    assert "lacks 1 side file" in cli("delete", script.session, "--dry-run").out


@pytest.mark.parametrize("later", ["", "side ", "[]", "other " * 9000])
def test_keeping_never_leaves_less_than_there_was(home, cli, later):
    script = full_session(home)
    home.put(f"todos/{script.session}-agent-{script.session}.json", "side " * 4000)
    cli("keep", "--all")
    before = data(home.archive)
    for path in before:
        if not path.endswith(".jsonl"):
            home.put(path, later)
    assert cli("keep", "--all").code == 0
    after = list(data(home.archive).values())
    assert all(after.count(kept) >= list(before.values()).count(kept) for kept in before.values())
    assert (kept_state(cli), cli.json("keep", "--all")["steps"]) == ((True, False), [])
    cli("delete", script.session, "--kept", "--permanent", "--yes")
    assert data(home.archive) == {}


def test_restore_fills_a_side_file_that_was_emptied(home, cli):
    script = full_session(home)
    before = data(home.root)
    cli("keep", "--all")
    home.put(f"tasks/{script.session}/1.json", "")
    assert (cli("restore", script.session, "--yes").code, data(home.root)) == (0, before)


def test_an_emptied_side_file_of_a_moved_session_displaces_nothing(home, cli):
    script = full_session(home)
    cli("keep", "--all")
    (home.root / script.path).parent.rename(home.root / "projects/-moved")
    home.put(spill := f"projects/-moved/{script.session}/tool-results/a.txt", "")
    assert (cli("keep", "--all").code, data(home.archive)[spill]) == (0, b"side " * 4000)


@pytest.mark.parametrize(
    "fault", [killed_at("fsync"), killed_at("fsync", 2), killed_at("replace", 2)]
)
def test_a_keep_that_is_killed_leaves_the_earlier_copy_under_its_name(home, cli, fault):
    script = home.session("The first telling")
    cli("keep", "--all")
    first = data(home.root)[script.path]
    home.put(script.path, first.replace(b"first", b"other"))
    assert finished("keep", "--all", before=fault).code == -9
    assert data(home.archive)[script.path] == first


def test_a_folder_that_cannot_be_listed_is_not_called_kept(home, cli):
    script = home.session()
    cli("keep", "--all")
    walled = home.put(f"file-history/{script.session}/a@v1").parent
    walled.chmod(0)
    (row,) = finished("sessions", "--json", before=WITHOUT_PRIVILEGE).rows
    walled.chmod(0o700)
    assert (row["kept"], row["kept_in_part"]) == (False, True)


@pytest.mark.parametrize(
    "damage", [lambda whole: whole[:900].ljust(len(whole), b"\0"), lambda whole: whole[-900:]]
)
def test_a_damaged_transcript_is_kept_beside_the_whole_one(home, cli, damage):
    script = home.session()
    for number in range(10):
        script.prompt(f"Prompt {number}")
    whole = script.save(home.root).read_bytes()
    cli("keep", "--all")
    home.put(script.path, damage(whole))
    cli("keep", "--all")
    assert (kept_state(cli), cli.json("keep", "--all")["steps"]) == ((True, False), [])
    assert damage(whole) in data(home.archive).values()
    (home.root / script.path).unlink()
    cli("restore", script.session, "--yes")
    assert data(home.root)[script.path] == whole
