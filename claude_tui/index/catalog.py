"""The store's projects and sessions at one moment."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from claude_tui.clock import DAY
from claude_tui.errors import Refusal
from claude_tui.index.placing import path_in_records
from claude_tui.index.transcript import Transcript
from claude_tui.store.config import Config
from claude_tui.store.desktop import Countdown
from claude_tui.store.facts import Facts
from claude_tui.store.holdings import Holding, holdings
from claude_tui.store.layout import EARLIER_COPY
from claude_tui.store.prompt_log import LoggedPrompt
from claude_tui.store.settings import Policy
from claude_tui.store.status_files import StatusFile
from claude_tui.store.tree import EMPTY, Folder

T = TypeVar("T")
SOON_DAYS = 7
_LIVE_SECONDS = 60


class Scope(NamedTuple):
    """The whole store, a project, a session, or one further transcript of a session."""

    project: str = ""
    session: str = ""
    transcript: str = ""  # its name within the project's folder, or its id if that is taken

    @property
    def is_store(self) -> bool:
        return not (self.project or self.session)


class Session(NamedTuple):
    """A session, or a stray: transcripts that hold no conversation or whose parent is gone."""

    id: str
    project: str  # the key of a Project
    is_verified: bool  # the project's path gives the name of the session's folder
    names_its_path: bool  # and that path is from its own records
    is_stray: bool
    transcripts: Sequence[Transcript]  # the main one first
    updated: float
    records: int
    bytes: int  # in the store, or in the archive once it is swept
    store_bytes: int
    folder_bytes: Sequence[tuple[str, int]]  # the part that lies in project folders
    has_kept_copy: bool
    unkept: Sequence[str]  # if it has one, its files that hold something which the archive lacks
    plans: Sequence[str]  # the slugs whose plans count toward it
    namesakes: frozenset[int]  # the transcripts that have the name of an earlier one

    @property
    def main(self) -> Transcript:
        return self.transcripts[0]

    @property
    def facts(self) -> Facts:
        return self.transcripts[0].facts

    @property
    def is_swept(self) -> bool:
        return self.transcripts[0].kept

    @property
    def is_kept(self) -> bool:
        """The archive holds all of it as it is now."""
        return self.has_kept_copy and not self.unkept

    @property
    def is_kept_in_part(self) -> bool:
        return bool(self.unkept)

    @property
    def slugs(self) -> set[str]:
        return {slug for transcript in self.transcripts for slug in transcript.facts.slugs}

    @property
    def scope(self) -> Scope:
        return Scope(session=self.id)

    def name_of(self, transcript: Transcript) -> str:
        return str(transcript.id) if transcript.id in self.namesakes else transcript.address.name

    def scope_of(self, transcript: Transcript) -> Scope:
        name = "" if transcript.id == self.main.id else self.name_of(transcript)
        return Scope(session=self.id, transcript=name)

    @property
    def stored(self) -> list[Transcript]:
        return [transcript for transcript in self.transcripts if not transcript.kept]

    @property
    def stubs(self) -> list[Transcript]:
        """Bookkeeping that a client wrote under the session's name after the sweep had taken it."""
        if not (self.is_swept and self.facts.messages):
            return []
        return [transcript for transcript in self.stored if transcript.address.is_main]

    def holdings(self, root: Folder) -> Iterator[Holding]:
        """All its files under a root, with the plans that it shares."""
        return holdings(root, self.id, (t.address for t in self.transcripts), sorted(self.slugs))


class Project(NamedTuple):
    key: str  # its path, or a folder's name if no path is known
    has_path: bool
    is_verified: bool
    folders: Sequence[str]
    sessions: Sequence[Session]  # newest first, as are the strays
    strays: Sequence[Session]
    bytes: int
    loose_bytes: int  # memory and other files in its folders that are no session's
    updated: float
    is_gone: bool  # its directory no longer exists
    repository: str  # if it is a worktree

    @property
    def scope(self) -> Scope:
        return Scope(project=self.key)


class Problem(NamedTuple):
    path: str
    reason: str


class Catalog(NamedTuple):
    tree: Folder = EMPTY
    archive: Folder = EMPTY
    projects: Mapping[str, Project] = {}
    sessions: Mapping[str, Session] = {}  # newest first, strays included
    transcripts: Mapping[int, Transcript] = {}
    config: Config = Config()
    status_files: Sequence[StatusFile] = ()
    archived_in: Mapping[str, Sequence[str]] = {}  # the archive's folders for each kept session
    desktop: Mapping[str, Countdown] = {}  # for the desktop app's transcripts, by path
    policy: Policy | None = None  # None until more than the transcripts has been looked at
    memo: dict[object, Any] | None = None

    def derived(self, make: Callable[["Catalog"], T]) -> T:
        """`make(self)`, worked out once for each catalog."""
        memo = {} if self.memo is None else self.memo
        found: T = memo[make] if make in memo else memo.setdefault(make, make(self))
        return found

    @property
    def running(self) -> Mapping[str, Sequence[StatusFile]]:
        """By session, the status files that name it."""
        return self.derived(_status_files_by_session)

    def is_live(self, session: Session, now: float) -> bool:
        """For display. If its process cannot be seen, it has ended after a day without a write."""
        for status in self.running.get(session.id, ()):
            if not status.doubt or max(status.written, session.updated) > now - DAY:
                return True
        return self.is_just_written(session, now)

    def is_just_written(self, session: Session, now: float) -> bool:
        recent = now - _LIVE_SECONDS
        return session.updated > recent and any(
            t.file.mtime > recent and t.facts.ended > recent and not t.kept
            for t in session.transcripts
        )

    def expiry(self, session: Session) -> float | None:
        """From when a sweep may delete its transcript. None if none will, or it is gone."""
        main = session.transcripts[0]
        if main.kept or not self.policy or self.policy.paused:
            return None
        countdown = self.desktop.get(main.path) or Countdown(main.file.mtime)
        return self.policy.eligible(*countdown)

    def is_expiring(self, session: Session, now: float) -> bool:
        expiry = self.expiry(session)
        return expiry is not None and expiry < now + SOON_DAYS * DAY

    def is_at_risk(self, session: Session, now: float) -> bool:
        """Whether a sweep may soon take something that the archive lacks."""
        return not session.is_kept and self.is_expiring(session, now)

    def members(self, scope: Scope) -> list[Session]:
        """The sessions and strays in a scope, newest first."""
        if scope.session:
            return [found] if (found := self.sessions.get(scope.session)) else []
        if scope.project:
            project = self.projects.get(scope.project)
            own = [*project.sessions, *project.strays] if project else []
            return sorted(own, key=lambda session: -session.updated)
        return list(self.sessions.values())

    def sessions_with_a_copy_in(self, project: str) -> list[Session]:
        """The project's members, and the sessions that have since gone on in a copy elsewhere."""
        found = {session.id: session for session in self.members(Scope(project=project))}
        for transcript in self.transcripts.values():
            where = transcript.address
            if where.is_main and path_in_records(transcript.facts, where.folder) == project:
                found.setdefault(transcript.owner, self.sessions[transcript.owner])
        return list(found.values())

    def conversations(self, scope: Scope) -> list[Session]:
        return [session for session in self.members(scope) if not session.is_stray]

    def transcripts_in(self, scope: Scope) -> list[Transcript]:
        sessions = self.members(scope)
        if scope.transcript:
            return [t for s in sessions for t in s.transcripts if s.name_of(t) == scope.transcript]
        return [t for session in sessions for t in session.transcripts]

    def file_ids(self, scope: Scope) -> list[int]:
        return [transcript.id for transcript in self.transcripts_in(scope)]

    def session_of(self, file: int) -> Session | None:
        return self.sessions.get(found.owner) if (found := self.transcripts.get(file)) else None

    def session_logged(self, prompt: LoggedPrompt) -> Session | None:
        """The session of a logged prompt, if its transcript is still there."""
        session = self.sessions.get(prompt.session)
        return session if session and session.main.address.is_main else None

    def kept_folders(self, session: Session) -> list[str]:
        """Where the archive has it, which may be folders that it has since left. The best first."""
        own = session.main.address.folder
        return sorted(self.archived_in.get(session.id, [own]), key=lambda folder: folder != own)

    def kept_holdings(self, session: Session) -> Iterator[Holding]:
        folders = self.kept_folders(session)
        paths = (t.address._replace(folder=name) for name in folders for t in session.transcripts)
        return holdings(self.archive, session.id, paths, sorted(session.slugs))

    def resolve(self, given: str) -> Session:
        """The session with this id, or the only one whose id starts so."""
        if found := self.sessions.get(given):
            return found
        start = given.lower()
        matches = [s for id, s in self.sessions.items() if start and id.lower().startswith(start)]
        matches = [session for session in matches if not session.is_stray] or matches
        if not matches:
            raise Refusal(f"No session's id starts with '{given}'.")
        if len(matches) > 1:
            listed = ", ".join(session.id for session in matches[:4])
            raise Refusal(f"'{given}' starts the ids of {len(matches)} sessions, such as {listed}.")
        return matches[0]

    def listing_problems(self) -> list[Problem]:
        """The folders that could not be listed, and the entries that could not be looked at."""
        return [
            Problem(prefix + name or ".", why)
            for prefix, folder in self.tree.descend()
            for name, why in folder.problems.items()
        ]


def _status_files_by_session(catalog: Catalog) -> dict[str, list[StatusFile]]:
    by_session: dict[str, list[StatusFile]] = {}
    for status in catalog.status_files:
        by_session.setdefault(status.session, []).append(status)
    return by_session


def is_earlier_copy(transcript: Transcript) -> bool:
    return EARLIER_COPY in transcript.address.name
