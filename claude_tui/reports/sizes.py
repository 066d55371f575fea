"""What fills the store, by meaning."""

from collections.abc import Iterator
from typing import NamedTuple

from claude_tui.index import queries
from claude_tui.index.catalog import Catalog, Project, Scope, Session
from claude_tui.index.index import Index
from claude_tui.store.digest import kind_id
from claude_tui.store.holdings import SIDE_FOLDER, SUBAGENT_FILES, Holding
from claude_tui.store.layout import (
    CHECKPOINTS,
    ENTRIES,
    MEMORY,
    PROJECTS,
    SESSION_FILES,
    SESSION_FOLDERS,
    SPILLS,
    SUBAGENTS,
    is_session_id,
    owner_of,
)
from claude_tui.store.record import CHECKPOINT_TYPES
from claude_tui.store.sweep import fate_of_entry
from claude_tui.store.tree import Folder

_IN_SIDE_FOLDER = {SUBAGENTS: SUBAGENT_FILES, SPILLS: "spills"}


class Entry(NamedTuple):
    """A file or folder."""

    path: str
    is_folder: bool
    bytes: int
    files: int
    mtime: float
    note: str = ""
    kept: bool = False  # it lies in the archive

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def swept(self) -> str:
        return fate_of_entry(self.path)


class Share(NamedTuple):
    """All the files of one kind in a scope."""

    kind: str
    bytes: int
    files: int


def entry_at(root: Folder, path: str, note: str = "", kept: bool = False) -> Entry:
    if file := root.file(path):
        return Entry(path, False, file.counted, 1, file.mtime, note, kept)
    folder = root.folder(path)
    return Entry(path, True, folder.bytes, folder.count, folder.mtime, note, kept)


def _children(root: Folder, path: str) -> list[str]:
    folder = root.folder(path)
    return [f"{path}/{name}".lstrip("/") for name in (*folder.folders, *folder.files)]


def largest_first(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: (-entry.bytes, entry.path))


def top_entries(catalog: Catalog) -> list[Entry]:
    paths = _children(catalog.tree, "")
    return largest_first([entry_at(catalog.tree, path, ENTRIES.get(path, "")) for path in paths])


def folder_entries(index: Index, path: str, kept: bool) -> list[Entry]:
    """What is in a folder. A checkpoint's note is the path of the file that it copies."""
    catalog = index.catalog
    root = catalog.archive if kept else catalog.tree
    session = catalog.sessions.get(owner_of(path)) if path.startswith(f"{CHECKPOINTS}/") else None
    names = checkpoint_names(index, session) if session else {}
    paths = _children(root, path)
    return largest_first(
        [entry_at(root, p, names.get(p.rpartition("/")[2], ""), kept) for p in paths]
    )


def checkpoint_names(index: Index, session: Session) -> dict[str, str]:
    kinds, names = {kind_id(kind, "") for kind in CHECKPOINT_TYPES}, dict[str, str]()
    rows = index.rows(session.main)
    for row in (row for row, kind in enumerate(rows.kinds) if kind in kinds):
        names.update(index.record(session.main, rows, row).checkpoint_paths())
    return names


def _split(root: Folder, holding: Holding) -> Iterator[tuple[str, str]]:
    if holding.kind != SIDE_FOLDER:
        yield holding.kind, holding.path
    for path in _children(root, holding.path) if holding.kind == SIDE_FOLDER else ():
        yield _IN_SIDE_FOLDER.get(path.rpartition("/")[2], "other files"), path


def parts_of(catalog: Catalog, scope: Scope) -> list[tuple[str, Entry]]:
    """The files and folders of a project or session, each after its kind."""
    found: dict[tuple[str, bool], tuple[str, Entry]] = {}
    for session in catalog.members(scope):
        kept = session.is_swept and bool(scope.session)
        root = catalog.archive if kept else catalog.tree
        for holding in session.holdings(root):
            for kind, path in _split(root, holding):
                found[path, kept] = kind, entry_at(root, path, kept=kept)
    if project := catalog.projects.get(scope.project):
        for entry in loose_entries(catalog, project):
            found[entry.path, False] = MEMORY if entry.name == MEMORY else "other files", entry
    return list(found.values())


def shares(parts: list[tuple[str, Entry]]) -> list[Share]:
    totals: dict[str, Share] = {}
    for kind, entry in parts:
        _, size, files = totals.get(kind, (kind, 0, 0))
        totals[kind] = Share(kind, size + entry.bytes, files + entry.files)
    return sorted(totals.values(), key=lambda share: -share.bytes)


def _is_unclaimed(catalog: Catalog, path: str) -> bool:
    owner = owner_of(path)
    return owner not in catalog.sessions and not owner.startswith("agent-")


def loose_entries(catalog: Catalog, project: Project) -> list[Entry]:
    """What lies in a project's folders and is no session's."""
    folders = (f"{PROJECTS}/{name}" for name in project.folders if project.loose_bytes)
    paths = (path for folder in folders for path in _children(catalog.tree, folder))
    return [entry_at(catalog.tree, path) for path in paths if _is_unclaimed(catalog, path)]


def orphans(catalog: Catalog) -> list[Entry]:
    """Side files whose session has no transcript any more."""
    tree, found = catalog.tree, []
    present = {id for id, session in catalog.sessions.items() if session.main.address.is_main}
    slugs = {slug for session in catalog.sessions.values() for slug in session.plans}
    projects = (f"{PROJECTS}/{name}" for name in tree.folder(PROJECTS).folders)
    for parent in (*SESSION_FOLDERS, *SESSION_FILES, *projects):
        folder = tree.folder(parent)
        for name in (*folder.folders, *(folder.files if parent in SESSION_FILES else ())):
            owner = owner_of(path := f"{parent}/{name}")
            has_owner = is_session_id(owner) or name.endswith(".md")
            if has_owner and owner not in present and owner not in slugs:
                found.append(entry_at(tree, path))
    return largest_first(found)


def bytes_by_tool(index: Index, scope: Scope) -> list[queries.ToolTotal]:
    """Copies in forks count, because they take room."""
    totals = index.ask(queries.tool_totals, index.catalog.file_ids(scope), 0, once=False)
    return sorted(totals, key=lambda total: -total.bytes)
