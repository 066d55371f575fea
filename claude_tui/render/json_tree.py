"""A record's JSON as a tree that folds. It is raw: nothing in it is masked."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from claude_tui.render.figures import size
from claude_tui.render.lines import Line, clipped, hanging, width_of, wrap
from claude_tui.render.pieces import Piece, prefixed, text_pieces
from claude_tui.store.values import JsonValue, jq_step

Path = tuple[str | int, ...]
_OPEN_DEPTH, _OPEN_CHILDREN, _OPEN_STRING = 6, 100, 4000  # beyond these, it starts folded
_SHORT_STRING = 200
_DEEPEST_INDENT = 12


class Node(NamedTuple):
    path: Path
    value: JsonValue
    is_open: bool

    @property
    def jq_path(self) -> str:
        path = "".join(map(jq_step, self.path))
        return path if path.startswith(".") else f".{path}"

    @property
    def can_fold(self) -> bool:
        if isinstance(self.value, str):
            return len(self.value) > _SHORT_STRING or "\n" in self.value
        return isinstance(self.value, dict | list) and bool(self.value)

    @property
    def as_text(self) -> str:
        if isinstance(self.value, str):
            return self.value
        try:
            return json.dumps(self.value, indent=2, ensure_ascii=False)
        except RecursionError:
            return "Nested too deeply to write out"


def _children(path: Path, value: JsonValue) -> Iterator[tuple[Path, JsonValue]]:
    if isinstance(value, dict):
        yield from (((*path, key), child) for key, child in value.items())
    elif isinstance(value, list):
        yield from (((*path, number), child) for number, child in enumerate(value))


def nodes_of(root: JsonValue, toggled: set[Path]) -> list[Node]:
    """The visible nodes in order. `toggled` holds those that the user has folded or unfolded."""
    nodes: list[Node] = []
    pending: list[tuple[Path, JsonValue]] = [((), root)]
    while pending:
        path, value = pending.pop()
        if isinstance(value, dict | list):
            by_default = not path or (len(path) < _OPEN_DEPTH and len(value) <= _OPEN_CHILDREN)
        else:
            by_default = not isinstance(value, str) or len(value) <= _OPEN_STRING
        nodes.append(Node(path, value, by_default != (path in toggled)))
        if nodes[-1].is_open:
            pending += reversed(list(_children(path, value)))
    return nodes


def _summary(node: Node) -> Line:
    value = node.value
    if isinstance(value, dict):
        keys = "" if node.is_open else " " + ", ".join(list(value)[:12])
        return [(f"{{{len(value)}}}{keys}", "muted")]
    if isinstance(value, list):
        return [(f"[{len(value)}]", "muted")]
    if not isinstance(value, str):
        return [(json.dumps(value), "number")]
    if not node.can_fold:
        return [(f'"{value}"', "string")]
    return [(f"{size(len(value))} ", "muted"), ("" if node.is_open else value[:400], "string")]


def node_pieces(node: Node) -> list[Piece]:
    indent = "  " * min(max(0, len(node.path) - 1), _DEEPEST_INDENT)
    mark = ("▾ " if node.is_open else "▸ ") if node.can_fold else "  "
    key = node.path[-1] if node.path else "record"
    head = [
        (indent + mark, "muted"),
        (str(key), "name" if isinstance(key, str) else "muted"),
        (": ", "muted"),
    ]

    def draw(width: int) -> list[Line]:
        if node.can_fold:
            return [clipped(head + _summary(node), width)]
        return hanging(wrap(head[1:] + _summary(node), width - width_of(head[:1])), head[:1])

    pieces = [Piece("", draw)]
    if node.is_open and node.can_fold and isinstance(node.value, str):
        bar = [(f"{indent}  │ ", "faint")]
        pieces += prefixed(text_pieces(node.value, "string"), bar, bar)
    return pieces
