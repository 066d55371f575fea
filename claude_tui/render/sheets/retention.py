"""The period in force, what it takes and when, and what another period would."""

from datetime import date

from claude_tui.index.catalog import SOON_DAYS, Scope
from claude_tui.render.figures import size, weekday, when
from claude_tui.render.lines import Line
from claude_tui.render.links import Open, page
from claude_tui.render.sheet import Column, Section, Sheet, Table, heading, note, pairs, warning
from claude_tui.render.sheets.columns import (
    Choice,
    bar_column,
    count_column,
    menu,
    sessions_with,
    size_column,
)
from claude_tui.render.sheets.files import entry_table
from claude_tui.render.sheets.growth import settling_text
from claude_tui.render.view import WHAT_IF, View
from claude_tui.reports.growth import growth
from claude_tui.reports.retention import Loss, Outlook, last_sweep, overrides, policy_of, supposing
from claude_tui.reports.sizes import entry_at
from claude_tui.store.settings import Policy
from claude_tui.words import counted

_CALENDAR_DAYS = 60


def _outlook(view: View, scope: Scope, days: int | None) -> Outlook:
    policy = policy_of(view.catalog)
    return Outlook(view.index, scope, policy if days is None else supposing(policy, days))


def _source(view: View, policy: Policy) -> str:
    return (
        f"set in {view.index.store.abbreviated(policy.source)}" if policy.source else "the default"
    )


def _warnings(policy: Policy) -> list[Section]:
    if policy.paused:
        return [
            warning(
                f"The sweep is paused, because {policy.paused}. "
                "Once that is mended, all that is overdue goes."
            )
        ]
    longer = [s for s in policy.managed if s.days and s.days > policy.days]
    if longer:
        text = (
            f"{longer[0].path} asks for {counted(longer[0].days or 0, 'day')}, but a launch can "
            "ignore it. Dates go by the shorter period."
        )
        return [warning(text)]
    lowered = "This project's setting sweeps the whole store whenever the client starts there."
    return [warning(lowered)] if policy.is_lowered_by_project else []


def _loss_line(loss: Loss) -> Line:
    if not loss.doomed:
        return [("nothing", "muted")]
    sessions = f"{counted(len(loss.sessions), 'session')}, " if loss.sessions else "side files, "
    kept = sum(session.is_kept for session in loss.sessions)
    style = "warn" if kept < len(loss.sessions) else ""
    in_part = sum(session.is_kept_in_part for session in loss.sessions)
    counts = {"kept": kept, "kept in part": in_part}
    safe = ", ".join(f"{count:,} {words}" for words, count in counts.items() if count)
    return [(sessions + size(loss.bytes), style), (f" ({safe})" if safe else "", "muted")]


def _losses(outlook: Outlook, days: int | None) -> Section:
    spans = (("Due now", 0), (f"Within {SOON_DAYS} days", SOON_DAYS))
    choices = []
    for label, span in spans:
        loss, link = outlook.within(span), Open(page(loss_sheet, days, span))
        choices.append(Choice(label, _loss_line(loss), link, [s.id for s in loss.sessions]))
    return menu("losses", *choices)


def retention_summary(view: View, scope: Scope) -> list[Section]:
    if not (policy := view.catalog.policy):
        return []
    return [
        heading("Retention"),
        note([(counted(policy.days, "day"), "bold"), (f", {_source(view, policy)}", "")]),
        *_warnings(policy),
        _losses(_outlook(view, scope, None), None),
        note(f"Last sweep: {when(last_sweep(view.index), view.clock) or 'none recorded'}", "muted"),
    ]


def retention_sheet(view: View, scope: Scope) -> Sheet:
    if not (policy := view.catalog.policy):
        return Sheet(
            "Retention",
            [note("The settings have not been read: this needs a whole store.", "muted")],
        )
    days = view.what_if_days
    outlook = _outlook(view, scope, days)
    calendar = outlook.calendar(_CALENDAR_DAYS)
    columns: list[Column[Loss]] = [
        Column("Eligible from", lambda loss: weekday(loss.day, view.clock) if loss.day else "", 13),
        count_column("Sessions", lambda loss: len(loss.sessions)),
        size_column(lambda loss: loss.bytes),
        bar_column(lambda loss: loss.bytes, calendar, spare=1, width=14),
    ]
    by_day = Table(
        "calendar",
        columns,
        calendar,
        key=lambda loss: loss.day,
        link=lambda loss: Open(page(loss_sheet, days, loss.day)),
        empty=f"Nothing becomes eligible in the next {_CALENDAR_DAYS} days.",
        sessions=lambda loss: [session.id for session in loss.sessions],
    )
    settling = outlook.settling(growth(view.index, scope))
    in_force = [(counted(policy.days, "day"), "bold"), (f", {_source(view, policy)}", "")]
    sections: list[Section] = [
        pairs(
            ("In force", in_force),
            ("Last sweep", when(last_sweep(view.index), view.clock) or "none recorded"),
            (
                "Desktop app",
                f"{policy.desktop_days} days" if policy.desktop_days else "",
            ),
            *(
                ("Project", f"{p.days} days, {view.index.store.abbreviated(p.path)}")
                for p in policy.projects
            ),
        ),
        *_warnings(policy),
        heading(f"What if it were {counted(days, 'day')}" if days else "What goes"),
        *map(warning, overrides(outlook.policy, days) if days else ()),
        _losses(outlook, days),
        note(
            f"Transcripts settle at {settling_text(settling)}."
            if not outlook.policy.paused
            else "",
            "muted",
        ),
        heading("Calendar", "a sweep runs some time after a launch"),
        by_day,
    ]
    return Sheet("Retention", sections, controls=frozenset({WHAT_IF}))


def loss_sheet(view: View, scope: Scope, days: int | None, span: int | date | None) -> Sheet:
    """What goes within a number of days, or on one day, if the period is `days`."""
    outlook = _outlook(view, scope, days)
    if isinstance(span, date):
        on_day = (loss for loss in outlook.calendar(_CALENDAR_DAYS) if loss.day == span)
        loss = next(on_day, Loss(span, 0, [], []))
        title = f"Eligible from {weekday(span, view.clock)}"
    else:
        loss = outlook.within(span or 0)
        title = f"Eligible within {span} days" if span else "Due now"
    mains = {session.main.path for session in loss.sessions}
    others = [entry_at(view.catalog.tree, d.path) for d in loss.doomed if d.path not in mains]
    rows = [(session, session.bytes) for session in loss.sessions]
    sections: list[Section] = [
        heading("Sessions", first=True),
        sessions_with(view, rows, size_column(lambda row: row[1])),
        heading("Side files"),
        entry_table(view, others, whole_paths=True),
    ]
    return Sheet(f"{title}: {size(loss.bytes)}", sections)
