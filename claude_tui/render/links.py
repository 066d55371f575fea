"""Where a row leads."""

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Concatenate, NamedTuple, ParamSpec

from claude_tui.index.catalog import Scope
from claude_tui.store.tools import Form, Panel

if TYPE_CHECKING:
    from claude_tui.render.sheet import Sheet
    from claude_tui.render.view import View

P = ParamSpec("P")


class Page(NamedTuple):
    """A sheet that is yet to be built, for whichever scope. Equal pages are the same place."""

    build: Callable[..., "Sheet"]
    args: tuple[Hashable, ...] = ()


def page(
    build: Callable[Concatenate["View", Scope, P], "Sheet"], *args: P.args, **kwargs: P.kwargs
) -> Page:
    return Page(build, args)


class Open(NamedTuple):
    page: Page
    scope: Scope | None = None  # None stays in the present one


class Jump(NamedTuple):
    """To a place in a transcript."""

    file: int
    offset: int | None = None  # None is the end
    terms: tuple[str, ...] = ()


class Read(NamedTuple):
    """A file of the store, in the pager."""

    path: str
    kept: bool = False
    line: int = 0
    terms: tuple[str, ...] = ()
    name: str = ""  # what it is a copy of


class Show(NamedTuple):
    """Text that is already at hand, in the pager."""

    title: str
    panels: Sequence[Panel]
    terms: tuple[str, ...] = ()

    @classmethod
    def of(cls, title: str, text: str) -> "Show":
        return cls(title, [Panel(Form.TEXT, text)])


Link = Open | Jump | Read | Show
