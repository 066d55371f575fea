"""The files and folders that make up one session, which lie in many places."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from claude_tui.store.layout import (
    DEBUG,
    MEMORY,
    PLANS,
    PROJECTS,
    SESSION_FOLDERS,
    TODOS,
    Address,
    meta_path,
)
from claude_tui.store.tree import EMPTY, Folder

TRANSCRIPT, SUBAGENT_FILES, SIDE_FOLDER, PLAN_FILES = "transcript", "subagents", "folder", "plans"


class Holding(NamedTuple):
    kind: str
    path: str  # a file, or a folder that is the session's alone
    bytes: int
    folder: str = ""  # the project folder that it lies in, if any


def holdings(
    root: Folder, session: str, transcripts: Iterable[Address], slugs: Iterable[str]
) -> Iterator[Holding]:
    """Each is found by name in the tree, so none can lie outside it."""
    projects = root.folders.get(PROJECTS, EMPTY)
    seen: set[str] = set()
    for where in transcripts:
        folder, name = where
        if folder and folder not in seen:
            seen.add(folder)
            yield from _in_project_folder(projects.folders.get(folder, EMPTY), folder, session)
        is_named = name == f"{session}.jsonl" or where.owner == session
        if not (folder and is_named) or (session == MEMORY and "/" in name):
            for stray in (where.path, meta_path(where.path)):
                if file := root.file(stray):
                    yield Holding(SUBAGENT_FILES, stray, file.counted, folder)
    for entry, kind in SESSION_FOLDERS.items():
        if entry in root.folders and (side := root.folders[entry].folders.get(session)):
            yield Holding(kind, f"{entry}/{session}", side.bytes)
    if log := root.folders.get(DEBUG, EMPTY).files.get(f"{session}.txt"):
        yield Holding("debug log", f"{DEBUG}/{session}.txt", log.counted)
    for entry, kind, owners in ((TODOS, "tasks", (session,)), (PLANS, PLAN_FILES, slugs)):
        if flat := root.folders.get(entry):
            for name in (name for owner in owners for name in flat.names_owned_by(owner)):
                yield Holding(kind, f"{entry}/{name}", flat.files[name].counted)


def _in_project_folder(folder: Folder, name: str, session: str) -> Iterator[Holding]:
    for file in folder.names_owned_by(session):
        kind = TRANSCRIPT if file == f"{session}.jsonl" else "set-aside copies"
        yield Holding(kind, f"{PROJECTS}/{name}/{file}", folder.files[file].counted, name)
    if session != MEMORY and (side := folder.folders.get(session)):
        yield Holding(SIDE_FOLDER, f"{PROJECTS}/{name}/{session}", side.bytes, name)
