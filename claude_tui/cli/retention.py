"""The command that shows and sets the retention period."""

import click

from claude_tui.cli.call import ACTING, SCOPED, Call, command
from claude_tui.cli.output import print_json, print_sheet, tell
from claude_tui.reports.growth import growth
from claude_tui.reports.retention import Outlook, last_sweep, policy_of, supposing


def _as_json(call: Call, days: int | None) -> dict[str, object]:
    policy = policy_of(call.index.catalog)
    policy = supposing(policy, days) if days else policy
    outlook = Outlook(call.index, call.scope, policy)
    due, settling = outlook.within(0), outlook.settling(growth(call.index, call.scope))
    return {
        "days": policy.days,
        "source": str(policy.source or "default"),
        "paused": bool(policy.paused),
        "paused_because": policy.paused or None,
        "user_days": policy.user.days,
        "project_days": {str(project.path): project.days for project in policy.projects},
        "last_sweep": call.clock.iso(last_sweep(call.index)),
        "due": outlook.files(due),
        "due_bytes": due.bytes,
        "steady_state_bytes": settling.transcripts,
        "steady_state_total_bytes": settling.total,
        "calendar": [
            {"day": str(loss.day), "bytes": loss.bytes, "sessions": [s.id for s in loss.sessions]}
            for loss in outlook.calendar(policy.days + 1)
        ],
    }


@command(*SCOPED, *ACTING)
@click.argument("days", type=int, required=False)
@click.option("--set", "applies", is_flag=True, help="Write DAYS to your settings.")
@click.option("--keep", is_flag=True, help="With --set: first keep every session that becomes due.")
def retention(call: Call, days: int | None, applies: bool, keep: bool) -> None:
    """The period in force and what a sweep would delete. With DAYS, what that period would."""
    if days is not None and days < 1:
        raise click.BadParameter(
            f"{days} is too few: the client needs at least 1.", param_hint="DAYS"
        )
    if applies and (days is None or call.is_filtered):
        raise click.UsageError("--set needs DAYS, and holds for the whole store.")
    if applies and days:
        from claude_tui.actions.set_retention import plan_retention
        from claude_tui.cli.acting import act

        plan = plan_retention(call.index, days)
        if plan.precaution and not keep and (call.yes or call.dry_run):
            tell("What is due is not all kept. Add --keep to keep it first.")
        act(call, plan, keep_first=keep, more_json=_as_json(call, days))
    elif call.json:
        print_json(_as_json(call, days))
    else:
        from claude_tui.render.sheets.retention import retention_sheet

        call.view.what_if_days = days
        print_sheet(retention_sheet(call.view, call.scope))
