"""Scans the prompt log, which is never swept and can hold years of prompts."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from claude_tui.index.index import Index
from claude_tui.search.scanner import Scanner, Target
from claude_tui.store.layout import PASTES, PROMPT_LOG
from claude_tui.store.lines import Span
from claude_tui.store.prompt_log import PromptLog, read_prompt_log


def _spans(scanner: Scanner, path: Path, is_json: bool) -> Iterator[Span]:
    size = path.stat().st_size
    return scanner.spans(Target(str(path), size, is_json), 0, size)


def log_worth_reading(index: Index, scanners: Sequence[Scanner]) -> PromptLog:
    """The lines that may hold the rarest term. All of them if a paste may, or cannot be read."""
    if scanners and not index.store.lone_file:
        log, folder = index.store.root / PROMPT_LOG, index.store.root / PASTES
        with suppress(OSError):
            files = list(os.scandir(folder)) if folder.is_dir() else []
            pastes = (Path(file) for file in files if file.is_file(follow_symlinks=False))
            if not any(any(_spans(scanners[0], paste, False)) for paste in pastes):
                return read_prompt_log(log, _spans(scanners[0], log, True))
    return index.prompt_log()
