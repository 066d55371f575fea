"""What the store covers, and where it is not in order."""

from collections import defaultdict
from typing import NamedTuple

from claude_tui.index.archives import unclaimed_archives
from claude_tui.index.catalog import Problem, Scope
from claude_tui.index.index import Index
from claude_tui.index.placing import path_in_records
from claude_tui.reports.problems import unread_files
from claude_tui.reports.records import Listing
from claude_tui.store.config import ProjectEntry
from claude_tui.store.layout import PROJECTS, PROMPT_LOG
from claude_tui.store.record_types import DAMAGED


class Coverage(NamedTuple):
    installed: float
    first_transcript: float
    launches: int | None
    session_files: int
    configured: list[tuple[str, ProjectEntry]]
    unknown_folders: list[str]  # that no known path gives
    shared_folders: dict[str, list[str]]  # that several do


def paths_by_folder(index: Index) -> dict[str, list[str]]:
    """For each project folder, the known paths that give its name."""
    found: dict[str, set[str]] = defaultdict(set)
    for transcript in index.catalog.transcripts.values():
        folder = transcript.address.folder
        found[folder].add(path_in_records(transcript.facts, folder))
    return {
        folder: sorted({*found[folder], *index.known_paths.giving(folder)} - {""})
        for folder in index.catalog.tree.folder(PROJECTS).folders
    }


def coverage(index: Index, scope: Scope) -> Coverage:
    catalog, folders = index.catalog, paths_by_folder(index)
    transcripts = [t for t in catalog.transcripts_in(scope) if not t.kept]
    entries = sorted(catalog.config.projects.items())
    if not scope.is_store:
        keys = {scope.project, *(session.project for session in catalog.members(scope))}
        own = {
            name for key in keys & catalog.projects.keys() for name in catalog.projects[key].folders
        }
        entries = [(path, entry) for path, entry in entries if path in keys]
        folders = {name: paths for name, paths in folders.items() if name in own}
    return Coverage(
        catalog.config.installed,
        min((t.facts.started for t in transcripts if t.facts.started), default=0),
        catalog.config.launches,
        sum(transcript.address.is_main for transcript in transcripts),
        entries,
        [name for name, paths in folders.items() if not paths],
        {name: paths for name, paths in folders.items() if len(paths) > 1},
    )


def archive_problems(index: Index) -> list[Problem]:
    """The archives that belong to no store, whose sessions are therefore shown nowhere."""
    if index.store.lone_file:
        return []
    why = (
        "An archive whose store is gone or has moved. Open that store where it is now. If it is "
        f"this one, move the archive's contents into {index.archive}"
    )
    return [Problem(str(path), why) for path in unclaimed_archives(index.store, index.own)]


def faults(index: Index, scope: Scope) -> list[Problem]:
    """Folders from no known path, damaged lines, what cannot be read, and stray archives."""
    unknown = coverage(index, scope).unknown_folders
    found = [Problem(f"{PROJECTS}/{name}", "No known path gives this folder") for name in unknown]
    unread = unread_files(index, scope)
    unread_paths = {problem.path for problem in unread}  # one cause says more than every line
    lines = Listing(index, scope, DAMAGED)
    damaged = [
        f"{line.transcript.path}:{line.line}"
        for line in lines
        if line.transcript.path not in unread_paths
    ]
    if scope.is_store:
        damaged += (f"{PROMPT_LOG}:{line}" for line in index.prompt_log().damaged_lines)
    return [
        *found,
        *(Problem(place, "Damaged line") for place in damaged),
        *unread,
        *(archive_problems(index) if scope.is_store else ()),
    ]
