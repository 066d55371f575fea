import os
import shutil

from textual import events

from claude_tui.index.catalog import Scope
from tests.cli.test_commands import hostile_session
from tests.support import FORBIDDEN, contents
from tests.ui.driver import browsing


async def test_the_tree_picks_the_scope_and_the_tab_stays(home):
    home.session("Older one", days_ago=2), home.session("Newer one")
    async with browsing(home) as user:
        assert "What fills it" in user.words
        await user.press("down", "down")
        assert "1 Transcript" in user.words and "● Done." in user.words
        await user.press("2", "down")
        assert "2 records of 2 types" in user.words
        await user.press("home")
        assert "4 records of 2 types" in user.words
        await user.press("3", "down", "down")
        assert "2 records of 2 types" in user.words


async def test_the_tree_sorts_filters_and_keeps_its_cursor(home):
    small, large = home.session("Apples", days_ago=3), home.session("Pears " * 500, days_ago=2)
    home.session("Quinces", project="other", days_ago=4)

    def order():
        tree = user.browser.projects.visible_text
        return sorted(("Apples", "Pears"), key=tree.index)

    async with browsing(home) as user:
        await user.press("down", "down")
        home.session("Brand new")
        await user.sees("Brand new")
        assert user.browser.projects.node.scope == Scope(session=large.session)
        assert order() == ["Pears", "Apples"]
        await user.press("s", "s")
        assert order() == ["Apples", "Pears"]
        await user.type("fappl", "enter")
        assert "Pears" not in user.browser.projects.visible_text
        assert user.browser.navigator.place.scope == Scope(session=small.session)
        await user.press("escape")
        assert "~/other" in user.browser.projects.visible_text
    async with browsing(home) as user:
        assert "Projects, by name" in user.words


async def test_projects_with_one_last_name_are_told_apart(home):
    for parent in ("apples", "pears"):
        home.session(project=f"{parent}-{'long-' * 12}name/web")
    async with browsing(home) as user:
        tree = user.browser.projects.visible_text
        assert "apples-long" in tree and "pears-long" in tree and tree.count("…/web") == 2


async def test_the_dashboard_and_the_header_grow_live(home):
    script = home.session()
    async with browsing(home) as user:
        assert "2 records" in user.words
        script.prompt("x" * 2_000_000).save(home.root)
        await user.sees("3 records")
        assert "2.0 MB" in user.lines[0]


async def test_with_no_store_it_says_where_it_looked_until_one_appears(home):
    async with browsing(home) as user:
        assert str(home.root) in user.words.replace(" ", "") and "open the demo" in user.words
        home.session()
        await user.sees("What fills it")


async def test_storage_drills_down_to_a_checkpoint_under_its_real_name(home):
    script = home.script().prompt("Edit")
    script.note(
        "file-history-delta", trackingPath="src/cart.py", backup={"backupFileName": "f0@v1"}
    )
    home.save(script)
    home.put(f"file-history/{script.session}/f0@v1", "def total(): pass\n" * 500)
    home.put("tasks/aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa/1.json")
    async with browsing(home) as user:
        await user.click("projects/", times=2)
        await user.press("enter", "enter")
        assert "src/cart.py" in user.words
        await user.press("enter")
        assert "def total(): pass" in user.words
        await user.press(*["escape"] * 4)
        await user.click("Orphaned", times=2)
        assert "aaaaaaaaaaaa/" in user.words


async def test_a_type_lists_its_records_beside_their_json(home):
    script = (
        home.script().prompt("Short").prompt("Long line\nsecond line " + "x" * 300).reply("Yes")
    )
    home.save(script)
    async with browsing(home) as user:
        await user.press("2", "tab", "enter")
        assert "user: 2" in user.words and 'content: "Short"' in user.words
        await user.press("]")
        assert "second line" in user.browser.workspace.sheets.inspector.visible_text
        await user.press("tab")
        await user.click("content:")
        await user.press("p")
        assert user.app.clipboard == ".message.content"
        await user.press("y")
        assert user.app.clipboard.startswith("Long line\nsecond")
        script.prompt("Third").save(home.root)
        await user.sees("user: 3")
        await user.press("i")
        assert user.browser.workspace.transcript.view.cursor == 1
        await user.press("down", "i")
        assert "line 3" in user.words and 'text: "Yes"' in user.words
        await user.press("escape", "escape", "]")
        assert ".message.content" in user.words


async def test_on_a_narrow_screen_a_record_is_whole_and_said_to_be_raw(home):
    home.save(home.script().prompt("Hello").reply("a" * 70 + " finis"))
    async with browsing(home, size=(80, 60)) as user:
        await user.press("2", "tab", "enter")
        await user.sees("raw, not masked")
        assert "finis" in user.words


async def test_a_logged_prompt_leads_to_its_turn_or_stands_alone(home):
    script = home.script()
    for turn in range(60):
        script.prompt(f"Turn {turn}.").reply("Done")
    home.save(script)
    swept = home.session("Long gone", days_ago=5)
    (home.root / swept.path).unlink()
    async with browsing(home) as user:
        await user.press("5", "tab")
        await user.type("fturn 7.", "enter", "G", "y", "enter")
        assert user.app.clipboard == "Turn 7."
        assert user.browser.workspace.transcript.view.current.blocks[0].part.text == "Turn 7."
        await user.press("escape", "escape", "]", "enter")
        assert "∅ Long gone" in user.words


async def test_every_usage_view_leads_to_a_transcript(home):
    home.save(home.script().prompt("Measured").bash("ls", "a").reply("Done").end_turn())
    async with browsing(home) as user:
        await user.press("4", "tab")
        for name, _ in user.browser.workspace.views():
            await user.press(*["G"] * (name == "Latency"))
            if name == "Latency":
                await user.press("tab")
            while not user.browser.workspace.transcript:
                assert len(user.browser.navigator.trail) < 3, name
                await user.press("enter")
            await user.press(*["escape"] * len(user.browser.navigator.trail), "]")
        await user.press("p", "p")
        assert "the last 7 days" in user.words


async def test_store_text_is_harmless_on_every_tab_and_nothing_is_changed(home):
    script = hostile_session(home)
    before = contents(home.root)
    for session in ("", script.session):
        async with browsing(home, session) as user:
            for key in [*"1to", "escape", *"2", "enter", *"3]]]4]]]]]]]]5]]6a", "escape", *"/o"]:
                await user.press(key)
                assert not [bad for bad in (*FORBIDDEN, "\x1b", "\ud83d") if bad in user.text], key
            assert "[/bold][x y='a␛]0;owned␇" in user.text
    assert contents(home.root) == before


async def test_the_theme_is_remembered_and_the_palette_reaches_keys(home):
    home.session()
    async with browsing(home) as user:
        user.app.theme = "day"
        await user.press("ctrl+p")
        await user.type("reveal or mask")
        await user.sees("Key: v")
        await user.press("enter")
        await user.sees("secrets revealed")
    async with browsing(home) as user:
        assert user.app.theme == "day"


async def test_the_store_can_vanish_and_come_back(home):
    script = home.session("Fleeting")
    async with browsing(home, script.session) as user:
        shutil.copytree(home.root, home.path / "copy")
        shutil.rmtree(home.root)
        await user.sees("no longer in the store")
        await user.press("d", "r", "x", "2", "3", "4", "1")
        os.rename(home.path / "copy", home.root)
        await user.sees("● Done.")


async def test_records_without_a_subtype_have_a_row_of_their_own(home):
    script = home.session()
    with (home.root / script.path).open("a") as file:
        file.write('{"type":"system","subtype":"a"}\n{"type":"system","content":"bare"}\n')
    async with browsing(home) as user:
        await user.press("2")
        await user.click("system", times=2)
        await user.click("(none)", times=2)
        assert "bare" in user.words and "subtype" not in user.words


async def test_keys_typed_ahead_reach_a_transcript_that_is_still_opening(home):
    home.session("Early")
    async with browsing(home) as user:
        for key in ("down", "down", "enter", "g"):
            user.app.post_message(events.Key(key, None))
        await user.sees("❯ You")
        assert user.app.return_code is None
