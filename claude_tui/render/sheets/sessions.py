"""The tables of sessions and of projects."""

from collections.abc import Callable

from claude_tui.index.catalog import Project, Scope, Session
from claude_tui.index.ledger import Tokens
from claude_tui.index.titles import SHORT_ID
from claude_tui.render.figures import age, until
from claude_tui.render.lines import Line, text_of
from claude_tui.render.links import Jump, Link
from claude_tui.render.sheet import Column, Sheet, Sort, Table
from claude_tui.render.sheets.columns import (
    bar_column,
    cost_column,
    count_column,
    project_column,
    size_column,
    title_column,
    tokens_column,
)
from claude_tui.render.sheets.tree import repository_mark
from claude_tui.render.view import FILTER, View
from claude_tui.reports.problems import unread_files
from claude_tui.reports.usage import tokens_by
from claude_tui.words import counted


def expiry_cell(view: View, session: Session) -> Line:
    catalog, expiry = view.catalog, view.catalog.expiry(session)
    if session.is_swept or (catalog.policy and catalog.policy.paused):
        return [("swept" if session.is_swept else "paused", "muted")]
    return [
        (
            until(expiry, view.clock),
            "warn" if catalog.is_expiring(session, view.clock.now()) else "muted",
        )
    ]


def session_table(view: View, scope: Scope, sessions: list[Session]) -> Table[Session]:
    usage, now = tokens_by(view.index, scope, "session"), view.clock.now()

    def tokens(session: Session) -> Tokens:
        return usage.get(session.id) or Tokens()

    columns: list[Column[Session]] = [
        title_column(view, lambda s: s),
        Column("Age", lambda s: age(now - s.updated), 4, True, lambda s: s.updated),
        count_column("Prompts", lambda s: s.facts.prompts, spare=5),
        size_column(lambda s: s.bytes),
        tokens_column("Tokens", lambda s: tokens(s).tokens, spare=4),
        cost_column(tokens, spare=1),
        Column(
            "Expires",
            lambda s: expiry_cell(view, s),
            8,
            True,
            lambda s: view.catalog.expiry(s) or 1e18,
            2,
        ),
        Column("Id", lambda s: [(s.id[:SHORT_ID], "muted")], SHORT_ID, spare=6),
    ]
    if scope.is_store:
        columns.insert(1, project_column(view, lambda s: s.project, spare=3))
    if view.filter:
        empty = "No session's title has that."
    elif not sessions and unread_files(view.index, scope):
        empty = "No session could be read."
    else:
        empty = "No sessions yet. Each one appears here as it is written."
    table = Table(
        "sessions",
        columns,
        sessions,
        lambda s: s.id,
        lambda s: Jump(s.main.id),
        empty,
        sessions=lambda s: [s.id],
        detail=lambda s: f"{view.project_name(s.project)} · {view.title(s)}",
    )
    return view.sorted(table, Sort("Age", True))


def sessions_sheet(view: View, scope: Scope) -> Sheet:
    sessions, wanted = view.catalog.conversations(scope), view.filter.casefold()
    if wanted:
        sessions = [session for session in sessions if wanted in view.title(session).casefold()]
    title = f"{view.title_of(scope)}: {counted(len(sessions), 'session')}"
    return Sheet(title, [session_table(view, scope, sessions)], controls=frozenset({FILTER}))


def _notes(project: Project) -> str:
    notes = ["gone"] * project.is_gone
    notes += ["unverified" if project.has_path else "path unknown"] * (not project.is_verified)
    return repository_mark(project) + f" ({', '.join(notes)})" * bool(notes)


def project_table(
    view: View, projects: list[Project], link: Callable[[Project], Link | None]
) -> Table[Project]:
    def name(project: Project) -> Line:
        return [(view.project_name(project.key), ""), (_notes(project), "muted")]

    columns: list[Column[Project]] = [
        Column("Project", name, order=lambda p: p.key, middle=True),
        count_column("Sessions", lambda p: len(p.sessions), spare=2),
        size_column(lambda p: p.bytes),
        bar_column(lambda p: p.bytes, projects, spare=4),
    ]
    table = Table(
        "projects",
        columns,
        projects,
        lambda p: p.key,
        link,
        "No projects yet.",
        detail=lambda p: text_of(name(p)),
        scope=lambda p: p.scope,
    )
    return view.sorted(table, Sort("Size", True))
