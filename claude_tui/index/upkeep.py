"""Keeps the index and the catalog up to date, and replaces a database that fails."""

import os
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Generic, TypeVar

from claude_tui.errors import reason
from claude_tui.index.catalog import Catalog
from claude_tui.index.cataloguer import Cataloguer
from claude_tui.index.database import Database, is_damage, is_disk_trouble
from claude_tui.index.disk import Disk
from claude_tui.index.kept_copies import KeptCopies
from claude_tui.index.placing import KnownPaths
from claude_tui.index.sync import Sync
from claude_tui.index.transcript import Stamp, Transcript
from claude_tui.progress import Progress
from claude_tui.store.config import Config, read_config
from claude_tui.store.desktop import MARKER, Countdown, desktop_countdown
from claude_tui.store.layout import PROJECTS, PROMPT_LOG
from claude_tui.store.location import Store
from claude_tui.store.prompt_log import PromptLog, read_prompt_log
from claude_tui.store.settings import Policy, read_policy
from claude_tui.store.status_files import read_status_files

T = TypeVar("T")


class _Watched(Generic[T]):
    """What was read from a file. It is read again when the file has changed, or the read failed."""

    def __init__(self, read: Callable[[Path], T], empty: Callable[[str], T]) -> None:
        """`empty` stands in for the file. It is given why, or nothing if the file is missing."""
        self._read, self._empty = read, empty
        self._known: tuple[Stamp | None, T] = None, empty("")

    def of(self, path: Path) -> T:
        try:
            if self._known[0] != (stamp := Stamp.of(os.stat(path))):
                self._known = stamp, self._read(path)
        except (FileNotFoundError, NotADirectoryError):
            self._known = None, self._empty("")
        except OSError as error:
            self._known = None, self._empty(reason(error))
        return self._known[1]


class Upkeep:
    def __init__(self, store: Store, archive: Path, database: Path | None) -> None:
        self.store, self.disk = store, Disk(store, archive)
        self.catalog = Catalog()
        self.known_paths = KnownPaths(Config(), PromptLog)
        self.notice = ""  # why the index is not on disk
        self._database, self._rebuilt = Database(database), False
        self._sync = Sync(self.disk, self._database)
        self._lock = threading.RLock()
        self._cataloguer = Cataloguer(store, KeptCopies(self.disk.locate))
        self._config = _Watched(read_config, lambda why: Config(problem=why))
        self._prompt_log = _Watched(read_prompt_log, lambda why: PromptLog())
        self._known_from: object = None
        self._policy_from: object = None
        self._full_looks = 0

    def sync(self, progress: Progress, transcripts_only: bool) -> None:
        self.look(transcripts_only=transcripts_only)
        self._read_changes(progress)
        self.find_rewrites()
        self._read_changes(progress)
        self.publish()

    def _read_changes(self, progress: Progress) -> None:
        while self.step():
            progress(*self.progress)

    @property
    def may_have_rewrites(self) -> bool:
        return bool(self._sync.unchecked)

    def find_rewrites(self) -> None:
        """Check that the files which grew were only appended to. The others are read again."""
        with self._lock:
            self._guarded(self._sync.find_rewrites)

    @property
    def has_failed_reads(self) -> bool:
        return bool(self._sync.failed)

    def look(self, hints: Collection[str] | None = None, transcripts_only: bool = False) -> None:
        """See what changed at the hinted paths, or anywhere."""
        with self._lock:
            # The rows first: a row for a file that is newer than our look would seem abandoned.
            rows = self._guarded(self._sync.stored_rows) if hints is None else None
            self._sync.take(self.disk.look(hints, (PROJECTS,) if transcripts_only else None))
            database = self._database
            try:
                self._sync.reconcile(rows)
            except sqlite3.Error as error:
                self._replace(database, error)
            if hints is None:
                self._cataloguer.forget_directories()
                self._full_looks += not transcripts_only

    def step(self) -> bool:
        """Read a little of what changed. Returns whether there is more."""
        with self._lock:
            if self._sync.busy:
                self._guarded(self._sync.step)
            return self._sync.busy

    @property
    def progress(self) -> tuple[int, int]:
        return self._sync.done, self._sync.total

    def take_changed(self) -> frozenset[int]:
        with self._lock:
            changed, self._sync.changed = self._sync.changed, set()
        return frozenset(changed)

    def hurry(self, files: Iterable[int]) -> None:
        self._sync.urgent = frozenset(files)

    def latest(self, file: int) -> Transcript | None:
        return self._sync.transcripts.get(file)

    def prompt_log(self) -> PromptLog:
        path = self.store.root / PROMPT_LOG
        return PromptLog() if self.store.lone_file else self._prompt_log.of(path)

    def publish(self) -> Catalog:
        """Make what has been read so far the catalog."""
        with self._lock:
            is_store, tree = not self.store.lone_file, self.disk.store_tree
            config = self._config.of(self.store.config_path) if is_store else Config()
            if self._known_from != (source := (config, tree.files.get(PROMPT_LOG))):
                self._known_from, self.known_paths = source, KnownPaths(config, self.prompt_log)
            seen = Catalog(
                tree,
                self.disk.archive_tree,
                transcripts=dict(self._sync.transcripts),
                config=config,
                status_files=read_status_files(self.store.root) if is_store else (),
            )
            catalog = self._cataloguer.build(seen, self.known_paths)
            catalog = catalog._replace(policy=self._policy_of(catalog), memo=self.catalog.memo)
            catalog = catalog._replace(desktop=self._desktop_countdowns(catalog))
            if catalog != self.catalog or catalog.memo is None:  # else what was worked out holds
                self.catalog = catalog._replace(memo={})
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

    def _desktop_countdowns(self, catalog: Catalog) -> dict[str, Countdown]:
        countdowns = {}
        for transcript in catalog.transcripts.values():
            if catalog.policy and transcript.facts.is_desktop and not transcript.kept:
                mtime = transcript.file.mtime
                marker = transcript.address._replace(name=transcript.owner + MARKER).path
                if catalog.tree.file(marker):
                    countdown = desktop_countdown(mtime, self.store.root / marker, catalog.policy)
                else:
                    countdown = Countdown(mtime, is_desktop=True)
                countdowns[transcript.path] = countdown
        return countdowns

    def query(self, question: Callable[[sqlite3.Connection], T]) -> T:
        while True:
            database = self._database
            try:
                with database.connection() as db:
                    return question(db)
            except sqlite3.Error as error:
                with self._lock:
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
        """Go on with a new file if the old one is damaged, or in memory if the disk is at fault.

        Any other error is a mistake in our own SQL, and is raised again.
        """
        if failed is not self._database:
            return
        if failed.path is None:
            raise error
        is_disk_at_fault = is_disk_trouble(error)
        if not is_disk_at_fault and not is_damage(error) and failed.is_intact():
            raise error
        if not is_disk_at_fault and not self._rebuilt:
            failed.discard()
            self._rebuilt, self._database = True, Database(failed.path)
        else:
            failed.close()
            self.notice = f"The index is in memory, because {failed.path} cannot be used: {error}"
            self._database = Database(None)
        self._guarded(lambda: self._sync.use(self._database))

    def close(self) -> None:
        self._sync.close()
        self._database.close()
