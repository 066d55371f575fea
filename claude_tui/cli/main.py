"""The commands. The module of each is loaded only when it runs."""

import os
import sys
from importlib import import_module

import click

from claude_tui.errors import Refusal

BROWSE = "browse"
_MODULES = {
    "browse": (BROWSE,),
    "listings": ("report", "projects", "sessions", "prompts", "check"),
    "records": ("show", "records", "types"),
    "search": ("search", "secrets"),
    "usage": ("usage",),
    "retention": ("retention",),
    "changes": ("keep", "restore", "delete", "purge", "resume"),
    "completion": ("completion",),
}
COMMANDS = {name: module for module, names in _MODULES.items() for name in names}
_TAKE_A_VALUE = ("--store", "--project", "--session", "--since")


class Commands(click.Group):
    failure = 1  # the exit status for an error in the command that was asked for

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # click would exit with 1
            raise Refusal("Interrupted.") from None

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(
            import_module(f"claude_tui.cli.{COMMANDS[cmd_name]}"), cmd_name
        )
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Options may come before the command, and no command means the browser."""
        before = ["", *args]
        words = (
            n for n, arg in enumerate(args) if arg[:1] != "-" and before[n] not in _TAKE_A_VALUE
        )
        first = next(words, None)
        if first is not None and args[first] in COMMANDS:
            args = [args[first], *args[:first], *args[first + 1 :]]
        elif not {"--help", "-h", "--version"} & set(args) and (args or not ctx.resilient_parsing):
            args = [BROWSE, *args]
        self.failure = 2 if args[:1] == ["search"] else 1  # as with grep, its 1 means no hits
        return super().parse_args(ctx, args)


@click.group(
    "claude-tui",
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    subcommand_metavar="[SESSION | FILE.jsonl | COMMAND ...]",
)
@click.version_option(package_name="claude-store-tui")
def main() -> None:
    """Browse, search and keep the history that Claude Code stores.

    With no command it opens the browser: on the whole store, or on one SESSION (an id, or a
    unique start of one) or transcript FILE. Every command takes --store DIR for another store,
    and --demo for an invented one.
    """


def run() -> int:
    """Returns the exit status, with all output flushed."""
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # the caller closed it
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8", errors="replace"))  # noqa: SIM115
        elif hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        try:
            main(prog_name="claude-tui")
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        return int(stop.code or 0)
    except BrokenPipeError:
        return 0
    except (Refusal, OSError) as error:
        from claude_tui.cli.output import tell

        tell(f"claude-tui: {error}")
        if isinstance(error, Refusal) and error.command_hint:
            tell(error.command_hint)
    except Exception as error:
        from claude_tui.crash import crash_report

        print(crash_report(error), file=sys.stderr)
    return main.failure
