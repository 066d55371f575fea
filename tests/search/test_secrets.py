import json
import shutil

import pytest

from claude_tui.demo.script import encode
from claude_tui.masking import Masker
from claude_tui.search import secret_candidates
from claude_tui.search.finder import MOST_NEEDLES, MOST_PASSES
from claude_tui.search.scanner import Target
from claude_tui.search.secret_candidates import scan_for_candidates
from claude_tui.secret_rules import find_secrets
from claude_tui.secret_rules.detection import ANCHORS
from claude_tui.store.parts import Part, Role
from claude_tui.store.tools import describe
from tests.secret_rules.forms import ALPHABETS, HARMLESS, KEY_FORMS, PASSWORD_FORMS, PLANTED
from tests.support import AWS_KEY, letters


def test_the_anchors_fit_the_fast_scan():
    assert len(ANCHORS) <= MOST_PASSES * MOST_NEEDLES - 8


def test_no_anchor_hides_another_that_starts_with_it():
    assert [(a, b) for a in ANCHORS for b in ANCHORS if a != b and a.startswith(b)] == []


@pytest.mark.parametrize("kind", PLANTED)
def test_a_key_after_an_escaped_line_break_is_found_and_masked(home, cli, kind):
    text, secret = PLANTED[kind].replace("|", ""), PLANTED[kind].split("|")[1]
    script = home.script().prompt(f"See\n{text}\nthere").bash("cat .env", f"first\n{text}\n")
    home.save(script)
    (leak,) = cli.rows("secrets")
    places = [(place["file"], place["line"]) for place in leak["places"]]
    assert (leak["kind"], places) == (
        kind,
        [(script.path, 1), (script.path, 3), ("history.jsonl", 1)],
    )
    commands = [
        "sessions",
        "prompts",
        "secrets",
        "search see",
        "search first",
        "usage --by session",
    ]
    outputs = [
        cli(*command.split(), *form).out for command in commands for form in ((), ["--json"])
    ]
    outputs += [
        cli("show", script.session, "--format", f).out for f in ("text", "markdown", "html")
    ]
    assert not [output for output in outputs if secret[-12:] in output or secret[4:16] in output]
    assert "2 secrets masked" in outputs[-1]
    assert secret in cli("show", script.session, "--reveal").out
    assert not any(secret.encode() in file.read_bytes() for file in home.cache.iterdir())


def test_workers_find_what_one_process_does(home, cli, monkeypatch):
    for text in PLANTED.values():
        home.save(home.script().prompt("Go").bash("cat .env", text.replace("|", "")))
    alone = cli.rows("secrets")
    shutil.rmtree(home.cache)
    monkeypatch.setattr(secret_candidates, "_WORTH_WORKERS", 1)
    monkeypatch.setattr(secret_candidates, "_finds_secret", None)  # so only workers can have looked
    assert len(alone) > 40 and cli.rows("secrets") == alone


def test_a_value_that_is_named_once_is_found_and_masked_where_it_stands_bare(home, cli):
    value = letters(24)
    script = home.script().prompt("Go").bash(f"mysql -p{value}", "ok")
    home.save(script.bash("cat .env", f"DB_PASSWORD={value}"))
    other = home.session(f"Try {value}", days_ago=3)
    (leak,) = cli.rows("secrets")
    assert {(place["file"], place["line"]) for place in leak["places"]} >= {
        (script.path, 2),
        (script.path, 5),
        (other.path, 1),
    }
    assert value[4:] not in cli("show", script.session).out


def test_a_tools_summary_keeps_the_name_that_gives_a_secret_away():
    call = Part(Role.CALL, "", "mcp__db__login", data={"password": (value := letters(24))})
    assert value[4:] not in Masker()(describe(call, None).subject)


def test_every_place_is_listed_with_its_fate(home, cli):
    script = home.script(days_ago=10).prompt("Look").read(".env", AWS_KEY)
    home.save(script)
    side = [f"{script.path[:-6]}/tool-results/a.txt", f"file-history/{script.session}/a@v1"]
    side += ["paste-cache/a.txt", "plans/a.md", f"{script.path}.superseded-1"]
    for path in side:
        home.put(path, f"one\n{AWS_KEY}\n")
    with (home.root / script.path).open("ab") as file:
        file.write(f'{{"torn": "{AWS_KEY}\n{{"unfinished": "\\n{AWS_KEY} '.encode())
    home.put("history.jsonl", encode({"display": AWS_KEY}))
    cli("keep", script.session)
    (leak,) = cli.rows("secrets")
    found = {(p["file"], p["line"], p["kept"]): p["swept_from"] for p in leak["places"]}
    in_store = {(path, 2, False) for path in side} | {(script.path, n, False) for n in (3, 4, 5)}
    assert {place for place, swept in found.items() if swept} == in_store
    assert {("history.jsonl", 1, False), (script.path, 3, True), (side[0], 2, True)} < found.keys()
    assert leak["places"][0]["how"] == "returned by Read"
    assert cli("secrets").out.startswith("⚠ Rotate")


def _filled_forms(seed):
    """Each form with a value of its own, in alphabets that take turns."""
    alphabets = list(ALPHABETS.values())
    for number, form in enumerate(PASSWORD_FORMS + KEY_FORMS):
        alphabet = alphabets[(number + seed) % len(alphabets)]
        length = (12, 16, 40, 700)[(number // 3 + seed) % 4]
        yield form.replace("VALUE", letters(length, alphabet, 1000 * seed + number))


@pytest.mark.parametrize("seed", range(10))
def test_the_audit_lists_all_that_the_rules_find_in_a_transcript(home, cli, seed):
    texts = [f"Output:\n{text}\n" for text in _filled_forms(seed)]
    script = home.script().prompt("Look")
    for text in texts:
        script.bash("cat notes", text)
    home.save(script)
    expected = {secret.value for text in texts for secret in find_secrets(text)}
    assert {leak["value"] for leak in cli.rows("secrets", "--reveal")} == expected


@pytest.mark.parametrize("seed", range(3))
def test_the_audit_lists_all_that_the_rules_find_in_plain_files(home, cli, seed):
    home.session()
    texts = list(_filled_forms(seed))
    for number, text in enumerate(texts):
        home.put(f"plans/{number}.md", text)
    expected = {secret.value for text in texts for secret in find_secrets(text)}
    assert {leak["value"] for leak in cli.rows("secrets", "--reveal")} == expected


@pytest.mark.parametrize(
    "written", ["ghp\\_{}", "\x1b[01;31m\x1b[Kgh\x1b[m\x1b[Kp_{}", "\ud83d ghp\\_{}"]
)
def test_the_audit_lists_a_key_whose_prefix_is_split(home, cli, written):
    home.session(written.format(letters(36)))
    assert [leak["value"] for leak in cli.rows("secrets", "--reveal")] == [f"ghp_{letters(36)}"]


@pytest.mark.parametrize(
    "fields",
    [{"password": "VALUE"}, {"args": ["--token", "VALUE"]}, {"name": "PWD", "value": "VALUE"}],
)
def test_the_audit_lists_a_secret_in_the_fields_of_a_record(home, cli, fields):
    fields = json.loads(json.dumps(fields).replace("VALUE", letters(20)))
    home.save(home.script().prompt("Go").note("setting", input=fields))
    assert [leak["value"] for leak in cli.rows("secrets", "--reveal")] == [letters(20)]


def test_harmless_lines_are_not_decoded(tmp_path):
    file = tmp_path / "harmless.jsonl"
    file.write_bytes(b"".join(encode({"text": text, "input_tokens": 5}) for text in HARMLESS))
    target = Target(str(file), file.stat().st_size, is_json=True)
    assert [list(spans) for spans in scan_for_candidates([target])] == [[]]
