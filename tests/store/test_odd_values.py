import json
import random

import pytest

from claude_tui.demo import stories
from claude_tui.demo.script import Script, encode


def _mutated(value, chance):
    if chance.random() < 0.12:
        return chance.choice([None, 7, -1, 1e300, 2**70, True, "", "x", [], {}, [None, []], [{}]])
    if isinstance(value, dict):
        return {k: _mutated(v, chance) for k, v in value.items() if chance.random() > 0.04}
    return [_mutated(item, chance) for item in value] if isinstance(value, list) else value


def _every_kind_of_record(seed):
    script = Script("/work/app", 1.79e9, seed)
    stories.cart_session(script)
    stories.discount_session(script, "/elsewhere/spill.txt")
    script.note("worktree-state", worktreeSession={"worktreePath": "/a", "originalCwd": "/b"})
    script.note("summary", summary="Old", leafUuid=script.parent).note(
        "relocated", relocatedCwd="/"
    )
    return script


def fuzzed_transcript(seed):
    """With fields missing or of another type, and some bytes spoiled."""
    chance, script = random.Random(seed), _every_kind_of_record(seed)
    data = bytearray(b"".join(encode(_mutated(r, chance)) for r in script.records * 3))
    for _ in range(12):
        at = chance.randrange(len(data))
        data[at : at + chance.randrange(9)] = chance.randbytes(chance.randrange(4))
    return script, bytes(data)


@pytest.mark.parametrize("seed", range(12))
def test_any_field_may_be_missing_or_of_another_type(home, cli, seed):
    script, data = fuzzed_transcript(seed)
    home.put(script.path, data + b"\n")
    chance = random.Random(seed)
    home.put("history.jsonl", b"".join(encode(_mutated(e, chance)) for e in script.logged * 3))
    config = {"projects": {"/work/app": {"allowedTools": ["a"], "mcpServers": {"b": {}}}}}
    home.put("../.claude.json", json.dumps(_mutated(config, chance)))
    _everything_works(cli, script)


def _with_each_field_replaced(value, by):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        for new in (
            by,
            *(_with_each_field_replaced(inner, by) if isinstance(inner, dict | list) else ()),
        ):
            (changed := value.copy())[key] = new
            yield changed


def _deeply_nested(values):
    """Each line twice, because readers compare a record with the one before."""
    lines = (
        encode(new) * 2 for value in values for new in _with_each_field_replaced(value, "DEEP")
    )
    return b"".join(lines).replace(b'"DEEP"', b'{"a":[' * 505 + b'"\\ud83d\\ude00"' + b"]}" * 505)


def test_any_field_may_nest_deeper_than_python_recurses(home, cli):
    script = _every_kind_of_record(1)
    home.put(script.path, _deeply_nested(script.records))
    home.put("history.jsonl", _deeply_nested(script.logged))
    home.put("settings.json", _deeply_nested([{"cleanupPeriodDays": 1}]).splitlines()[0])
    _everything_works(cli, script)
    assert cli.json("report")["transcripts"]["damaged_lines"] == 0


def _everything_works(cli, script):
    counted = cli.json("report")["transcripts"]
    assert cli("records").out.count("\n") == counted["records"] > 100
    assert cli("secrets").code in (0, 1)
    for command in ("report", "sessions", "prompts", "types user", "search e", "retention"):
        assert cli(*command.split()).code == 0
    for topic in ("tokens", "latency", "context", "modes", "tools"):
        assert cli("usage", topic).code == cli("usage", topic, "--json").code == 0
    for format in ("text", "markdown", "html"):
        assert cli("show", script.session, "--format", format).code == 0
