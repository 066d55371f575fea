import pytest

from claude_tui.conversation.conversation import Conversation
from claude_tui.conversation.links import origin_of, spill_of, subagent_of
from claude_tui.demo.script import encode
from claude_tui.store.parts import Role


def opened(home, script):
    home.save(script)
    index = home.index()
    return index, Conversation(index, index.catalog.sessions[script.session].main)


def items(conversation):
    return [conversation.item(position) for position in range(len(conversation))]


def blocks(conversation):
    return [block for item in items(conversation) for block in item.blocks]


def abandoned(conversation):
    return [item.blocks[0].part.text for item in items(conversation) if item.is_abandoned]


def test_parallel_calls_get_their_own_results_and_are_no_rewind(home):
    script = home.script().prompt("Go")
    first = script.call("Bash", {"command": "one"})
    after_first, second = script.parent, script.call("Bash", {"command": "two"})
    script.result(second, "2", failed=True)
    script.parent = after_first
    _, conversation = opened(home, script.result(first, "1").reply("Done").prompt("Next"))
    calls = [
        (b.tool.subject, b.tool.panels[-1].text, b.part.failed)
        for b in blocks(conversation)
        if b.tool
    ]
    assert calls == [("one", "1", False), ("two", "2", True)]
    assert (abandoned(conversation), conversation.errors()) == ([], [2])


def test_an_id_that_is_used_again_pairs_with_the_nearest_call(home):
    script = home.script()
    for word in ("one", "two"):
        script.respond({"type": "tool_use", "id": "0", "name": "Bash", "input": {"command": word}})
        script.result("0", word.upper())
    assert [b.tool.outcome for b in blocks(opened(home, script)[1])] == ["ONE", "TWO"]


def test_a_result_that_arrives_later_changes_its_item(home):
    script = home.script().prompt("Go")
    call = script.call("Bash", {"command": "sleep 1"})
    index, conversation = opened(home, script)
    assert blocks(conversation)[1].tool.outcome == "no result"
    script.result(call, "slept").save(home.root)
    index.sync()
    assert conversation.extend(index.latest(conversation.transcript.id)) == {1}
    assert [b.tool.outcome for b in blocks(conversation)[1:]] == ["slept"]


def test_a_rewind_abandons_turns_until_the_user_returns_to_them(home):
    script = home.script().prompt("Start").reply("Begun")
    fork = script.parent
    basket = script.prompt("Basket").reply("B").parent
    script.parent = fork
    script.prompt("Trolley").reply("T")
    assert abandoned(opened(home, script)[1]) == ["Basket", "B"]
    script.parent = basket
    assert abandoned(opened(home, script.prompt("On with the basket"))[1]) == ["Trolley", "T"]


def test_turns_before_a_compaction_stay(home):
    script = home.script().prompt("Early").reply("Yes").compact("Recap").prompt("Late")
    _, conversation = opened(home, script)
    roles = [Role.PROMPT, Role.REPLY, Role.COMPACTION, Role.NOTICE, Role.PROMPT]
    assert ([block.part.role for block in blocks(conversation)], abandoned(conversation)) == (
        roles,
        [],
    )


def test_nothing_unknown_is_dropped_and_bookkeeping_is(home):
    script = home.script().note("not-invented-yet", payload="new").attach("task_reminder")
    script.result("lost", "a result without its call").respond({"type": "odd_block", "says": "hi"})
    script.note("permission-mode", permissionMode="plan").end_turn().end_turn()
    script.user(
        "<system-reminder>a</system-reminder>\nReal words\n<system-reminder>b</system-reminder>"
    )
    home.save(script)
    with (home.root / script.path).open("ab") as file:
        file.write(b"not json\n")
    found = [
        (b.part.label, b.tool.outcome if b.tool else b.part.text)
        for b in blocks(opened(home, script)[1])
    ]
    assert found == [
        ("not-invented-yet", "new"),
        ("Result without its call", "a result without its call"),
        ("odd_block block", "hi"),
        ("plan", ""),
        ("default", ""),
        ("", "Real words"),
        ("Damaged line 11", "not json"),
    ]


def test_a_subagent_is_found_by_its_id_its_sidecar_or_its_brief(home):
    script = home.script()
    agents = [script.subagent("look", f"Brief {number}", "Seen") for number in range(3)]
    for agent in agents:
        agent.save(home.root)
    script.records[3]["toolUseResult"] = script.records[5]["toolUseResult"] = None
    call = script.records[2]["message"]["content"][0]
    call["input"]["prompt"] = "Not what the agent got"
    home.put(agents[1].path.replace(".jsonl", ".meta.json"), {"toolUseId": call["id"]})
    index, conversation = opened(home, script)
    session = index.catalog.sessions[script.session]
    found = [subagent_of(index, session, block).path for block in blocks(conversation)]
    assert found == [agent.path for agent in agents]


def test_a_spill_is_found_by_name_and_never_by_path(home):
    script, outside = home.script(), home.put("../outside.txt")
    for path in ("C:\\moved\\store\\b1.txt", str(outside), "../../../../../outside.txt"):
        script.bash("make", f"<persisted-output>\nToo large. Full output saved to: {path}\n")
    spill = f"{script.path[:-6]}/tool-results/b1.txt"
    home.put(spill)
    index, conversation = opened(home, script)
    session = index.catalog.sessions[script.session]
    found = [spill_of(index.catalog, session, block.tool.spill) for block in blocks(conversation)]
    assert found == [(spill, False), None, None]


def test_a_fork_knows_its_origin_from_shared_responses(home):
    original = home.session()
    later = [{"type": "queue-operation", "timestamp": "2099-01-01T00:00:00Z"}, *original.records]
    home.put(original.path.replace(original.session, "0fork"), b"".join(map(encode, later)))
    index = home.index()
    origins = {id: origin_of(index, session) for id, session in index.catalog.sessions.items()}
    assert origins == {"0fork": original.session, original.session: ""}


@pytest.mark.parametrize("is_watched", [False, True])
def test_a_result_written_before_its_call_is_paired_with_it(home, is_watched):
    script = home.script().prompt("Go").bash("make", "broken", 2)
    path = script.save(home.root)
    prompt, call, result = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(prompt + result + call * (not is_watched))
    index = home.index()
    conversation = Conversation(index, index.catalog.sessions[script.session].main)
    if is_watched:
        path.write_bytes(prompt + result + call)
        index.sync()
        assert conversation.extend(index.catalog.sessions[script.session].main) == {1}
    assert [(b.tool.subject, b.tool.outcome) for b in blocks(conversation) if b.tool] == [
        ("make", "failed")
    ]
    assert conversation.errors() == [len(conversation) - 1]
