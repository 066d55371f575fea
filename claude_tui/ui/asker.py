"""Runs a pane's questions off the screen's thread. A new question cancels the one before."""

import time
from collections.abc import Callable
from typing import TypeVar

from textual.widget import Widget
from textual.worker import get_current_worker

from claude_tui.errors import Refusal
from claude_tui.progress import Cancelled, Progress

T = TypeVar("T")
_PATIENCE = 0.2  # seconds before a wait shows
_REST = 8  # a refresh waits this many times as long as the last answer took
_LEAST_REST = 0.15


class Asker:
    def __init__(self, owner: Widget, on_wait: Callable[[], None] = lambda: None) -> None:
        self._owner, self._on_wait = owner, on_wait
        self._ticket: object = None
        self._fraction: float | None = None
        self._began = self._rested_at = 0.0
        self._refresh: Callable[[], None] | None = None
        self.is_quiet = False  # the question only refreshes what is shown

    @property
    def busy(self) -> bool:
        return self._ticket is not None

    @property
    def is_waited_for(self) -> bool:
        return self.busy and not self.is_quiet

    @property
    def has_work(self) -> bool:
        return self.busy or self._refresh is not None

    @property
    def status(self) -> str:
        if not self.is_waited_for or time.monotonic() - self._began < _PATIENCE:
            return ""
        return "working…" if self._fraction is None else f"working… {self._fraction:.0%}"

    def cancel(self) -> None:
        self._ticket = self._refresh = None

    def ask(
        self,
        question: Callable[[Progress], T],
        then: Callable[[T], None],
        refused: Callable[[Refusal], None] | None = None,
        quiet: bool = False,
    ) -> None:
        self._ticket = ticket = object()
        self._fraction, self._began, self.is_quiet = None, time.monotonic(), quiet

        # Popped, because Textual's worker outlives its work, and a question holds a catalog.
        questions = [question]

        def work() -> None:
            worker, began = get_current_worker(), time.thread_time()

            def progress(done: int, total: int) -> None:
                if self._ticket is not ticket or worker.is_cancelled:
                    raise Cancelled
                self._fraction = done / total if total else None

            try:
                progress(0, 0)
                answer: T | Refusal = questions.pop()(progress)
            except Cancelled:
                return
            except Refusal as refusal:
                answer = refusal
            self._owner.call_later(deliver, answer, time.thread_time() - began)

        def deliver(answer: T | Refusal, cost: float) -> None:
            if self._ticket is not ticket:
                return
            self._ticket, self._rested_at = None, time.monotonic() + max(_LEAST_REST, _REST * cost)
            if not isinstance(answer, Refusal):
                then(answer)
            elif refused:
                refused(answer)
            self._on_wait()
            self._schedule()

        def show_wait() -> None:
            if self._ticket is ticket:
                self._on_wait()
                self._owner.set_timer(_PATIENCE, show_wait)

        self._owner.run_worker(work, thread=True, description="question")
        if not quiet:
            self._owner.set_timer(_PATIENCE + 0.01, show_wait)

    def refresh_soon(self, refresh: Callable[[], None], delay: float = 0) -> None:
        """However often this is called, refreshing takes a bounded share of the time."""
        self._rested_at = time.monotonic() + delay if delay else self._rested_at
        is_scheduled, self._refresh = self._refresh is not None, refresh
        if not is_scheduled and not self.busy:
            self._schedule()

    def _schedule(self) -> None:
        if self._refresh:
            self._owner.set_timer(max(0.001, self._rested_at - time.monotonic()), self._run_refresh)

    def _run_refresh(self) -> None:
        if self._refresh and not self.busy:
            refresh, self._refresh = self._refresh, None
            refresh()
