"""An action's plan and its outcome, in words."""

from claude_tui.actions.plan import Outcome, Plan, Step
from claude_tui.index.catalog import Session
from claude_tui.index.titles import SHORT_ID
from claude_tui.render.figures import size
from claude_tui.render.lines import Line, clipped
from claude_tui.render.sheet import Column, Prose, Section, Table, blank, heading, note, warning
from claude_tui.render.view import View
from claude_tui.words import counted

_MOST_NAMED = 4


def _place(step: Step) -> str:
    return f"archive: {step.path}" if step.kept else step.path


def _session_line(view: View, session: Session) -> Line:
    return [(f"  {session.id[:SHORT_ID]}  ", "muted"), (view.title(session), "")]


def _lists_all(plan: Plan) -> bool:
    return len(plan.sessions) > _MOST_NAMED and plan.action in ("delete", "purge")


def _named(view: View, plan: Plan) -> Prose:
    shown = plan.sessions[: _MOST_NAMED - (len(plan.sessions) > _MOST_NAMED)]
    lines = [_session_line(view, session) for session in shown]
    if more := len(plan.sessions) - len(shown):
        lines.append([(f"  and {more:,} more{', listed below' * _lists_all(plan)}", "muted")])
    return lambda width: [clipped(line, width) for line in lines]


def _all_named(view: View, plan: Plan) -> list[Section]:
    column = Column[Session]("", lambda session: _session_line(view, session))
    table = Table("sessions", [column], plan.sessions, key=lambda session: session.id)
    return [heading("Sessions"), table] if _lists_all(plan) else []


def plan_sections(view: View, plan: Plan) -> list[Section]:
    """What is lost comes first, because the list of steps can be long."""
    columns: list[Column[Step]] = [
        Column(
            "",
            lambda step: [(step.verb, "bold")],
            max((len(s.verb) for s in plan.steps), default=1),
        ),
        Column("", lambda step: size(step.bytes) if step.bytes else "", 8, right=True),
        Column("", _place, middle=True, weight=3),
        Column("", lambda step: [(step.note, "muted")], spare=1),
    ]
    # A step that is not about a file's bytes needs all its words.
    worded = [step for step in plan.steps if step.verb in ("set", "edit", "filter")]
    listed = [step for step in plan.steps if step.verb not in ("set", "edit", "filter")]
    total = f"{counted(len(listed), 'item')}, {size(plan.bytes)}" if listed else ""
    return [
        note([(plan.title, "bold"), (f"  {total}", "muted")]),
        _named(view, plan),
        *map(warning, filter(None, (plan.obstacle, *plan.warnings))),
        *(note(text, "muted") for text in plan.notes),
        *[blank] * bool(plan.steps),
        *(note([(step.verb, "bold"), (f" {step.path}: {step.note}", "")]) for step in worded),
        Table(
            "steps",
            columns if any(step.note for step in listed) else columns[:3],
            listed,
            key=lambda step: step,
        ),
        *_all_named(view, plan),
    ]


def outcome_text(plan: Plan, outcome: Outcome) -> str:
    done = f"{counted(len(outcome.done), 'step')}, {size(sum(step.bytes for step in outcome.done))}"
    if not outcome.failed:
        return "\n".join((f"Done: {plan.title} ({done}).", *outcome.notes))
    failures = [f"Could not {step.verb} {_place(step)}: {why}." for step, why in outcome.failed]
    more = [f"{len(failures) - 5:,} more failed."] * (len(failures) > 5)
    summary = f"Stopped after {done}. Every file is whole, and it is safe to run this again."
    return "\n".join((*failures[:5], *more, summary))
