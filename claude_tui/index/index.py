"""The one door to a store for the layers above."""

import os
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Concatenate, Generic, ParamSpec, TypeVar

from claude_tui.clock import Clock
from claude_tui.errors import reason
from claude_tui.index import queries, reader
from claude_tui.index.catalog import Catalog, Scope, Session
from claude_tui.index.cataloguer import Cataloguer
from claude_tui.index.database import Database, is_damage
from claude_tui.index.disk import Disk
from claude_tui.index.placing import KnownPaths
from claude_tui.index.rows import Rows
from claude_tui.index.sync import Sync
from claude_tui.index.titles import Titles
from claude_tui.index.transcript import Stamp, Transcript
from claude_tui.own_folders import OwnFolders
from claude_tui.progress import Progress, unwatched
from claude_tui.store.config import Config, read_config
from claude_tui.store.digest import BROKEN
from claude_tui.store.files import open_regular, read_side_file
from claude_tui.store.layout import PROJECTS, PROMPT_LOG
from claude_tui.store.location import Store
from claude_tui.store.prompt_log import LoggedPrompt, PromptLog, read_prompt_log
from claude_tui.store.record import Record
from claude_tui.store.settings import Policy, read_policy
from claude_tui.store.sidecars import running_sessions

T = TypeVar("T")
P = ParamSpec("P")


class _Watched(Generic[T]):
    """What was read from a file, read again when the file has changed."""

    def __init__(self, read: Callable[[Path], T], missing: T) -> None:
        self._read, self._missing = read, missing
        self._known: tuple[object, T] = None, missing

    def of(self, path: Path) -> T:
        try:
            if self._known[0] != (stamp := Stamp.of(os.stat(path))):
                self._known = stamp, self._read(path)
        except OSError:
            self._known = None, self._missing
        return self._known[1]


class Index:
    """Any thread may ask questions. The answers come from `catalog`, which is replaced whole."""

    def __init__(self, store: Store, own: OwnFolders, clock: Clock) -> None:
        self.store, self.own, self.clock = store, own, clock
        self.archive = own.archive(store.key)
        self.catalog = Catalog()
        self.known_paths = KnownPaths(Config(), PromptLog)
        self.notice = ""  # why the index is not on disk
        cache = None if store.lone_file else own.cache
        self._database = Database(cache and cache / f"{store.key}.sqlite")
        self._rebuilt = False
        self._disk = Disk(store, self.archive)
        self._sync = Sync(self._disk, self._database)
        self._syncing = threading.RLock()
        self._cataloguer = Cataloguer(store)
        self._config = _Watched(read_config, Config())
        self._prompt_log = _Watched(read_prompt_log, PromptLog())
        self._known_from: object = None
        self._policy_from: object = None
        self._full_looks = 0
        self.locate = self._disk.locate
        self.titles = Titles(self.read, self.rows, self.locate)

    def sync(self, progress: Progress = unwatched, transcripts_only: bool = False) -> None:
        """Bring everything up to date, and wait for it."""
        with self._syncing:
            self.look(transcripts_only=transcripts_only)
            while self.step():
                progress(*self.progress)
            self.publish()

    def look(self, hints: Collection[str] | None = None, transcripts_only: bool = False) -> None:
        """See what changed at the hinted paths, or anywhere."""
        with self._syncing:
            # The rows first: a row for a file that is newer than our look would seem abandoned.
            rows = self._guarded(self._sync.stored_rows) if hints is None else None
            changes = self._disk.look(hints, (PROJECTS,) if transcripts_only else None)
            database = self._database
            try:
                self._sync.take(changes, rows)
            except sqlite3.Error as error:
                self._replace(database, error)
            if hints is None:
                self._cataloguer.forget_directories()
                self._full_looks += not transcripts_only

    def step(self) -> bool:
        """Read a little of what changed. Returns whether there is more."""
        with self._syncing:
            if self._sync.busy:
                self._guarded(self._sync.step)
            return self._sync.busy

    @property
    def progress(self) -> tuple[int, int]:
        return self._sync.done, self._sync.total

    def take_changed(self) -> frozenset[int]:
        with self._syncing:
            changed, self._sync.changed = self._sync.changed, set()
        return frozenset(changed)

    def hurry(self, files: Iterable[int]) -> None:
        self._sync.urgent = frozenset(files)

    def publish(self) -> Catalog:
        """Make what has been read so far the catalog."""
        with self._syncing:
            is_store, tree = not self.store.lone_file, self._disk.store_tree
            config = self._config.of(self.store.config_path) if is_store else Config()
            if self._known_from != (source := (config, tree.files.get(PROMPT_LOG))):
                self._known_from, self.known_paths = source, KnownPaths(config, self.prompt_log)
            seen = Catalog(
                tree,
                self._disk.archive_tree,
                transcripts=dict(self._sync.transcripts),
                config=config,
                running=running_sessions(self.store.root) if is_store else frozenset(),
            )
            catalog = self._cataloguer.build(seen, self.known_paths)
            self.catalog = catalog._replace(policy=self._policy_of(catalog))
            return self.catalog

    def _policy_of(self, catalog: Catalog) -> Policy | None:
        """Read again after each full look, and when the settings or the projects change."""
        if not self._full_looks or self.store.lone_file:
            return None
        paths = {key for key, project in catalog.projects.items() if project.has_path}
        paths.update(self.known_paths.paths)
        source = self._full_looks, paths, catalog.tree.files.get(self.store.settings_path.name)
        if source == self._policy_from:
            return self.catalog.policy
        self._policy_from = source
        return read_policy(self.store, paths)

    def close(self) -> None:
        self._sync.close()
        self._database.close()

    def ask(
        self,
        question: Callable[Concatenate[sqlite3.Connection, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        while True:
            database = self._database
            try:
                with database.connection() as db:
                    return question(db, *args, **kwargs)
            except sqlite3.Error as error:
                with self._syncing:
                    self._replace(database, error)
                    while self.step():
                        pass

    def _guarded(self, work: Callable[[], T]) -> T:
        while True:
            database = self._database
            try:
                return work()
            except sqlite3.Error as error:
                self._replace(database, error)

    def _replace(self, failed: Database, error: sqlite3.Error) -> None:
        """Go on with a new file if the old one is damaged, and otherwise in memory."""
        if failed is not self._database:
            return
        if failed.path is None:
            raise error
        if is_damage(error) and not self._rebuilt:
            failed.discard()
            self._rebuilt, self._database = True, Database(failed.path)
        else:
            failed.close()
            self.notice = (
                f"The index is kept in memory, because {failed.path} cannot be used: {error}"
            )
            self._database = Database(None)
        self._guarded(lambda: self._sync.use(self._database))

    def latest(self, file: int) -> Transcript | None:
        """A transcript as it is now, which can be ahead of the catalog."""
        return self._sync.transcripts.get(file)

    def rows(self, transcript: Transcript, first: int = 0) -> Rows:
        return self.ask(queries.rows, transcript.id, first)

    def rows_on_disk(self, transcript: Transcript) -> Rows:
        """With any that the index has not reached. That works for files outside it, too."""
        known = self.latest(transcript.id) or transcript
        if known.stamp.size >= known.file.size and known.stamp.inode == known.file_stamp.inode:
            return self.rows(known)
        path = self.locate(known.path, known.kept)
        return reader.read(reader.Job(known.id, path, 0, known.file.size, True)).rows or Rows.of()

    def read(self, transcript: Transcript, offset: int, length: int, flags: int = 0) -> Record:
        try:
            with open_regular(self.locate(transcript.path, transcript.kept)) as file:
                return Record.read(file, offset, length, bool(flags & BROKEN))
        except OSError as error:
            return Record.damaged(f"This file cannot be read: {reason(error)}".encode())

    def record(self, transcript: Transcript, rows: Rows, row: int) -> Record:
        return self.read(transcript, rows.offsets[row], rows.lengths[row], rows.flags[row])

    def records(
        self, transcript: Transcript, rows: Rows, wanted: Iterable[int]
    ) -> Iterator[tuple[int, Record]]:
        """Several records of one file, each after its row. Raises OSError."""
        with open_regular(self.locate(transcript.path, transcript.kept)) as file:
            for row in wanted:
                is_damaged = bool(rows.flags[row] & BROKEN)
                yield row, Record.read(file, rows.offsets[row], rows.lengths[row], is_damaged)

    def title(self, session: Session) -> str:
        """Neither masked nor cut to one line."""
        return self.titles.of_session(self.catalog, session)

    def prompt_log(self) -> PromptLog:
        path = self.store.root / PROMPT_LOG
        return PromptLog() if self.store.lone_file else self._prompt_log.of(path)

    def prompts_in(self, scope: Scope) -> list[LoggedPrompt]:
        """Newest first. A prompt goes with its session's project, or else the one it names."""
        session_of, prompts = self.catalog.session_logged, list(self.prompt_log().prompts)
        if scope.session:
            prompts = [prompt for prompt in prompts if prompt.session == scope.session]
        elif scope.project:
            prompts = [p for p in prompts if (session_of(p) or p).project == scope.project]
        return sorted(prompts, key=lambda prompt: (prompt.time, prompt.line), reverse=True)

    def pastes(self, prompt: LoggedPrompt) -> list[str]:
        """The text of each paste. An empty one was an image, or has been swept."""
        found = []
        for paste in prompt.pastes:
            try:
                is_filed = paste.file and not os.path.islink(path := self.locate(paste.file))
                found.append(read_side_file(path) if is_filed else paste.text)
            except OSError:
                found.append(paste.text)
        return found
