"""The audit of secrets."""

from claude_tui.index.catalog import Scope
from claude_tui.render.figures import day_name, size
from claude_tui.render.links import Jump, Link, Open, Read, page
from claude_tui.render.sheet import (
    Column,
    Section,
    Sheet,
    Table,
    blank,
    heading,
    note,
    pairs,
    warning,
)
from claude_tui.render.sheets.columns import count_column
from claude_tui.render.view import View
from claude_tui.reports.problems import unread_files
from claude_tui.reports.retention import Outlook
from claude_tui.search.folding import fold
from claude_tui.search.secrets import Audit, Auditor, Leak, Place
from claude_tui.words import counted

ROTATE = (
    "Rotate each of these first. Deleting a copy does not undo that the key was sent and stored."
)


class Fates:
    """When each place will be swept."""

    def __init__(self, view: View) -> None:
        self._clock = view.clock
        self._outlook = Outlook(view.index, Scope()) if view.catalog.policy else None

    def moment(self, place: Place) -> float | None:
        return self._outlook.eligible(place.file) if self._outlook and not place.kept else None

    def text(self, *places: Place) -> str:
        """For several places, when the last of them goes."""
        moments = [self.moment(place) for place in places]
        if None in moments:
            return "never"
        last = max(filter(None, moments))
        return (
            "due now" if last <= self._clock.now() else day_name(self._clock.day(last), self._clock)
        )


def audit_of(view: View, scope: Scope) -> Audit:
    findings = view.mask.audit(view.index, view.progress)
    return view.lasting(Auditor).audit(view.index, scope, findings, view.progress)


def shown_value(view: View, leak: Leak) -> str:
    return leak.value if view.mask.reveal else leak.masked


def _place_table(view: View, leak: Leak, fates: Fates) -> Table[Place]:
    def link(place: Place) -> Link:
        if place.transcript:
            return Jump(place.transcript, place.offset, (fold(leak.value[:40]), fold(leak.masked)))
        return Read(place.file, place.kept, place.line, (fold(leak.masked),))

    def whose(place: Place) -> str:
        return view.title(session) if (session := view.catalog.sessions.get(place.session)) else ""

    columns: list[Column[Place]] = [
        Column("How it got there", lambda place: place.how + " (kept copy)" * place.kept),
        Column("Place", lambda place: f"{place.file}:{place.line}", middle=True),
        Column("Session", whose, spare=1),
        Column("Swept", fates.text, 11, True),
    ]
    return Table(
        f"places of {leak.id}",
        columns,
        leak.places,
        lambda p: p[:3],
        link,
        sessions=lambda p: [p.session],
        detail=lambda p: f"{p.how} · line {p.line} of {p.file}",
    )


def _coverage(scope: Scope, audit: Audit) -> list[Section]:
    amount = f"{counted(audit.files, 'file')}, {size(audit.bytes)}"
    if not scope.is_store:
        amount += " of this session alone" if scope.session else " of this project alone"
    covered = note(f"Looked through {amount}, any kept copies included.", "muted")
    return [covered, *(warning(f"{path} was not covered: {why}") for path, why in audit.problems)]


def audit_sheet(view: View, scope: Scope, audit: Audit, whole: bool = False) -> Sheet:
    """With `whole`, each secret's places follow it."""
    if not audit.leaks:
        if audit.problems or unread_files(view.index, scope):
            verdict = note("No credentials found in what could be read.")
        else:
            verdict = note("✓ No credentials found.", "good")
        return Sheet("Secrets", [verdict, *_coverage(scope, audit)])
    fates = Fates(view)
    lasts = {leak.id: fates.text(*leak.places) for leak in audit.leaks}
    columns: list[Column[Leak]] = [
        Column("Kind", lambda leak: leak.kind, 18, order=lambda leak: leak.kind),
        Column("Value", lambda leak: shown_value(view, leak), 0 if view.mask.reveal else 15),
        count_column("Places", lambda leak: len(leak.places), spare=1, width=6),
        Column("Swept", lambda leak: lasts[leak.id], 11, True, spare=3),
        Column("How it got there", lambda leak: [(leak.places[0].how, "muted")], spare=2),
    ]
    table = Table(
        "secrets",
        columns,
        audit.leaks,
        key=lambda leak: leak.id,
        link=lambda leak: Open(page(_leak_sheet, leak.id)),
        detail=lambda leak: f"{leak.places[0].how} · {counted(len(leak.places), 'place')}",
        sessions=lambda leak: [place.session for place in leak.places],
    )
    sections: list[Section] = [warning(ROTATE), blank, view.sorted(table)]
    for leak in audit.leaks if whole else ():
        sections += heading(leak.kind, shown_value(view, leak)), _place_table(view, leak, fates)
    return Sheet("Secrets", [*sections, blank, *_coverage(scope, audit)])


def secrets_sheet(view: View, scope: Scope) -> Sheet:
    return audit_sheet(view, scope, audit_of(view, scope))


def _leak_sheet(view: View, scope: Scope, id: str) -> Sheet:
    leak = next((leak for leak in audit_of(view, scope).leaks if leak.id == id), None)
    if leak is None:
        return Sheet("Secret", [note("✓ No copy of this secret is left here.", "good")])
    sections: list[Section] = [
        warning("Rotate this first. Then d deletes the session of a row for good."),
        pairs(("Kind", leak.kind), ("Value", shown_value(view, leak))),
        blank,
        _place_table(view, leak, Fates(view)),
    ]
    return Sheet(f"{leak.kind}: {counted(len(leak.places), 'place')}", sections)
