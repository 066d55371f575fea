"""What cannot be read is named, and never passes for an empty store."""

import gzip
import json

import pytest

from tests.support import AWS_KEY
from tests.ui.driver import browsing


def lines_of(data):
    return [json.loads(line) for line in data.splitlines()]


FORMS = {
    "UTF-16": lambda data: data.decode().encode("utf-16"),
    "UTF-16, not": lambda data: data.decode().encode("utf-16-le"),
    "gzip": gzip.compress,
    "several lines": lambda data: "\n".join(
        json.dumps(r, indent=2) for r in lines_of(data)
    ).encode(),
    "CR alone": lambda data: data.replace(b"\n", b"\r"),
    "JSON array": lambda data: json.dumps(lines_of(data)).encode(),
    "JSON array,": lambda data: json.dumps([*lines_of(data), {}], indent=2).encode(),
    "No line of it": lambda data: data[:50],
}


def spoiled(home, form):
    script = home.script().prompt("An okapi").read(".env", AWS_KEY)
    home.put(script.path, FORMS[form](script.save(home.root).read_bytes()), days_ago=1)
    return script


@pytest.mark.parametrize("form", FORMS)
def test_check_gives_the_cause_and_not_each_line(home, cli, form):
    script = spoiled(home, form)
    (problem,) = [p for p in cli.json("check")["problems"] if script.path in p["file"]]
    assert form in problem["reason"]


@pytest.mark.parametrize("form", FORMS)
def test_every_command_names_a_transcript_without_a_readable_record(home, cli, form):
    script = spoiled(home, form)
    commands = ["report", "projects", "sessions", "prompts", "records", "types", "usage"]
    for command in (*commands, "retention", "secrets", "search tapir", "keep --all"):
        for result in (cli(*command.split()), cli(*command.split(), "--json")):
            assert f"{script.path} cannot be read" in result.err and form in result.err, command
            assert "No sessions yet" not in result.out and "✓" not in result.out
    for command in ("report", "usage", "check"):
        assert script.path in [problem["file"] for problem in cli.json(command)["problems"]]
    assert cli("search", "tapir").code == 2
    for named in (script.session, home.root / script.path):
        assert cli("show", named)[:2] == (1, "")


def test_an_empty_blank_or_just_begun_transcript_is_no_problem(home, cli):
    folder = home.session().path.rpartition("/")[0]
    home.put(f"{folder}/empty.jsonl", "", days_ago=1)
    home.put(f"{folder}/blank.jsonl", "\ufeff\r\n\n", days_ago=1)
    home.put(f"{folder}/begun.jsonl", '{"type":"us')
    assert cli("sessions").err == ""


def test_a_compressed_transcript_and_a_prompt_log_in_utf16_are_named(home, cli):
    script, log = home.session(), home.root / "history.jsonl"
    home.put(f"{script.path}.gz", gzip.compress(b"{}"))
    log.write_bytes(log.read_text().encode("utf-16"))
    problems = cli.json("report")["problems"]
    assert [problem["file"] for problem in problems] == ["history.jsonl", f"{script.path}.gz"]


async def test_every_tab_names_it(home):
    script = spoiled(home, "CR alone")
    async with browsing(home) as user:
        for tab in "123456":
            await user.press(tab)
            assert "lines end in CR alone" in user.words and "No sessions yet" not in user.words
        await user.type("/tapir")
        assert "lines end in CR alone" in user.words
    async with browsing(home, script.session) as user:
        assert "lines end in CR alone" in user.words


def test_a_folder_just_above_or_below_the_store_leads_to_the_store(home, cli):
    script = home.session()
    home.put("../projects/app/data.jsonl", "{}")  # a folder for code, with the same name
    home.put(f"{script.path[:-6]}/subagents/a.txt")
    folder = (home.root / script.path).parent
    for wrong in (home.path, folder.parent, folder, folder / script.session):
        result = cli("sessions", "--store", wrong)
        assert (result.code, f"Use {home.root}." in result.err) == (1, True), wrong


def test_a_side_file_in_utf_16_is_not_counted_as_clean(home, cli):
    spill = f"{home.session().path.removesuffix('.jsonl')}/tool-results/a.txt"
    home.put(spill, AWS_KEY.encode("utf-16"))
    shown = cli("secrets").out
    assert f"{spill} was not covered: It is in UTF-16" in shown and "✓" not in shown


def test_an_audit_of_one_project_does_not_clear_the_store(home, cli):
    assert "of this project alone" in cli("secrets", "--project", home.session().cwd).out
