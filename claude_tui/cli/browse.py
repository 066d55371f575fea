"""The command that opens the browser."""

import sys
from contextlib import nullcontext

import click

from claude_tui.cli.call import SCOPED, Call, command, complete_session
from claude_tui.cli.main import COMMANDS
from claude_tui.errors import Refusal
from claude_tui.index.catalog import Scope
from claude_tui.index.index import Index


def _scope_of(index: Index, target: str, file: int | None) -> Scope:
    catalog = index.catalog
    if file and (session := catalog.session_of(file)):
        return session.scope_of(catalog.transcripts[file])
    if file:
        raise Refusal(f"{target} cannot be read as a transcript.")
    try:
        return catalog.resolve(target).scope
    except Refusal:
        from difflib import get_close_matches

        if close := get_close_matches(target, COMMANDS, 1):
            raise click.UsageError(f"There is no such command. Did you mean {close[0]}?") from None
        raise


@command(*SCOPED, "reveal")
@click.argument(
    "target", metavar="[SESSION | FILE.jsonl]", required=False, shell_complete=complete_session
)
def browse(call: Call, target: str | None) -> None:
    """Open the browser. This is what happens with no command."""
    file = call.use_file(target) if target else None
    if call.is_filtered:
        index, scope = call.index.unpinned(), call.scope
    else:
        index, scope = call.open(call.store), Scope()
        index.glance()
    if target:
        if (
            file
            and index.catalog.transcripts.get(file)
            and index.catalog.transcripts[file].address.is_flat_agent
        ):
            index.sync(transcripts_only=True)  # only its records name its session
        scope = _scope_of(index, target, file)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Refusal(
            "The browser needs a terminal. `claude-tui --help` lists the commands for scripts."
        )
    if _run(call, index, scope):
        call.demo = call.new_demo()
        index = call.open(call.demo.store)
        index.glance()
        _run(call, index, Scope())


def _run(call: Call, index: Index, scope: Scope) -> bool:
    """Returns whether the user asked for the demo."""
    from claude_tui.ui.app import BrowserApp

    if call.demo:
        from claude_tui.demo.live import appending
    app = BrowserApp(index, scope, call.reveal)
    app.browser.view.mask.known = call.store_secrets()
    with appending(call.demo) if call.demo else nullcontext():
        wants_demo = app.run()
    if app.return_code:
        sys.exit(app.return_code)
    return bool(wants_demo)
