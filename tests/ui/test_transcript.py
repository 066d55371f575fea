import os

from tests.support import AWS_KEY
from tests.ui.driver import browsing


def long_session(home, turns=40):
    script = home.script()
    for turn in range(turns):
        script.prompt(f"Prompt {turn}.").bash(f"step {turn}", f"out {turn}\nmore", code=turn == 20)
        script.reply(f"Reply {turn}.", f"Thought {turn}\nwent on.")
    home.save(script)
    return script


def reader(user):
    return user.browser.workspace.transcript.view


def chosen(user):
    block = reader(user).current.blocks[0]
    return block.tool.subject if block.tool else block.part.text


async def test_it_opens_at_the_end_and_follows_until_you_scroll_up(home):
    script = long_session(home)
    async with browsing(home, script.session, (80, 24)) as user:
        assert "Reply 39." in user.words and "160/160" in user.words
        script.reply("Appended.").save(home.root)
        await user.sees("Appended.")
        assert reader(user).is_following
        await user.press("k")
        shown = reader(user).visible_text
        script.reply("Unseen.").save(home.root)
        await user.until(lambda: reader(user).count == 162)
        assert [line[:70] for line in reader(user).visible_text.split("\n")] == [
            line[:70] for line in shown.split("\n")
        ]
        await user.press("F")
        assert "Unseen." in user.words


async def test_keys_move_by_item_prompt_error_and_outline(home):
    async with browsing(home, long_session(home).session, (80, 24)) as user:
        steps = [("g", "Prompt 0."), ("J", "step 0"), ("p", "Prompt 1."), ("e", "step 20")]
        for key, expected in [*steps, ("P", "Prompt 20."), ("up", "Reply 19."), ("G", "Reply 39.")]:
            await user.press(key)
            assert chosen(user) == expected
        await user.press("o", "up", "up", "enter")
        assert chosen(user) == "Prompt 37."
        await user.press("g", "space", "b")
        assert reader(user).top == (0, 0, 0)


async def test_tools_and_thinking_fold(home):
    async with browsing(home, long_session(home, 2).session) as user:
        assert "step 1" in user.words and "out 1" not in user.words
        await user.press("g", "down", "enter")
        assert "out 0" in user.words and "out 1" not in user.words
        await user.press("t")
        assert "out 1" in user.words
        await user.press("t", "T")
        assert "step" not in user.words and "│ went on." in user.text


async def test_find_opens_folded_text_and_steps_both_ways(home):
    async with browsing(home, long_session(home).session, (80, 24)) as user:
        await user.type("gfOUT 1", "enter")
        assert (chosen(user), "out 1" in user.words) == ("step 1", True)
        await user.press("n", "n", "N")
        assert chosen(user) == "step 10"


async def test_a_subagent_opens_and_escape_returns(home):
    script = long_session(home)
    script.subagent("look", "The brief", "Seen").reply("The agent speaks.").save(home.root)
    for turn in range(30):
        script.reply(f"Later {turn}.")
    home.save(script)
    async with browsing(home, script.session) as user:
        await user.press("P", "J", "J", "J", "J")
        before = reader(user).visible_text
        await user.press("enter")
        assert "The agent speaks." in user.words
        await user.press("escape")
        assert reader(user).visible_text == before


async def test_spills_and_long_output_open_in_the_pager(home):
    script = home.script().bash("make", "<persisted-output>\nFull output saved to: /old/b1.txt\n")
    home.put(f"{script.path[:-6]}/tool-results/b1.txt", f"spilled {AWS_KEY}")
    home.save(script.bash("seq", "".join(f"line {n}\n" for n in range(50_000)) + "the deep end"))
    async with browsing(home, script.session) as user:
        await user.press("g", "O")
        assert "spilled AKIA••" in user.words
        await user.press("escape")
        await user.type("fdeep end", "enter")
        await user.sees("line 49999 the deep end")


async def test_copying_masks_until_secrets_are_revealed(home):
    script = home.session(f"Use {AWS_KEY} here")
    async with browsing(home, script.session) as user:
        await user.press("g", "y")
        assert AWS_KEY not in user.text + user.app.clipboard and "here" in user.app.clipboard
        await user.press("v", "y")
        assert user.text.count(AWS_KEY) >= 2 and AWS_KEY in user.app.clipboard
        await user.press("Y")
        assert user.app.clipboard == script.session
        await user.press("c")
        assert user.app.clipboard == f"cd {script.cwd} && claude --resume {script.session}"


async def test_the_open_file_may_be_moved_cut_replaced_and_deleted(home):
    script = long_session(home)
    path = home.root / script.path
    data = path.read_bytes()
    async with browsing(home, script.session) as user:
        (home.root / "projects/-moved").mkdir()
        path = path.rename(home.root / "projects/-moved" / path.name)
        with path.open("ab") as file:
            file.write(data.splitlines(True)[0].replace(b"Prompt 0", b"After the move"))
        await user.sees("After the move")
        assert "Reply 39." in user.words
        os.truncate(path, data.index(b"Prompt 2."))
        await user.until(lambda: "Reply 1." in user.words and "Reply 39." not in user.words)
        home.put("new", data.replace(b"Reply", b"Answer")).replace(path)
        await user.sees("Answer 39.")
        path.unlink()
        await user.sees("no longer in the store")
