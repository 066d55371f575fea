"""The one door to a store for the layers above."""

import os
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from sqlite3 import Connection
from typing import Concatenate, ParamSpec, TypeVar

from claude_tui.clock import Clock
from claude_tui.errors import reason
from claude_tui.index import queries, reader
from claude_tui.index.catalog import Catalog, Scope, Session
from claude_tui.index.placing import KnownPaths
from claude_tui.index.rows import Rows
from claude_tui.index.titles import Titles
from claude_tui.index.transcript import Transcript
from claude_tui.index.upkeep import Upkeep
from claude_tui.own_folders import OwnFolders
from claude_tui.progress import Progress, unwatched
from claude_tui.store.digest import BROKEN
from claude_tui.store.files import open_regular, read_side_file
from claude_tui.store.lines import BUFFER_SIZE
from claude_tui.store.location import Store
from claude_tui.store.prompt_log import LoggedPrompt, PromptLog
from claude_tui.store.record import Record, source_text

T = TypeVar("T")
P = ParamSpec("P")


class Index:
    """Any thread may ask questions of it."""

    def __init__(self, store: Store, own: OwnFolders, clock: Clock) -> None:
        self.store, self.own, self.clock = store, own, clock
        self.archive = own.archive(store.key)
        cache = None if store.lone_file else own.cache
        self.upkeep = Upkeep(store, self.archive, cache and cache / f"{store.key}.sqlite")
        self.locate = self.upkeep.disk.locate
        self.titles = Titles(self.read, self.rows, self.locate)
        self._pinned: Catalog | None = None

    @property
    def catalog(self) -> Catalog:
        return self._pinned or self.upkeep.catalog

    @property
    def known_paths(self) -> KnownPaths:
        return self.upkeep.known_paths

    def pinned(self) -> "Index":
        """This index, fixed at its present catalog, so that one answer agrees with itself."""
        twin = copy(self)
        twin._pinned = self.upkeep.catalog
        return twin

    def unpinned(self) -> "Index":
        """This index, following the catalog as it changes."""
        twin = copy(self)
        twin._pinned = None
        return twin

    def sync(self, progress: Progress = unwatched, transcripts_only: bool = False) -> None:
        """Bring everything up to date, and wait for it. A pinned catalog moves on too."""
        self.upkeep.sync(progress, transcripts_only)
        self._pinned = self._pinned and self.upkeep.catalog

    def glance(self) -> None:
        """Enough for a first screen: the transcripts' names, and what is indexed of them."""
        self.upkeep.look(transcripts_only=True)
        self.upkeep.publish()

    def close(self) -> None:
        self.upkeep.close()

    def ask(
        self, question: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return self.upkeep.query(lambda db: question(db, *args, **kwargs))

    def latest(self, file: int) -> Transcript | None:
        """A transcript as it is now, which can be ahead of the catalog."""
        return self.upkeep.latest(file)

    def rows(self, transcript: Transcript, first: int = 0) -> Rows:
        return self.ask(queries.rows, transcript.id, first)

    def rows_on_disk(self, transcript: Transcript) -> Rows:
        """With any that the index has not reached. That works for files outside it, too."""
        known = self.latest(transcript.id) or transcript
        rows = self.rows(known) if known.revision else Rows.of()
        if known.stamp.size >= known.file.size and known.stamp.inode == known.file_stamp.inode:
            return rows
        mark, path = known.mark, self.locate(known.path, known.kept)
        job = reader.Job(known.id, path, mark.offset, known.file.size, True)
        rest = reader.read(job)
        if rest.fingerprints[0] != mark.fingerprint or rows.size != known.facts.rows:
            return reader.read(job._replace(start=0)).rows or Rows.of()
        rows.extend(column.tobytes() for column in (rest.rows or Rows.of()).shifted(mark.lines))
        return rows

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

    def sources(
        self, transcript: Transcript, rows: Rows, wanted: Iterable[int]
    ) -> Iterator[tuple[int, str]]:
        """As `records`, but as the JSON text that was written."""
        with open_regular(self.locate(transcript.path, transcript.kept), BUFFER_SIZE) as file:
            for row in wanted:
                is_damaged = bool(rows.flags[row] & BROKEN)
                yield row, source_text(file, rows.offsets[row], rows.lengths[row], is_damaged)

    def title(self, session: Session) -> str:
        """Neither masked nor cut to one line."""
        return self.titles.of_session(self.catalog, session)

    def prompt_log(self) -> PromptLog:
        return self.upkeep.prompt_log()

    def prompts_in(self, scope: Scope, log: PromptLog | None = None) -> list[LoggedPrompt]:
        """Newest first. A prompt goes with its session's project, or else the one it names."""
        session_of, prompts = self.catalog.session_logged, list((log or self.prompt_log()).prompts)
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
