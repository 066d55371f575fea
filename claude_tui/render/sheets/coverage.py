"""What the store covers, set against the client's own records."""

from claude_tui.index.catalog import Scope
from claude_tui.render.figures import dollars, when
from claude_tui.render.links import Jump, Link, Open, Show, page
from claude_tui.render.sheet import Column, Section, Sheet, Table, heading, note, pairs
from claude_tui.render.sheets.files import folder_sheet
from claude_tui.render.view import View
from claude_tui.reports.coverage import coverage
from claude_tui.store.config import ProjectEntry
from claude_tui.store.layout import PROJECTS

_WHY_THEY_DIFFER = (
    "Launches count interactive starts since the install. A start with no prompt, a resume and a "
    "swept session leave no file of their own, while /clear, forks and headless runs add one."
)
Configured = tuple[str, ProjectEntry]


def _configured(view: View, rows: list[Configured]) -> Table[Configured]:
    def last(row: Configured) -> str:
        session = view.catalog.sessions.get(row[1].last_session)
        return view.title(session) if session else row[1].last_session and "gone"

    def link(row: Configured) -> Link | None:
        path, entry = row
        lists = {"Allowed tools": entry.allowed_tools, "MCP servers": entry.mcp_servers}
        if any(lists.values()):
            parts = (
                f"{name}\n" + "".join(f"  {item}\n" for item in items)
                for name, items in lists.items()
            )
            return Show.of(path, "\n".join(parts))
        session = view.catalog.sessions.get(entry.last_session)
        return Jump(session.main.id) if session else None

    columns: list[Column[Configured]] = [
        Column("Project", lambda row: view.project_name(row[0]), middle=True),
        Column("Last session", last, spare=2),
        Column(
            "Its cost",
            lambda row: "" if row[1].last_cost is None else dollars(row[1].last_cost),
            8,
            True,
        ),
        Column("Trusted", lambda row: "yes" if row[1].trusted else "no", 7),
        Column("Tools", lambda row: str(len(row[1].allowed_tools)), 5, True, spare=1),
        Column("MCP servers", lambda row: ", ".join(row[1].mcp_servers), spare=3),
    ]
    return Table(
        "configured", columns, rows, lambda row: row[0], link, "The config lists no project here."
    )


def _folders(name: str, rows: list[tuple[str, str]], empty: str) -> Table[tuple[str, str]]:
    columns: list[Column[tuple[str, str]]] = [Column("", lambda row: row[1], middle=True)]
    return Table(
        name,
        columns,
        rows,
        lambda row: row,
        lambda row: Open(page(folder_sheet, f"{PROJECTS}/{row[0]}", False)),
        empty,
    )


def coverage_sheet(view: View, scope: Scope) -> Sheet:
    found, clock = coverage(view.index, scope), view.clock
    shared = [
        (name, f"{path}  in  {name}")
        for name, paths in found.shared_folders.items()
        for path in paths
    ]
    sections: list[Section] = [
        pairs(
            ("Installed", when(found.installed, clock) or "not recorded"),
            ("First transcript", when(found.first_transcript, clock) or "none"),
            (
                "Launches",
                "not recorded"
                if found.launches is None
                else f"{found.launches:,} in the whole store",
            ),
            ("Session files", f"{found.session_files:,}"),
        ),
        note(_WHY_THEY_DIFFER, "muted"),
        heading("Projects in .claude.json"),
        _configured(view, found.configured),
        heading("Folders that no known path gives"),
        _folders("unknown", [(name, name) for name in found.unknown_folders], "None."),
        heading("Paths that share a folder"),
        _folders("shared", shared, "None."),
    ]
    return Sheet("Coverage", sections)
