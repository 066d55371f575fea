"""The options that commands share, and the open store that they stand for."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from claude_tui.cli.output import ProgressLine, tell
from claude_tui.clock import Clock
from claude_tui.errors import Refusal, reason
from claude_tui.index.catalog import Scope, Session
from claude_tui.index.index import Index
from claude_tui.index.transcript import Transcript
from claude_tui.own_folders import OwnFolders
from claude_tui.reports.problems import problem_lines, unaudited_warning, unread_files
from claude_tui.store.files import open_regular
from claude_tui.store.folder_names import native
from claude_tui.store.layout import is_session_id
from claude_tui.store.location import Store, find_store, store_holding
from claude_tui.store.status_files import StatusFile

if TYPE_CHECKING:
    from claude_tui.demo.store import Demo
    from claude_tui.masking import KnownSecrets
    from claude_tui.render.view import View
    from claude_tui.search.store_masker import StoreMasker


def complete_session(context: click.Context, _: click.Parameter, start: str) -> list[str]:
    try:
        files = find_store(context.params.get("store")).root.glob("projects/*/*.jsonl")
    except Refusal:
        return []
    return sorted(f.stem for f in files if f.stem.startswith(start) and is_session_id(f.stem))


_OPTIONS = {
    "project": click.option("--project", metavar="PATH", help="Only this project."),
    "session": click.option(
        "--session", metavar="ID", help="Only this session.", shell_complete=complete_session
    ),
    "since": click.option(
        "--since", metavar="TIME", help="Only from then: 7d, 12h, today or a date."
    ),
    "reveal": click.option("--reveal", is_flag=True, help="Show secrets instead of masking them."),
    "json": click.option("--json", is_flag=True, help="Print JSON."),
    "dry_run": click.option("--dry-run", is_flag=True, help="Only show the plan."),
    "yes": click.option("--yes", "-y", is_flag=True, help="Do not ask."),
    "assume_ended": click.option(
        "--assume-ended",
        is_flag=True,
        help="Treat sessions as ended if we cannot tell, as for one in a container.",
    ),
    "store": click.option(
        "--store",
        type=click.Path(),
        metavar="DIR",
        help="The store, if not CLAUDE_CONFIG_DIR or ~/.claude.",
    ),
    "demo": click.option(
        "--demo", is_flag=True, help="Use an invented store in a temporary folder."
    ),
}
SCOPED = ("project", "session")
ACTING = ("json", "dry_run", "yes")


class Call:
    """One run of a command."""

    def __init__(self, given: dict[str, Any]) -> None:
        self._given, self._context, self.clock = given, click.get_current_context(), Clock()
        self.json, self.reveal = bool(given.get("json")), bool(given.get("reveal"))
        self.dry_run, self.yes = bool(given.get("dry_run")), bool(given.get("yes"))
        self.is_filtered = any(given.get(name) for name in (*SCOPED, "since"))
        self.period = f"since {given['since']}" if given.get("since") else "all time"
        # Set by a command that has no need of side files' sizes, or of the retention period.
        self.transcripts_only = False
        self._chosen_store: Store | None = None  # the user's, when a file was named
        if given["store"] is not None and given["demo"]:
            raise click.UsageError("--store and --demo exclude each other.")
        try:
            self.since = self.clock.parse(given["since"]) if given.get("since") else 0
        except Refusal as refusal:
            raise click.BadParameter(str(refusal), param_hint="--since") from None

    @cached_property
    def demo(self) -> "Demo | None":
        return self.new_demo() if self._given["demo"] else None

    def new_demo(self) -> "Demo":
        from tempfile import TemporaryDirectory

        from claude_tui.demo.store import build_demo

        folder = self._context.with_resource(TemporaryDirectory(prefix="claude-tui-demo-"))
        return build_demo(Path(folder), self.clock.now())

    @cached_property
    def store(self) -> Store:
        return self.demo.store if self.demo else find_store(self._given["store"])

    def use_file(self, target: str) -> int | None:
        """If the target names a file, its id. One outside the store becomes a store of its own."""
        if not (target.endswith(".jsonl") or os.sep in target or os.path.isfile(target)):
            return None
        self._chosen_store = self.store
        self.store, path = store_holding(Path(target), self.store)
        try:
            open_regular(target).close()
        except OSError as error:
            raise Refusal(f"{target} cannot be read: {reason(error)}.") from None
        return Transcript.id_of(path, False)

    def open(self, store: Store) -> Index:
        own = OwnFolders.inside(store.machine) if store.machine else OwnFolders.of_user()
        index = Index(store, own, self.clock)
        self._context.call_on_close(index.close)
        if not store.lone_file and os.path.isdir(index.archive.parent):
            from claude_tui.actions.archive_relocation import relocate_archives

            relocate_archives(index)
        return index

    @cached_property
    def index(self) -> Index:
        index = self.open(self.store)
        if not os.path.isdir(self.store.root) and not os.path.isdir(index.archive):
            raise Refusal(
                f"There is no store at {self.store.root} (chosen by {self.store.chosen_by}). "
                "Name one with --store, or try --demo."
            )
        with ProgressLine("Indexing") as progress:
            index.sync(progress, self.transcripts_only)
        if index.upkeep.notice:
            tell(index.upkeep.notice)
        if self._context.info_name != "check":
            for line in problem_lines(unread_files(index, Scope())):
                tell(line)
        return index.pinned()

    @cached_property
    def mask(self) -> "StoreMasker":
        from claude_tui.search.store_masker import StoreMasker

        mask = StoreMasker(self.reveal)
        mask.before_first_use = self._audit
        return mask

    def _audit(self) -> None:
        # On a copy of the index, so that the command's own catalog stays as it is.
        self._audit_into(self.mask, self.index.pinned(), needs_sync=self.transcripts_only)
        self.mask.known |= self.store_secrets()

    def store_secrets(self) -> "KnownSecrets":
        """For a file outside the store: the store's secrets, which it may hold too."""
        from claude_tui.search.store_masker import StoreMasker

        mask, store = StoreMasker(), self._chosen_store
        if store and self.store.lone_file and os.path.isdir(store.root):
            self._audit_into(mask, self.open(store), needs_sync=True)
        return mask.known

    def _audit_into(self, mask: "StoreMasker", index: Index, needs_sync: bool) -> None:
        with ProgressLine("Looking for secrets to mask") as progress:
            if needs_sync:
                index.sync(progress)
            problems = mask.audit(index, progress).problems
        if problems and self._context.info_name != "secrets":  # which names them itself
            tell(unaudited_warning(problems))

    @property
    def overruled(self) -> Sequence[StatusFile]:
        return self.index.catalog.status_files if self._given.get("assume_ended") else ()

    @cached_property
    def view(self) -> "View":
        from claude_tui.render.view import View

        view = View(self.index)
        view.mask = self.mask
        view.since, view.period = self.since, self.period
        return view

    @cached_property
    def scope(self) -> Scope:
        if given := self._given.get("session"):
            is_only_logged = given not in self.index.catalog.sessions and self._is_logged(
                "session", given
            )
            return Scope(session=given) if is_only_logged else self.session(given).scope
        if not (given := self._given.get("project")):
            return Scope()
        full = os.path.expanduser(given)
        catalog = self.index.catalog
        for path in (native(given), os.path.abspath(full), os.path.realpath(full)):
            if path in catalog.projects or self._is_logged("project", path):
                return Scope(project=path)
            if catalog.sessions_with_a_copy_in(path):
                return Scope(project=path)
        raise Refusal(f"{given} is no project of this store. `claude-tui projects` lists them.")

    def _is_logged(self, field: str, value: str) -> bool:
        return any(getattr(prompt, field) == value for prompt in self.index.prompt_log().prompts)

    def session(self, given: str) -> Session:
        return self.index.catalog.resolve(given)

    def end(self, found: object) -> None:
        """Exits with 1 if nothing was found."""
        if not found:
            self._context.exit(1)


def _refuse_empty(given: dict[str, Any]) -> None:
    """A script's unset variable must not mean "none", which can stand for the whole store."""
    for parameter in click.get_current_context().command.params:
        value = given.get(parameter.name or "")
        values = value if isinstance(value, tuple) else (value,)
        is_query = parameter.metavar == "QUERY"
        if not is_query and any(isinstance(each, str) and not each.strip() for each in values):
            raise click.BadParameter("It is empty.", param=parameter)


def command(*options: str) -> Callable[[Callable[..., None]], click.Command]:
    """A command that takes these shared options as well as the store's, and gets a Call."""
    names = [name for name in _OPTIONS if name in (*options, "store", "demo")]

    def decorate(function: Callable[..., None]) -> click.Command:
        @wraps(function)
        def run(**given: Any) -> None:
            _refuse_empty(given)
            function(Call({name: given.pop(name) for name in names}), **given)

        made = click.command(function.__name__)(run)
        for name in names:
            _OPTIONS[name](made)
        return made

    return decorate
