"""Groups transcripts into sessions, redoing only those that changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from claude_tui.index.catalog import Catalog, Session
from claude_tui.index.kept_copies import KeptCopies
from claude_tui.index.placing import KnownPaths, path_in_records
from claude_tui.index.transcript import Transcript
from claude_tui.store.holdings import holdings
from claude_tui.store.layout import PROJECTS, SESSION_FILES, SESSION_FOLDERS, owner_of
from claude_tui.store.tree import Folder, differences

_NONE = frozenset[int]()


class SessionGrouper:
    def __init__(self, kept_copies: KeptCopies) -> None:
        self._kept_copies = kept_copies
        self._last = Catalog()
        self._known: KnownPaths | None = None
        self._built: dict[str, tuple[list[Transcript], Session]] = {}

    def sessions(self, seen: Catalog, known: KnownPaths) -> list[Session]:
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
                and touched.isdisjoint(session.slugs if session.has_kept_copy else slugs)
                and (session.names_its_path or known is self._known)
            ):
                session = _session(seen, id, group, slugs, known)
                if session.has_kept_copy:
                    session = session._replace(unkept=self._unkept(seen, session))
            self._built[id] = group, session
        self._last, self._known = seen, known
        return [session for _, session in self._built.values()]

    def _unkept(self, seen: Catalog, session: Session) -> list[str]:
        stubs = {stub.path for stub in session.stubs}  # they hold no conversation
        paths = [held.path for held in session.holdings(seen.tree) if held.path not in stubs]
        files = (found for path in paths for found in seen.tree.walk(path))
        folders = (found for path in paths for found in seen.tree.folder(path).descend(f"{path}/"))
        unlisted = [path for path, folder in folders if folder.problems]
        missing = self._kept_copies.missing(files, seen.archive, seen.kept_folders(session))
        return [*(path for path, _ in missing), *unlisted]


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


def _rank(transcript: Transcript) -> tuple[bool, bool, bool, float, str]:
    """The main transcript first (the newest, if there are copies), then the rest as they began."""
    is_main = transcript.address.is_main
    order = -transcript.file.mtime if is_main else transcript.facts.started
    is_stub = is_main and not transcript.facts.messages
    return not is_main, is_stub, is_main and transcript.kept, order, transcript.path


def _namesakes(transcripts: list[Transcript]) -> frozenset[int]:
    first = {t.address.name: t.id for t in reversed(transcripts)}
    return frozenset(t.id for t in transcripts if first[t.address.name] != t.id) or _NONE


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
    paths = [transcript.address for transcript in transcripts]
    held = list(holdings(seen.tree, id, paths, slugs))
    store_bytes = sum([holding.bytes for holding in held])
    kept_bytes = sum(h.bytes for h in holdings(seen.archive, id, paths, slugs)) if main.kept else 0
    return Session(
        id=id,
        project=path or next(iter(facts.directories), folder),
        is_verified=bool(path),
        names_its_path=bool(own_path),
        is_stray=is_stray,
        transcripts=transcripts,
        updated=max([transcript.facts.ended for transcript in transcripts]) or main.file.mtime,
        records=sum([transcript.facts.records for transcript in transcripts]),
        bytes=max(store_bytes, kept_bytes),
        store_bytes=store_bytes,
        folder_bytes=[(holding.folder, holding.bytes) for holding in held if holding.folder],
        has_kept_copy=id in seen.archived_in or main.kept,
        unkept=(),
        plans=slugs,
        namesakes=_namesakes(transcripts) if len(group) > 1 else _NONE,
    )
