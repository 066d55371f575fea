"""Record types, the records of one type, and its fields."""

from claude_tui.index.catalog import Scope
from claude_tui.render.figures import percent, size, when
from claude_tui.render.lines import Line, width_of
from claude_tui.render.links import Jump, Open, Page, page
from claude_tui.render.sheet import Column, Section, Sheet, Sort, Table, heading, note
from claude_tui.render.sheets.columns import (
    bar_column,
    count_column,
    file_title_column,
    share_column,
    size_column,
)
from claude_tui.render.transcript import label_of
from claude_tui.render.view import INSPECTOR, View
from claude_tui.reports.record_types import Field, Shape, TypeTotal, shape, type_totals
from claude_tui.reports.records import Listing, Located
from claude_tui.store.parts import Role
from claude_tui.store.record_types import Kind
from claude_tui.words import counted

_LARGEST_SUMMARISED = 2_000_000  # bytes. Parsing more for one row would stall the list
_SUMMARY, _MOST_SUMMARIES = 200, 1000


def _link(total: TypeTotal) -> Open:
    return Open(page(subtypes_sheet if total.subtypes else records_sheet, str(total.kind)))


def type_table(
    view: View, totals: list[TypeTotal], name: str = "types", with_subtypes: bool = False
) -> Table[TypeTotal]:
    def label(total: TypeTotal) -> Line:
        if with_subtypes:
            return [(str(total.kind), "muted" * bool(total.kind.subtype))]
        return [(total.kind.subtype or total.kind.type, ""), (" ›" * bool(total.subtypes), "muted")]

    whole = sum(total.bytes for total in totals)
    rows = [row for total in totals for row in (total, *total.subtypes * with_subtypes)]
    longest = max((width_of(label(row)) for row in rows), default=0)
    columns: list[Column[TypeTotal]] = [
        Column(
            "Type",
            label,
            min(max(longest, 12), 60 if with_subtypes else 23),
            order=lambda t: t.kind,
        ),
        count_column("Records", lambda t: t.records, width=9),
        size_column(lambda t: t.bytes),
        share_column(lambda t: t.bytes, whole, spare=1),
        size_column(lambda t: t.mean, "Mean", spare=2),
        Column(
            "What it is",
            lambda t: [(t.kind.purpose or "Not a type that this version knows", "muted")],
            spare=3,
        ),
    ]
    table = Table(
        name,
        columns,
        rows,
        lambda t: t.kind,
        _link,
        "No records here.",
        detail=lambda t: t.kind.purpose,
    )
    return table if with_subtypes else view.sorted(table, Sort("Records", True))


def types_sheet(view: View, scope: Scope) -> Sheet:
    totals = type_totals(view.index, view.catalog.file_ids(scope))
    records = counted(sum(total.records for total in totals), "record")
    return Sheet(f"{records} of {counted(len(totals), 'type')}", [type_table(view, totals)])


def subtypes_sheet(view: View, scope: Scope, kind: str) -> Sheet:
    totals = [
        t for t in type_totals(view.index, view.catalog.file_ids(scope)) if t.kind.type == kind
    ]
    table = type_table(
        view, [subtype for total in totals for subtype in total.breakdown], "subtypes"
    )
    everything = Table[TypeTotal](
        "all",
        [Column("", lambda total: f"All {counted(total.records, f'{kind} record')}")],
        totals,
        key=lambda total: total.kind,
        link=lambda total: Open(page(records_sheet, kind)),
    )
    return Sheet(kind, [everything, table])


def _views(kind: str) -> list[tuple[str, Page]]:
    orders = [
        ("File order", page(records_sheet, kind)),
        ("Largest first", page(largest_sheet, kind)),
    ]
    return orders + [("Fields", page(fields_sheet, kind))] * bool(kind)


def _summary(view: View, place: Located, listed_kind: str) -> Line:
    if place.length > _LARGEST_SUMMARISED:
        return [("A very large record", "muted")]
    record = place.read(view.index)
    parts = record.parts
    part = parts[0] if parts else record.as_part
    if parts and part.role is not Role.UNKNOWN:
        label = label_of(part) or part.role
    else:
        label = "" if str(record.kind) == listed_kind else record.kind.subtype or record.kind.type
    words = (
        part.readable.partition("\n")[2] if part.role in (Role.CALL, Role.UNKNOWN) else part.text
    )
    return [(f"{label} " * bool(label), "muted"), (view.mask(words, 0, _SUMMARY).strip(), "")]


def _listing_sheet(view: View, scope: Scope, kind: str, by_size: bool) -> Sheet:
    listing = Listing(view.index, scope, kind, by_size)

    summaries: dict[object, Line] = {}

    def summary(place: Located) -> Line:
        if place.key not in summaries:
            if len(summaries) > _MOST_SUMMARIES:
                summaries.clear()
            summaries[place.key] = _summary(view, place, kind)
        return summaries[place.key]

    columns: list[Column[Located]] = [
        Column("Line", lambda place: [(str(place.line), "muted")], 6, True),
        Column("Time", lambda place: [(when(place.time, view.clock), "muted")], 12, True, spare=1),
        Column("Size", lambda place: size(place.length), 8, True),
        Column("Summary", summary),
    ]
    if not scope.session:
        columns.append(file_title_column(view, lambda place: place.transcript.id, spare=2))
    table = Table(
        "records",
        columns,
        listing,
        key=lambda place: place.key,
        link=lambda place: Jump(place.transcript.id, place.offset),
        empty="No records of this type here.",
        sessions=lambda place: [place.transcript.owner],
        position_of=listing.position_of,
    )
    title = f"{kind or 'All types'}: {len(listing):,}"
    return Sheet(title, [table], views=_views(kind), controls=frozenset({INSPECTOR}))


def records_sheet(view: View, scope: Scope, kind: str) -> Sheet:
    return _listing_sheet(view, scope, kind, by_size=False)


def largest_sheet(view: View, scope: Scope, kind: str) -> Sheet:
    return _listing_sheet(view, scope, kind, by_size=True)


def masked_shape(view: View, scope: Scope, kind: str) -> Shape:
    """A key of an object can be a secret too."""
    found = shape(view.index, scope, kind, view.progress)
    return found._replace(fields=[f._replace(path=view.mask(f.path)) for f in found.fields])


def fields_sheet(view: View, scope: Scope, kind: str) -> Sheet:
    found = masked_shape(view, scope, kind)
    columns: list[Column[Field]] = [
        Column(
            "Field", lambda field: field.path, order=lambda field: field.path, middle=True, weight=2
        ),
        Column("JSON type", lambda field: [(", ".join(field.types), "muted")], 15),
        Column(
            "Present", lambda f: percent(f.records, found.records), 8, True, lambda f: f.records
        ),
        bar_column(lambda field: field.records, found.fields, spare=1),
    ]
    table = Table(
        "fields",
        columns,
        found.fields,
        lambda f: f.path,
        empty="No records of this type here.",
        copy=lambda f: f.path,
    )
    versions = ", ".join(f"{version} ({count:,})" for version, count in found.versions)
    sections: list[Section] = [
        note(Kind(*kind.split("/", 1)).purpose or "Not a type that this version knows."),
        note(
            f"Written by client {versions}"
            if versions
            else "These records name no client version.",
            "muted",
        ),
        heading("Fields", f"in {counted(found.records, 'record')}"),
        view.sorted(table),
    ]
    return Sheet(f"{kind}: {found.records:,}", sections, views=_views(kind))
