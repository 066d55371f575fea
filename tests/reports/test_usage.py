import importlib.util
import itertools
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from claude_tui.clock import Clock
from claude_tui.demo.script import encode, stamp
from claude_tui.index.catalog import Scope
from claude_tui.own_folders import OwnFolders
from claude_tui.reports import prices
from claude_tui.reports.usage import Slice, tokens_by
from tests.support import finished

TEXT = {"type": "text", "text": "Hi"}


def output_by(index, by, part=()):
    return {key: row.output for key, row in tokens_by(index, Scope(), by, Slice(*part)).items()}


def forked(home, marks):
    """An original with 100 tokens, and a fork that has a zeroed copy of them and 7 of its own."""
    original, fork = home.script(), home.script()
    original.session, fork.session = "z-original", "a-fork"
    original.prompt("Go").respond(TEXT, id="shared", usage={"output_tokens": 100})
    fork.records = [record | {"sessionId": fork.session} | marks for record in original.records]
    fork.records[1]["message"] = fork.records[1]["message"] | {"usage": {"output_tokens": 0}}
    if not marks:
        original.note("continued-in", continuedInSessionId=fork.session)
    return original, fork.respond(TEXT, usage={"output_tokens": 7})


@pytest.mark.parametrize(
    "marks", [{}, {"forkedFrom": {"sessionId": "z-original"}}, {"requestSessionId": "z-original"}]
)
def test_a_fork_is_not_billed_twice_in_whichever_order(home, tmp_path, marks):
    for number, scripts in enumerate(itertools.permutations(forked(home, marks))):
        for path in home.root.glob("projects/*/*"):
            path.unlink()
        index = home.index(own=OwnFolders.inside(tmp_path / str(number)))
        for script in scripts:
            home.put(script.path, b"".join(map(encode, script.records)))
            index.sync()
            output_by(index, "session")
        assert output_by(index, "session") == {"z-original": 100, "a-fork": 7}


def test_a_fork_inherits_the_responses_of_a_swept_original(home):
    original, fork = forked(home, {"forkedFrom": {"sessionId": "z-original"}})
    fork.records[1]["message"]["usage"] = {"output_tokens": 100}
    path, _, index = home.save(original), home.save(fork), home.index()
    assert output_by(index, "session")["a-fork"] == 7
    path.unlink()
    index.sync()
    assert output_by(index, "session") == {"a-fork": 107}


def test_a_response_that_grows_across_appends_counts_once(home):
    script, index = home.script(), home.index()
    for tokens in (1, 300, 5):
        script.time += 1000
        script.respond(TEXT, id="same", usage={"output_tokens": tokens}).save(home.root)
        index.sync()
        output_by(index, "model")
    assert output_by(index, "model") == {script.model: 300}


@pytest.mark.parametrize("zone", ["America/New_York", "Asia/Kathmandu", "Australia/Lord_Howe"])
def test_half_past_eleven_falls_on_its_local_day(home, zone):
    script, days = (
        home.script(),
        ["2026-03-07", "2026-03-08", "2026-10-03", "2026-10-04", "2026-11-01"],
    )
    for day, time in itertools.product(days, ("00:01", "23:30", "23:59")):
        moment = datetime.fromisoformat(f"{day}T{time}").replace(tzinfo=ZoneInfo(zone))
        script.respond(TEXT, usage={"output_tokens": 1}, timestamp=stamp(moment.timestamp()))
    home.save(script)
    assert output_by(home.index(Clock(zone=ZoneInfo(zone))), "day") == dict.fromkeys(days, 3)


def test_a_period_is_exact_to_the_second(home):
    script, start = home.script(), 1_790_000_100
    for second in (10, 20, 2000):
        script.respond(TEXT, usage={"output_tokens": second}, timestamp=stamp(start + second))
    home.save(script)
    assert output_by(home.index(), "model", [start + 15]) == {script.model: 2020}


@pytest.mark.parametrize(
    ("model", "usage", "cost"),
    [
        ("claude-opus-5", {"speed": "fast"}, 10 + 50),
        ("claude-opus-4-6", {"speed": "fast"}, 30 + 150),
        ("claude-opus-5", {"inference_geo": "us"}, 5.5 + 27.5),
        ("claude-opus-5-5[1m]", {}, 4 + 20),
        ("claude-sonnet-4-5", {"cache_read_input_tokens": 199_000}, 3 + 15 + 199 * 0.3),
        ("claude-sonnet-4-5", {"cache_read_input_tokens": 200_000}, 6 + 22.5 + 200 * 0.6),
        ("claude-haiku-5-5", {"cache_read_input_tokens": 100_000}, 0.5 + 2.5 + 100 * 0.05),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", {}, 3.3 + 16.5),
        ("claude-opus-4-1@20250805", {}, 15 + 75),
        ("claude-imaginary-9", {}, None),
    ],
)
def test_list_prices(home, cli, model, usage, cost):
    script = home.script()
    script.model = model
    home.save(script.respond(TEXT, usage={"input_tokens": 1000, "output_tokens": 1000} | usage))
    found = cli.json("usage", "--by", "model")
    assert found["rows"][0]["cost_usd"] == (cost and pytest.approx(cost / 1000))
    assert found["unpriced_models"] == [model] * (cost is None)
    assert ("unpriced" in cli("usage").out) == (cost is None)


def test_the_price_library_is_loaded_only_for_new_rates(home, cli):
    script, without = home.session(), "import sys; sys.modules['genai_prices.types'] = None"
    script.respond(TEXT, timestamp=script.records[1]["timestamp"])
    cli("usage")
    script.save(home.root)
    assert finished("usage", "--json", before=without).rows[0]["total"]["responses"] == 2


def test_a_newer_price_library_prices_old_data_again(home, cli, monkeypatch):
    home.session()
    before = cli.json("usage")["total"]["cost_usd"]
    look_up = prices._look_up
    monkeypatch.setattr(
        prices, "_look_up", lambda *key: [[-1] + [2 * r for r in look_up(*key)[0][1:]]]
    )
    assert cli.json("usage")["total"]["cost_usd"] == before
    newer = home.put("../genai_prices/data.py").with_name("__init__.py")
    monkeypatch.setattr(
        prices, "find_spec", lambda name: importlib.util.spec_from_file_location(name, newer)
    )
    assert cli.json("usage")["total"]["cost_usd"] == pytest.approx(2 * before)


def test_the_clients_figure_stands_beside_ours(home, cli):
    script = home.script().respond(TEXT, usage={"output_tokens": 40_000})
    home.save(script.note("cost-state", totalCostUSD=9).note("cost-state", totalCostUSD=1.25))
    (row,) = cli.json("usage", "--by", "session")["rows"]
    assert (row["cost_usd"], row["client_cost_usd"]) == (1, 1.25)


def test_latency_modes_tools_and_context_count_copies_once(home, cli):
    script = home.script()
    for turn in range(1, 11):
        script.mode = "plan" if turn < 4 else "default"
        script.prompt("Go").bash("ls", "out", code=turn % 5 == 0)
        script.respond(TEXT, usage={"input_tokens": 1000 * turn})
        script.link("system", subtype="turn_duration", durationMs=1000 * turn)
        script.compact("Recap") if turn == 8 else None
    home.save(script)
    copies = (record | {"forkedFrom": {"sessionId": script.session}} for record in script.records)
    home.put(script.path.replace(script.session, "fork"), b"".join(map(encode, copies)))
    latency = cli.json("usage", "latency")
    assert (latency["turns"], latency["median_seconds"], latency["p90_seconds"]) == (10, 5.5, 9)
    assert [bucket["turns"] for bucket in latency["histogram"]][:4] == [1, 3, 5, 1]
    modes = {
        row["key"]: (row["sessions"], row["prompts"]) for row in cli.json("usage", "modes")["rows"]
    }
    assert modes == {"plan": (1, 3), "default": (1, 7)}
    (tool,) = cli.json("usage", "tools")["rows"]
    assert (tool["key"], tool["calls"], tool["errors"]) == ("Bash", 10, 2)
    first = script.records[1]["message"]["usage"]
    floor = first["input_tokens"] + first["cache_creation_input_tokens"]
    assert cli.json("usage", "context")["floor_by_version"] == [
        {"key": script.version, "median": floor, "sessions": 1}
    ]
    turns = cli.json("usage", "context", "--session", script.session)["turns"]
    assert [(t["tokens"], t["compacted"]) for t in turns] == [
        (1000 * n, n == 9) for n in range(1, 11)
    ]
