import json

from tests.support import AWS_KEY, contents
from tests.ui.driver import browsing


async def test_search_narrows_widens_opens_at_the_hit_and_returns(home):
    near = home.script().prompt("Near").bash("cat log", "filler\n" * 200 + "a medlar here")
    home.save(near.reply("Done"))
    home.session("A far medlar", project="far", days_ago=2)
    async with browsing(home, size=(80, 24)) as user:
        await user.press("down", "/")
        await user.type("MEDLAR")
        assert "1 hit in 1 session" in user.words
        await user.press("ctrl+s")
        assert "2 hits in 2 sessions" in user.words
        await user.press("enter")
        assert "filler a medlar here" in user.words
        await user.press("escape")
        assert "A far medlar" in user.words and user.browser.workspace.search
        await user.press("escape")
        assert user.browser.focused is user.browser.projects


async def test_a_common_word_fetches_more_as_you_scroll(home):
    script = home.script()
    for number in range(700):
        script.reply(f"common {number}")
    home.save(script)
    async with browsing(home) as user:
        await user.type("/common", "down")
        assert "300 hits so far" in user.words
        await user.press("G", "G", "G")
        assert "700 hits in 1 session" in user.words and "common 699" in user.words


async def test_a_pasted_id_opens_its_session(home):
    script = home.session("By its id", project="far")
    async with browsing(home) as user:
        await user.type(f"/{script.session}")
        assert user.browser.navigator.place.scope.session == script.session


async def test_marked_sessions_are_kept_deleted_and_restored(home):
    scripts = [home.session(f"Session {number}", days_ago=number + 1) for number in range(3)]
    paths = [home.root / script.path for script in scripts]
    async with browsing(home) as user:
        await user.press("1", "tab", "m", "down", "m", "a")
        assert "Keep 2 sessions" in user.words and not home.archive.exists()
        await user.answer("Keep")
        await user.press("d")
        assert "Delete 1 session" in user.words
        before = contents(home.root)
        await user.press("escape")
        assert contents(home.root) == before
        await user.press("d")
        await user.answer("Skip the trash")
        await user.answer("Delete for good", "delete 1")
        assert [path.exists() for path in paths] == [True, False, True]
        await user.sees("swept")
        await user.press("u")
        await user.answer("Restore")
        assert contents(home.root)[scripts[1].path][0] == before[scripts[1].path][0]


async def test_what_if_shows_what_would_go_then_keeps_it_and_applies(home):
    old, _ = home.session(days_ago=25), home.session(days_ago=2)
    async with browsing(home) as user:
        await user.click("1 expires in 7 days")
        assert "Due now nothing" in user.words
        await user.press("minus")
        assert "What if it were 21 days" in user.words and "Due now 1 session" in user.words
        await user.type("w7", "enter", "W")
        await user.answer("Keep 1 session, then", "delete after 7 days")
        assert json.loads((home.root / "settings.json").read_text()) == {"cleanupPeriodDays": 7}
        assert (home.archive / old.path).exists()
        await user.sees("7 days, set in ~/.claude/settings.json")


async def test_all_that_expire_soon_are_kept_with_one_key(home):
    old, new = home.session(days_ago=25), home.session()
    async with browsing(home) as user:
        await user.press("A")
        await user.answer("Keep")
    assert [(home.archive / script.path).exists() for script in (old, new)] == [True, False]


async def test_a_secret_leads_to_its_place_and_to_a_permanent_delete(home):
    script = home.script().prompt("Look").read(".env", f"KEY={AWS_KEY}")
    home.save(script)
    async with browsing(home) as user:
        await user.press("6", "tab")
        assert "Rotate" in user.words and "returned by Read" in user.words
        await user.press("enter", "enter")
        assert "KEY=AKIA••" in user.words and AWS_KEY not in user.text
        await user.press("escape", "d")
        assert "for good" in user.words
        await user.answer("Delete for good", "delete 1")
        await user.sees("No copy of this secret is left")


async def test_a_refused_purge_offers_delete(home):
    mine, other = home.session(project="my-lib"), home.session(project="my_lib", days_ago=2)
    async with browsing(home) as user:
        await user.press("down", "D")
        assert "lies in the same folder" in user.words
        await user.answer("Delete its sessions")
        await user.answer("Skip the trash")
        await user.answer("Delete for good", "delete 1")
    assert [(home.root / script.path).exists() for script in (mine, other)] == [False, True]


async def test_an_export_asks_before_it_replaces(home):
    script, file = home.session(f"My key {AWS_KEY}"), home.path / "out.md"
    file.write_text("mine")
    async with browsing(home, script.session) as user:
        await user.press("x")
        await user.answer("As markdown")
        await user.type("out.md", "enter")
        assert ("exists" in user.words, file.read_text()) == (True, "mine")
        await user.answer("Replace it", "replace out.md")
        assert "1 secret masked" in user.words
    assert "My key AKIA••" in file.read_text()


async def test_a_plan_to_delete_names_every_session(home):
    for number in range(6):
        home.session(f"Topic {number}", days_ago=number + 1)
    async with browsing(home) as user:
        await user.press("down", "d")
        text = user.app.screen.body.visible_text
        assert all(f"Topic {number}" in text for number in range(6))
