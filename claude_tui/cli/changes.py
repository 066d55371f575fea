"""Commands that change the store or the archive, or start the client."""

import click

from claude_tui.cli.acting import act
from claude_tui.cli.call import ACTING, Call, command, complete_session
from claude_tui.cli.output import print_json, write
from claude_tui.index.catalog import Session
from claude_tui.render.sanitise import one_line

_SESSIONS = click.argument("ids", metavar="SESSION...", nargs=-1, shell_complete=complete_session)


def _named(call: Call, ids: tuple[str, ...]) -> list[Session]:
    """Those named, or else all of the project that is."""
    if (ids and call.is_filtered) or not (ids or call.is_filtered):
        raise click.UsageError("Name sessions, or else a project with --project.")
    if not ids:
        return call.index.catalog.sessions_with_a_copy_in(call.scope.project)
    return list({session.id: session for session in map(call.session, ids)}.values())


@command("project", *ACTING)
@_SESSIONS
@click.option("--all", "everything", is_flag=True, help="Keep every session.")
@click.option(
    "--expiring",
    type=click.FloatRange(0),
    metavar="DAYS",
    help="Keep those that lose a file within so many days.",
)
@click.option("--quiet", "-q", is_flag=True, help="Print only failures, for cron and hooks.")
def keep(
    call: Call, ids: tuple[str, ...], everything: bool, expiring: float | None, quiet: bool
) -> None:
    """Copy sessions to the archive, where no sweep reaches. Only what changed is copied."""
    from claude_tui.actions.keep import expiring_sessions, plan_keep

    if bool(ids) + everything + (expiring is not None) != 1 and (
        ids or everything or not call.is_filtered
    ):
        raise click.UsageError("Give one of SESSION..., --all and --expiring DAYS.")
    if expiring is not None:
        sessions = expiring_sessions(call.index, call.scope, expiring)
    else:
        sessions = call.index.catalog.members(call.scope) if everything else _named(call, ids)
    act(call, plan_keep(call.index, sessions, None if ids else call.scope), asks=False, quiet=quiet)


@command(*ACTING, "assume_ended")
@click.argument("ids", metavar="SESSION...", nargs=-1, required=True)
def restore(call: Call, ids: tuple[str, ...]) -> None:
    """Put kept sessions back into the store, never over newer data."""
    from claude_tui.actions.restore import plan_restore

    act(call, plan_restore(call.index, _named(call, ids), call.overruled))


@command("project", *ACTING, "assume_ended")
@_SESSIONS
@click.option("--permanent", is_flag=True, help="Skip the trash.")
@click.option("--kept", is_flag=True, help="Delete the kept copies too.")
def delete(call: Call, ids: tuple[str, ...], permanent: bool, kept: bool) -> None:
    """Move sessions and their side files to the trash."""
    from claude_tui.actions.delete import DeleteOptions, plan_delete

    sessions = _named(call, ids)
    options = DeleteOptions(permanent, kept, call.scope.project, call.overruled)
    act(call, plan_delete(call.index, sessions, options))


@command(*ACTING, "assume_ended")
@click.argument("path", type=click.Path(), required=False)
@click.option("--all", "everything", is_flag=True, help="Purge every project.")
@click.option(
    "--leftovers", is_flag=True, help="Also remove what the client leaves, kept copies included."
)
def purge(call: Call, path: str | None, everything: bool, leftovers: bool) -> None:
    """Run the client's own purge of a project, unless it would take another one with it."""
    from claude_tui.actions.purge import plan_purge

    if bool(path) == everything:
        raise click.UsageError("Give either PATH or --all.")
    act(call, plan_purge(call.index, path, leftovers, call.overruled))


@command(*ACTING, "assume_ended")
@click.argument("session", shell_complete=complete_session)
def resume(call: Call, session: str) -> None:
    """Start `claude --resume` in the session's own directory. A swept one is restored first."""
    from claude_tui.actions.restore import plan_restore
    from claude_tui.actions.resume import check_resume, shell_command
    from claude_tui.actions.resume import resume as start

    index, found = call.index, call.session(session)
    directory, arguments = check_resume(index, found)
    as_json: dict[str, object] = {
        "action": "resume",
        "directory": directory,
        "command": ["claude", *arguments],
    }
    if found.is_swept:
        act(call, plan_restore(index, [found], call.overruled), more_json=as_json)
    elif call.json:
        print_json(as_json)
    if call.dry_run and not call.json:
        write(one_line(shell_command(index, found)) + "\n")
    if not call.dry_run:
        write("", flush=True)
        click.get_current_context().exit(start(index, found))
