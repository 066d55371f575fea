"""An archive is found again when its store moves, and opens whichever release wrote it."""

import io
import os
import shutil
import subprocess
import sys
import tarfile

import pytest

from tests.actions.test_keep_and_restore import data, full_session, sweep
from tests.support import PROJECT_ROOT
from tests.ui.driver import browsing

FIRST_RELEASE = "856e76e"


@pytest.fixture(scope="session")
def first_release(tmp_path_factory):
    """Runs commands of version 0.1.0, taken from this repository's history."""
    git = [shutil.which("git", path=os.defpath) or "git", "-c", "safe.directory=*"]
    command = [*git, "-C", PROJECT_ROOT, "archive", FIRST_RELEASE, "claude_tui"]
    packed = subprocess.run(command, capture_output=True)
    if packed.returncode:
        pytest.skip("this checkout lacks the first release")
    folder = tmp_path_factory.mktemp("first-release")
    with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as archive:
        archive.extractall(folder)

    def run(*args):
        command = [sys.executable, "-m", "claude_tui", *map(str, args)]
        return subprocess.run(
            command, cwd=folder, capture_output=True, text=True, check=True
        ).stdout

    assert "assume-ended" not in run("delete", "--help")
    return run


@pytest.fixture(params=["0.1.0", "this release"])
def keep(request, cli):
    run = request.getfixturevalue("first_release") if request.param == "0.1.0" else cli
    return lambda *args: run("keep", "--all", *args)


def titles(cli, *args):
    return sorted(row["title"] for row in cli.rows("sessions", *args))


def kept_and_swept(home, keep, title="Precious"):
    script = home.session(title)
    keep()
    (home.root / script.path).unlink()
    return script


def move_into_dotfiles(home):
    home.root.symlink_to(home.root.rename(home.path / "dotfiles"))


def test_an_archive_of_the_first_release_opens_counts_and_restores_whole(home, cli, first_release):
    scripts = [full_session(home), full_session(home, project="other")]
    first_release("keep", "--all")
    rewritten = home.root / scripts[0].path
    earlier = rewritten.read_bytes()
    rewritten.write_bytes(earlier.replace(b"quince", b"loquat"))
    first_release("keep", "--all")
    stored, archived = data(home.root), data(home.archive)
    total, shown = cli.json("usage")["total"], cli("show", scripts[1].session).out
    sweep(home)
    first_release("sessions")  # which leaves its own index behind
    assert [(row["kept"], row["swept"]) for row in cli.rows("sessions")] == [(True, True)] * 2
    assert (cli.json("usage")["total"], total["responses"]) == (total, 4)
    assert cli("show", scripts[1].session).out == shown
    assert len(cli.rows("search", "quince")) == 2
    assert cli("restore", *(script.session for script in scripts), "--yes").code == 0
    assert (data(home.root), data(home.archive)) == (stored, archived)
    assert earlier in archived.values()


@pytest.mark.parametrize("has_log", [True, False])
def test_a_store_that_is_moved_and_linked_back_keeps_its_archive(home, cli, keep, has_log):
    script = kept_and_swept(home, keep)
    if not has_log:
        (home.root / "history.jsonl").unlink()
    move_into_dotfiles(home)
    assert (titles(cli), cli("check").code) == (["Precious"], 0)
    assert cli("restore", script.session, "--yes").code == 0


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_a_new_home_folder_keeps_its_archive(home, cli, keep, monkeypatch, move):
    kept_and_swept(home, keep)
    move(home.path, home.path.with_name("new-home"))
    monkeypatch.setenv("HOME", str(home.path.with_name("new-home")))
    assert (titles(cli), cli("check").code) == (["Precious"], 0)


def test_archives_from_before_and_after_a_move_become_one(home, cli, first_release):
    both = home.session("In both")
    kept_and_swept(home, lambda: first_release("keep", "--all"), "Before")
    move_into_dotfiles(home)
    longer = both.prompt("More").save(home.root).read_bytes()
    kept_and_swept(home, lambda: first_release("keep", "--all"), "After")
    assert titles(cli) == ["After", "Before", "In both"]
    assert (len(data(home.archive)), data(home.archive)[both.path]) == (3, longer)
    assert [path for path in home.archive.parent.iterdir() if path.is_dir()] == [home.archive]


def test_a_copy_of_a_store_does_not_take_its_archive(home, cli, keep):
    original = shutil.copytree(home.put("CLAUDE.md").parent, home.path / "far/away/store")
    script = home.session("Precious")
    shutil.copytree(home.root, original, dirs_exist_ok=True)
    keep("--store", original)
    for root in (home.root, original):
        (root / script.path).unlink()
    assert (titles(cli), cli("check").code) == ([], 0)
    assert titles(cli, "--store", original) == ["Precious"]


def test_after_a_move_a_backup_does_not_take_the_default_stores_archive(home, cli, keep):
    kept_and_swept(home, keep)
    backup = shutil.copytree(home.root, home.path / "backup")
    move_into_dotfiles(home)
    assert (titles(cli, "--store", backup), titles(cli)) == ([], ["Precious"])


async def test_an_archive_that_matches_no_store_is_named_and_not_mixed_in(home, cli, keep):
    kept_and_swept(home, keep)
    archive, first = home.archive, home.root.rename(home.path / "first")
    home.session("Of another store")
    move_into_dotfiles(home)  # so the same place now leads to another store
    assert titles(cli) == ["Of another store"]
    assert [problem["file"] for problem in cli.json("check")["problems"]] == [str(archive)]
    async with browsing(home, size=(80, 24)) as user:
        await user.press("z")
        assert "An archive whose store is gone or has moved" in user.words
    assert titles(cli, "--store", first) == ["Precious"]
    assert cli("check").code == 0


def test_one_shared_session_does_not_make_two_stores_one(home, cli):
    shared = home.session("In both")
    kept_and_swept(home, lambda: None, "At work")
    work = shutil.copytree(home.root, home.path / "disk/work")
    (home.root / "history.jsonl").unlink()
    home.session("At home"), home.session("Also at home")
    cli("keep", shared.session, "--store", work)
    (home.path / "disk").rename(home.path / "unmounted")
    assert not any(row["kept"] for row in cli.rows("sessions"))
    (home.path / "unmounted").rename(home.path / "disk")
    assert cli.rows("sessions", "--store", work)[0]["kept"]


@pytest.mark.parametrize("new_name", ["beside", "far/away"])
def test_a_renamed_store_keeps_its_archive_though_a_new_one_takes_its_path(home, cli, new_name):
    kept_and_swept(home, lambda: cli("keep", "--all"))
    (home.path / "far").mkdir()
    renamed = home.root.rename(home.path / new_name)
    home.session("Of the new store")
    if new_name == "beside":  # there it is found without being opened
        assert titles(cli) == ["Of the new store"]
    assert (titles(cli, "--store", renamed), titles(cli)) == (["Precious"], ["Of the new store"])


def test_a_store_that_was_wiped_and_begun_again_keeps_its_archive(home, cli):
    kept_and_swept(home, lambda: cli("keep", "--all"))
    backup = shutil.copytree(home.root, home.path / "backup")
    shutil.rmtree(home.root)
    home.session("Afresh")
    assert (titles(cli, "--store", backup), titles(cli)) == ([], ["Afresh", "Precious"])


def test_a_backup_that_is_looked_at_does_not_take_a_moved_stores_archive(home, cli, monkeypatch):
    kept_and_swept(home, lambda: cli("keep", "--all"))
    backup = shutil.copytree(home.root, home.path / "backup")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home.root.rename(home.path / "moved")))
    assert (titles(cli, "--store", backup), titles(cli)) == ([], ["Precious"])
