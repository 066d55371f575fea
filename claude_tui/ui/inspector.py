"""One record's raw JSON, as a tree that folds."""

from claude_tui.render.json_tree import Node, Path, node_pieces, nodes_of
from claude_tui.render.lines import Line
from claude_tui.render.pieces import Piece
from claude_tui.reports.records import Located
from claude_tui.store.values import JsonValue
from claude_tui.ui.asker import Asker
from claude_tui.ui.flow import Flow
from claude_tui.ui.host import Host
from claude_tui.ui.keys import key

_READ_AT_ONCE = 500_000  # bytes. A larger record is read once the cursor rests on it
_REST = 0.15


class Inspector(Flow):
    BINDINGS = [
        key("enter", "fold", "Fold or unfold", "fold"),
        key("p", "copy_path", "Copy the value's jq path (y copies the value)", "copy path"),
    ]

    def __init__(self, host: Host) -> None:
        super().__init__("inspector")
        self._host, self.asker = host, Asker(self)
        self.place: Located | None = None
        self._root: JsonValue = None
        self._tree: list[Node] = []
        self._toggled: set[Path] = set()

    @property
    def count(self) -> int:
        return len(self._tree)

    def build(self, item: int) -> list[Piece]:
        return node_pieces(self._tree[item])

    def when_empty(self) -> list[Line]:
        return [[(" Reading…", "muted")]] if self.place else []

    def inspect(self, place: Located | None) -> None:
        if (place and place.key, place and place.length) == (
            self.place and self.place.key,
            self.place and self.place.length,
        ):
            return
        index, self.place = self._host.view.index, place
        self.asker.cancel()
        self._take(place.read(index).value if place and place.length <= _READ_AT_ONCE else None)

        def read() -> None:
            if place and self.place is place:
                self.asker.ask(lambda _: place.read(index).value, self._take)

        if place and place.length > _READ_AT_ONCE:
            self.set_timer(_REST, read)

    def _take(self, root: JsonValue) -> None:
        self._root, self.top, self.cursor = root, (0, 0, 0), 0
        self._toggled.clear()
        self._rebuild()

    def _rebuild(self) -> None:
        self._tree = [] if self._root is None else nodes_of(self._root, self._toggled)
        self.forget()
        self.update()

    def clicked(self, x: int, y: int, is_double: bool) -> None:
        super().clicked(x, y, is_double)
        if is_double:
            self.action_fold()

    def action_fold(self) -> None:
        if self._tree and (node := self._tree[self.cursor]).can_fold:
            self._toggled ^= {node.path}
            self.top = min(self.top, (self.cursor, 0, 0))
            self._rebuild()

    def copied(self) -> str:
        return self._tree[self.cursor].as_text if self._tree else ""

    def action_copy_path(self) -> None:
        if self._tree:
            self._host.copy_text(path := self._tree[self.cursor].jq_path, path)
