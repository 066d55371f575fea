import re
from urllib.parse import unquote

import pytest

from tests.reference import PAGES
from tests.support import AWS_KEY, PROJECT_ROOT

DOCS = [PROJECT_ROOT / "README.md", *sorted(PROJECT_ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_reference_pages_are_up_to_date(path):
    assert path.read_text(encoding="utf-8") == PAGES[path](), "run: python -m tests.reference"


@pytest.mark.parametrize("path", DOCS, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\(([^)#]+)", path.read_text(encoding="utf-8"))
    assert [target for target in targets if not (path.parent / unquote(target)).exists()] == []


def test_ci_runs_the_readmes_test_command():
    command = re.search(r"(?m)^python3 .*pytest.*", DOCS[0].read_text(encoding="utf-8"))[0]
    assert command in (PROJECT_ROOT / ".ci/run").read_text()


def test_the_scripting_page_names_every_key_of_the_json(home, cli):
    home.save(home.script().prompt(f"Hello {AWS_KEY}").reply("Hi").end_turn())
    page = (PROJECT_ROOT / "docs/scripting.md").read_text(encoding="utf-8")
    commands = ["report", "projects", "sessions", "types", "types user", "search hello", "prompts"]
    commands += ["secrets", "usage", "retention", "check", "keep --all"]
    for command in commands:
        row = cli.rows(*command.split())[0]
        assert [key for key in row if not re.search(rf"\b{key}\b", page)] == [], command
