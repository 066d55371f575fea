"""The few keys of `.claude.json` that we need. The rest, sign-in included, is dropped unread."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from claude_tui.store.files import parse_object, read_whole
from claude_tui.store.folder_names import native
from claude_tui.store.values import Json, count, mapping, moment, name, number, sequence, text


class ProjectEntry(NamedTuple):
    last_session: str
    last_cost: float | None
    trusted: bool
    allowed_tools: tuple[str, ...]
    mcp_servers: tuple[str, ...]  # names only: their settings hold keys


class Config(NamedTuple):
    launches: int | None = None
    installed: float = 0
    projects: Mapping[str, ProjectEntry] = {}
    problem: str = ""


def _project(entry: Json) -> ProjectEntry:
    return ProjectEntry(
        name(entry.get("lastSessionId")),
        number(entry.get("lastCost")),
        entry.get("hasTrustDialogAccepted") is True,
        tuple(filter(None, map(text, sequence(entry.get("allowedTools"))))),
        tuple(mapping(entry.get("mcpServers"))),
    )


def read_config(path: Path) -> Config:
    """Raises OSError."""
    try:
        config = parse_object(read_whole(path))
    except ValueError as error:
        return Config(problem=f"Not valid JSON: {error}")
    projects = mapping(config.get("projects"))
    return Config(
        count(config.get("numStartups")),
        moment(config.get("firstStartTime")),
        {native(path): _project(mapping(entry)) for path, entry in projects.items()},
    )
