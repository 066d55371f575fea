"""Groups transcripts into sessions and projects, redoing only the sessions that changed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter

from claude_tui.index.catalog import Catalog, Project, Session
from claude_tui.index.placing import KnownPaths, path_in_records
from claude_tui.index.transcript import Transcript
from claude_tui.store.holdings import holdings
from claude_tui.store.layout import PROJECTS, SESSION_FILES, SESSION_FOLDERS, owner_of
from claude_tui.store.location import Store
from claude_tui.store.tree import Folder, differences
from claude_tui.store.worktrees import repository_of

_NO_FOLDER = f"{PROJECTS}/"  # the project of a transcript that lies directly in it


class Cataloguer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._last = Catalog()
        self._known: KnownPaths | None = None
        self._built: dict[str, tuple[list[Transcript], Session]] = {}
        self._on_disk: dict[str, tuple[bool, str]] = {}

    def forget_directories(self) -> None:
        """Look again at whether each project's directory exists."""
        self._on_disk = {}

    def build(self, seen: Catalog, known: KnownPaths) -> Catalog:
        """`seen` with its sessions and projects filled in."""
        is_same = seen.archive is self._last.archive
        archived_in = self._last.archived_in if is_same else dict(_archived(seen.archive))
        seen = seen._replace(archived_in=archived_in)
        members, self._known = self._members(seen, known), known
        by_folder: dict[str, set[str]] = defaultdict(set)
        for session in members:
            if not session.is_stray:
                by_folder[session.main.address.folder].add(session.project)
        homes = _Homes(by_folder, known)
        members = [
            homes.with_project(session) if session.is_stray else session for session in members
        ]
        members.sort(key=attrgetter("updated", "id"), reverse=True)
        self._last = seen._replace(
            sessions={session.id: session for session in members},
            projects=self._projects(seen.tree, members, homes),
        )
        return self._last

    def _members(self, seen: Catalog, known: KnownPaths) -> list[Session]:
        groups: dict[str, list[Transcript]] = defaultdict(list)
        for transcript in seen.transcripts.values():
            groups[transcript.owner].append(transcript)
        if seen.archive is not self._last.archive:
            self._built = {}
        touched = set(_owners_changed(self._last.tree, seen.tree)) if self._built else set()
        plans = _plans_by_session(seen)
        before, self._built = self._built, {}
        for id, group in groups.items():
            slugs = plans.get(id, ())
            members, session = before.get(id, (None, None))
            if not (
                session
                and members == group
                and session.plans == slugs
                and id not in touched
                and touched.isdisjoint(slugs)
                and (session.names_its_path or known is self._known)
            ):
                session = _session(seen, id, group, slugs, known)
            self._built[id] = group, session
        return [session for _, session in self._built.values()]

    def _projects(
        self, tree: Folder, members: list[Session], homes: "_Homes"
    ) -> dict[str, Project]:
        by_key: dict[str, list[Session]] = defaultdict(list)
        claimed: Counter[str] = Counter()
        for session in members:
            by_key[session.project].append(session)
            for folder, size in session.folder_bytes:
                claimed[folder] += size
        loose: dict[str, dict[str, int]] = defaultdict(dict)
        for name, contents in tree.folder(PROJECTS).folders.items():
            if (size := contents.bytes - claimed[name]) > 0:
                loose[homes.of_folder(name)][name] = size
        return {
            key: self._project(key, by_key.get(key, []), loose.get(key, {}))
            for key in dict.fromkeys((*by_key, *loose))
        }

    def _project(self, key: str, members: list[Session], loose: Mapping[str, int]) -> Project:
        folders = tuple(
            dict.fromkeys([*(s.transcripts[0].address.folder for s in members), *loose])
        )
        has_path = key not in folders and key != _NO_FOLDER
        if has_path and key not in self._on_disk:
            self._on_disk[key] = not self._store.has_directory(key), repository_of(self._store, key)
        is_gone, repository = self._on_disk.get(key, (False, ""))
        sessions = [session for session in members if not session.is_stray]
        named = (
            s.facts.worktree[1] for s in sessions if key in s.transcripts[0].facts.worktree[:1]
        )
        return Project(
            key,
            has_path,
            has_path and (not sessions or any(session.is_verified for session in sessions)),
            folders,
            sessions,
            [session for session in members if session.is_stray],
            sum([session.store_bytes for session in members]) + sum(loose.values()),
            sum(loose.values()),
            members[0].updated if members else 0,
            is_gone,
            repository or next(named, ""),
        )


class _Homes:
    """Where things that are no session go: under their folder's only project, else the folder."""

    def __init__(self, by_folder: Mapping[str, set[str]], known: KnownPaths) -> None:
        self._by_folder, self._known = by_folder, known

    def of_folder(self, folder: str, hint: str = "") -> str:
        keys = self._by_folder.get(folder) or {*self._known.giving(folder), hint} - {""}
        return next(iter(keys)) if len(keys) == 1 else folder or _NO_FOLDER

    def with_project(self, stray: Session) -> Session:
        folder = stray.main.address.folder
        return stray._replace(project=self.of_folder(folder, path_in_records(stray.facts, folder)))


def _archived(archive: Folder) -> Iterator[tuple[str, str]]:
    for name, folder in archive.folder(PROJECTS).folders.items():
        yield from ((file[:-6], name) for file in folder.files if file.endswith(".jsonl"))


def _owners_changed(old: Folder, new: Folder) -> Iterator[str]:
    """The ids and slugs whose files changed."""
    for entry in (PROJECTS, *SESSION_FOLDERS, *SESSION_FILES):
        for path, _ in differences(old.folder(entry), new.folder(entry), f"{entry}/"):
            yield owner_of(path)


def _plans_by_session(seen: Catalog) -> dict[str, tuple[str, ...]]:
    """A plan that forks share counts once, toward the session that began first."""
    first: dict[str, tuple[bool, bool, float, str]] = {}
    for transcript in seen.transcripts.values():
        for slug in transcript.facts.slugs:
            facts = transcript.facts
            claim = transcript.kept, bool(facts.forked_from), facts.started, transcript.owner
            first[slug] = min(first.get(slug, claim), claim)
    plans: dict[str, tuple[str, ...]] = {}
    for slug, claim in first.items():
        plans[claim[-1]] = (*plans.get(claim[-1], ()), slug)
    return plans


def _rank(transcript: Transcript) -> tuple[bool, bool, float, str]:
    """The main transcript first (the newest, if there are copies), then the rest as they began."""
    is_main = transcript.address.is_main
    order = -transcript.file.mtime if is_main else transcript.facts.started
    return not is_main, is_main and not transcript.facts.messages, order, transcript.path


def _session(
    seen: Catalog, id: str, group: list[Transcript], slugs: Sequence[str], known: KnownPaths
) -> Session:
    transcripts = sorted(group, key=_rank) if len(group) > 1 else group
    main = transcripts[0]
    facts, folder = main.facts, main.address.folder
    is_unread = not main.revision and main.file.size > 0
    is_stray = not (main.address.is_main and (facts.messages or is_unread))
    own_path = path_in_records(facts, folder)
    path = own_path or ("" if is_stray else known.of_session(id, folder))
    paths = [transcript.path for transcript in transcripts]
    held = list(holdings(seen.tree, id, paths, slugs))
    store_bytes = sum([holding.bytes for holding in held])
    kept_bytes = sum(h.bytes for h in holdings(seen.archive, id, paths, slugs)) if main.kept else 0
    return Session(
        id,
        path or next(iter(facts.directories), folder),
        bool(path),
        bool(own_path),
        is_stray,
        transcripts,
        max([transcript.facts.ended for transcript in transcripts]) or main.file.mtime,
        sum([transcript.facts.records for transcript in transcripts]),
        max(store_bytes, kept_bytes),
        store_bytes,
        [(holding.folder, holding.bytes) for holding in held if holding.folder],
        id in seen.archived_in,
        slugs,
    )
