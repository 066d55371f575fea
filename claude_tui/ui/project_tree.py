"""The tree of projects, sessions and subagents, which picks the scope."""

from collections.abc import Callable

from claude_tui.index.catalog import Scope
from claude_tui.progress import Progress
from claude_tui.render.sheet import Sort
from claude_tui.render.sheets.tree import (
    ORDERS,
    TREE,
    Node,
    NodeKey,
    path_to,
    successor,
    tree_table,
)
from claude_tui.search.folding import fold
from claude_tui.ui.asker import Asker
from claude_tui.ui.host import Host
from claude_tui.ui.keys import key
from claude_tui.ui.sheet_view import Bookmark, SheetView


class ProjectTree(SheetView):
    BINDINGS = [
        key("enter", "choose", "Go into the pane on the right", "open"),
        key("right,l", "unfold", "Unfold or fold", "unfold"),
        key("left,h", "fold", ""),
        key("s", "sort", "Sort newest first, by size or by name", "sort"),
    ]

    def __init__(
        self, host: Host, on_scope: Callable[[Scope], None], on_enter: Callable[[], None]
    ) -> None:
        super().__init__("tree")
        self._host, self._on_scope, self._go_in = host, on_scope, on_enter
        self.asker = Asker(self)
        self.keeps_cursor, self.filter = True, ""
        self.unfolded: set[NodeKey] = set()
        self._titles: dict[str, str] = {}  # folded, by session
        self._wants_first_match = False
        self.when_moved = self._announce
        self.when_chosen = lambda place: self._enter()

    @property
    def node(self) -> Node | None:
        node: Node | None = place.row if (place := self.place) else None
        return node

    def _announce(self) -> None:
        if node := self.node:
            self._on_scope(node.scope)

    def _enter(self) -> None:
        self._announce()
        self._go_in()

    def rebuild(self, bookmark: Bookmark | None = None) -> None:
        view = self._host.view.pinned()
        table = tree_table(view, self.unfolded, self.filter, self._titles, lambda: self.room.width)
        before = self.place
        self.show([table], bookmark)
        if before and not bookmark and self._is_gone(before.row):
            self.go_to((TREE, successor(before.row, before.table.rows, table.rows)))

    def _is_gone(self, node: Node) -> bool:
        """Whether the cursor has lost its row, other than to the filter."""
        if self.node and self.node.key == node.key:
            return False
        return not (self.filter and self._host.view.catalog.members(node.scope))

    def data_changed(self) -> None:
        self.rebuild()
        self.asker.refresh_soon(self.read_titles)

    def read_titles(self) -> None:
        """Sorting by name and filtering need every title, which is work for a worker."""
        view = self._host.view.pinned()

        def read(progress: Progress) -> dict[str, str]:
            titles: dict[str, str] = {}
            for id, session in view.catalog.sessions.items():
                progress(len(titles), len(view.catalog.sessions))
                titles[id] = fold(view.title(session))
            return titles

        def use(titles: dict[str, str]) -> None:
            self._titles = titles
            self.rebuild()
            if self._wants_first_match:
                self.first_match()

        if self.filter or self._order().column == "name":
            self.asker.ask(read, use, quiet=True)

    def restyle(self) -> None:
        self.rebuild()
        self.read_titles()

    def set_filter(self, text: str) -> None:
        is_new, self.filter = not self.filter, text
        self.restyle() if is_new else self.rebuild()

    def first_match(self) -> None:
        """Go to the first row that matches the filter itself, now or once the titles are read."""
        rows: list[Node] = list(place.table.rows) if (place := self.place) else []
        found = next((node for node in rows if node.is_match), None)
        self._wants_first_match = found is None and self.asker.busy
        if found:
            self.go_to((TREE, found.key))
            self._announce()

    def point_at(self, scope: Scope) -> None:
        """Follow a jump that was made elsewhere."""
        if not (node := self.node) or node.scope != scope:
            *above, own = path_to(self._host.view.catalog, scope)
            self.unfolded.update(above)
            self.rebuild()
            if not self.go_to((TREE, own)) and self.filter:  # the filter hides it
                self.set_filter("")
                self.go_to((TREE, own))

    def action_unfold(self) -> None:
        if (node := self.node) and node.is_open is False:
            self.unfolded.add(node.key)
            self.rebuild()
        elif node and node.is_open:
            self.action_move(1)
        else:
            self._enter()

    def action_fold(self) -> None:
        if (node := self.node) and node.key in self.unfolded:
            self.unfolded.discard(node.key)
            self.rebuild()
        elif node and node.parent:
            self.go_to((TREE, node.parent))
            self._announce()

    def clicked(self, x: int, y: int, is_double: bool) -> None:
        if y == 0 and self._cursor != self._top:
            self.action_sort()
            return
        super().clicked(x, y, False)
        if (node := self.node) and node.is_open is not None and (is_double or x <= node.indent + 1):
            self.unfolded ^= {node.key}
            self.rebuild()
        elif is_double:
            self._enter()

    def _order(self) -> Sort:
        return self._host.view.sorts.get(TREE, ORDERS[0])

    def action_sort(self) -> None:
        names = [order.column for order in ORDERS]
        at = names.index(self._order().column) if self._order().column in names else 0
        self._host.sort(TREE, ORDERS[(at + 1) % len(ORDERS)])

    def action_reverse(self) -> None:
        self._host.sort(TREE, self._order()._replace(descending=not self._order().descending))

    def offers(self, action: str) -> bool:
        return action != "unfold" or bool(self.node and self.node.is_open is False)
