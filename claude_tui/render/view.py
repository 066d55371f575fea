"""What a sheet needs besides its scope: the index, and how the user has chosen to look."""

from collections.abc import Callable, Mapping
from copy import copy
from typing import TYPE_CHECKING, TypeVar

from claude_tui.clock import Clock
from claude_tui.index.catalog import Catalog, Scope, Session
from claude_tui.index.index import Index
from claude_tui.progress import Progress, unwatched
from claude_tui.render.lines import Line
from claude_tui.render.titles import title_line
from claude_tui.search.store_masker import StoreMasker

if TYPE_CHECKING:
    from claude_tui.render.sheet import Sort, Table

T = TypeVar("T")
LIVE, EXPIRING, KEPT, KEPT_IN_PART, MARKED = "●", "◷", "◆", "◇", "✓"
PERIOD, WHAT_IF, FILTER, INSPECTOR = "period", "what if", "filter", "inspector"


class View:
    def __init__(self, index: Index, reveal: bool = False) -> None:
        self.index = index
        self.mask = StoreMasker(reveal)
        self.progress: Progress = unwatched
        self.sorts: Mapping[str, Sort] = {}  # by the name of the table
        self.marked: frozenset[str] = frozenset()
        self.since, self.period = 0.0, "all time"
        self.what_if_days: int | None = None
        self.filter = ""
        self._lasting: dict[object, object] = {}

    @property
    def catalog(self) -> Catalog:
        return self.index.catalog

    @property
    def clock(self) -> Clock:
        return self.index.clock

    def pinned(self) -> "View":
        """A copy for one answer, which neither new data nor the user's next key can change."""
        twin = copy(self)
        twin.index = self.index.pinned()
        return twin

    def lasting(self, make: Callable[[], T]) -> T:
        """The one `make()` of this view and its copies, for what answers remember."""
        if make not in self._lasting:
            self._lasting[make] = make()
        return self._lasting[make]  # type: ignore[return-value]

    def sorted(self, table: "Table[T]", default: "Sort | None" = None) -> "Table[T]":
        return table.sorted_by(self.sorts.get(table.name, default))

    def title(self, session: Session) -> str:
        return title_line(self.index.title(session), self.mask)

    def title_of(self, scope: Scope) -> str:
        if not (session := self.catalog.sessions.get(scope.session)):
            return scope.session or self.project_name(scope.project) or "All projects"
        further = self.catalog.transcripts_in(scope) if scope.transcript else []
        if further:
            return title_line(self.index.titles.of_further(further[0]), self.mask)
        return self.title(session)

    def project_name(self, key: str) -> str:
        return self.index.store.abbreviated(key)

    def marks(self, session: Session) -> Line:
        """The one most pressing thing about a session, in one cell."""
        catalog, now = self.catalog, self.clock.now()
        if session.id in self.marked:
            return [(MARKED, "bold accent")]
        if catalog.is_live(session, now):
            return [(LIVE, "good")]
        if session.is_kept:
            return [(KEPT, "muted" if session.is_swept else "accent")]
        is_expiring = catalog.is_expiring(session, now)
        if session.is_kept_in_part:
            return [(KEPT_IN_PART, "warn" if is_expiring else "accent")]
        return [(EXPIRING, "warn")] if is_expiring else [(" ", "")]
