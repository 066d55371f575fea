"""`history.jsonl`: what was typed, logged apart from the transcripts and never swept."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from claude_tui.store.files import open_regular
from claude_tui.store.folder_names import native
from claude_tui.store.layout import PASTES
from claude_tui.store.lines import BUFFER_SIZE, Span, lines_touching
from claude_tui.store.values import Json, mapping, moment, name, text

_SESSION_ID = re.compile(rb'"sessionId": ?"([\w-]+)"')


class Paste(NamedTuple):
    text: str  # a short one is in the log
    file: str  # a long one is in this file of the store


class LoggedPrompt(NamedTuple):
    line: int
    time: float
    project: str
    session: str
    text: str
    pastes: tuple[Paste, ...]


class PromptLog(NamedTuple):
    prompts: tuple[LoggedPrompt, ...] = ()
    damaged_lines: tuple[int, ...] = ()


def _paste(entry: Json) -> Paste:
    stem = text(entry.get("contentHash"))
    file = f"{PASTES}/{stem}.txt" if re.fullmatch(r"\w{1,128}", stem) else ""
    return Paste(text(entry.get("content")) if entry.get("type") != "image" else "", file)


def logged_session_ids(path: Path) -> set[str]:
    """Without decoding the log, which can hold years of prompts. Raises OSError."""
    with open_regular(path, BUFFER_SIZE) as file:
        found = (_SESSION_ID.search(line) for line in file)
        return {match[1].decode() for match in found if match}


def read_prompt_log(path: Path, spans: Iterable[Span] = ((0, 1 << 62),)) -> PromptLog:
    prompts, damaged = [], []
    with open_regular(path, BUFFER_SIZE) as file:
        for line, entry in lines_touching(file, spans):
            if entry is None:
                damaged.append(line + 1)
                continue
            pasted = mapping(entry.get("pastedContents"))
            prompts.append(
                LoggedPrompt(
                    line + 1,
                    moment(entry.get("timestamp")),
                    native(text(entry.get("project"))),
                    name(entry.get("sessionId")),
                    text(entry.get("display")),
                    tuple(_paste(mapping(paste)) for paste in pasted.values()) if pasted else (),
                )
            )
    return PromptLog(tuple(prompts), tuple(damaged))
