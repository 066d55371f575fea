"""What each path in a store is, and whose it is. Paths are relative, with forward slashes."""

import re
from typing import NamedTuple

PROJECTS, PROMPT_LOG, PLANS, PASTES = "projects", "history.jsonl", "plans", "paste-cache"
CHECKPOINTS, RUNNING, LAST_SWEEP = "file-history", "sessions", ".last-cleanup"
SPILLS, SUBAGENTS, MEMORY, DEBUG, TODOS = "tool-results", "subagents", "memory", "debug", "todos"
# Marks a copy that is still being written. It is never taken for the file itself.
PARTIAL = ".claude-tui-partial"
# Marks a kept file that a later, different one took the name of.
EARLIER_COPY = ".kept-"

ENTRIES = {
    PROJECTS: "Transcripts, spilled output and memory",
    CHECKPOINTS: "Checkpoints: files as they were before edits",
    PROMPT_LOG: "The prompt log",
    PLANS: "Plans written in plan mode",
    PASTES: "Long pastes",
    RUNNING: "One file for each running client",
    LAST_SWEEP: "When the last sweep ran",
    "tasks": "Task lists",
    TODOS: "To-do lists of older clients",
    DEBUG: "Debug logs",
    "session-env": "Environment set by hooks",
    "shell-snapshots": "Shell state at each launch",
    "image-cache": "Pasted images",
    "uploads": "Uploaded files",
    "dev-mods": "Session extensions",
    "backups": "Copies of .claude.json",
    "usage-data": "Reports of /insights",
    "feedback": "Feedback drafts",
    "feedback-bundles": "Feedback that was sent",
    "telemetry": "Unsent telemetry",
    "traces": "Performance traces",
    "startup-perf": "Start-up timings",
    "statsig": "Feature flags of older clients",
    "logs": "Logs of older clients",
    "cache": "Release notes and other caches",
    "stats-cache.json": "Totals for /stats",
    "remote-settings.json": "Your organisation's settings",
    "policy-limits.json": "Your organisation's limits",
    ".credentials.json": "Your login. Never opened here",
    ".claude.json": "The client's state and project list",
    "settings.json": "Your settings",
    "settings.local.json": "Settings for launches in the home folder",
    "keybindings.json": "Your key bindings",
    "CLAUDE.md": "Your instructions for every project",
    "rules": "Your rules",
    "skills": "Your skills",
    "commands": "Your slash commands",
    "agents": "Your agents",
    "output-styles": "Your output styles",
    "plugins": "Installed plugins",
    "agent-memory": "Memory of agents",
    "teams": "Agent teams",
    "ide": "Connections to editors",
    "jobs": "Background jobs",
    "daemon": "State of the background service",
    "state": "State of the client",
    "rm-guard": "State of the guard on deletions",
}

# Entries that hold a folder named by session id, and what that folder is.
SESSION_FOLDERS = {
    CHECKPOINTS: "checkpoints",
    "tasks": "tasks",
    "session-env": "environment",
    "image-cache": "images",
    "uploads": "uploads",
    "dev-mods": "extensions",
}
# Entries that hold files whose names begin with a session id (for plans, a session's slug).
SESSION_FILES = (DEBUG, TODOS, PLANS)

_OTHER_LOGINS = (".config.json", "hfi-auth.json")  # an older config, and another login
# What the systems call the trash that they make at the top of a mounted file system.
_TRASH = re.compile(r"(?:^|/)(?:\.Trash(?:es|-\d+)?|\$RECYCLE\.BIN)(?:/|$)")
_SESSION_ID = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


class Address(NamedTuple):
    """A path under `projects/`, taken apart."""

    folder: str
    name: str  # the rest. It stays the same when the session moves to another folder

    @property
    def path(self) -> str:
        return "/".join(filter(None, (PROJECTS, *self)))

    @property
    def is_main(self) -> bool:
        is_beside = self.name.startswith("agent-") or EARLIER_COPY in self.name
        return bool(self.folder) and "/" not in self.name and not is_beside

    @property
    def is_flat_agent(self) -> bool:
        return self.name.startswith("agent-") and "/" not in self.name

    @property
    def agent_id(self) -> str:
        stem = self.name.rpartition("/")[2].removesuffix(".jsonl")
        return stem.removeprefix("agent-") if stem.startswith("agent-") else ""

    @property
    def owner(self) -> str:
        """The session that the path names. A flat agent's parent is only in its records."""
        head, is_nested, _ = self.name.partition("/")
        return head if is_nested else owner_of_file(head)


def address(path: str) -> Address:
    folder, slash, name = path.partition("/")[2].partition("/")
    return Address(folder, name) if slash else Address("", folder)


def owner_of_file(name: str) -> str:
    """The session id or slug that a file's name begins with."""
    if _SESSION_ID.match(name) and name[36:37] == ".":
        return name[:36]
    marks = (EARLIER_COPY, ".orphaned-", ".jsonl", "-agent-", ".meta.json")
    ends = [name.index(mark, 1) for mark in marks if mark in name[1:]]
    return name[: min(ends)] if ends else name.removesuffix(".md")


def owner_of(path: str) -> str:
    """The session id or slug that any path of the store names, if it names one."""
    entry, _, rest = path.partition("/")
    if entry == PROJECTS:
        return address(path).owner
    if entry in SESSION_FOLDERS:
        return rest.partition("/")[0]
    return owner_of_file(rest) if entry in SESSION_FILES else ""


def lineage(path: str) -> list[str]:
    """A path and each folder above it."""
    names = path.split("/")
    return ["/".join(names[:depth]) for depth in range(len(names), 0, -1)]


def is_transcript_name(name: str) -> bool:
    return name.endswith(".jsonl") and name != "journal.jsonl" and ".orphaned-" not in name


def stub_name(path: str) -> str:
    """Where a transcript is kept if its own name is held by one with more of the conversation."""
    return f"{path.removesuffix('.jsonl')}{EARLIER_COPY}stub.jsonl"


def is_in_trash(path: str) -> bool:
    return _TRASH.search(path) is not None


def is_transcript(path: str) -> bool:
    is_named_so = is_transcript_name(path.rpartition("/")[2])
    return is_named_so and path.startswith(f"{PROJECTS}/") and not is_in_trash(path)


def is_session_id(text: str) -> bool:
    return _SESSION_ID.fullmatch(text) is not None


def is_off_limits(path: str) -> bool:
    """Files that are never opened: logins, keys, and the config with its copies."""
    name = path.rpartition("/")[2]
    is_key = path.startswith(f"{RUNNING}/") and not name.endswith(".json")
    return is_key or name.startswith((".credentials.json", ".claude.json", *_OTHER_LOGINS))


def meta_path(transcript_path: str) -> str:
    return transcript_path.removesuffix(".jsonl") + ".meta.json"
