"""The small JSON files that lie beside the transcripts."""

import os
from pathlib import Path
from typing import NamedTuple

from claude_tui.store.files import read_sidecar
from claude_tui.store.layout import RUNNING
from claude_tui.store.values import count, name, text

_CLOCK_SLACK = 5  # seconds. A process's start time is only known roughly


class AgentMeta(NamedTuple):
    kind: str
    description: str
    call_id: str


def read_agent_meta(path: str) -> AgentMeta:
    meta = read_sidecar(path)
    return AgentMeta(
        name(meta.get("agentType")), text(meta.get("description")), name(meta.get("toolUseId"))
    )


def running_sessions(root: Path) -> frozenset[str]:
    """The ids of the sessions that a living client holds."""
    try:
        names = [file for file in os.listdir(root / RUNNING) if file.endswith(".json")]
    except OSError:
        return frozenset()
    return frozenset(filter(None, (_held_session(root / RUNNING / file) for file in names)))


def _held_session(path: Path) -> str:
    import psutil

    entry = {} if path.is_symlink() else read_sidecar(path)
    session, pid = name(entry.get("sessionId")), count(entry.get("pid"))
    try:
        process, written = psutil.Process(pid), os.stat(path)
        # The file outlives a killed client, and its number may since have gone to another process.
        is_older = process.create_time() <= max(written.st_mtime, written.st_ctime) + _CLOCK_SLACK
        return session if pid and is_older and process.status() != psutil.STATUS_ZOMBIE else ""
    except psutil.AccessDenied:
        return session
    except (psutil.Error, OSError, OverflowError):
        return ""
