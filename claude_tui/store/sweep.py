"""What the client's sweep removes, and by whose age. Each rule was seen in the real client."""

from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from claude_tui.store.desktop import MARKER, Countdown
from claude_tui.store.layout import CHECKPOINTS, PASTES, PLANS, PROJECTS, SPILLS, SUBAGENTS
from claude_tui.store.settings import Policy
from claude_tui.store.tree import Folder

ANY = ("",)
# The files directly in these folders go by their own age, if their names end so.
_BY_FILE_AGE = {
    PLANS: (".md",),
    PASTES: (".txt",),
    "debug": ANY,
    "backups": ANY,
    "todos": ANY,
    "statsig": ANY,
    "logs": ANY,
    "shell-snapshots": (".sh",),
    "telemetry": (".json",),
    "traces": (".json",),
    "startup-perf": (".txt", ".json"),
    "usage-data": (".html",),
    "usage-data/facets": (".json",),
    "usage-data/session-meta": (".json",),
    "feedback-bundles": (".zip",),
    "feedback/drafts": (".json",),
}
# The folders in these go whole, by the age of the folder.
_BY_FOLDER_AGE = (
    *(CHECKPOINTS, "tasks", "session-env", "uploads", "todos", "statsig", "logs"),
    *("skills/.trash", "plugins/.trash"),
)
_BY_NEWEST_FILE = "dev-mods"
_AT_ANY_AGE = "image-cache"
_BESIDE_TRANSCRIPTS = (".jsonl", ".cast", ".ccr-tip.json")
# What goes from a session's folder by its own age once the transcript is gone.
_ORPHANS = (SUBAGENTS, "workflows", "remote-agents", "custom-title.json")
_PARTLY_SWEPT = (PROJECTS, "skills", "plugins", "feedback")
_ALREADY = 1.0


class Doomed(NamedTuple):
    """A file, or a folder that goes whole, and when its time began to run."""

    since: float
    path: str
    bytes: int
    is_desktop: bool = False

    def eligible(self, policy: Policy) -> float | None:
        return policy.eligible(self.since, self.is_desktop)


def fate_of_entry(name: str) -> str:
    """Whether the sweep takes from a top-level entry: `yes`, `partly` or `no`."""
    if name in _PARTLY_SWEPT:
        return "partly"
    return "yes" if name in (*_BY_FILE_AGE, *_BY_FOLDER_AGE, _BY_NEWEST_FILE, _AT_ANY_AGE) else "no"


def doomed_outside_projects(root: Folder, running: Container[str]) -> Iterator[Doomed]:
    for path, endings in _BY_FILE_AGE.items():
        for name, file in root.folder(path).files.items():
            if name.endswith(endings):
                yield Doomed(file.mtime, f"{path}/{name}", file.counted)
    for path in _BY_FOLDER_AGE:
        for name, folder in root.folder(path).folders.items():
            yield Doomed(folder.mtime, f"{path}/{name}", folder.bytes)
    for name, folder in root.folder(_BY_NEWEST_FILE).folders.items():
        newest = max([folder.mtime, *(file.mtime for _, file in folder.walk())])
        yield Doomed(newest, f"{_BY_NEWEST_FILE}/{name}", folder.bytes)
    for path, file in root.walk(_AT_ANY_AGE):
        if [*path.split("/"), ""][1] not in running:
            yield Doomed(_ALREADY, path, file.counted)


def doomed_in_project(
    name: str, folder: Folder, desktop: Mapping[str, Countdown]
) -> Iterator[Doomed]:
    """For one folder of `projects/`. `desktop` is by the paths of the desktop app's transcripts."""
    prefix = f"{PROJECTS}/{name}/"

    def countdown_of(file_name: str) -> Countdown | None:
        if not (file := folder.files.get(file_name)):
            return None
        return desktop.get(prefix + file_name) or Countdown(file.mtime)

    for file_name, file in folder.files.items():
        if file_name.endswith(MARKER):  # it goes with its transcript, if that is there
            countdown = countdown_of(file_name.replace(MARKER, ".jsonl")) or Countdown(file.mtime)
        elif file_name.endswith(_BESIDE_TRANSCRIPTS) or ".jsonl.superseded-" in file_name:
            countdown = desktop.get(prefix + file_name) or Countdown(file.mtime)
        else:
            continue
        yield Doomed(countdown.since, prefix + file_name, file.counted, countdown.is_desktop)
    for session, side in folder.folders.items():
        parent = countdown_of(f"{session}.jsonl")
        for inner, file in side.walk():
            kind, path = inner.partition("/")[0], f"{prefix}{session}/{inner}"
            if parent and (kind != SPILLS or (parent.since < file.mtime and not parent.is_desktop)):
                yield Doomed(parent.since, path, file.counted, parent.is_desktop)
            elif kind == SPILLS or kind in _ORPHANS:
                yield Doomed(file.mtime, path, file.counted)
