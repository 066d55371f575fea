"""Makes plans and carries them out in a worker, one at a time."""

from collections.abc import Callable
from functools import partial
from threading import Event

from textual.widget import Widget

from claude_tui.errors import Refusal, reason
from claude_tui.index.index import Index
from claude_tui.progress import Cancelled, Progress
from claude_tui.render.view import View
from claude_tui.ui.asker import Asker

# Runs in the worker, on an index that is up to date, and gives what the screen does next.
Work = Callable[[Index, Progress], Callable[[], object]]


class ActionRunner:
    def __init__(
        self,
        owner: Widget,
        view: View,
        say: Callable[[str], None],
        refused: Callable[[Refusal], None],
    ) -> None:
        self._view, self._say, self._refused = view, say, refused
        self.asker = Asker(owner, self._show_wait)
        self._is_planning = False
        self._stop = Event()

    @property
    def is_stopping(self) -> bool:
        return self._stop.is_set()

    def plan(self, work: Work) -> None:
        """For work that changes nothing, and ends in a question."""
        self._start(work, is_planning=True)

    def execute(self, work: Work) -> None:
        self._start(work, is_planning=False)

    def abandon_planning(self) -> bool:
        """A key typed before the question shows must not lead to it later. Returns whether so."""
        if not (self._is_planning and self.asker.busy):
            return False
        self.asker.cancel()
        self._say("Cancelled. Nothing was changed.")
        return True

    def stop(self) -> None:
        """Only asks the work to stop. What it says when it ends is what really happened."""
        self._stop.set()
        self._say("Stopping…")

    def _show_wait(self) -> None:
        if status := self.asker.status:
            self._say("Stopping…" if self.is_stopping else f"{status}  esc stops")

    def _start(self, work: Work, is_planning: bool) -> None:
        if self.asker.busy:
            self._say("Another action is still running.")
            return
        self._is_planning = is_planning
        self._stop.clear()
        self.asker.ask(partial(self._run, work), self._go_on, self._refused)

    def _go_on(self, then: Callable[[], object]) -> None:
        then()

    def _run(self, work: Work, progress: Progress) -> Callable[[], object]:
        def stoppable(done: int, total: int) -> None:
            if self.is_stopping:
                raise Cancelled
            progress(done, total)

        index = self._view.index.pinned()
        try:
            index.sync(stoppable)
            return work(index, stoppable)
        except Cancelled:
            return partial(self._say, "Stopped. Nothing was changed.")
        except OSError as error:
            raise Refusal(f"{error.filename or 'A file'}: {reason(error)}.") from None
