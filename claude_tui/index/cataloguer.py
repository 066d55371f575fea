"""Makes the catalog: sessions gathered into projects, redoing only the projects that changed."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from claude_tui.index.catalog import Catalog, Project, Session
from claude_tui.index.grouping import SessionGrouper
from claude_tui.index.kept_copies import KeptCopies
from claude_tui.index.placing import KnownPaths, path_in_records
from claude_tui.store.layout import PROJECTS, owner_of_file
from claude_tui.store.location import Store
from claude_tui.store.tree import Folder
from claude_tui.store.worktrees import repository_of

_NO_FOLDER = f"{PROJECTS}/"  # the project of a transcript that lies directly in it


class _Gathered(NamedTuple):
    """Some sessions of one project, added up."""

    sessions: Sequence[Session] = ()
    folders: Sequence[str] = ()
    claimed: Mapping[str, int] = {}  # their bytes in each project folder
    bytes: int = 0
    is_verified: bool = True
    repository: str = ""


def _gathered(key: str, sessions: list[Session]) -> _Gathered:
    claimed = Counter[str]()
    for session in sessions:
        for folder, size in session.folder_bytes:
            claimed[folder] += size
    worktrees = (session.facts.worktree for session in sessions)
    return _Gathered(
        sessions,
        list(dict.fromkeys(session.main.address.folder for session in sessions)),
        claimed,
        sum(session.store_bytes for session in sessions),
        any(session.is_verified for session in sessions),
        next((worktree[1] for worktree in worktrees if key in worktree[:1]), ""),
    )


def _by_project(sessions: list[Session], before: Mapping[str, _Gathered]) -> dict[str, _Gathered]:
    groups: dict[str, list[Session]] = defaultdict(list)
    for session in sessions:
        groups[session.project].append(session)
    return {
        key: before[key] if key in before and before[key].sessions == own else _gathered(key, own)
        for key, own in groups.items()
    }


class _Homes:
    """Where things that are no session go: under their folder's only project, else the folder."""

    def __init__(self, projects: Mapping[str, _Gathered], known: KnownPaths) -> None:
        self._known, self._by_folder = known, defaultdict[str, set[str]](set)
        for key, gathered in projects.items():
            for folder in gathered.folders:
                self._by_folder[folder].add(key)

    def of_folder(self, folder: str, hint: str = "") -> str:
        keys = self._by_folder.get(folder) or {*self._known.giving(folder), hint} - {""}
        return next(iter(keys)) if len(keys) == 1 else folder or _NO_FOLDER

    def with_project(self, stray: Session) -> Session:
        folder = stray.main.address.folder
        return stray._replace(project=self.of_folder(folder, path_in_records(stray.facts, folder)))


class Cataloguer:
    def __init__(self, store: Store, kept_copies: KeptCopies) -> None:
        self._store, self._grouper = store, SessionGrouper(kept_copies)
        self._last = Catalog()
        self._gathered: dict[str, _Gathered] = {}
        self._on_disk: dict[str, tuple[bool, str]] = {}

    def forget_directories(self) -> None:
        """Look again at whether each project's directory exists."""
        self._on_disk = {}

    def build(self, seen: Catalog, known: KnownPaths) -> Catalog:
        """`seen` with its sessions and projects filled in."""
        is_same = seen.archive is self._last.archive
        seen = seen._replace(
            archived_in=self._last.archived_in if is_same else _archived(seen.archive)
        )
        members = sorted(
            self._grouper.sessions(seen, known), key=attrgetter("updated"), reverse=True
        )
        self._gathered = _by_project([s for s in members if not s.is_stray], self._gathered)
        homes = _Homes(self._gathered, known)
        sessions = {s.id: homes.with_project(s) if s.is_stray else s for s in members}
        strays = _by_project([s for s in sessions.values() if s.is_stray], {})
        loose = _loose_bytes(seen.tree, [*self._gathered.values(), *strays.values()], homes)
        projects = {
            key: self._project(key, strays.get(key, _Gathered()), loose.get(key, {}))
            for key in dict.fromkeys((*self._gathered, *strays, *loose))
        }
        self._last = seen._replace(sessions=sessions, projects=projects)
        return self._last

    def _project(self, key: str, strays: _Gathered, loose: Mapping[str, int]) -> Project:
        own = self._gathered.get(key, _Gathered())
        folders = tuple(dict.fromkeys((*own.folders, *strays.folders, *loose)))
        has_path = key not in folders and key != _NO_FOLDER
        if has_path and key not in self._on_disk:
            self._on_disk[key] = not self._store.has_directory(key), repository_of(self._store, key)
        is_gone, repository = self._on_disk.get(key, (False, ""))
        return Project(
            key,
            has_path,
            has_path and own.is_verified,
            folders,
            own.sessions,
            strays.sessions,
            own.bytes + strays.bytes + sum(loose.values()),
            sum(loose.values()),
            max(
                (session.updated for session in (*own.sessions[:1], *strays.sessions[:1])),
                default=0,
            ),
            is_gone,
            repository or own.repository,
        )


def _loose_bytes(tree: Folder, groups: list[_Gathered], homes: _Homes) -> dict[str, dict[str, int]]:
    """What is no session's, by project and folder."""
    claimed = Counter[str]()
    for group in groups:
        claimed.update(group.claimed)
    loose: dict[str, dict[str, int]] = defaultdict(dict)
    for name, contents in tree.folder(PROJECTS).folders.items():
        if (size := contents.bytes - claimed[name]) > 0:
            loose[homes.of_folder(name)][name] = size
    return loose


def _archived(archive: Folder) -> dict[str, list[str]]:
    """The folders of each session, that of its newest transcript first."""
    transcripts = [
        (-file.mtime, owner_of_file(file_name), name)
        for name, folder in archive.folder(PROJECTS).folders.items()
        for file_name, file in folder.files.items()
        if file_name.endswith(".jsonl")
    ]
    folders: dict[str, list[str]] = {}
    for _, session, name in sorted(transcripts):
        if name not in folders.setdefault(session, []):
            folders[session].append(name)
    return folders
