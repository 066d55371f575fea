"""The command that sets up shell completion."""

import click
from click.shell_completion import get_completion_class

from claude_tui.cli.output import write


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands, options and session ids in a shell."""
    root = click.get_current_context().find_root().command
    if script := get_completion_class(shell):
        write(script(root, {}, "claude-tui", "_CLAUDE_TUI_COMPLETE").source() + "\n")
