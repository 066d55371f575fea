"""The right answers that come with the shared stores."""

import html
import json
import re
import subprocess
import sys

import pytest

from claude_tui.conversation.conversation import Conversation
from claude_tui.index.catalog import Scope
from claude_tui.render.json_tree import node_pieces, nodes_of
from claude_tui.render.lines import text_of, width_of
from claude_tui.render.sanitise import clean
from claude_tui.render.sheet import Layout
from claude_tui.render.sheets.records import records_sheet
from claude_tui.render.transcript import Look, item_pieces
from claude_tui.render.view import View
from claude_tui.reports.records import Listing
from claude_tui.store.folder_names import folder_name
from tests.support import SHARED, contents, every_shared_store, needs_shared, shared_stores

pytestmark = needs_shared
TOKENS = ("input", "output", "cache_write", "cache_read")


def test_folder_names_are_the_clients():
    cases = json.loads((SHARED / "reference/folder-names.json").read_bytes())["cases"]
    assert [folder_name(case["record_cwd"]) for case in cases] == [c["folder"] for c in cases]


@shared_stores("cases/*")
def test_each_case_gets_its_expected_answers(home, cli, source):
    home.adopt(source)
    expected = json.loads((source / "EXPECT.json").read_bytes())
    report, sessions = cli.json("report"), cli.rows("sessions")
    usage, logged = cli.json("usage", "--by", "session"), cli.rows("prompts")

    def holders(phrase):
        return sorted({hit["session"] for hit in cli.rows("search", f'"{phrase.swapcase()}"')})

    found = report["transcripts"] | {
        "transcripts": report["transcripts"]["files"],
        "tokens": {name: usage["total"][name] for name in TOKENS},
        "output_by_session": {row["key"]: row["output"] for row in usage["rows"]},
        "cost_usd": pytest.approx(usage["total"]["cost_usd"]),
        "unpriced_models": usage["unpriced_models"],
        "titles": {session["id"]: session["title"] for session in sessions},
        "project_paths": {session["id"]: session["project"] for session in sessions},
        "typed_prompts": sum(session["prompts"] for session in sessions),
        "search": {phrase: holders(phrase) for phrase in expected.get("search", ())},
        "history_prompts": len(logged),
        "history_only_sessions": sorted(
            {row["session"] for row in logged if row["session"] and not row["has_transcript"]}
        ),
    }
    asked = expected.keys() - {"why", "source", "cache_write_1h"}
    assert {key: found[key] for key in asked} == {key: expected[key] for key in asked}


@shared_stores("public/*")
def test_public_stores_have_their_documented_counts(home, cli, source):
    home.adopt(source)
    about = (source.parent / "SOURCES.md").read_text().split(f"## {source.name}\n")[1]
    row = dict(re.findall(r"(?m)^\| (\w[\w ]*) \| (.*) \|$", about.split("\n## ")[0]))
    found, total = cli.json("report")["transcripts"], cli.json("usage")["total"]
    assert f"({found['files']} transcripts, {found['sessions']} sessions)" in row["Files"]
    assert f"{found['records']} ({found['damaged_lines']} damaged lines)" == row["Records"]
    assert found["types"] == {k: int(n) for k, n in map(str.split, row["Record types"].split(", "))}
    assert " / ".join(str(total[name]) for name in TOKENS) == row["Tokens"]


def _summed(by_model):
    return {
        name: sum(n for model in by_model for key, n in model.items() if key.startswith(name))
        for name in TOKENS
    }


@shared_stores("client/rich-*")
def test_the_real_clients_tokens_are_recovered_exactly(home, cli, source):
    home.adopt(source)
    truth = json.loads((source / "TRUTH.json").read_bytes())
    by_model, by_session = (
        {row["key"]: {n: row[n] for n in TOKENS} for row in cli.json("usage", "--by", by)["rows"]}
        for by in ("model", "session")
    )
    assert by_model == {name: _summed([one]) for name, one in truth["recoverable"].items()}
    sessions = {id: own["recoverable"] for id, own in truth["sessions"].items()}
    assert by_session == {id: _summed(own.values()) for id, own in sessions.items() if own}
    assert cli.json("report")["launches"] == truth["numStartups"]


def test_costs_are_the_clients_own(home, cli):
    prices = json.loads((SHARED / "reference/client-prices.json").read_bytes())
    rates = prices["2.1.251"] | prices["2.1.358"]
    rates = {model: rate for model, rate in rates.items() if rate["costBasis"] == "list"}
    usage = {"input_tokens": 11, "output_tokens": 130, "cache_read_input_tokens": 1700}
    usage |= {"cache_creation_input_tokens": 19_023, "server_tool_use": {"web_search_requests": 2}}
    usage |= {"cache_creation": {"ephemeral_1h_input_tokens": 19_000}}
    counts = {"input": 11, "output": 130, "cache_read": 1700, "cache_write_1h": 19_000}
    counts["cache_write_5m"] = 23
    script = home.script()
    for script.model in rates:
        script.respond({"type": "text", "text": "Hi"}, usage=usage)
    home.save(script)
    costs = {row["key"]: row["cost_usd"] for row in cli.json("usage", "--by", "model")["rows"]}
    assert costs == {
        model: pytest.approx(sum(rate[unit] * n for unit, n in counts.items()) / 1e6 + 0.02)
        for model, rate in rates.items()
    }


@every_shared_store
def test_sizes_add_up_and_the_store_is_untouched(home, cli, source):
    home.adopt(source)
    before = contents(home.root)
    report = cli.json("report")
    assert report["bytes"] == sum(len(data) for data, _ in before.values())
    assert report["bytes"] == sum(entry["bytes"] for entry in report["entries"])
    in_projects = sum(project["bytes"] for project in cli.rows("projects"))
    assert report["transcripts"]["bytes"] <= in_projects <= report["bytes"]
    assert len(cli("records").rows) == report["transcripts"]["records"]
    for command in ("report", "sessions", "types", "prompts", "usage", "retention", "secrets"):
        assert cli(command).out
    assert contents(home.root) == before


def _said(path):
    """The prompts and replies in a file, found without the program's help."""
    for line in path.read_bytes().split(b"\n"):
        try:
            record = json.loads(line)
        except ValueError:
            continue
        if record["type"] in ("user", "assistant") and not record.get("isMeta"):
            content = record["message"]["content"]
            for block in [{"text": content}] if isinstance(content, str) else content:
                text = re.sub(r"\x1b\[[\d;]*m|</?pasted_content.*>", "", block.get("text", ""))
                if text.strip() and not text.startswith(("<", "[Request interrupted")):
                    yield text


def _words(text):
    return re.findall(r"[^\W_]+", text)


def _has_in_order(letters, words):
    position = 0
    return all((position := letters.find(word, position)) >= 0 for word in words)


@every_shared_store
@pytest.mark.parametrize("width", [80, 160])
def test_every_record_draws_and_every_turn_is_in_the_transcript(home, source, width):
    home.adopt(source)
    view = View(home.index(), reveal=True)
    for transcript in view.catalog.transcripts.values():
        conversation, lines = Conversation(view.index, transcript), []
        for item in map(conversation.item, range(len(conversation))):
            for is_open in (False, True):
                for piece in item_pieces(item, Look(view.mask, view.clock, is_open)):
                    lines += piece.draw(width)
        assert all(width_of(line) <= width for line in lines)
        letters = "".join(_words("".join(map(text_of, lines))))
        for text in _said(home.root / transcript.path):
            # A table's cells are wrapped side by side, and a fence's language is not drawn.
            prose = re.sub(r"(?m)^ *\|.*|```\w+|^ *\d+[.)] ", "", clean(text))
            assert _has_in_order(letters, _words(prose)), text
    layout = Layout(records_sheet(view, Scope(), "").sections, width)
    assert all(width_of(layout.line(number)) <= width for number in range(len(layout)))
    for place in Listing(view.index, Scope(), ""):
        for node in nodes_of(place.read(view.index).value, set()):
            assert all(width_of(line) <= width for p in node_pieces(node) for line in p.draw(width))


@every_shared_store
@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_every_turn_is_in_each_export(home, cli, source, format):
    home.adopt(source)
    for session in home.index().catalog.sessions.values():
        page = cli("show", session.id, "--format", format, "--reveal").out
        if format == "html":
            page = html.unescape(re.sub(r"<[^>]*>", "", page))
        letters = "".join(_words(page))
        for text in (t for file in session.transcripts for t in _said(home.root / file.path)):
            prose = re.sub(r"(?m)```\w+|^ *\d+[.)] ", "", clean(text))
            assert _has_in_order(letters, _words(prose)), text


@shared_stores("public/*", "client/rich-*")
def test_real_transcripts_raise_no_false_alarm(home, cli, source):
    home.adopt(source)
    assert cli.rows("secrets", "--reveal") == []


@shared_stores("reported/concatenation-is-no-secret")
def test_code_that_was_reported_as_a_secret_stays_readable(home, cli, source):
    home.adopt(source)
    (session,), expected = cli.rows("sessions"), json.loads((source / "EXPECT.json").read_bytes())
    assert cli.rows("secrets") == []
    assert expected["shown"][0] in cli("show", session["id"]).out


def test_the_reference_store_has_its_planted_truth(home, cli):
    builder = [sys.executable, SHARED / "tools/build_store.py", SHARED / "stores/public"]
    subprocess.run([*builder, home.path], check=True, capture_output=True)
    truth, report = json.loads((home.path / "TRUTH.json").read_bytes()), cli.json("report")
    found = report["transcripts"]
    for name in ("bytes", "records", "sessions", "types"):
        assert found[name] == truth[name]
    assert (found["files"], len(cli.rows("projects"))) == (truth["transcripts"], truth["projects"])
    assert list(report["prompt_log"].values()) == [308, 98, 68, 1]
    assert report["growth"]["bytes_per_day"] == pytest.approx(23e6, rel=0.02)
    total = cli.json("usage")["total"]
    assert [total[name] for name in TOKENS] == list(truth["tokens"].values())
    for needle in truth["needles"]:
        for text in (needle["text"], needle["text"].upper(), f'"{needle["text"].lower()}"'):
            hits = [(f".claude/{hit['file']}", hit["line"]) for hit in cli.rows("search", text)]
            assert hits == [(needle["file"], needle["line"])]
    assert [leak["kind"] for leak in cli.rows("secrets")] == ["AWS access key"]
    index_size = sum(file.stat().st_size for file in home.cache.iterdir())
    assert index_size < 0.015 * report["bytes"]
