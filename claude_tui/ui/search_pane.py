"""Search as you type."""

import threading
import time
from collections.abc import Callable, Iterator
from itertools import islice

from textual.app import ComposeResult
from textual.widget import Widget

from claude_tui.index.catalog import Problem, Scope
from claude_tui.progress import Progress
from claude_tui.render.figures import size
from claude_tui.render.links import Jump
from claude_tui.render.sheet import Place, note, warning
from claude_tui.render.sheets.search import SEARCH_HELP, Group, results_table
from claude_tui.reports.problems import problem_lines, unread_files
from claude_tui.search.query import filter_hints, parse_query
from claude_tui.search.text import Hit, Search
from claude_tui.store.layout import is_session_id
from claude_tui.ui.asker import Asker
from claude_tui.ui.host import Host
from claude_tui.ui.line_input import LineInput
from claude_tui.ui.sheet_view import Bookmark, SheetView
from claude_tui.words import counted

_BATCH = 300  # hits. More are fetched as the end of the list comes near
_BURST, _PAUSE = 0.15, 0.05  # seconds between keys
_REDRAW, _REDRAW_WHILE_FILLING = 0.05, 0.005  # seconds
_NEAR = 100  # lines


class _Run:
    """One search. Its worker appends rows, and the screen shows those that are there."""

    def __init__(self, terms: tuple[str, ...], start: Callable[[], Search]) -> None:
        self.terms, self._start = terms, start
        self.search: Search | None = None
        self.rows: list[Hit | Group] = []
        self.hits = 0
        self.is_done = False
        self.is_announced = threading.Event()
        self._hits: Iterator[Hit] = iter(())

    def fetch(self, progress: Progress, announce: Callable[[], object]) -> None:
        if self.search is None:
            self.search = self._start()
            self._hits = self.search.hits()
        self.search.progress, before = progress, self.hits
        for hit in islice(self._hits, _BATCH):
            is_new = not self.rows or self.rows[-1].session != hit.session
            self.rows += [Group(hit.session), hit] if is_new else [hit]
            self.hits += 1
            if not self.is_announced.is_set():
                self.is_announced.set()
                announce()
        self.is_done = self.hits - before < _BATCH


class SearchPane(Widget):
    def __init__(self, host: Host, on_escape: Callable[[], None]) -> None:
        super().__init__(id="search")
        self._host, self._on_escape, self.asker = host, on_escape, Asker(self, host.changed)
        self.input = LineInput("Search", "", self._typed, self._left)
        self.results = SheetView("results")
        self.results.keeps_cursor = True
        self.results.when_chosen, self.results.when_moved = self._chosen, self._fetch_if_near
        self._own_scope, self.is_wide = Scope(), False
        self._run: _Run | None = None
        self._shown_rows, self._typed_at = 0, 0.0
        self._masked_with: object = None
        self._opens_first = self.was_stopped = self._is_due = False

    def compose(self) -> ComposeResult:
        yield from (self.input, self.results)

    @property
    def scope(self) -> Scope:
        return Scope() if self.is_wide else self._own_scope

    @property
    def status(self) -> str:
        if not (run := self._run) or not (search := run.search):
            return ""
        sessions, hits = counted(len(run.rows) - run.hits, "session"), counted(run.hits, "hit")
        unread = len(self._problems(search))
        missed = f" · {counted(unread, 'file')} unreadable" if unread else ""
        files = counted(search.files, "file")
        if run.is_done:
            return f"{hits} in {sessions} · {files}, {size(search.bytes)}{missed}"
        state = (
            "searching"
            if self.asker.busy
            else "stopped"
            if self.was_stopped
            else "more as you scroll"
        )
        return f"{hits} so far · {search.files_done:,} of {files} · {state}{missed}"

    def _problems(self, search: Search) -> list[Problem]:
        return sorted({*search.problems, *unread_files(self._host.view.index, self.scope)})

    def begin(self, scope: Scope | None) -> None:
        """In a new scope, or with None to change the query."""
        if scope is not None:
            self._own_scope, self.is_wide = scope, False
            self.restart()
        self.input.begin()

    def widen(self) -> None:
        self.is_wide = not self.is_wide
        self.restart()

    def mask_again(self) -> None:
        """Hits are masked as they are found, so other masking takes another search."""
        mask = self._host.view.mask
        if self._masked_with != (mask.reveal, mask.known):
            opens_first = self._opens_first
            self.restart()
            self._opens_first = opens_first

    def stop(self) -> None:
        self.was_stopped = True
        self.asker.cancel()

    def _typed(self, text: str) -> None:
        """In a burst of keys the scan stops at once, and starts again when there is a pause."""
        is_in_burst, self._typed_at = time.monotonic() - self._typed_at < _BURST, time.monotonic()
        self.asker.cancel()
        self._is_due = True
        if is_in_burst:
            self.asker.refresh_soon(self._restart_if_rested, _PAUSE)
        else:
            self.restart()

    def _restart_if_rested(self) -> None:
        if (rest := self._typed_at + _PAUSE - time.monotonic()) > 0:
            self.asker.refresh_soon(self._restart_if_rested, rest)
        else:
            self.restart()

    def restart(self) -> None:
        self._is_due = False
        view, scope, text = self._host.view.pinned(), self.scope, self.input.value
        query = parse_query(text, view.clock)
        self._masked_with = view.mask.reveal, view.mask.known
        self.asker.cancel()
        self._run, self._shown_rows, self._opens_first, self.was_stopped = None, 0, False, False
        if query.is_empty:
            self.results.show(SEARCH_HELP, Bookmark())
        elif is_session_id(text.strip()) and (named := view.catalog.sessions.get(text.strip())):
            self.results.show([results_table(view, [Group(named.id)], ())], Bookmark())
            self.call_later(self._open_pasted, text, named.main.id)
        else:
            self._run = _Run(query.terms, lambda: Search(view.index, scope, query, view.mask))
            self._fetch(self._run)
        self._host.changed()

    def _open_pasted(self, text: str, file: int) -> None:
        if self.input.is_typing and self.input.value == text:
            self._host.follow(Jump(file))

    def _fetch(self, run: _Run) -> None:
        def announce() -> None:
            self.call_later(self._show, run)

        self.asker.ask(lambda progress: run.fetch(progress, announce), lambda _: self._show(run))

    def _fetch_if_near(self) -> None:
        run = self._run
        is_paused = run and not (run.is_done or self.asker.has_work or self.was_stopped)
        if run and is_paused and self.results.lines_below < _NEAR:
            self._fetch(run)
        self._host.changed()

    def _show(self, run: _Run) -> None:
        if run is not self._run:
            return
        rows, is_first = run.rows[:], not self._shown_rows
        self._shown_rows = len(rows)
        problems = self._problems(run.search) if run.search else []
        unread = [warning(line) for line in problem_lines(problems)]
        if rows:
            table = results_table(self._host.view.pinned(), rows, run.terms)
            self.results.show(
                [*unread, table],
                Bookmark((table.name, table.key(rows[1])), 1) if is_first else None,
            )
        elif run.is_done:
            wider = "" if self.scope.is_store else " ctrl+s searches the whole store."
            hints = filter_hints(self.input.value, self._host.view.clock)
            notes = [*unread, note(f"Nothing found.{wider}", "muted"), *map(note, hints)]
            self.results.show(notes, Bookmark())
        is_full = len(rows) >= self.results.size.height
        self.set_timer(_REDRAW if is_full else _REDRAW_WHILE_FILLING, lambda: self._catch_up(run))
        if self._opens_first and rows:
            self._opens_first = False
            self.results.action_choose()
        self._host.changed()

    def _catch_up(self, run: _Run) -> None:
        run.is_announced.clear()
        if run is self._run and len(run.rows) != self._shown_rows:
            run.is_announced.set()
            self._show(run)

    def _left(self, how: str) -> None:
        if how == "escape":
            self._on_escape()
        elif how != "blur":
            if self._is_due:
                self.restart()
            self.screen.set_focus(self.results)
            self._opens_first = how == "enter" and bool(self._run) and not self._shown_rows
            if how == "enter" and not self._opens_first:
                self.results.action_choose()
        self._host.changed()

    def _chosen(self, place: Place) -> None:
        if link := place.table.link(place.row):
            self._host.follow(link)
