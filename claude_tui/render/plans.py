"""An action's plan and its outcome, in words."""

from collections.abc import Callable

from claude_tui.actions.plan import Outcome, Plan, Step
from claude_tui.index.catalog import Session
from claude_tui.index.titles import SHORT_ID
from claude_tui.render.figures import size
from claude_tui.render.lines import Line, clipped, hanging, width_of, wrap
from claude_tui.render.sheet import Column, Prose, Section, Table, blank, heading, note, warning
from claude_tui.render.view import View
from claude_tui.store.layout import PROJECTS, address
from claude_tui.words import counted

_MOST_NAMED = 4
_MOST_FAILURES = 5


def _place(step: Step) -> str:
    return f"archive: {step.path}" if step.kept else step.path


def _session_line(view: View, session: Session) -> Line:
    return [(f"  {session.id[:SHORT_ID]}  ", "muted"), (view.title(session), "")]


def _lists_all(plan: Plan) -> bool:
    return len(plan.sessions) > _MOST_NAMED and plan.action in ("delete", "purge")


def _named(view: View, plan: Plan) -> Prose:
    shown = plan.sessions[: _MOST_NAMED - (len(plan.sessions) > _MOST_NAMED)]
    more = len(plan.sessions) - len(shown)
    rest = f"  and {more:,} more, listed below" if _lists_all(plan) else f"  and {more:,} more"

    def draw(width: int) -> list[Line]:
        """Titles are masked as they are drawn, because the audit may have found more since."""
        lines = [_session_line(view, session) for session in shown]
        if more:
            lines.append([(rest, "muted")])
        return [clipped(line, width) for line in lines]

    return draw


def _all_named(view: View, plan: Plan) -> list[Section]:
    column = Column[Session]("", lambda session: _session_line(view, session))
    table = Table("sessions", [column], plan.sessions, key=lambda session: session.id)
    return [heading("Sessions"), table] if _lists_all(plan) else []


def _step_table(steps: list[Step], place: Callable[[Step], str]) -> Table[Step]:
    columns: list[Column[Step]] = [
        Column("", lambda step: [(step.verb, "bold")], max(len(step.verb) for step in steps)),
        Column("", lambda step: size(step.bytes) if step.bytes else "", 8, right=True),
        Column("", place, middle=True, weight=3),
    ]
    if any(step.note for step in steps):
        columns.append(Column("", lambda step: [(step.note, "muted")], spare=1))
    return Table("steps", columns, steps, key=lambda step: step)


def _folder_of(step: Step) -> str:
    """The project folder that its file lies in, as `_place` spells it, or nothing."""
    where = address(step.path)
    if not (step.path.startswith(f"{PROJECTS}/") and where.folder):
        return ""
    return _place(step).removesuffix(where.name)


def _uncut(step: Step) -> Prose:
    lead = [(step.verb, "bold"), (f"  {size(step.bytes):>8}  ", "")]
    words = [(_place(step), ""), (f"  {step.note}", "muted")]
    return lambda width: hanging(wrap(words, width - width_of(lead)), lead)


def _by_folder(steps: list[Step]) -> list[Section]:
    """Each project folder's name is given whole. Cut to fit, two folders can look alike."""
    groups: dict[str, list[Step]] = {}
    sections: list[Section] = []
    for step in steps:
        if step.path.rpartition("/")[0] == PROJECTS:
            sections.append(_uncut(step))
        else:
            groups.setdefault(_folder_of(step), []).append(step)
    elsewhere = groups.pop("", [])
    for folder, own in groups.items():
        sections.append(note(f"In {folder}", "muted"))
        sections.append(_step_table(own, lambda step: address(step.path).name))
    if elsewhere and groups:
        sections.append(note("Elsewhere", "muted"))
    if elsewhere:
        sections.append(_step_table(elsewhere, _place))
    return sections


def plan_sections(view: View, plan: Plan, whole_paths: bool = False) -> list[Section]:
    """What is lost comes first, because the list of steps can be long."""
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
        *([_step_table(listed, _place)] if whole_paths and listed else _by_folder(listed)),
        *_all_named(view, plan),
    ]


def resume_sections(view: View, session: Session, directory: str) -> list[Section]:
    sections: list[Section] = [
        note([("Resume in claude", "bold"), (f"  in {view.project_name(directory)}", "muted")]),
        lambda width: [clipped(_session_line(view, session), width)],
    ]
    if view.catalog.is_live(session, view.clock.now()):
        sections.append(
            warning("It is open in another Claude Code, which will not see your turns.")
        )
    return sections


def outcome_text(plan: Plan, outcome: Outcome) -> str:
    done = counted(len(outcome.done), "step")
    if moved := sum(step.bytes for step in outcome.done):
        done += f", {size(moved)}"
    if outcome.is_complete and not outcome.done:
        return "There was nothing to do."
    if outcome.is_complete:
        return "\n".join((f"Done: {plan.title} ({done}).", *outcome.notes))
    lines = [f"Could not {step.verb} {_place(step)}: {why}." for step, why in outcome.failed]
    if len(lines) > _MOST_FAILURES:
        lines[_MOST_FAILURES:] = [f"{len(lines) - _MOST_FAILURES:,} more failed."]
    if outcome.done:
        lines.append(
            f"Stopped after {done}. Every file is whole, and it is safe to run this again."
        )
    else:
        lines.append("Stopped before any step was done.")
    return "\n".join(lines)
