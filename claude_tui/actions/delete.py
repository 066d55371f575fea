"""Removes sessions with their side files."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence

from claude_tui.actions import safe_files
from claude_tui.actions.plan import Outcome, Plan, Step, require_store, run_steps
from claude_tui.errors import Refusal, reason
from claude_tui.index.catalog import Catalog, Session
from claude_tui.index.index import Index
from claude_tui.index.titles import SHORT_ID
from claude_tui.own_folders import make_private
from claude_tui.progress import Progress
from claude_tui.store.holdings import PLAN_FILES, TRANSCRIPT, Holding
from claude_tui.store.layout import owner_of
from claude_tui.words import counted

TRASH, ERASE = "trash", "erase"


def refuse_live(index: Index, sessions: Iterable[Session]) -> None:
    for session in sessions:
        if index.catalog.is_live(session, index.clock.now()):
            raise Refusal(
                f"Session {session.id[:SHORT_ID]} of {index.store.abbreviated(session.project)} is "
                "live: a client holds it, or wrote to it in the last minute. Nothing was changed."
            )


def refuse_if_changed(index: Index, sessions: Sequence[Session]) -> None:
    """The plan may have been on show for a long time."""
    index.sync()
    now = [index.catalog.sessions.get(session.id, session) for session in sessions]
    refuse_live(index, now)
    for before, after in zip(sessions, now, strict=True):
        if (after.records, after.main.path) != (before.records, before.main.path):
            raise Refusal(f"Session {before.id} has changed since the plan. Nothing was changed.")


def refuse_links(index: Index, steps: Iterable[Step]) -> None:
    try:
        for step in steps:
            safe_files.inside(index.archive if step.kept else index.store.root, step.path)
    except OSError as error:
        raise Refusal(f"{reason(error)}. Nothing was changed.") from None


def own_holdings(
    catalog: Catalog, sessions: Sequence[Session], kept: bool, spared: list[str]
) -> Iterator[Holding]:
    """Their files, except plans that another session names. Those are added to `spared`."""
    going = {session.id for session in sessions}
    shared = {slug for s in catalog.sessions.values() if s.id not in going for slug in s.slugs}
    for session in sessions:
        found = catalog.kept_holdings(session) if kept else session.holdings(catalog.tree)
        # The transcript last: while it is there, a second run finds the rest again.
        for holding in sorted(found, key=lambda holding: holding.kind == TRANSCRIPT):
            if holding.kind == PLAN_FILES and owner_of(holding.path) in shared:
                spared.append(holding.path)
            else:
                yield holding


def removal(index: Index, action: str, title: str, steps: list[Step], **rest: list[str]) -> Plan:
    """A plan of steps that trash or erase."""
    steps = list(dict.fromkeys(steps))
    refuse_links(index, steps)

    def act(step: Step) -> None:
        path = safe_files.inside(index.archive if step.kept else index.store.root, step.path)
        if step.verb == ERASE:
            safe_files.remove(path)
        elif os.path.lexists(path):
            _trash(index, path)

    def execute(progress: Progress) -> Outcome:
        with safe_files.exclusive(index):
            return run_steps(steps, act, progress)

    return Plan(action, title, steps, execute, rest.get("notes", ()), rest.get("warnings", ()))


def _trash(index: Index, path: str) -> None:
    if own_trash := index.own.trash:
        make_private(own_trash)
        shutil.move(path, tempfile.mkdtemp(dir=own_trash))
    else:
        from send2trash import send2trash

        send2trash(os.path.normpath(path))


def plan_delete(
    index: Index, sessions: Sequence[Session], permanent: bool = False, kept_too: bool = False
) -> Plan:
    require_store(index)
    refuse_live(index, sessions)
    catalog, verb, spared = index.catalog, ERASE if permanent else TRASH, list[str]()
    steps = [
        Step(verb, holding.path, holding.bytes, "kept copy" if kept else holding.kind, kept)
        for kept in ((False, True) if kept_too else (False,))
        for holding in own_holdings(catalog, sessions, kept, spared)
    ]
    ids = {session.id for session in sessions}
    notes = [f"Stays: {path}, which another session names." for path in dict.fromkeys(spared)]
    if logged := sum(prompt.session in ids for prompt in index.prompt_log().prompts):
        notes.append(
            f"Stays: {counted(logged, 'logged prompt')} in history.jsonl, and their pastes."
        )
    if not kept_too and (kept := sum(session.is_kept for session in sessions)):
        notes.append(
            f"Stays: the kept copy of {counted(kept, 'session')}, unless you ask for it too."
        )
    warnings = ["Nothing goes to the trash. This cannot be undone."] if permanent else []
    title = f"Delete {counted(len(sessions), 'session')}{' for good' * permanent}"
    plan = removal(index, "delete", title, steps, notes=notes, warnings=warnings)

    def execute(progress: Progress) -> Outcome:
        refuse_if_changed(index, sessions)
        return plan.execute(progress)

    return plan._replace(execute=execute, sessions=sessions)
