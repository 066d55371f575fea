"""What a tool call and its result amount to. A tool gets a form of its own by one table entry."""

import re
from collections.abc import Callable, Iterator
from difflib import unified_diff
from enum import StrEnum
from typing import NamedTuple

from claude_tui.store.parts import Part
from claude_tui.store.values import (
    Json,
    count,
    fields_text,
    mapping,
    mappings,
    plain,
    sequence,
    text,
)
from claude_tui.words import counted

_LONGEST_COMPARED = 2000  # lines. Comparing takes quadratic time
FAILED = "failed"
_DECLINED = "The user doesn't want to "
_SHORT = 40
_TELLING = ("pattern", "query", "file_path", "path", "url", "skill", "description", "title")
_CHECKS = {"completed": "☑", "in_progress": "◐", "deleted": "☒"}


class Form(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    CODE = "code"
    LISTING = "listing"  # code with a line number before each line
    DIFF = "diff"
    OUTPUT = "output"
    FAILURE = "failure"


class Panel(NamedTuple):
    form: Form
    text: str
    language: str = ""  # or a file name that implies it


class ToolUse(NamedTuple):
    subject: str  # what it acted on
    outcome: str  # what came of it, in a few words
    panels: tuple[Panel, ...]
    is_prominent: bool = False  # it is meant for the user, so it is shown unfolded
    agent_id: str = ""
    brief: str = ""  # what a subagent was asked
    spill: str = ""  # the name of the file that holds the whole output


class _Exchange:
    """A call and its result. Inputs that a form does not take are listed after it."""

    def __init__(self, call: Part, result: Part | None) -> None:
        self.inputs = dict(call.data) if type(call.data) is dict else {"input": call.data}
        self.failed = bool(result and result.failed)
        self.output = result.text if result else ""
        self.details: Json = mapping(result.data) if result else {}

    def take(self, *keys: str) -> str:
        key = next((key for key in keys if type(self.inputs.get(key)) is str), None)
        return plain(self.inputs.pop(key)) if key else ""

    def take_list(self, key: str) -> list[Json]:
        return mappings(self.inputs.pop(key)) if mappings(self.inputs.get(key)) else []

    def take_output(self) -> str:
        output, self.output = (self.output, "") if not self.failed else ("", self.output)
        return output


def _lines(body: str) -> str:
    lines = body.count("\n") + (not body.endswith("\n")) if body else 0
    return counted(lines, "line") if lines else "no output"


def _gist(output: str) -> str:
    """A short output is its own summary."""
    return (
        output.strip()
        if 0 < len(output) <= _SHORT and "\n" not in output.strip()
        else _lines(output)
    )


def _bash(use: _Exchange) -> ToolUse:
    command = use.take("command")
    return ToolUse(command, "", (Panel(Form.CODE, command, "bash"),))


def _read(use: _Exchange) -> ToolUse:
    path, listing = use.take("file_path"), use.take_output()
    return ToolUse(path, listing and _lines(listing), (Panel(Form.LISTING, listing, path),))


def _write(use: _Exchange) -> ToolUse:
    path, content = use.take("file_path"), use.take("content")
    return ToolUse(path, content and _lines(content), (Panel(Form.CODE, content, path),))


def _patch(use: _Exchange, edits: list[Json]) -> Iterator[str]:
    hunks = mappings(use.details.get("structuredPatch"))
    for hunk in hunks:
        old, new = count(hunk.get("oldStart")), count(hunk.get("newStart"))
        yield f"@@ -{old},{count(hunk.get('oldLines'))} +{new},{count(hunk.get('newLines'))} @@"
        yield from map(plain, sequence(hunk.get("lines")))
    for edit in () if hunks else edits:
        before, after = (plain(edit.get(key)).split("\n") for key in ("old_string", "new_string"))
        yield "@@"
        if len(before) + len(after) > _LONGEST_COMPARED:
            yield from (*(f"-{line}" for line in before), *(f"+{line}" for line in after))
        else:
            yield from list(unified_diff(before, after, lineterm="", n=_LONGEST_COMPARED))[3:]


def _edit(use: _Exchange) -> ToolUse:
    path = use.take("file_path")
    edits = use.take_list("edits") or [{key: use.take(key) for key in ("old_string", "new_string")}]
    if use.inputs.get("replace_all") is False:
        del use.inputs["replace_all"]
    lines = list(_patch(use, edits))
    added, removed = (sum(line.startswith(sign) for line in lines) for sign in "+-")
    return ToolUse(path, f"+{added} −{removed}", (Panel(Form.DIFF, "\n".join(lines), path),))


def _todos(use: _Exchange) -> ToolUse:
    todos = use.take_list("todos")
    marks = [_CHECKS.get(text(todo.get("status")), "☐") for todo in todos]
    lines = (
        f"{mark} {plain(todo.get('content'))}" for mark, todo in zip(marks, todos, strict=True)
    )
    use.take_output()
    done = f"{marks.count('☑')} of {len(todos)} done"
    return ToolUse("", done, (Panel(Form.TEXT, "\n".join(lines)),), is_prominent=True)


def _task(use: _Exchange) -> ToolUse:
    status, number = use.take("status"), use.take("taskId")
    subject = " ".join(filter(None, (number and f"#{number}", use.take("subject"))))
    return ToolUse(f"{_CHECKS.get(status, '☐')} {subject}", status.replace("_", " ") or "added", ())


def _plan(use: _Exchange) -> ToolUse:
    plan = use.take("plan") or plain(use.details.get("plan"))
    use.take("planFilePath")
    outcome = "approved" if use.take_output() else ""
    return ToolUse("", outcome, (Panel(Form.MARKDOWN, plan),), is_prominent=True)


def _questions(use: _Exchange) -> ToolUse:
    answers, lines = mapping(use.details.get("answers")), []
    for question in use.take_list("questions"):
        asked = text(question.get("question"))
        answer = plain(answers.get(asked))
        lines.append(f"? {plain(asked)}")
        for option in mappings(question.get("options")):
            label, about = plain(option.get("label")), plain(option.get("description"))
            mark = "◉" if label in (answer, *answer.split(", ")) else "○"
            lines.append(f"  {mark} {label}{' — ' * bool(about)}{about}")
        lines += [f"  → {answer}"] * bool(answer)
    outcome = "answered" if answers and use.take_output() else ""
    return ToolUse("", outcome, (Panel(Form.TEXT, "\n".join(lines)),), is_prominent=True)


def _agent(use: _Exchange) -> ToolUse:
    subject = ": ".join(filter(None, (use.take("subagent_type"), use.take("description"))))
    brief, agent_id = use.take("prompt"), text(use.details.get("agentId"))
    panels = Panel(Form.TEXT, brief), Panel(Form.MARKDOWN, use.take_output())
    outcome = text(use.details.get("status")).replace("async_launched", "in the background")
    return ToolUse(subject, outcome, panels, agent_id=agent_id, brief=brief)


def _web(use: _Exchange) -> ToolUse:
    subject, page = use.take("url", "query"), use.take_output()
    return ToolUse(subject, page and _lines(page), (Panel(Form.MARKDOWN, page),))


def _any(use: _Exchange) -> ToolUse:
    telling = (plain(use.inputs.get(key)) for key in _TELLING)
    # Any other input goes with its name, by which a secret is known.
    named = (f"{key}: {value}" for key in use.inputs if (value := plain(use.inputs[key])))
    subject = next(filter(None, telling), "") or next(named, "")
    return ToolUse(subject, "", ())


_FORMS: dict[str, Callable[[_Exchange], ToolUse]] = {
    "Bash": _bash,
    "PowerShell": _bash,
    "Read": _read,
    "Write": _write,
    "Edit": _edit,
    "MultiEdit": _edit,
    "TodoWrite": _todos,
    "TaskCreate": _task,
    "TaskUpdate": _task,
    "ExitPlanMode": _plan,
    "AskUserQuestion": _questions,
    "Task": _agent,
    "Agent": _agent,
    "WebFetch": _web,
    "WebSearch": _web,
}


def tool_name(name: str) -> str:
    """`mcp__server__tool` reads as `server: tool`."""
    return name.removeprefix("mcp__").replace("__", ": ", 1) if name.startswith("mcp__") else name


def spill_name(result: Part) -> str:
    """The last part of the path that a stub gives. The rest of that path is never used."""
    stub = re.match(r"\s*<persisted-output>[^\n]*\n?[^\n]*?saved to: ([^\n]+)", result.text[:5000])
    path = stub[1] if stub else text(mapping(result.data).get("persistedOutputPath"))
    return re.split(r"[/\\]", path.strip())[-1]


def describe(call: Part, result: Part | None) -> ToolUse:
    exchange = _Exchange(call, result)
    use = _FORMS.get(call.label, _any)(exchange)
    output = re.sub(r"</?persisted-output>\n?", "", exchange.output)
    panels = (
        *use.panels,
        Panel(Form.TEXT, plain(fields_text(exchange.inputs)), "fields"),
        Panel(Form.FAILURE if exchange.failed else Form.OUTPUT, output),
    )
    spill = spill_name(result) if result else ""
    if result is None:
        outcome = "no result"
    elif exchange.failed:
        outcome = "declined" if output.startswith(_DECLINED) else FAILED
    else:
        outcome = "long output" if spill else use.outcome or _gist(output or result.text)
    return use._replace(
        outcome=outcome,
        panels=tuple(panel for panel in panels if panel.text and not panel.text.isspace()),
        spill=spill,
    )
