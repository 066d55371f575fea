"""Actions from the screen: each is planned in a worker, shown, and done only if confirmed."""

import os
import re
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import SuspendNotSupported

from claude_tui.actions.delete import DeleteOptions, plan_delete
from claude_tui.actions.export import Exists, write_export
from claude_tui.actions.guards import MayBeLive, Overruled
from claude_tui.actions.keep import expiring_sessions, plan_keep
from claude_tui.actions.plan import Outcome, Plan
from claude_tui.actions.purge import Collision, plan_purge
from claude_tui.actions.restore import plan_restore
from claude_tui.actions.resume import check_resume, resume
from claude_tui.actions.set_retention import plan_retention
from claude_tui.errors import Refusal
from claude_tui.index.catalog import SOON_DAYS, Scope, Session
from claude_tui.index.index import Index
from claude_tui.masking import Masker
from claude_tui.progress import Progress
from claude_tui.render.export import EXTENSIONS, export, masking_note
from claude_tui.render.plans import outcome_text, plan_sections, resume_sections
from claude_tui.render.sheet import Section, blank, note, warning
from claude_tui.ui.action_runner import ActionRunner
from claude_tui.ui.question import Answer, Question
from claude_tui.ui.selection import Selection

if TYPE_CHECKING:
    from claude_tui.ui.browser import Browser

_Next = Callable[[], object]


def _sessions(index: Index, selection: Selection) -> list[Session]:
    if not (ids := selection.session_ids(index.catalog)):
        raise Refusal("There is no transcript here to act on.")
    return [index.catalog.sessions[id] for id in ids]


def _session(index: Index, id: str) -> Session:
    return _sessions(index, Selection((id,)))[0]


class Deeds:
    def __init__(self, browser: "Browser") -> None:
        self._browser = browser
        self.runner = ActionRunner(browser, browser.view, browser.say, self._refused)

    def _ask(
        self, sections: Sequence[Section], *answers: Answer, is_harmless: bool = False
    ) -> None:
        self._browser.say("")
        self._browser.app.push_screen(Question(sections, answers, is_harmless))

    def _refused(self, refusal: Refusal) -> None:
        answers = []
        if isinstance(refusal, Collision) and refusal.project:
            project = Selection(scope=Scope(project=refusal.project))
            answers.append(Answer("Delete its sessions instead", partial(self.delete, project)))
        self._ask([warning(str(refusal))], *answers)

    def _offer(
        self,
        make: Callable[[Index, Overruled], Plan],
        verb: str,
        choices: Callable[[Overruled], Sequence[Answer]] = lambda overruled: (),
        then: _Next | None = None,
        overruled: Overruled = (),
    ) -> None:
        """`verb` labels the button that carries the plan out. `choices` lead to other plans."""

        def work(index: Index, progress: Progress) -> _Next:
            try:
                plan = make(index, overruled)
            except MayBeLive as doubt:
                again = partial(self._offer, make, verb, choices, then, [*overruled, *doubt.files])
                answer = Answer("It has ended: show the plan", again)
                return partial(self._ask, [warning(str(doubt))], answer)
            return partial(self._show, plan, verb, choices(overruled), then)

        self.runner.plan(work)

    def _show(
        self,
        plan: Plan,
        verb: str,
        choices: Sequence[Answer] = (),
        then: _Next | None = None,
        before: Sequence[Section] = (),
    ) -> None:
        answers = []
        if plan.steps and not plan.obstacle:
            if first := plan.precaution:
                both = partial(self._execute, [first, plan], then)
                answers.append(Answer(f"{first.title}, then {verb.lower()}", both, plan.phrase))
            answers.append(Answer(verb, partial(self._execute, [plan], then), plan.phrase))
        self._ask([*before, *plan_sections(self._browser.view, plan)], *answers, *choices)

    def _execute(self, plans: list[Plan], then: _Next | None) -> None:
        def execute(index: Index, progress: Progress) -> _Next:
            try:
                for plan in plans:
                    if not (outcome := plan.execute(progress)).is_complete:
                        break
            finally:
                index.sync()
                self._browser.watcher.rescan()
            return partial(self._ended, plan, outcome, then)

        self.runner.execute(execute)

    def _ended(self, plan: Plan, outcome: Outcome, then: _Next | None) -> None:
        text = outcome_text(plan, outcome)
        was_too_late = self.runner.is_stopping and not outcome.was_stopped
        if was_too_late:
            text = f"It was too late to stop. {text}"
        report = warning(text) if was_too_late or not outcome.is_complete else note(text)
        if outcome.is_complete:
            self._browser.acted()
        if outcome.sequel:
            self._show(outcome.sequel, "Delete for good", before=[report, blank])
        elif outcome.notes or was_too_late or not outcome.is_complete:
            self._ask([report])
        elif then:
            then()
        else:
            self._browser.say(text)

    def keep(self, selection: Selection) -> None:
        def plan(index: Index, _: Overruled) -> Plan:
            return plan_keep(index, _sessions(index, selection), selection.scope)

        self._offer(plan, "Keep")

    def keep_expiring(self, scope: Scope) -> None:
        def plan(index: Index, _: Overruled) -> Plan:
            if not (sessions := expiring_sessions(index, scope, SOON_DAYS)):
                raise Refusal(f"Nothing here expires within {SOON_DAYS} days.")
            return plan_keep(index, sessions, scope)

        self._offer(plan, "Keep")

    def restore(self, selection: Selection, then: _Next | None = None) -> None:
        def plan(index: Index, overruled: Overruled) -> Plan:
            sessions = _sessions(index, selection)
            kept = [session for session in sessions if session.has_kept_copy]
            return plan_restore(index, kept or sessions, overruled)

        self._offer(plan, "Restore and resume" if then else "Restore", then=then)

    def delete(self, selection: Selection, permanent: bool = False) -> None:
        catalog = self._browser.view.catalog
        is_only_kept = all(catalog.sessions[id].is_swept for id in selection.session_ids(catalog))
        self._delete(selection, DeleteOptions(permanent, is_only_kept, selection.project))

    def _delete(self, selection: Selection, options: DeleteOptions) -> None:
        catalog = self._browser.view.catalog
        sessions = [catalog.sessions[id] for id in selection.session_ids(catalog)]
        variants = {}
        label = "Use the trash" if options.permanent else "Skip the trash"
        variants[label] = options._replace(permanent=not options.permanent)
        if any(s.has_kept_copy for s in sessions) and not all(s.is_swept for s in sessions):
            label = "Spare kept copies" if options.kept_too else "Kept copies too"
            variants[label] = options._replace(kept_too=not options.kept_too)

        def plan(index: Index, overruled: Overruled) -> Plan:
            chosen = _sessions(index, selection)
            return plan_delete(index, chosen, options._replace(overruled=overruled))

        def choices(overruled: Overruled) -> list[Answer]:
            return [
                Answer(label, partial(self._delete, selection, other._replace(overruled=overruled)))
                for label, other in variants.items()
            ]

        verb = "Delete for good" if options.permanent else "Move to trash"
        self._offer(plan, verb, choices, overruled=options.overruled)

    def purge(self, project: str | None) -> None:
        self._offer(lambda index, overruled: plan_purge(index, project, False, overruled), "Purge")

    def set_retention(self, days: int) -> None:
        self._offer(lambda index, _: plan_retention(index, days), "Set the period")

    def resume(self, id: str) -> None:
        def check(index: Index, progress: Progress) -> _Next:
            session = _session(index, id)
            directory = check_resume(index, session).directory
            hand_over = partial(self._hand_over, index, session)
            if session.is_swept:
                return partial(self.restore, Selection((id,)), hand_over)
            sections = resume_sections(self._browser.view, session, directory)
            return partial(self._ask, sections, Answer("Resume", hand_over), is_harmless=True)

        self.runner.plan(check)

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

    def export(self, id: str) -> None:
        view = self._browser.view

        def ask_where(name: str, format: str) -> Awaitable[None]:
            write = partial(self._write_export, id, format, False)
            return self._browser.footer.ask("Export to", write, f"{name}{EXTENSIONS[format]}")

        def ask_format(index: Index, progress: Progress) -> _Next:
            view.mask.audit(index, progress)  # the title becomes the file's name
            title = view.title(_session(index, id))
            name = re.sub(r"\W+", "-", title[:40]).strip("-").lower() or "session"
            about = "Secrets will show." if view.mask.reveal else "Secrets will be masked."
            answers = [Answer(f"As {form}", partial(ask_where, name, form)) for form in EXTENSIONS]
            question = note(f"Export “{title}” with its subagents. {about}")
            return partial(self._ask, [question], *answers)

        self.runner.plan(ask_format)

    def _write_export(self, id: str, format: str, overwrite: bool, given: str) -> None:
        view, path = self._browser.view.pinned(), Path(os.path.expanduser(given)).absolute()

        def write(index: Index, progress: Progress) -> _Next:
            view.index, view.progress, mask = index, progress, Masker(view.mask.reveal)
            view.mask.audit(index, progress)
            try:
                write_export(
                    index, path, export(view, _session(index, id), format, mask), overwrite
                )
            except Exists as exists:
                again = partial(self._write_export, id, format, True, given)
                answer = Answer("Replace it", again, f"replace {path.name}")
                return partial(self._ask, [warning(str(exists))], answer)
            return partial(
                self._browser.say, f"{masking_note(mask)} Wrote {index.store.abbreviated(path)}"
            )

        if given.strip():
            self.runner.execute(write)
        else:
            self._browser.say("The name is empty, so nothing was written.")
