"""How long work reports its progress, and how it is told to stop."""

from collections.abc import Callable

# Called with (done, total). It may raise `Cancelled` to end the work.
Progress = Callable[[int, int], None]


class Cancelled(Exception):
    """Nobody waits for the answer any more."""


def unwatched(done: int, total: int) -> None:
    """The progress of work that nobody follows."""
