"""An action is a plan, which is a value to show, and its execution."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from claude_tui.actions import safe_files
from claude_tui.errors import Refusal, reason
from claude_tui.index.catalog import Session
from claude_tui.index.index import Index
from claude_tui.progress import Cancelled, Progress


class Step(NamedTuple):
    verb: str
    path: str  # relative to the store, or to the archive if `kept`
    bytes: int = 0
    note: str = ""
    kept: bool = False

    def locate(self, index: Index) -> str:
        """Where its file lies. Raises OSError if a symbolic link leads it elsewhere."""
        return safe_files.inside(index.archive if self.kept else index.store.root, self.path)


Failure = tuple[Step, str]  # with its cause


class Outcome(NamedTuple):
    done: Sequence[Step] = ()
    failed: Sequence[Failure] = ()
    notes: Sequence[str] = ()
    sequel: "Plan | None" = None  # what the user may want next
    was_stopped: bool = False  # by the user, before the end

    @property
    def is_complete(self) -> bool:
        return not (self.failed or self.was_stopped)


class Plan(NamedTuple):
    action: str
    title: str
    steps: Sequence[Step]
    execute: Callable[[Progress], Outcome]
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()  # of what is lost
    obstacle: str = ""  # why it can only be shown
    precaution: "Plan | None" = None  # what the user may want first
    sessions: Sequence[Session] = ()  # that it is about
    # What the user must type to confirm it, if it is permanent or wider than one session.
    phrase: str = ""

    @property
    def bytes(self) -> int:
        return sum(step.bytes for step in self.steps)


def require_store(index: Index) -> None:
    if index.store.lone_file:
        raise Refusal("This transcript was opened outside a store, so it can only be read.")


def run_steps(steps: Sequence[Step], act: Callable[[Step], object], progress: Progress) -> Outcome:
    """In order, up to the first that fails. Each step leaves its file whole or untouched."""
    for number, step in enumerate(steps):
        try:
            progress(number, len(steps))
            act(step)
        except Cancelled:
            return Outcome(steps[:number], was_stopped=True)
        except OSError as error:
            return Outcome(steps[:number], [(step, reason(error))])
    return Outcome(steps)
