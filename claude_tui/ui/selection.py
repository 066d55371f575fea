"""The one rule for what a key acts on: the marked rows, or else the row under the cursor.

It never falls back to anything wider. A row without a session selects nothing, whatever project
the tree has chosen, and so do marks whose sessions have all gone.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from claude_tui.index.catalog import Catalog, Scope
from claude_tui.render.sheet import Place


class Selection(NamedTuple):
    sessions: tuple[str, ...] = ()
    scope: Scope | None = None  # instead, for the row of a project or of all projects

    @property
    def is_empty(self) -> bool:
        return not self.sessions and self.scope is None

    @property
    def project(self) -> str:
        return self.scope.project if self.scope else ""

    def session_ids(self, catalog: Catalog) -> list[str]:
        if self.scope is None:
            return [id for id in self.sessions if id in catalog.sessions]
        if self.project:
            return [session.id for session in catalog.sessions_with_a_copy_in(self.project)]
        return list(catalog.sessions)


def select(catalog: Catalog, marked: Collection[str], cursor: Place | str | None) -> Selection:
    """`cursor` is a row, or the id of the session whose transcript has the focus."""
    if marked:
        return _of_sessions(catalog, sorted(marked))
    if isinstance(cursor, Place):
        if (scope := cursor.table.scope(cursor.row)) is not None:
            return Selection(scope=scope)
        return _of_sessions(catalog, cursor.table.sessions(cursor.row))
    return _of_sessions(catalog, [cursor] if cursor else [])


def _of_sessions(catalog: Catalog, ids: Iterable[str]) -> Selection:
    return Selection(tuple(id for id in dict.fromkeys(ids) if id in catalog.sessions))
