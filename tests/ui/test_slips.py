"""No slip of the hand loses anything."""

import os
import random

import pytest
from textual import events
from textual.keys import _character_to_key

from claude_tui.demo.script import encode
from claude_tui.index.catalog import Scope
from tests.actions.test_keep_and_restore import data, full_session
from tests.actions.test_purge_and_resume import PURGING
from tests.support import AWS_KEY, contents
from tests.ui.driver import browsing

SENTENCES = [
    "deploy",
    "Deploy failed yesterday",
    "did you copy my data",
    "delete 1",
    "add delete 2",
    "Do purge app",
    "Did purge all 4 today",
    "why 7 days? We delete after 7 days",
    "undo my edit, then run the next test",
    "Always keep a copy, and export any text",
    "cd\tdocs and\t",
    "yes",
]
WORDS = " ".join(SENTENCES).split(" ")
TABS = ["1", "2", "3", "3]", "3]]-", "3]]]", "4", "4]", "4]]", "5", "5]", "5]]", "6"]
SEEDS = int(os.environ.get("TYPING_SEEDS", "1"))


def every_kind_of_row(home):
    """Sessions that are kept, kept in part, only kept and not kept, and rows that have none."""
    whole, in_part, swept = (full_session(home, days_ago=days) for days in (5, 26, 27))
    home.save(home.script("other").prompt("Look").read(".env", AWS_KEY))
    folder = whole.path.rpartition("/")[0]
    home.put(f"{folder}/memory/MEMORY.md", AWS_KEY)
    home.put(f"{folder}/empty.jsonl", "")
    home.put("settings.json", {"cleanupPeriodDays": 30})
    with (home.root / "history.jsonl").open("ab") as log:
        log.write(encode({"display": "Long gone", "project": whole.cwd, "sessionId": "gone"}))
    return whole, in_part, swept


async def type_fast(user, text):
    """Without waiting for the screen, as fast typing arrives."""
    names = {"\n": "enter", "\t": "tab", " ": "space"}
    for char in text:
        user.app.post_message(events.Key(names.get(char) or _character_to_key(char), char))
    await user.settle()


async def start_over(user):
    """Back in the tree, with nothing open or marked."""
    while len(user.app.screen_stack) > 1 or user.browser.focused is not user.browser.projects:
        await type_fast(user, "")
        user.app.post_message(events.Key("escape", None))
        await user.settle()
    user.browser.view.marked = frozenset()
    user.browser.projects.set_filter("")


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("tab", ["tree", *TABS])
async def test_typed_sentences_lose_no_byte(home, cli, monkeypatch, tab, seed):
    whole, in_part, swept = every_kind_of_row(home)
    cli("keep", whole.session, in_part.session, swept.session)
    in_part.prompt("More").save(home.root)
    (home.root / swept.path).unlink()
    calls, chance = home.fake_claude(PURGING), random.Random(f"{tab}{seed}")
    before, kept, asked = contents(home.root), contents(home.archive), []
    async with browsing(home) as user:
        tree, push_screen = user.browser.projects, user.app.push_screen
        monkeypatch.setattr(user.app, "exit", lambda *args, **options: None)  # `q` is a letter too
        monkeypatch.setattr(user.app, "push_screen", lambda *a: asked.append(a) or push_screen(*a))
        for _ in range(3):
            tree.unfolded.update(node.key for node in tree.place.table.rows)
            tree.rebuild()
        nodes = list(tree.place.table.rows)
        scopes = [Scope(), Scope(project=whole.cwd), Scope(session=in_part.session)]
        keys = [node.key for node in nodes] if tab == "tree" else [(s, "") for s in scopes]
        for key in keys:
            await start_over(user)
            tree.point_at(key[0])
            tree.go_to(("tree", key))
            tree.when_moved()
            if tab != "tree":
                for char in f"{tab}\n{'j' * chance.randrange(4)}":
                    await type_fast(user, char)
            made_up = " ".join(chance.choices(WORDS, k=4))
            for char in f"{chance.choice(SENTENCES[:2])}\n{chance.choice(SENTENCES)}\n":
                await type_fast(user, char)  # slowly, so that each question has time to show
            await type_fast(user, f"{made_up}\n\n")
    assert asked
    assert (contents(home.root), contents(home.archive), calls()) == (before, kept, [])


async def test_one_session_goes_to_the_trash_only_by_a_move_to_its_button(home):
    script = home.session()
    async with browsing(home, script.session) as user:
        for keys in (
            ["enter"],
            ["y"],
            ["tab", "enter"],
            ["right", "x"],
            ["right", "left", "enter"],
        ):
            await user.press("d")
            assert "Delete 1 session" in user.words
            await user.press(*keys)
            assert "Delete 1 session" not in user.words
            assert (home.root / script.path).exists()
        await user.press("d")
        await user.click("[ Move to trash ]")
        assert "Done: Delete 1 session" in user.words
    assert not (home.root / script.path).exists()


async def test_the_second_half_of_a_double_click_presses_nothing(home):
    script = home.session()
    async with browsing(home, script.session) as user:
        await user.press("d")
        buttons = user.app.screen.query_one("#answers")
        buttons.post_message(events.Click(buttons, 15, 0, 0, 0, 1, False, False, False, chain=2))
        await user.settle()
        assert "Delete 1 session" in user.words and (home.root / script.path).exists()


async def test_a_project_goes_only_with_its_phrase(home):
    scripts = [home.session(), home.session()]
    async with browsing(home) as user:
        await user.press("down", "d")
        await user.answer("Move to trash")
        await user.type("delete 1", "enter")
        assert "That is not the phrase" in user.words and len(data(home.root)) == 2
        await user.press("backspace", "2", "enter")
    assert not any((home.root / script.path).exists() for script in scripts)


async def test_keys_typed_before_the_plan_shows_do_not_answer_it(home):
    script = home.session()
    async with browsing(home, script.session) as user:
        for key in ("d", "right", "enter"):
            user.app.post_message(events.Key(key, None))
        await user.settle()
        assert "Delete 1 session" not in user.words
    assert (home.root / script.path).exists()


async def test_a_row_without_a_session_never_stands_for_its_project(home):
    every_kind_of_row(home)
    async with browsing(home) as user:

        async def nothing_is_offered():
            for key in "daurxD":
                await user.press(key)
                assert len(user.app.screen_stack) == 1, key
                assert user.browser.footer.message

        await user.click("Other files")
        await nothing_is_offered()
        await user.click("~/app")
        await user.press("right")
        await user.click("Memory and other files")
        await nothing_is_offered()
        await user.press("6")
        await user.click("AWS access key")
        await nothing_is_offered()
        await user.press("5")
        await user.click("Long gone")
        await nothing_is_offered()
        await user.click("1 other transcripts")
        await user.press("d")
        assert "Delete 1 session" in user.words and "empty.jsonl" in user.words


async def test_purge_takes_a_projects_row_and_never_a_sessions(home):
    script, _ = home.session(), home.fake_claude()
    async with browsing(home) as user:
        await user.press("down", "down", "D")
        assert "Purge takes a whole project" in user.words
        await user.press("up", "D")
        assert f"Purge {script.cwd}".replace(" ", "") in user.words.replace(" ", "")


async def test_marks_whose_sessions_are_gone_select_nothing(home):
    marked, _ = home.session("Marked"), home.session("Other", days_ago=2)
    async with browsing(home) as user:
        await user.press("down", "down", "m", "down")
        (home.root / marked.path).unlink()
        await user.until(lambda: marked.session not in user.browser.view.catalog.sessions)
        await user.press("d")
        assert "The marked sessions are gone" in user.words


async def test_after_a_delete_the_cursor_is_never_on_something_wider(home):
    home.session("Newer", project="first", days_ago=1)
    home.session("Older", project="first", days_ago=2)
    stays = home.session("Stays", project="second", days_ago=3)
    async with browsing(home) as user:
        await user.press("down", "down", "down")
        for title in ("Older", "Newer"):
            await user.press("d")
            assert "Delete 1 session" in user.words and title in user.app.screen.body.visible_text
            await user.answer("Move to trash")
        await user.press("d")
        assert "Choose a session or a project first" in user.words
    assert (home.root / stays.path).exists()


@pytest.mark.parametrize(
    ("paused_at", "said"),
    [("--dry-run", "Stopped before any step"), ("--yes", "too late to stop. Done: Purge")],
)
async def test_escape_during_a_purge_says_what_really_happened(home, paused_at, said):
    script, gate = home.session(), home.path / "gate"
    wait = f"while {paused_at!r} in sys.argv and not os.path.exists({str(gate)!r}): pass"
    calls = home.fake_claude(f"{wait}\n{PURGING}")
    async with browsing(home) as user:
        await user.press("down", "D")
        await user.answer("Purge")
        await user.pilot.press(*"purge app", "enter")
        await user.until(lambda: any(paused_at in call[0] for call in calls()))
        await user.pilot.press("escape")
        await user.sees("Stopping…")
        gate.touch()
        await user.sees(said)
    assert (home.root / script.path).exists() == (paused_at == "--dry-run")


async def test_what_a_purge_leaves_needs_a_phrase_of_its_own(home, cli):
    script, _ = full_session(home), home.fake_claude(PURGING)
    cli("keep", "--all")
    async with browsing(home) as user:
        await user.press("down", "D")
        await user.answer("Purge", "purge app")
        assert "Remove what survived" in user.words and (home.archive / script.path).exists()
        await user.answer("Delete for good", "delete 6 items")
    assert data(home.root) == data(home.archive) == {}


async def test_a_longer_period_needs_no_phrase(home):
    home.session()
    async with browsing(home) as user:
        await user.press("]", "]", "plus", "W")
        await user.answer("Set the period")
        await user.sees("45 days, set in")


async def test_a_doubtful_status_file_can_be_overruled(home):
    script = home.session()
    home.put("sessions/7.json", {"pid": 7, "sessionId": script.session, "pidDomain": "elsewhere"})
    async with browsing(home, script.session) as user:
        await user.press("d")
        assert "may be live: sessions/7.json was written in another container" in user.words
        await user.answer("It has ended")
        await user.answer("Skip the trash")
        assert "sessions/7.json is ignored" in user.words
        await user.answer("Delete for good", "delete 1")
    assert not (home.root / script.path).exists()


async def test_a_session_that_is_only_kept_is_deleted_from_the_archive(home, cli):
    script = home.session()
    cli("keep", "--all")
    (home.root / script.path).unlink()
    async with browsing(home, script.session) as user:
        await user.press("d")
        assert "In archive: projects/" in user.words
        await user.answer("Move to trash")
    assert data(home.archive) == {}


async def test_on_a_narrow_screen_a_plan_tells_two_copies_apart(home):
    script = home.session(project="a-long-name-for-a-project/old/with-a-long-ending")
    other = script.path.replace("-old-", "-new-")
    home.put(other, (home.root / script.path).read_bytes(), days_ago=1)
    async with browsing(home, script.session, (80, 24)) as user:
        await user.press("d")
        shown = user.words.replace(" ", "")
        assert all(path.rpartition("/")[0] in shown for path in (script.path, other))
