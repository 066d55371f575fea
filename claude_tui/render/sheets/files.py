"""Drilling down into files and folders."""

from itertools import islice

from claude_tui.index.catalog import Scope
from claude_tui.index.transcript import Transcript
from claude_tui.render.figures import size, until
from claude_tui.render.lines import Line, text_of
from claude_tui.render.links import Jump, Link, Open, Read, page
from claude_tui.render.sheet import Column, Section, Sheet, Sort, Table, note
from claude_tui.render.sheets.columns import bar_column, count_column, size_column, time_column
from claude_tui.render.view import View
from claude_tui.reports.retention import Outlook
from claude_tui.reports.sizes import Entry, folder_entries, orphans, parts_of
from claude_tui.store.layout import is_session_id, owner_of

_FILES_ASKED = 2000  # of a folder, for when its first file goes


def entry_link(view: View, entry: Entry) -> Link:
    if entry.is_folder:
        return Open(page(folder_sheet, entry.path, entry.kept))
    if (id := Transcript.id_of(entry.path, entry.kept)) in view.catalog.transcripts:
        return Jump(id)
    return Read(entry.path, entry.kept, name=entry.note if "/" in entry.path else "")


def entry_table(view: View, entries: list[Entry], whole_paths: bool = False) -> Table[Entry]:
    catalog = view.catalog
    outlook = Outlook(view.index, Scope()) if catalog.policy else None

    def name(entry: Entry) -> Line:
        shown = entry.note or (entry.path if whole_paths else entry.name) + "/" * entry.is_folder
        return [(view.project_name(shown), ""), (f" {entry.name[-3:]}" * bool(entry.note), "muted")]

    def whose(entry: Entry) -> Line:
        owner = owner_of(entry.path)
        if session := catalog.sessions.get(owner):
            return [(view.title(session), "muted")]
        return [("orphaned", "warn")] if is_session_id(owner) else []

    def fate(entry: Entry) -> Line:
        inside = [path for path, _ in islice(catalog.tree.walk(entry.path), _FILES_ASKED)]
        moments = [outlook.eligible(path) for path in inside] if outlook and not entry.kept else []
        return [(until(min(filter(None, moments), default=None), view.clock), "muted")]

    columns: list[Column[Entry]] = [
        Column("Name", name, order=lambda entry: entry.note or entry.path, middle=True, weight=2),
        size_column(lambda entry: entry.bytes),
        bar_column(lambda entry: entry.bytes, entries, spare=4),
        count_column("Files", lambda entry: entry.files, spare=5),
        time_column(view, lambda entry: entry.mtime, "Changed", spare=3),
        Column("Swept", fate, 8, True, spare=1),
        Column("Session", whose, spare=2),
    ]
    table = Table(
        "files",
        columns,
        entries,
        key=lambda entry: entry.path,
        link=lambda entry: entry_link(view, entry),
        empty="Nothing here.",
        detail=lambda entry: " · ".join(filter(None, (text_of(whose(entry)), entry.path))),
        sessions=lambda entry: [owner_of(entry.path)],
        copy=lambda entry: view.index.locate(entry.path, entry.kept),
    )
    if outlook:
        outlook.eligible("")  # worked out now, so that drawing a row is quick
    return view.sorted(table, Sort("Size", True))


def _sheet(title: str, entries: list[Entry], *sections: Section) -> Sheet:
    return Sheet(f"{title}: {size(sum(entry.bytes for entry in entries))}", sections)


def folder_sheet(view: View, scope: Scope, path: str, kept: bool) -> Sheet:
    entries = folder_entries(view.index, path, kept)
    return _sheet(f"{path}/", entries, entry_table(view, entries))


def kind_sheet(view: View, scope: Scope, kind: str) -> Sheet:
    """A scope's files of one kind. A single folder is opened at once."""
    entries = [entry for found, entry in parts_of(view.catalog, scope) if found == kind]
    if len(entries) == 1 and entries[0].is_folder:
        entries = folder_entries(view.index, entries[0].path, entries[0].kept)
    return _sheet(kind.capitalize(), entries, entry_table(view, entries))


def orphans_sheet(view: View, scope: Scope) -> Sheet:
    entries = view.catalog.derived(orphans)
    about = note("Side files whose session no longer has a transcript.", "muted")
    return _sheet("Orphaned", entries, about, entry_table(view, entries, whole_paths=True))
