"""Shows a plan, asks, and carries it out."""

import sys
from contextlib import redirect_stdout, suppress

import click

from claude_tui.actions.plan import Outcome, Plan, Step
from claude_tui.cli.call import Call
from claude_tui.cli.output import PipeClosed, ProgressLine, print_json, print_sections, tell, write
from claude_tui.errors import Refusal
from claude_tui.words import is_same_phrase


def _step_json(step: Step) -> dict[str, object]:
    return {
        "do": step.verb,
        "file": step.path,
        "bytes": step.bytes,
        "note": step.note,
        "kept": step.kept,
    }


def plan_json(plan: Plan, outcome: Outcome | None) -> dict[str, object]:
    sequel = outcome and outcome.sequel
    return {
        "action": plan.action,
        "title": plan.title,
        "bytes": plan.bytes,
        "steps": list(map(_step_json, plan.steps)),
        "warnings": [*filter(None, [plan.obstacle]), *plan.warnings],
        "notes": [*plan.notes, *(outcome.notes if outcome else ())],
        "done": outcome is not None and outcome.is_complete,
        "failed": [
            _step_json(step) | {"reason": why} for step, why in (outcome.failed if outcome else ())
        ],
        "survivors": list(map(_step_json, sequel.steps)) if sequel else [],
    }


def show_plan(call: Call, plan: Plan) -> None:
    """With --json, only for someone who is about to be asked, and not on stdout."""
    from claude_tui.render.plans import plan_sections

    if not call.json:
        with suppress(PipeClosed):  # `keep --all | head` must still keep
            print_sections(plan_sections(call.view, plan, whole_paths=not sys.stdout.isatty()))
            write("", flush=True)
    elif can_ask(call):
        with redirect_stdout(sys.stderr):
            print_sections(plan_sections(call.view, plan))


def can_ask(call: Call) -> bool:
    return not (call.yes or call.dry_run) and sys.stdin is not None and sys.stdin.isatty()


def agrees(call: Call, question: str) -> bool:
    return can_ask(call) and click.confirm(question, err=True)


def agrees_to(call: Call, plan: Plan, question: str) -> bool:
    """What is permanent, or wider than one session, takes its phrase instead of a yes."""
    if not (plan.phrase and can_ask(call)):
        return agrees(call, question)
    prompt = f"{question} Type '{plan.phrase}' to confirm"
    typed = click.prompt(prompt, default="", show_default=False, err=True)
    return is_same_phrase(typed, plan.phrase)


def confirm(call: Call, plan: Plan) -> None:
    if not call.yes and not agrees_to(call, plan, "Go ahead?"):
        hint = "" if can_ask(call) else " There is no terminal to ask on: add --yes to go ahead."
        raise Refusal(f"Nothing was changed.{hint}")


def execute(plan: Plan, quiet: bool = False) -> Outcome:
    with ProgressLine(plan.title) as progress:
        outcome = plan.execute(progress)
    if outcome.failed or not quiet:
        from claude_tui.render.plans import outcome_text

        tell(outcome_text(plan, outcome))
    return outcome


def act(
    call: Call,
    plan: Plan,
    asks: bool = True,
    quiet: bool = False,
    keep_first: bool = False,
    more_json: dict[str, object] | None = None,
) -> None:
    """Exits with 1 unless the wanted state holds afterwards, or it is a dry run."""
    outcome = None
    if not quiet:
        show_plan(call, plan)
    try:
        if not call.dry_run:
            if plan.obstacle:
                raise Refusal(f"{plan.obstacle} Nothing was changed.")
            if asks and (plan.steps or plan.phrase):
                confirm(call, plan)
            if (first := plan.precaution) and (keep_first or agrees(call, f"{first.title} first?")):
                call.end(not execute(first).failed)
            outcome = execute(plan, quiet)
    finally:
        if call.json:
            with suppress(PipeClosed):  # the exit code is the action's
                print_json(plan_json(plan, outcome) | (more_json or {}))
                write("", flush=True)
    if outcome and outcome.sequel:
        show_plan(call, outcome.sequel)
        if agrees_to(call, outcome.sequel, "Remove these too?"):
            call.end(execute(outcome.sequel).is_complete)
        else:
            tell("What survived was left in place, at the paths above.")
    call.end(not outcome or outcome.is_complete)
