"""A record's visible text: the one source for both the transcript and search.

A part's text is made of pieces of the record's strings, without colour codes, and joined only by
line breaks or by the one space before a command's arguments. Search relies on that to find it in
the raw bytes. Our own words go in the label.
"""

import re
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import NamedTuple

from claude_tui.store.record_types import is_known, kind_of
from claude_tui.store.values import (
    Json,
    count,
    fields_text,
    mapping,
    mappings,
    name,
    plain,
    sequence,
    text,
    values_text,
)


class Role(StrEnum):
    PROMPT = "prompt"
    BRIEF = "brief"  # what a subagent was asked to do
    REPLY = "reply"
    THINKING = "thinking"
    COMMAND = "command"
    SHELL = "shell"
    OUTPUT = "output"  # of a command or the shell
    CALL = "tool call"
    RESULT = "tool result"
    IMAGE = "image"
    INTERRUPT = "interrupt"
    ERROR = "error"
    HOOK = "hook"
    MODE = "mode"
    COMPACTION = "compaction"
    NOTICE = "notice"
    TITLE = "title"
    UNKNOWN = "unknown"


class Part(NamedTuple):
    role: Role
    text: str = ""
    label: str = ""  # for a call, the tool; for a mode, the mode
    failed: bool = False
    call_id: str = ""
    data: object = None  # a call's input, or a result's details: for this layer's eyes only

    @property
    def readable(self) -> str:
        """The text with the keys that say what its values are."""
        if self.role in (Role.CALL, Role.UNKNOWN):
            return f"{self.label}\n{plain(fields_text(self.data))}"
        return self.text


CALL_BLOCKS = ("tool_use", "server_tool_use", "mcp_tool_use")
ENVELOPE = frozenset(
    {"type", "subtype", "uuid", "parentUuid", "isSidechain", "timestamp", "userType", "entrypoint"}
    | {"cwd", "sessionId", "session_id", "version", "gitBranch", "slug", "agentId", "forkedFrom"}
)
AFTER_COMMAND, BEFORE_ARGUMENTS = "</command-", "<command-args>"  # around that one space
_HIDDEN_TAGS = ("system-reminder", "local-command-caveat", "ide_opened_file", "ide_selection")


def visible_parts(record: Json) -> list[Part]:
    """What a person would see of a record. Bookkeeping has no parts."""
    kind, subtype = kind_of(record)
    if reader := _READERS.get((kind, subtype)) or _READERS.get((kind, None)):
        return list(reader(record))
    if kind == "attachment" and subtype.startswith("hook_"):
        return [_hook(mapping(record["attachment"]), subtype)]
    if is_known(kind, subtype):
        return []
    body = {key: value for key, value in record.items() if key not in ENVELOPE}
    return [_unknown(f"{kind}/{subtype}" if subtype else kind, body)]


def blocks_of(content: object) -> list[Json]:
    if type(content) is str:
        return [{"type": "text", "text": content}]
    items = [content] if type(content) is dict else sequence(content)
    return [item if type(item) is dict else {"type": "text", "text": item} for item in items]


def _content(record: Json) -> list[Json]:
    message = record.get("message")
    return blocks_of(message.get("content") if type(message) is dict else message)


def _unknown(label: str, body: Json) -> Part:
    return Part(Role.UNKNOWN, plain(values_text(body)), label, data=body)


def _within(source: str, tag: str) -> str:
    return source.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def _tagged(source: str, tag: str) -> str:
    return _within(source, tag).strip("\n")


def _unwrapped(source: str) -> str:
    """Without the context that the client puts before and after what was typed."""
    start, end = 0, len(source := source.strip())
    while tag := next((t for t in _HIDDEN_TAGS if source.startswith(f"<{t}>", start)), None):
        if (close := source.find(f"</{tag}>", start)) < 0:
            break
        start = close + len(f"</{tag}>")
        while source[start : start + 1].isspace():
            start += 1
    while source.endswith("</system-reminder>", start, end):
        if (opening := source.rfind("\n<system-reminder>", start, end)) < 0:
            break
        end = opening
        while source[end - 1].isspace():
            end -= 1
    return source[start:end]


def _typed(source: str, role: Role, label: str = "") -> Iterator[Part]:
    """Text in the user's name, which is often the client's."""
    body = _unwrapped(source)
    if body.startswith(("<command-name>", "<command-message>", BEFORE_ARGUMENTS)):
        command = _within(body, "command-name") or _within(body, "command-message")
        yield Part(Role.COMMAND, f"{command} {_within(body, 'command-args')}".strip())
    elif body.startswith("<bash-input>"):
        yield Part(Role.SHELL, _tagged(body, "bash-input"))
    elif wrapper := re.match(r"<(local-command|bash)-std(?:out|err)>", body):
        for stream in ("stdout", "stderr"):
            if (output := _tagged(body, f"{wrapper[1]}-{stream}")).strip():
                yield Part(Role.OUTPUT, output, failed=stream == "stderr")
    elif body.startswith("<task-notification>"):
        status = _tagged(body, "status")
        news = f"{_tagged(body, 'summary')}\n{_tagged(body, 'result')}".strip()
        yield Part(Role.NOTICE, news, f"Background task {status[:40]}".strip(), status == "failed")
    elif body.startswith("[Request interrupted by user"):
        yield Part(Role.INTERRUPT, body.strip("[]"))
    elif body.startswith("<teammate-message"):
        yield Part(Role.NOTICE, body, "Teammate")
    elif body:
        yield Part(
            role, re.sub(r"(?m)^</?pasted_content[^>\n]{0,80}>$\n?", "", body).strip(), label
        )


def _media(block: Json) -> Part:
    source = mapping(block.get("source"))
    kind = name(source.get("media_type")) or name(block.get("type"))
    return Part(Role.IMAGE, label=kind, data=len(text(source.get("data"))) * 3 // 4)


def _result(block: Json, details: object) -> Iterator[Part]:
    inner = blocks_of(block.get("content"))
    media = [item for item in inner if item.get("type") in ("image", "document")]
    pieces = (
        text(item["text"]) if "text" in item else values_text({**item, "type": None})
        for item in inner
        if item not in media
    )
    body = "\n".join(pieces).removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    if body.rstrip().endswith("</system-reminder>"):
        body = body[: max(body.rfind("<system-reminder>"), 0)].rstrip() or body
    call_id = name(block.get("tool_use_id"))
    yield Part(Role.RESULT, plain(body), "", block.get("is_error") is True, call_id, details)
    yield from (_media(item)._replace(call_id=call_id) for item in media)


def _other_block(block: Json, record: Json) -> Iterator[Part]:
    kind = name(block.get("type"))
    if kind.endswith("tool_result"):
        yield from _result(block, record.get("toolUseResult"))
    elif kind in ("image", "document"):
        yield _media(block)
    elif kind != "redacted_thinking":
        yield _unknown(f"{kind or 'untyped'} block", {**block, "type": None})


def _from_user(record: Json, blocks: list[Json], origin: object, label: str) -> Iterator[Part]:
    role = Role.BRIEF if record.get("isSidechain") is True else Role.PROMPT
    if (sender := name(mapping(origin).get("kind"))) not in ("", "human") and role is Role.PROMPT:
        role, label = Role.NOTICE, sender
    for block in blocks:
        if block.get("type") != "text":
            yield from _other_block(block, record)
        elif record.get("isCompactSummary") is True:
            yield Part(Role.NOTICE, plain(block.get("text")), "Summary carried over")
        elif record.get("isMeta") is not True:
            yield from _typed(plain(block.get("text")), role, label)


def _user(record: Json) -> Iterator[Part]:
    return _from_user(record, _content(record), record.get("origin"), "")


def _queued(record: Json) -> Iterator[Part]:
    queued = record["attachment"]
    is_typed = queued.get("commandMode", "prompt") == "prompt" and queued.get("isMeta") is not True
    origin = queued.get("origin") if is_typed else {"kind": "Notification"}
    return _from_user(record, blocks_of(queued.get("prompt")), origin, "queued")


def _assistant(record: Json) -> Iterator[Part]:
    for block in _content(record):
        kind = block.get("type")
        if kind in ("text", "thinking"):
            if not (body := plain(block.get(kind)).strip("\n")) or body.isspace():
                continue
            if record.get("isApiErrorMessage") is True:
                yield Part(Role.ERROR, body, failed=True)
            else:
                yield Part(Role.REPLY if kind == "text" else Role.THINKING, body)
        elif kind in CALL_BLOCKS:
            tool, given = name(block.get("name")), block.get("input")
            body = f"{tool}\n{plain(values_text(given))}"
            yield Part(Role.CALL, body, tool, call_id=name(block.get("id")), data=given)
        else:
            yield from _other_block(block, record)


def _hook(hook: Json, outcome: str) -> Part:
    said = (hook.get(key) for key in ("content", "stderr", "blockingError", "decision"))
    body = "\n".join(filter(None, (plain(values_text(value)).strip() for value in said)))
    return Part(Role.HOOK, body, f"{name(hook.get('hookName'))} hook".strip(), "error" in outcome)


def _stop_hooks(record: Json) -> Iterator[Part]:
    errors = values_text(record.get("hookErrors"))
    commands = "\n".join(text(info.get("command")) for info in mappings(record.get("hookInfos")))
    yield Part(Role.HOOK, plain(errors or commands), "Stop hooks ran", bool(errors))


def _retry(record: Json) -> Iterator[Part]:
    error = mapping(record.get("error"))
    cause = mapping(mapping(error.get("error")).get("error")) or error
    label = f"API error {count(error.get('status')) or ''}".strip()
    label += f", retry {count(record.get('retryAttempt'))}"
    yield Part(Role.ERROR, plain(cause.get("message")), label, failed=True)


def _compaction(record: Json) -> Iterator[Part]:
    about = mapping(record.get("compactMetadata"))
    before = count(about.get("preTokens"))
    notes = filter(None, (name(about.get("trigger")), f"{before:,} tokens" if before else ""))
    yield Part(Role.COMPACTION, label=" · ".join(("Context compacted", *notes)))


def _attached_file(record: Json) -> Iterator[Part]:
    file = record["attachment"]
    content = plain(mapping(mapping(file.get("content")).get("file")).get("content"))
    path = text(file.get("displayPath")) or text(file.get("filename"))
    yield Part(Role.NOTICE, f"{path}\n{content}".strip(), "Attached")


_Reader = Callable[[Json], Iterator[Part]]


def _field(role: Role, key: str, label: str = "") -> _Reader:
    def read(record: Json) -> Iterator[Part]:
        body = plain((mapping(record.get("attachment")) or record).get(key)).strip()
        if body:
            yield Part(role, body, label, record.get("level") == "error")

    return read


def _mode(mode: str) -> _Reader:
    return lambda record: iter([Part(Role.MODE, label=name(record.get("permissionMode")) or mode)])


# Keyed by (type, subtype), where None is any subtype. Other known kinds are bookkeeping.
_READERS: dict[tuple[str, str | None], _Reader] = {
    ("user", None): _user,
    ("assistant", None): _assistant,
    ("custom-title", None): _field(Role.TITLE, "customTitle"),
    ("ai-title", None): _field(Role.TITLE, "aiTitle"),
    ("summary", None): _field(Role.TITLE, "summary"),
    ("relocated", None): _field(Role.NOTICE, "relocatedCwd", "Moved to"),
    ("permission-mode", None): _mode("default"),
    ("system", ""): _field(Role.HOOK, "content", "Hook"),
    ("system", "local_command"): lambda record: _typed(plain(record.get("content")), Role.OUTPUT),
    ("system", "compact_boundary"): _compaction,
    ("system", "api_error"): _retry,
    ("system", "stop_hook_summary"): _stop_hooks,
    ("system", "away_summary"): _field(Role.NOTICE, "content", "Recap"),
    ("system", "informational"): _field(Role.NOTICE, "content", "Notice"),
    ("system", "model_refusal_fallback"): _field(Role.NOTICE, "content", "Notice"),
    ("attachment", "queued_command"): _queued,
    ("attachment", "file"): _attached_file,
    ("attachment", "goal_status"): _field(Role.NOTICE, "condition", "Goal"),
    ("attachment", "plan_mode"): _mode("plan"),
    ("attachment", "plan_mode_exit"): _mode(""),
    ("attachment", "auto_mode"): _mode("auto"),
}
