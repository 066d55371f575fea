import os
import shutil
import time

import pytest

from tests.support import contents, finished, killed_at, spawn, with_file_size_limit


def full_session(home, days_ago=20, project="app"):
    script = home.script(project, days_ago)
    script.slug = f"plan-{script.session[:4]}"
    script.prompt("Keep this quince").subagent("look", "Look", "Seen").reply("A medlar").save(
        home.root
    )
    home.save(script)
    id = script.session
    for path in (
        f"{script.path[:-6]}/tool-results/a.txt",
        f"file-history/{id}/a@v1",
        f"tasks/{id}/1.json",
    ):
        home.put(path, "side " * 4000, days_ago)
        home.age(path.rpartition("/")[0], days_ago)
    home.put(f"plans/{script.slug}.md", "A plan", days_ago)
    return script


def data(folder):
    return {path: both[0] for path, both in contents(folder).items() if path != "history.jsonl"}


def sweep(home):
    for entry in ("projects", "file-history", "tasks", "plans"):
        shutil.rmtree(home.root / entry)


def test_a_kept_session_outlives_the_sweep_and_counts_once(home, cli):
    script = full_session(home)

    def answers():
        usage, hits = (
            cli.json("usage")["total"],
            cli.rows("search", "medlar") + cli.rows("search", "quince"),
        )
        return usage, [(hit["file"], hit["line"]) for hit in hits], cli("show", script.session).out

    before, stored = answers(), contents(home.root)
    assert cli("keep", script.session[:6]).code == 0
    assert (contents(home.root), data(home.archive), answers()) == (stored, data(home.root), before)
    modes = {path.stat().st_mode & 0o777 for path in (home.archive, *home.archive.rglob("*"))}
    assert modes == {0o600, 0o700}
    sweep(home)
    (row,) = cli.rows("sessions")
    assert (row["kept"], row["swept"], row["expires"], answers()) == (True, True, None, before)


def test_only_what_changed_is_copied_and_nothing_is_removed(home, cli):
    script = full_session(home)
    cli("keep", "--all")
    kept = data(home.archive)
    assert cli.json("keep", "--all")["steps"] == []
    shutil.rmtree(home.root / "tasks")
    script.prompt("More").save(home.root)
    assert [step["file"] for step in cli.json("keep", "--all")["steps"]] == [script.path]
    assert data(home.archive) == kept | {script.path: (home.root / script.path).read_bytes()}


def test_a_transcript_that_differs_is_held_beside_the_kept_one(home, cli):
    script = home.session("The first telling")
    path, first = home.root / script.path, (home.root / script.path).read_bytes()
    cli("keep", "--all")
    path.write_bytes(first[:100])
    assert cli.json("keep", "--all")["steps"] == []
    path.write_bytes(second := first.replace(b"first", b"other"))
    cli("keep", "--all")
    assert sorted(data(home.archive).values()) == sorted([first, second])
    assert len(cli.rows("sessions")) == cli.json("usage")["total"]["responses"] == 1
    assert cli("search", "first telling").code == 0


def test_expiring_goes_by_a_sessions_earliest_file(home, cli):
    old, spilled, _ = home.session(days_ago=25), home.session(days_ago=1), home.session(days_ago=20)
    home.put(f"{spilled.path[:-6]}/tool-results/a.txt", "x", 28)
    assert cli("keep", "--expiring", 7, "--quiet") == (0, "", "")
    assert {row["id"] for row in cli.rows("sessions") if row["kept"]} == {
        old.session,
        spilled.session,
    }


def test_restore_brings_back_every_byte_with_fresh_times(home, cli):
    script = full_session(home, days_ago=40)
    before = data(home.root)
    cli("keep", "--all")
    sweep(home)
    refused = cli("restore", script.session)
    assert (refused.code, "--yes" in refused.err, data(home.root)) == (1, True, {})
    assert cli("restore", script.session, "--yes").code == 0
    assert data(home.root) == data(home.archive) == before
    assert cli.json("retention", 1)["due"] == []


def test_restore_never_overwrites_newer_data_nor_makes_a_second_copy(home, cli):
    script = full_session(home)
    cli("keep", "--all")
    newer = script.prompt("Newer").save(home.root).read_bytes()
    moved = (home.root / script.path).parent.rename(home.root / "projects/-moved")
    shutil.rmtree(moved / script.session)
    assert "differs from the kept copy" in cli("restore", script.session, "--yes").out
    assert [path.name for path in (home.root / "projects").iterdir()] == ["-moved"]
    assert (moved / f"{script.session}.jsonl").read_bytes() == newer
    assert (moved / script.session / "tool-results/a.txt").stat().st_mtime > time.time() - 60
    cli("keep", "--all")
    assert data(home.archive) == data(home.root)


def in_two_folders(home, stale):
    """As a user leaves it who renames a project and copies its history."""
    script = home.session("The beginning", days_ago=5)
    copy = home.put(
        f"projects/{stale}/{script.session}.jsonl", (home.root / script.path).read_bytes(), 5
    )
    script.prompt("The sequel").save(home.root)
    os.utime(home.root / script.path)
    return script, copy


@pytest.mark.parametrize("stale", ["-a", "-z"])
def test_of_two_folders_both_are_kept_once_and_the_newer_is_restored(home, cli, stale):
    script, copy = in_two_folders(home, stale)
    cli("keep", "--all")
    both = data(home.root)
    assert (cli.json("keep", "--all")["steps"], data(home.archive)) == ([], both)
    copy.unlink()
    assert (cli.json("keep", "--all")["steps"], len(cli.rows("search", "beginning"))) == ([], 1)
    shutil.rmtree(home.root / "projects")
    cli("restore", script.session, "--yes")
    assert data(home.root) == {script.path: both[script.path]}
    cli("delete", script.session, "--kept", "--permanent", "--yes")
    assert data(home.root) == data(home.archive) == {}


@pytest.mark.parametrize("keeps_again", [False, True])
def test_bookkeeping_written_after_the_sweep_does_not_displace_a_conversation(
    home, cli, keeps_again
):
    script = home.session("Precious")
    whole, stub = data(home.root)[script.path], b'{"type":"cost-state"}\n'
    cli("keep", "--all")
    (home.root / script.path).write_bytes(stub)
    if keeps_again:
        cli("keep", "--all")
        assert cli.json("keep", "--all")["steps"] == []
        assert sorted(data(home.archive).values()) == sorted([whole, stub])
    assert [row["title"] for row in cli.rows("sessions")] == ["Precious"]
    assert len(cli.rows("search", "precious")) == 1
    cli("restore", script.session, "--yes")
    assert data(home.root)[script.path] == whole
    assert sorted(data(home.root).values()) == sorted([whole, stub])


def test_turns_written_after_the_sweep_do_not_hide_the_kept_ones(home, cli):
    script = home.session("Before")
    cli("keep", "--all")
    (home.root / script.path).unlink()
    script.prompt("Afterwards " * 500).save(home.root)
    assert [
        hit["kept"] for word in ("before", "afterwards") for hit in cli.rows("search", word)
    ] == [True, False]
    assert "Before" in cli("show", script.session).out


@pytest.mark.parametrize("fault", [killed_at("replace", 3), with_file_size_limit(15_000)])
@pytest.mark.parametrize("action", ["keep", "restore"])
def test_a_stopped_action_leaves_whole_files_and_can_run_again(home, cli, action, fault):
    script = full_session(home)
    whole, target = data(home.root), home.archive
    if action == "restore":
        cli("keep", "--all")
        sweep(home)
        target = home.root
    stopped = finished(action, script.session, "--yes", before=fault)
    assert stopped.code == -9 or (stopped.code == 1 and "File too large" in stopped.err)
    written = {path: content for path, content in data(target).items() if "partial" not in path}
    assert written.items() < whole.items()
    assert cli(action, script.session, "--yes").code == 0
    assert data(target) == whole


def test_a_closed_pipe_neither_stops_an_action_nor_hides_its_failure(home, cli):
    def unread(*args):
        with spawn(*args) as process:
            process.stdout.close()
            process.stderr.read()
        return process.returncode

    script = home.session()
    assert unread("keep", "--all") == 0
    assert [row["kept"] for row in cli.rows("sessions")] == [True]
    for form in ([], ["--json"]):
        assert unread("delete", script.session, *form) == 1  # nobody agreed
    assert (home.root / script.path).exists()


def test_no_link_is_followed_out_of_the_store(home, cli):
    script = full_session(home)
    (home.root / f"tasks/{script.session}/link").symlink_to(home.put("../private.txt", "private"))
    cli("keep", "--all")
    assert b"private" not in b"".join(data(home.archive).values())
    sweep(home)
    (home.path / "outside").mkdir()
    (home.root / "tasks").symlink_to(home.path / "outside")
    result = cli("restore", script.session, "--yes")
    assert (result.code, os.listdir(home.path / "outside")) == (1, [])
    assert "tasks is a symbolic link" in result.err


def test_the_archive_stays_where_every_release_looks_for_it(home, cli):
    script = home.session("From an earlier release")
    store = "/no/such/home/.claude"
    kept = home.path / ".local/share/claude-tui/archive/no-such-home--claude-9ad7f819" / script.path
    kept.parent.mkdir(parents=True)
    shutil.copy(home.root / script.path, kept)
    assert cli.rows("sessions", "--store", store)[0]["title"] == "From an earlier release"
