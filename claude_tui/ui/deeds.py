"""Actions from the screen: each is planned in a worker, shown, and carried out only on a yes."""

import os
import re
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import SuspendNotSupported

from claude_tui.actions.delete import plan_delete
from claude_tui.actions.export import Exists, write_export
from claude_tui.actions.keep import expiring_sessions, plan_keep
from claude_tui.actions.plan import Outcome, Plan
from claude_tui.actions.purge import Collision, plan_purge
from claude_tui.actions.restore import plan_restore
from claude_tui.actions.resume import check_resume, resume
from claude_tui.actions.set_retention import plan_retention
from claude_tui.errors import Refusal, reason
from claude_tui.index.catalog import SOON_DAYS, Scope, Session
from claude_tui.index.index import Index
from claude_tui.masking import Masker
from claude_tui.progress import Progress
from claude_tui.render.export import EXTENSIONS, export, masking_note
from claude_tui.render.plans import outcome_text, plan_sections
from claude_tui.render.sheet import Section, blank, note, warning
from claude_tui.ui.asker import Asker
from claude_tui.ui.dialog import Answer, Dialog

if TYPE_CHECKING:
    from claude_tui.ui.browser import Browser

Ids = Sequence[str]


def _sessions(index: Index, ids: Ids) -> list[Session]:
    if not (
        found := [
            index.catalog.sessions[id] for id in dict.fromkeys(ids) if id in index.catalog.sessions
        ]
    ):
        raise Refusal("There is no transcript here to act on.")
    return found


class Deeds:
    def __init__(self, browser: "Browser") -> None:
        self._browser, self.asker = browser, Asker(browser, self._waiting)

    def _waiting(self) -> None:
        if status := self.asker.status:
            self._browser.say(f"{status}  esc stops")

    def _dialog(self, sections: Sequence[Section], answers: Sequence[Answer] = ()) -> None:
        self._browser.say("")
        self._browser.app.push_screen(Dialog(sections, answers))

    def _refused(self, refusal: Refusal) -> None:
        ids = [session.id for session in refusal.sessions] if isinstance(refusal, Collision) else []
        self._dialog(
            [warning(str(refusal))],
            [Answer("d", "delete its sessions", partial(self.delete, ids))] * bool(ids),
        )

    def stop(self) -> None:
        self.asker.cancel()
        self._browser.say("Stopped. What was done is whole, and it is safe to run this again.")

    def _work(self, work: Callable[[Index, Progress], Callable[[], None]]) -> None:
        """`work` runs in a worker on an index that is up to date, and gives what to do next."""
        if self.asker.busy:
            self._browser.say("Another action is still running.")
            return

        def run(progress: Progress) -> Callable[[], None]:
            index = self._browser.view.index.pinned()
            index.sync(progress)
            try:
                return work(index, progress)
            except OSError as error:
                raise Refusal(f"{error.filename or 'A file'}: {reason(error)}.") from None

        self.asker.ask(run, lambda then: then(), self._refused)

    def _offer(
        self,
        make: Callable[[Index], Plan],
        *choices: Answer,
        then: Callable[[], None] | None = None,
    ) -> None:
        self._work(lambda index, _: partial(self._show, make(index), choices, then))

    def _show(
        self,
        plan: Plan,
        choices: Sequence[Answer] = (),
        then: Callable[[], None] | None = None,
        before: Sequence[Section] = (),
    ) -> None:
        answers = []
        if plan.steps and not plan.obstacle:
            answers.append(Answer("y", "go ahead", partial(self._execute, [plan], then)))
            if first := plan.precaution:
                answers.append(
                    Answer(
                        "a",
                        f"{first.title.lower()}, then go ahead",
                        partial(self._execute, [first, plan], then),
                    )
                )
        self._dialog([*before, *plan_sections(self._browser.view, plan)], [*answers, *choices])

    def _execute(self, plans: list[Plan], then: Callable[[], None] | None) -> None:
        def execute(index: Index, progress: Progress) -> Callable[[], None]:
            try:
                for plan in plans:
                    if (outcome := plan.execute(progress)).failed:
                        break
            finally:
                index.sync()
                self._browser.watcher.rescan()
            return partial(self._ended, plan, outcome, then)

        self._work(execute)

    def _ended(self, plan: Plan, outcome: Outcome, then: Callable[[], None] | None) -> None:
        text = outcome_text(plan, outcome)
        if outcome.failed:
            self._dialog([warning(text)])
            return
        self._browser.acted()
        if outcome.sequel:
            self._show(outcome.sequel, before=[note(text), blank])
        elif outcome.notes:
            self._dialog([note(text)])
        else:
            self._browser.say(text)
        if then:
            then()

    def keep(self, ids: Ids) -> None:
        self._offer(lambda index: plan_keep(index, _sessions(index, ids)))

    def keep_expiring(self, scope: Scope) -> None:
        def plan(index: Index) -> Plan:
            if not (sessions := expiring_sessions(index, scope, SOON_DAYS)):
                raise Refusal(f"Nothing here expires within {SOON_DAYS} days.")
            return plan_keep(index, sessions)

        self._offer(plan)

    def restore(self, ids: Ids, then: Callable[[], None] | None = None) -> None:
        def plan(index: Index) -> Plan:
            sessions = _sessions(index, ids)
            return plan_restore(
                index, [session for session in sessions if session.is_kept] or sessions
            )

        self._offer(plan, then=then)

    def delete(self, ids: Ids, permanent: bool = False, kept_too: bool = False) -> None:
        known = self._browser.view.catalog.sessions
        choices = [
            Answer(
                "p",
                "use the trash" if permanent else "skip the trash",
                partial(self.delete, ids, not permanent, kept_too),
            )
        ]
        if any(known[id].is_kept for id in ids if id in known):
            label = "spare kept copies" if kept_too else "kept copies too"
            choices.append(Answer("c", label, partial(self.delete, ids, permanent, not kept_too)))
        self._offer(
            lambda index: plan_delete(index, _sessions(index, ids), permanent, kept_too), *choices
        )

    def purge(self, project: str | None) -> None:
        self._offer(lambda index: plan_purge(index, project))

    def set_retention(self, days: int) -> None:
        self._offer(lambda index: plan_retention(index, days))

    def resume(self, id: str) -> None:
        def check(index: Index, progress: Progress) -> Callable[[], None]:
            (session,) = _sessions(index, [id])
            check_resume(index, session)
            if session.is_swept:
                return partial(self.restore, [id], partial(self.resume, id))
            return partial(self._hand_over, index, session)

        self._work(check)

    def _hand_over(self, index: Index, session: Session) -> None:
        ended: int | Refusal = 0
        try:
            with self._browser.app.suspend():
                try:  # an exception that left the block would hang the app
                    ended = resume(index, session)
                except Refusal as refusal:
                    ended = refusal
        except SuspendNotSupported:
            ended = Refusal("This terminal cannot be handed to claude. c copies the command.")
        self._browser.app.refresh(layout=True)
        if isinstance(ended, Refusal):
            self._refused(ended)
        else:
            self._browser.say(f"claude ended with code {ended}." if ended else "Back from claude.")

    def export(self, session: Session) -> None:
        name = re.sub(r"\W+", "-", self._browser.view.title(session)[:40]).strip("-").lower()

        def ask_where(format: str) -> Awaitable[None]:
            write = partial(self._write_export, session.id, format, False)
            return self._browser.footer.ask(
                "Export to", write, f"{name or 'session'}{EXTENSIONS[format]}"
            )

        about = (
            "Secrets will show." if self._browser.view.mask.reveal else "Secrets will be masked."
        )
        answers = [Answer(format[0], format, partial(ask_where, format)) for format in EXTENSIONS]
        self._dialog([note(f"Export this session with its subagents. {about}")], answers)

    def _write_export(self, id: str, format: str, overwrite: bool, given: str) -> None:
        view, path = self._browser.view.pinned(), Path(os.path.expanduser(given)).absolute()

        def write(index: Index, progress: Progress) -> Callable[[], None]:
            view.index, view.progress, mask = index, progress, Masker(view.mask.reveal)
            try:
                write_export(
                    index, path, export(view, _sessions(index, [id])[0], format, mask), overwrite
                )
            except Exists as exists:
                again = partial(self._write_export, id, format, True, given)
                return partial(
                    self._dialog, [warning(str(exists))], [Answer("y", "replace it", again)]
                )
            return partial(
                self._browser.say, f"{masking_note(mask)} Wrote {index.store.abbreviated(path)}"
            )

        if given.strip():
            self._work(write)
