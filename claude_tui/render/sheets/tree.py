"""The rows of the project tree."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from claude_tui.index.catalog import Catalog, Project, Scope, Session
from claude_tui.index.transcript import Transcript
from claude_tui.render.figures import age, size
from claude_tui.render.lines import Line, cells, clipped, fit, text_of, width_of
from claude_tui.render.sheet import Column, Sort, Table
from claude_tui.render.view import LIVE, View
from claude_tui.search.folding import fold

TREE = "tree"
ORDERS = (Sort("newest", True), Sort("size", True), Sort("name", False))
_STRAYS, _REST = "strays", "rest"
_ROOMY = 38  # from this width on, a row has both its size and its age
NodeKey = tuple[Scope, str]


class Node(NamedTuple):
    scope: Scope
    group: str  # for a row that has no scope of its own
    parent: NodeKey | None
    indent: int
    is_open: bool | None  # None if it has no children
    subject: Project | Session | Transcript | str
    bytes: int
    updated: float = 0
    is_match: bool = False

    @property
    def key(self) -> NodeKey:
        return self.scope, self.group


def path_to(catalog: Catalog, scope: Scope) -> list[NodeKey]:
    """From a scope's project down to the scope."""
    if not (session := catalog.sessions.get(scope.session)):
        return [(scope, "")]
    project = Scope(project=session.project)
    above = [(project, ""), *[(project, _STRAYS)] * session.is_stray]
    return [*above, *[(session.scope, "")] * bool(scope.transcript), (scope, "")]


class _Builder:
    def __init__(
        self, view: View, unfolded: Container[NodeKey], wanted: str, titles: Mapping[str, str]
    ) -> None:
        self._view, self._unfolded, self._words = view, unfolded, fold(wanted).split()
        self._titles = titles
        self._sort = view.sorts.get(TREE, ORDERS[0])

    def _ordered(self, items: Sequence[Any], name: Callable[[Any], str]) -> list[Any]:
        orders: dict[str, Callable[[Any], Any]] = {
            "size": lambda item: item.bytes,
            "name": lambda item: name(item).casefold(),
        }
        order = orders.get(self._sort.column, lambda item: item.updated)
        return sorted(items, key=order, reverse=self._sort.descending)

    def _title(self, session: Session) -> str:
        return self._titles.get(session.id, "")

    def nodes(self) -> Iterator[Node]:
        catalog, root = self._view.catalog, (Scope(), "")
        yield Node(*root, None, 0, None, "All projects", catalog.tree.bytes)
        for project in self._ordered(list(catalog.projects.values()), lambda p: p.key):
            yield from self._project(project, root)
        rest = catalog.tree.bytes - sum(project.bytes for project in catalog.projects.values())
        if rest > 0 and not self._words:
            yield Node(Scope(), _REST, root, 0, None, "Other files", rest)

    def _project(self, project: Project, root: NodeKey) -> Iterator[Node]:
        view, key = self._view, (project.scope, "")
        name, sessions = fold(view.project_name(project.key)), project.sessions
        lacking = [word for word in self._words if word not in name]
        is_match, is_narrowed = bool(self._words) and not lacking, bool(lacking)
        for word in lacking:
            sessions = [s for s in sessions if word in self._title(s) or s.id.startswith(word)]
        if is_narrowed and not sessions:
            return
        is_open = is_narrowed or key in self._unfolded
        yield Node(*key, root, 0, is_open, project, project.bytes, project.updated, is_match)
        for session in self._ordered(sessions, self._title) if is_open else ():
            yield from self._session(session, key, 1, is_narrowed)
        if is_open and not is_narrowed and project.strays:
            group = project.scope, _STRAYS
            label = f"{len(project.strays):,} other transcripts"
            total = sum(s.bytes for s in project.strays)
            yield Node(*group, key, 1, group in self._unfolded, label, total)
            for stray in (
                self._ordered(project.strays, self._title) if group in self._unfolded else ()
            ):
                yield from self._session(stray, group, 2, False)
        if is_open and not is_narrowed and project.loose_bytes:
            yield Node(
                project.scope, _REST, key, 1, None, "Memory and other files", project.loose_bytes
            )

    def _session(
        self, session: Session, parent: NodeKey, indent: int, is_match: bool
    ) -> Iterator[Node]:
        key, further = (session.scope, ""), session.transcripts[1:]
        is_open = key in self._unfolded if further else None
        yield Node(*key, parent, indent, is_open, session, session.bytes, session.updated, is_match)
        for transcript in further if is_open else ():
            figures = transcript.file.size, transcript.facts.ended
            yield Node(
                session.scope_of(transcript), "", key, indent + 3, None, transcript, *figures
            )


def _shortened(path: str, width: int) -> str:
    """Without as many of its first folders as it takes, because the last name says the most."""
    starts = (match.start() for match in re.finditer(r"[/\\]", path))
    tails = [path, *(f"…{path[start:]}" for start in starts), re.split(r"[/\\]", path)[-1] or path]
    return next((tail for tail in tails if cells(tail) <= width), tails[-1])


def repository_mark(project: Project) -> str:
    return f" ⎇ {_shortened(project.repository, 0)}" * bool(project.repository)


def _last_two(path: str) -> list[str]:
    """Its last name with the separator, after the name before it."""
    return ["", *re.split(r"(?=[/\\])", path)][-2:]


def _short_labels(catalog: Catalog) -> Counter[tuple[str, str]]:
    return Counter((_last_two(p.key)[1], p.repository) for p in catalog.projects.values())


def _project_label(view: View, project: Project, width: int) -> Line:
    running = (view.catalog.sessions.get(id) for id in view.catalog.running)
    recent = [*project.sessions[:3], *(s for s in running if s and s.project == project.key)]
    is_live = any(view.catalog.is_live(session, view.clock.now()) for session in recent)
    marks = [
        (" ✗" * project.is_gone + " ?" * (not project.is_verified), "muted"),
        (f" {LIVE}" * is_live, "good"),
    ]
    repository = repository_mark(project)
    room = width - width_of(marks)
    name = _shortened(path := view.project_name(project.key), room - cells(repository))
    parent, last = _last_two(path)
    is_shared = view.catalog.derived(_short_labels)[last, project.repository] > 1
    if is_shared and parent not in name and (spare := room - cells(last + repository[:2])) > 3:
        # The start of its parent's name tells it from the others.
        name, repository = text_of(clipped(parent[1:], spare)) + last, repository[:2]
    return [
        *clipped([(name, "muted" if project.is_gone else "bold"), (repository, "muted")], room),
        *marks,
    ]


def _row(view: View, node: Node, width: int) -> Line:
    subject, is_by_size = node.subject, view.sorts.get(TREE, ORDERS[0]).column == "size"
    fold_mark = {None: " ", True: "▾", False: "▸"}[node.is_open]
    lead = [(" " * node.indent + fold_mark + " ", "muted")]
    has_size = width >= _ROOMY or is_by_size or not isinstance(subject, Session | Transcript)
    figures = f" {size(node.bytes):>8}" * has_size
    if width >= _ROOMY or not has_size:
        figures += f" {age(view.clock.now() - node.updated) if node.updated else '':>4}"
    if isinstance(subject, Project):
        label = _project_label(view, subject, width - width_of(lead) - len(figures))
    elif isinstance(subject, Session):
        lead = [(" " * node.indent + fold_mark, "muted"), *view.marks(subject), (" ", "")]
        label = [(view.title(subject), "muted" * (subject.is_stray or subject.is_swept))]
    elif isinstance(subject, Transcript):
        lead, label = [(" " * node.indent + "└ ", "faint")], [(view.title_of(node.scope), "soft")]
    else:
        lead = [*lead, (" " * node.indent, "")] * bool(node.parent)
        label = [(subject, "muted" if node.parent else "bold")]
    room = width - width_of(lead) - len(figures)
    return [*lead, *fit(label, room), (figures, "muted")]


def _sessions_of(catalog: Catalog, node: Node) -> list[str]:
    if node.group == _STRAYS:
        return [stray.id for stray in catalog.projects[node.scope.project].strays]
    return [node.scope.session] if node.scope.session else []


def successor(gone: Node, before: Sequence[Node], after: Sequence[Node]) -> NodeKey:
    """Where the cursor goes when its row is no more: a session beside it, or else the top.

    On a project's row, the keys that took one session would take all of that project's.
    """
    present = {node.key for node in after}
    siblings = [node.key for node in before if node.parent == gone.parent and node.scope.session]
    if gone.key not in siblings:
        return after[0].key
    at = siblings.index(gone.key)
    nearest_first = [*siblings[at + 1 :], *reversed(siblings[:at])]
    return next((key for key in nearest_first if key in present), after[0].key)


def tree_table(
    view: View,
    unfolded: Container[NodeKey],
    wanted: str,
    titles: Mapping[str, str],
    width: Callable[[], int],
) -> Table[Node]:
    sort = view.sorts.get(TREE, ORDERS[0])
    order = {"newest": "newest first" if sort.descending else "oldest first"}.get(
        sort.column, f"by {sort.column}"
    )
    return Table(
        TREE,
        [
            Column(
                f"Filter: {wanted}" if wanted else f"Projects, {order}",
                lambda node: _row(view, node, width()),
            )
        ],
        list(_Builder(view, unfolded, wanted, titles).nodes()),
        key=lambda node: node.key,
        sessions=lambda node: _sessions_of(view.catalog, node),
        scope=lambda node: None if node.group or node.scope.session else node.scope,
    )
