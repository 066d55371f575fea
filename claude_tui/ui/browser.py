"""The keys that act on what the main screen shows."""

from functools import cached_property
from typing import TYPE_CHECKING, NoReturn

from textual.actions import SkipAction

from claude_tui.errors import Refusal
from claude_tui.index.catalog import Session
from claude_tui.render.links import Page
from claude_tui.render.sheet import Place as Row
from claude_tui.render.view import FILTER, INSPECTOR, PERIOD, WHAT_IF
from claude_tui.store.digest import BROKEN
from claude_tui.ui.frame import Frame
from claude_tui.ui.keys import key
from claude_tui.ui.navigation import RECORDS, SECRETS, STORAGE, Place
from claude_tui.ui.selection import Selection, select

if TYPE_CHECKING:
    from claude_tui.ui.deeds import Deeds

_PERIODS = {"all time": None, "the last 30 days": 29, "the last 7 days": 6, "today": 0}
_LADDER = (1, 2, 3, 5, 7, 10, 14, 21, 30, 45, 60, 90, 180, 365, 730, 3650)
_WHILE_TYPING = ("widen",)


class Browser(Frame):
    BINDINGS = [
        key("enter", "demo", "With no store: open the demo", "open the demo"),
        key("p", "period", "Usage: the next period", "period"),
        key(
            "plus,equals_sign",
            "what_if(1)",
            "Retention: what if it were longer or shorter",
            "longer",
        ),
        key("minus", "what_if(-1)", "", "shorter"),
        key("w", "ask_days", "Retention: what if it were so many days", "what if"),
        key("W", "apply_days", "Retention: set that period", "apply"),
        key("f", "filter", "Filter the tree, the sessions or the prompts", "filter"),
        key("f", "find", "Find in the transcript", "find"),
        key("i", "inspect", "Between an item of the transcript and its record", "record"),
        key("r", "resume", "Resume the session in claude", "resume"),
        key("a", "keep", "Keep the marked sessions, or those of the row", "keep"),
        key(
            "A", "keep_expiring", "Keep all in the scope that expire within 7 days", "keep expiring"
        ),
        key("u", "restore", "Restore a kept session to the store", "restore"),
        key("d", "delete", "Delete the marked sessions, or those of the row", "delete"),
        key("D", "purge", "Purge the project of the row, with the client's own purge", "purge"),
        key("x", "export", "Export the session", "export"),
        key("m", "mark", "Mark or unmark a session, to act on several"),
        key("y", "copy", "Copy the item, value or row"),
        key("Y", "copy_id", "Copy the session's id"),
        key("c", "copy_command", "Copy the command that resumes the session"),
        key("v", "reveal", "Reveal or mask secrets"),
        key("question_mark", "help", "Show all keys", "help"),
        key("q", "app.quit", "Quit", "quit"),
    ]

    @cached_property
    def deeds(self) -> "Deeds":
        from claude_tui.ui.deeds import Deeds

        return Deeds(self)

    @property
    def _cursor(self) -> Row | str | None:
        """What has the focus: a row of any list, or the session of a transcript."""
        if self.focused is self.projects:
            return self.projects.place
        if self.workspace.transcript:
            return self.navigator.place.scope.session
        search = self.workspace.search
        return search.results.place if search else self.workspace.sheets.place

    @property
    def _selection(self) -> Selection:
        return select(self.view.catalog, self.view.marked, self._cursor)

    def _refuse(self, message: str) -> NoReturn:
        self.say(message)
        raise SkipAction

    def _selected(self) -> Selection:
        selection = self._selection
        if selection.is_empty and self.view.marked:
            self._refuse("The marked sessions are gone. esc in the tree clears the marks.")
        if selection.is_empty:
            self._refuse("There is no session under the cursor.")
        return selection

    def _selected_session(self) -> Session:
        ids = self._selected().sessions
        if len(ids) > 1 and self.view.marked:
            self._refuse(f"That key takes one session, and {len(ids):,} are marked.")
        if len(ids) != 1:
            self._refuse("Choose one session first.")
        return self.view.catalog.sessions[ids[0]]

    def take_key(self, key: str) -> bool:
        """Any key gives up a plan that is still being made. Returns whether this one did."""
        return "deeds" in vars(self) and self.deeds.runner.abandon_planning()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        search, controls = self.workspace.search, self.workspace.controls
        if self.footer.is_asking or (search and search.input.is_typing):
            return action in _WHILE_TYPING
        if self.is_missing and self.navigator.place.scope.is_store:
            return action in ("demo", "help")
        if action in ("what_if", "ask_days", "apply_days"):
            return WHAT_IF in controls
        if action in ("filter", "find"):
            is_reading = self.workspace.transcript is not None and self.focused is not self.projects
            return is_reading == (action == "find")
        return {"demo": False, "period": PERIOD in controls}.get(action, True)

    def offers(self, action: str) -> bool:
        """Whether the footer names a key. The others still work, or say why not."""
        workspace = self.workspace
        selection = self._selection
        ids = selection.sessions
        session = self.view.catalog.sessions[ids[0]] if len(ids) == 1 else None
        is_in_tree = self.focused is self.projects
        return {
            "back": not is_in_tree or bool(self.projects.filter or self.navigator.trail),
            "widen": bool(workspace.search and not self.navigator.place.scope.is_store),
            "view(1)": bool(workspace.views()),
            "apply_days": self.view.what_if_days is not None,
            "filter": is_in_tree or FILTER in workspace.controls,
            "inspect": bool(workspace.transcript) and not is_in_tree,
            "resume": session is not None,
            "keep": bool(ids or selection.project),
            "keep_expiring": self.navigator.place.tab == STORAGE and self.header.expiring > 0,
            "purge": bool(selection.project),
            "restore": bool(session and session.is_swept),
            "delete": bool(ids or selection.project),
            "export": session is not None,
        }.get(action, True)

    def acted(self) -> None:
        self.view.marked, self.view.what_if_days = frozenset(), None
        self.restyle()

    def action_back(self) -> None:
        if "deeds" in vars(self) and self.deeds.runner.asker.busy:
            self.deeds.runner.stop()
        elif self.view.marked and self.focused is self.projects and not self.projects.filter:
            self.view.marked = frozenset()
            self.restyle()
        else:
            super().action_back()

    def action_demo(self) -> None:
        self.app.exit(True)

    def action_period(self) -> None:
        names = list(_PERIODS)
        self.view.period = names[(names.index(self.view.period) + 1) % len(names)]
        days = _PERIODS[self.view.period]
        self.view.since = 0 if days is None else self.view.clock.days_ago(days)
        self.workspace.reload()

    def _suppose(self, days: int) -> None:
        self.view.what_if_days = days
        self.workspace.reload()

    def action_what_if(self, step: int) -> None:
        policy = self.view.catalog.policy
        days = self.view.what_if_days or (policy.days if policy else 1)
        self._suppose(next((rung for rung in _LADDER[::step] if (rung - days) * step > 0), days))

    async def action_ask_days(self) -> None:
        def typed(text: str) -> None:
            if text.isascii() and text.isdigit() and int(text[:9]) > 0:
                self._suppose(int(text[:9]))

        def done(text: str) -> None:
            if text != str(self.view.what_if_days):
                self.say("The period is a whole number of days, from 1.")

        await self.footer.ask("Days", done, typed=typed)

    def action_apply_days(self) -> None:
        if days := self.view.what_if_days:
            self.deeds.set_retention(days)
        else:
            self.say("Choose a period first, with + and - or with w.")

    async def action_filter(self) -> None:
        def narrow(text: str) -> None:
            self.view.filter = text
            self.workspace.reload()

        tree = self.projects
        if self.focused is tree:
            await self.footer.ask(
                "Filter", lambda _: tree.first_match(), tree.filter, tree.set_filter
            )
        elif FILTER in self.workspace.controls:
            await self.footer.ask("Filter", narrow, self.view.filter, narrow)
        else:
            self.say("This view has no filter. / searches.")

    async def action_find(self) -> None:
        if transcript := self.workspace.transcript:
            await self.footer.ask("Find", transcript.view.finder.find)

    def action_inspect(self) -> None:
        from claude_tui.render.sheets.records import records_sheet

        reader = transcript.view if (transcript := self.workspace.transcript) else None
        if reader and reader.conversation:
            conversation, item = reader.conversation, reader.cursor
            is_damaged = bool(conversation.flags_of(item) & BROKEN)
            record = conversation.transcript.id, conversation.offset_of(item), is_damaged
            self.go(
                Place(self.navigator.place.scope, RECORDS, Page(records_sheet, ("",))),
                ("records", record),
            )
        elif INSPECTOR in self.workspace.controls:
            self.workspace.sheets.main.action_choose()
        else:
            self.say("Choose an item of a transcript, or a record, first.")

    def action_resume(self) -> None:
        self.deeds.resume(self._selected_session().id)

    def action_keep(self) -> None:
        self.deeds.keep(self._selected())

    def action_keep_expiring(self) -> None:
        self.deeds.keep_expiring(self.navigator.place.scope)

    def action_restore(self) -> None:
        self.deeds.restore(self._selected())

    def action_delete(self) -> None:
        selection = self._selected()
        if not (selection.sessions or selection.project):
            self._refuse("Choose a session or a project first.")
        is_leak = self.navigator.place.tab == SECRETS and self.focused is not self.projects
        self.deeds.delete(selection, permanent=is_leak)  # the trash would keep the key

    def action_purge(self) -> None:
        selection = self._selection
        if selection.scope is None:
            self._refuse("Purge takes a whole project: move to its row, with nothing marked.")
        self.deeds.purge(selection.project or None)

    def action_export(self) -> None:
        self.deeds.export(self._selected_session().id)

    def action_mark(self) -> None:
        ids = select(self.view.catalog, (), self._cursor).sessions
        if len(ids) != 1:
            self._refuse("Only a row with one session can be marked.")
        self.view.marked ^= {ids[0]}
        self.projects.rebuild()
        if not (self.workspace.transcript or self.workspace.search):
            self.workspace.sheets.reload()
        self.changed()

    def action_copy(self) -> None:
        inspector = self.workspace.sheets.inspector
        transcript = self.workspace.transcript
        row = self._cursor
        if inspector and INSPECTOR in self.workspace.controls and self.focused is not self.projects:
            self.copy_text(inspector.copied(), "the raw value")
        elif transcript and self.focused is transcript.view:
            self.copy_text(self.view.mask(transcript.view.copied()), "the item")
        elif isinstance(row, Row) and row.table.copy:
            self.copy_text(self.view.mask(row.table.copy(row.row)), "the row")
        else:
            self.action_copy_id()

    def action_copy_id(self) -> None:
        self.copy_text(id := self._selected_session().id, id)

    def action_copy_command(self) -> None:
        from claude_tui.actions.resume import shell_command

        try:
            self.copy_text(
                command := shell_command(self.view.index, self._selected_session()), command
            )
        except Refusal as refusal:
            self.say(str(refusal))

    def action_reveal(self) -> None:
        self.view.mask.reveal = not self.view.mask.reveal
        if INSPECTOR in self.workspace.controls:
            self.say("A record's JSON is always shown as it is stored, secrets included.")
        self.restyle()

    def action_help(self) -> None:
        from claude_tui.ui.dialog import Dialog
        from claude_tui.ui.help import help_sections

        self.app.push_screen(Dialog(help_sections(self.focused)))
