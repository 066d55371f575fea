"""What a pane may ask of the screen that holds it."""

from collections.abc import Callable, Hashable
from typing import Protocol, TypeVar

from claude_tui.render.links import Link
from claude_tui.render.sheet import Sort, Table
from claude_tui.render.view import View

T = TypeVar("T")


class Host(Protocol):
    """These are calls, not messages, so that they take effect before the next key is read."""

    @property
    def view(self) -> View: ...

    def follow(self, link: Link) -> None: ...

    def say(self, message: str) -> None: ...

    def copy_text(self, text: str, what: str) -> None: ...

    def sort(self, table: str, sort: Sort) -> None: ...

    def pick(
        self, title: str, table: Table[T], at: Hashable, then: Callable[[T], None]
    ) -> None: ...

    def changed(self) -> None:
        """Something that the bars show may be different now."""
