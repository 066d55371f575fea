import os

import pytest

from claude_tui.actions.delete import DeleteOptions, plan_delete
from claude_tui.errors import Refusal
from claude_tui.progress import unwatched
from tests.actions.test_keep_and_restore import data, full_session
from tests.support import WITHOUT_PRIVILEGE, contents, finished


def test_delete_moves_all_of_one_session_to_the_trash(home):
    full_session(home)
    others = data(home.root)
    script = full_session(home)
    own = [content for path, content in data(home.root).items() if path not in others]
    result = finished("delete", script.session, "--yes")
    assert (result.code, data(home.root)) == (0, others)
    assert sorted(data(home.path / ".local/share/Trash/files").values()) == sorted(own)
    assert "Stays: 1 logged prompt" in result.out


def test_nothing_changes_without_a_yes(home, cli):
    script = full_session(home)
    before = contents(home.root)
    plan = cli.json("delete", script.session, "--dry-run", "--yes")
    assert (plan["bytes"], plan["done"]) == (cli.rows("sessions")[0]["bytes"], False)
    assert cli("delete", script.session).code == 1
    assert contents(home.root) == before


def test_a_shared_plan_and_the_kept_copy_stay_unless_asked(home, cli):
    script, fork = full_session(home), home.script()
    fork.slug = script.slug
    home.save(fork.prompt("Forked"))
    cli("keep", script.session)
    out = cli("delete", script.session, "--permanent", "--yes").out
    assert set(data(home.root)) == {fork.path, f"plans/{script.slug}.md"}
    assert "another session names" in out and "the kept copy" in out
    assert not (home.path / ".local/share/Trash").exists()
    cli("delete", script.session, "--permanent", "--kept", "--yes")
    assert [row["id"] for row in cli.rows("sessions")] == [fork.session]


def test_a_live_session_is_refused_also_if_it_wakes_after_the_plan(home, cli):
    script, index = full_session(home), home.index()
    plan, before = (
        plan_delete(index, [index.catalog.sessions[script.session]], DeleteOptions(permanent=True)),
        data(home.root),
    )
    held = home.put("sessions/1.json", {"pid": os.getpid(), "sessionId": script.session})
    assert "is live" in cli("delete", script.session, "--yes").err
    with pytest.raises(Refusal, match="is live"):
        plan.execute(unwatched)
    held.unlink()
    assert data(home.root) == before


def test_names_in_records_lead_nowhere(home, cli):
    script, outside = home.script(), home.put("../notes.md")
    script.slug, script.session = "../../notes", "memory"
    home.save(script.prompt("Hi"))
    memory = home.put(f"{script.path[:-6]}/MEMORY.md")
    assert cli("delete", "memory", "--permanent", "--yes").code == 0
    assert (outside.exists(), memory.exists(), (home.root / script.path).exists()) == (
        True,
        True,
        False,
    )


def test_a_linked_project_folder_is_refused(home, cli):
    script = home.session()
    folder = (home.root / script.path).parent
    folder.symlink_to(folder.rename(home.path / "elsewhere"))
    assert "symbolic link" in cli("delete", script.session, "--permanent", "--yes").err
    assert (home.root / script.path).exists()


def test_a_failure_halfway_says_so_and_can_run_again(home, cli):
    script = full_session(home)
    (home.root / "tasks").chmod(0o500)
    result = finished("delete", script.session, "--permanent", "--yes", before=WITHOUT_PRIVILEGE)
    assert (result.code, "Permission denied" in result.err) == (1, True)
    assert (home.root / script.path).exists()
    (home.root / "tasks").chmod(0o700)
    assert (cli("delete", script.session, "--permanent", "--yes").code, data(home.root)) == (0, {})
