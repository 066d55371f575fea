import io
import json
import random

import pytest

from claude_tui.demo import stories
from claude_tui.demo.script import Script, encode
from claude_tui.store import lines
from claude_tui.store.lines import LineReader
from tests.support import finished

A, B = b'{"type":"user","uuid":"a"}', b'{"type":"mode","sessionId":"b"}'


def read(data):
    reader = LineReader(io.BufferedReader(io.BytesIO(data)), len(data))
    return [record and record["type"] for _, _, _, record, _ in reader], reader.offset


@pytest.mark.parametrize(
    ("data", "types"),
    [
        (A + b"\n\n  \n" + B + b"\n", ["user", "mode"]),
        (b"\xef\xbb\xbf" + A + b"\r\n" + B + b"\r\n", ["user", "mode"]),
        (A + b"\n" + B, ["user", "mode"]),
        (A + B + b"\n", [None, "user", "mode"]),
        (b"\0\0\0" + A + b"\n", [None, "user"]),
        (A[:9] + B + b"\n" + A + b"\n", [None, "mode", "user"]),
        (b'{"message":{"content":[{"type":"text"}' + B + b"\n", [None, "mode"]),
        (b'{"data":{"message":' + A + b',"cu' + B + b"\n", [None, "mode"]),
        (b'[1]\n"text"\n{"n":NaN}\n' + A + b"\n", [None, None, None, "user"]),
        (b'{"type":"user","text":"\\ud83d \xff","n":1e999}\n', ["user"]),
        ('{"type":"user","text":"a\u2028b\x85"}\n'.encode(), ["user"]),
    ],
)
def test_lines_give_their_whole_records(data, types):
    assert read(data) == (types, len(data))


def test_an_unfinished_line_is_left_for_later():
    assert read(A + b"\n" + B[:-3]) == (["user"], len(A) + 1)


def test_nesting_beyond_the_limit_is_damage():
    def nested(depth):
        return b'{"type":"x","v":' + b"[" * depth + b"]" * depth + b"}\n"

    assert read(nested(1000) + nested(1100) + nested(200_000) + A)[0] == ["x", None, None, "user"]


def test_a_long_line_within_the_limit_is_read_whole(monkeypatch):
    monkeypatch.setattr(lines, "_STRIDE", 8)
    monkeypatch.setattr(lines, "SIZE_LIMIT", len(A))
    assert read(A + b"\r\n" + B + b"\n" + A)[0] == ["user", None, "user"]


def test_a_line_beyond_the_limit_is_never_held_in_memory(home):
    script = home.session("Before")
    with (home.root / script.path).open("ab") as file:
        file.write(b'{"type":"user","text":"')
        file.writelines(b"x" * 1_000_000 for _ in range(300))
        file.write(b'"}\n')
    script.prompt("After the giant").save(home.root)
    caps = "resource.setrlimit(resource.RLIMIT_DATA, (120 << 20,) * 2)"
    caps = f"import resource; {caps}; resource.setrlimit(resource.RLIMIT_CPU, (20, 20))"
    (report,) = finished("report", "--json", before=caps).rows
    assert (report["transcripts"]["records"], report["transcripts"]["damaged_lines"]) == (3, 1)
    assert finished("search", "--json", "after", before=caps).rows[0]["line"] == 4
    assert "After the giant" in finished("show", script.session, before=caps).out


def _mutated(value, chance):
    if chance.random() < 0.12:
        return chance.choice([None, 7, -1, 1e300, 2**70, True, "", "x", [], {}, [None, []], [{}]])
    if isinstance(value, dict):
        return {k: _mutated(v, chance) for k, v in value.items() if chance.random() > 0.04}
    return [_mutated(item, chance) for item in value] if isinstance(value, list) else value


def fuzzed_transcript(seed):
    """Every kind of record, with fields missing or of another type, and some bytes spoiled."""
    chance, script = random.Random(seed), Script("/work/app", 1.79e9, seed)
    stories.cart_session(script)
    stories.discount_session(script, "/elsewhere/spill.txt")
    script.note("worktree-state", worktreeSession={"worktreePath": "/a", "originalCwd": "/b"})
    script.note("summary", summary="Old", leafUuid=script.parent).note(
        "relocated", relocatedCwd="/"
    )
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
    counted = cli.json("report")["transcripts"]
    assert len(cli("records").rows) == counted["records"] > 100
    for command in ("report", "sessions", "prompts", "types user", "search e", "retention"):
        assert cli(*command.split()).code == 0
    for topic in ("tokens", "latency", "context", "modes", "tools"):
        assert cli("usage", topic).code == cli("usage", topic, "--json").code == 0
    for format in ("text", "markdown", "html"):
        assert cli("show", script.session, "--format", format).code == 0
