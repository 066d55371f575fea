"""The dashboard: what fills a scope."""

from claude_tui.index.catalog import Scope, Session
from claude_tui.index.queries import ToolTotal
from claude_tui.render.figures import size
from claude_tui.render.lines import joined
from claude_tui.render.links import Link, Open, page
from claude_tui.render.sheet import (
    Column,
    Section,
    Sheet,
    Sort,
    Table,
    blank,
    heading,
    note,
    warning,
)
from claude_tui.render.sheets.columns import (
    Choice,
    bar_column,
    count_column,
    menu,
    share_column,
    size_column,
    title_column,
)
from claude_tui.render.sheets.files import entry_link, kind_sheet, orphans_sheet
from claude_tui.render.sheets.growth import growth_summary
from claude_tui.render.sheets.habits import tool_calls_sheet
from claude_tui.render.sheets.records import largest_sheet, type_table, types_sheet
from claude_tui.render.sheets.retention import retention_summary
from claude_tui.render.sheets.sessions import project_table
from claude_tui.render.view import View
from claude_tui.reports.coverage import archive_problems
from claude_tui.reports.overview import Overview, overview
from claude_tui.reports.sizes import (
    Entry,
    Share,
    bytes_by_tool,
    orphans,
    parts_of,
    shares,
    top_entries,
)
from claude_tui.store.layout import PROJECTS
from claude_tui.store.tools import tool_name
from claude_tui.words import counted

_FIRST_ROWS = 12
_FATES = {"yes": "swept", "partly": "partly swept", "no": "never swept"}


def _totals(found: Overview) -> Section:
    figures = [
        [(size(found.bytes), "bold"), (f" in {counted(found.files, 'file')}", "")],
        [(counted(found.sessions, "session"), "")],
        [(counted(found.transcripts, "transcript"), "")],
        [(counted(found.records, "record"), "")],
        [(counted(found.damaged_lines, "damaged line"), "warn")] * bool(found.damaged_lines),
        [(f"{found.kept_sessions:,} kept", "")] * bool(found.kept_sessions),
    ]
    if found.kept_in_part_sessions:
        figures.append([(f"{found.kept_in_part_sessions:,} kept in part", "")])
    return note(joined(figures, (" · ", "muted")))


def _warnings(view: View, scope: Scope) -> list[Section]:
    archives = archive_problems(view.index) if scope.is_store else []
    texts = [f"{view.index.store.abbreviated(path)}: {why}" for path, why in archives]
    return [warning(text) for text in (*texts, view.index.upkeep.notice) if text]


def _entry_table(view: View) -> Table[Entry]:
    entries = top_entries(view.catalog)

    def link(entry: Entry) -> Link:
        return Open(page(by_size_sheet)) if entry.path == PROJECTS else entry_link(view, entry)

    columns: list[Column[Entry]] = [
        Column("Entry", lambda e: e.path + "/" * e.is_folder, 15, order=lambda e: e.path),
        size_column(lambda e: e.bytes),
        share_column(lambda e: e.bytes, view.catalog.tree.bytes),
        bar_column(lambda e: e.bytes, entries, spare=5, width=8),
        count_column("Files", lambda e: e.files, spare=2, width=5),
        Column("Swept", lambda e: [(e.swept, "muted")], 6, spare=3),
        Column("What it is", lambda e: [(e.note or "Not known", "muted")], spare=4),
    ]
    table = Table("entries", columns, entries, lambda e: e.path, link, "The store is empty.")
    table = table._replace(
        detail=lambda e: f"{e.note or e.path} · {counted(e.files, 'file')} · {_FATES[e.swept]}"
    )
    return view.sorted(table, Sort("Size", True))


def _share_table(view: View, scope: Scope) -> Table[Share]:
    rows = shares(parts_of(view.catalog, scope))
    columns: list[Column[Share]] = [
        Column("Kind", lambda share: share.kind),
        size_column(lambda share: share.bytes),
        share_column(lambda share: share.bytes, sum(share.bytes for share in rows)),
        bar_column(lambda share: share.bytes, rows, spare=2),
        count_column("Files", lambda share: share.files, spare=1),
    ]
    return Table(
        "kinds",
        columns,
        rows,
        lambda s: s.kind,
        lambda s: Open(page(kind_sheet, s.kind)),
        "No files.",
    )


def _by_size(view: View, scope: Scope) -> Section:
    """The projects of the store, or the sessions of a project."""
    if scope.is_store:
        projects = list(view.catalog.projects.values())
        return project_table(view, projects, lambda p: Open(page(storage_sheet), p.scope))
    sessions = view.catalog.members(scope)
    columns: list[Column[Session]] = [
        title_column(view, lambda s: s),
        size_column(lambda s: s.store_bytes),
        bar_column(lambda s: s.store_bytes, sessions, spare=1),
    ]
    table = Table(
        "sessions by size",
        columns,
        sessions,
        key=lambda s: s.id,
        link=lambda s: Open(page(storage_sheet), s.scope),
        empty="No sessions.",
        sessions=lambda s: [s.id],
    )
    return view.sorted(table, Sort("Size", True))


def by_size_sheet(view: View, scope: Scope) -> Sheet:
    return Sheet(
        "Projects by size" if scope.is_store else "Sessions by size", [_by_size(view, scope)]
    )


def _first_rows(section: Section, rest: Link, whole: bool) -> list[Section]:
    if whole or not isinstance(section, Table) or len(section.rows) <= _FIRST_ROWS + 1:
        return [section]
    more = menu(f"more {section.name}", Choice(f"All {len(section.rows):,} ›", "", rest))
    return [section._replace(rows=section.rows[:_FIRST_ROWS]), more]


def tool_sizes_sheet(view: View, scope: Scope) -> Sheet:
    totals = bytes_by_tool(view.index, scope)
    columns: list[Column[ToolTotal]] = [
        Column("Tool", lambda total: tool_name(total.tool), order=lambda total: total.tool),
        size_column(lambda total: total.bytes, "Results"),
        bar_column(lambda total: total.bytes, totals, spare=2),
        count_column("Calls", lambda total: total.calls, spare=1),
    ]
    table = Table(
        "tool sizes",
        columns,
        totals,
        lambda t: t.tool,
        lambda t: Open(page(tool_calls_sheet, t.tool)),
        "No tool calls here.",
    )
    return Sheet("Bytes of results by tool", [view.sorted(table)])


def _further(view: View, scope: Scope) -> Section:
    choices = [
        Choice("By tool ›", [("bytes of results", "muted")], Open(page(tool_sizes_sheet))),
        Choice("Largest records ›", "", Open(page(largest_sheet, ""))),
    ]
    if scope.is_store and (lost := view.catalog.derived(orphans)):
        about = f"{size(sum(entry.bytes for entry in lost))} whose session is gone"
        choices.append(Choice("Orphaned ›", [(about, "muted")], Open(page(orphans_sheet))))
    return menu("further", *choices)


def storage_sheet(view: View, scope: Scope, whole: bool = False) -> Sheet:
    """With `whole`, for printing: no table is cut short, and nothing only leads elsewhere."""
    found = overview(view.index, scope)
    sections: list[Section] = [*_warnings(view, scope), _totals(found), heading("What fills it")]
    sections.append(_entry_table(view) if scope.is_store else _share_table(view, scope))
    sections += [] if whole else [blank, _further(view, scope)]
    if not scope.session:
        sections.append(heading("Projects" if scope.is_store else "Sessions"))
        sections += _first_rows(_by_size(view, scope), Open(page(by_size_sheet)), whole)
    sections.append(heading("Record types"))
    sections += _first_rows(type_table(view, found.types), Open(page(types_sheet)), whole)
    aside = [*growth_summary(view, scope), *retention_summary(view, scope)]
    return Sheet(view.title_of(scope), sections, aside)
