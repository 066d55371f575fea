"""Removes sessions with their side files."""

from collections.abc import Sequence
from typing import NamedTuple

from claude_tui.actions.guards import (
    Overruled,
    overruling_warnings,
    refuse_if_changed,
    refuse_links,
    refuse_live,
)
from claude_tui.actions.plan import Outcome, Plan, Step, require_store
from claude_tui.actions.removal import ERASE, FOR_GOOD, TRASH, mount_with_own_trash, remove
from claude_tui.actions.session_files import ForeignCopies, copies_elsewhere, session_files
from claude_tui.index.catalog import Session
from claude_tui.index.index import Index
from claude_tui.index.titles import SHORT_ID
from claude_tui.progress import Progress
from claude_tui.reports.unkept import unkept_warnings
from claude_tui.store.folder_names import folder_name
from claude_tui.store.layout import PROJECTS
from claude_tui.words import counted


class DeleteOptions(NamedTuple):
    permanent: bool = False
    kept_too: bool = False
    project: str = ""  # if the sessions were chosen as this project's, their other copies stay
    overruled: Overruled = ()


def plan_delete(index: Index, chosen: Sequence[Session], options: DeleteOptions) -> Plan:
    require_store(index)
    catalog = index.catalog
    elsewhere: ForeignCopies = {}
    if options.project:
        elsewhere = {s.id: copies_elsewhere(catalog, s, options.project) for s in chosen}
    sessions = [session for session in chosen if _is_affected(session, elsewhere, options)]
    refuse_live(index, sessions, options.overruled)
    steps, shared_plans = _steps(index, sessions, elsewhere, options)
    refuse_links(index, steps)

    def execute(progress: Progress) -> Outcome:
        refuse_if_changed(index, sessions, options.overruled)
        return remove(index, steps, progress)

    title = f"Delete {counted(len(sessions), 'session')}"
    needs_phrase = steps and (options.permanent or len(sessions) > 1)
    return Plan(
        action="delete",
        title=f"{title} for good" if options.permanent else title,
        steps=steps,
        execute=execute,
        notes=_what_stays(index, chosen, elsewhere, shared_plans, options),
        warnings=_warnings(index, sessions, steps, options),
        obstacle=_obstacle(index, chosen, options),
        sessions=sessions,
        phrase=f"delete {len(sessions)}" if needs_phrase else "",
    )


def _is_affected(session: Session, elsewhere: ForeignCopies, options: DeleteOptions) -> bool:
    """Whether it has anything in the places that the plan takes from."""
    if not options.project:
        return True
    transcripts = session.transcripts if options.kept_too else session.stored
    return any(t.address.folder not in elsewhere[session.id] for t in transcripts)


def _steps(
    index: Index, sessions: Sequence[Session], elsewhere: ForeignCopies, options: DeleteOptions
) -> tuple[list[Step], list[str]]:
    """The steps, and the plan files that stay."""
    verb = ERASE if options.permanent else TRASH
    files = session_files(index.catalog, sessions, False, elsewhere)
    steps = [Step(verb, held.path, held.bytes, held.kind) for held in files.to_remove]
    if options.kept_too:
        kept = session_files(index.catalog, sessions, True, elsewhere)
        steps += (
            Step(verb, held.path, held.bytes, "kept copy", kept=True) for held in kept.to_remove
        )
        files.shared_plans.extend(kept.shared_plans)
    return list(dict.fromkeys(steps)), list(dict.fromkeys(files.shared_plans))


def _obstacle(index: Index, chosen: Sequence[Session], options: DeleteOptions) -> str:
    """Why the plan would leave in place what the user wants gone."""
    if options.project:
        path = f"{PROJECTS}/{folder_name(options.project)}"
        if why := index.catalog.tree.folder(path).problems.get(""):
            return f"{path}/ cannot be read: {why}."
    archived = [session for session in chosen if session.is_swept]
    has_others = len(archived) < len(chosen)
    if not archived or options.kept_too or (options.project and has_others):
        return ""
    return (
        f"Session {archived[0].id[:SHORT_ID]} is only in the archive, and stays there unless you "
        "delete kept copies too (--kept)."
    )


def _warnings(
    index: Index, sessions: Sequence[Session], steps: Sequence[Step], options: DeleteOptions
) -> list[str]:
    warnings = [FOR_GOOD] if options.permanent else []
    if mount := mount_with_own_trash(index, steps):
        warnings.append(
            f"{index.store.abbreviated(mount)} is a file system of its own, so its trash lies "
            "inside the store. The files and their secrets stay there until you empty it."
        )
    if not options.kept_too:
        warnings += unkept_warnings(index, sessions)
    return warnings + overruling_warnings(index, sessions)


def _what_stays(
    index: Index,
    sessions: Sequence[Session],
    elsewhere: ForeignCopies,
    shared_plans: Sequence[str],
    options: DeleteOptions,
) -> list[str]:
    staying = []
    for folder in sorted({folder for folders in elsewhere.values() for folder in folders}):
        copied = counted(sum(folder in folders for folders in elsewhere.values()), "session")
        staying.append(f"the copy of {copied} in {PROJECTS}/{folder}/, with its side files")
    staying += (f"{path}, which another session names" for path in shared_plans)
    ids = {session.id for session in sessions}
    if logged := sum(prompt.session in ids for prompt in index.prompt_log().prompts):
        staying.append(f"{counted(logged, 'logged prompt')} in history.jsonl, and their pastes")
    if not options.kept_too:
        if whole := sum(session.is_kept for session in sessions):
            staying.append(f"the kept copy of {counted(whole, 'session')}")
        if in_part := sum(session.is_kept_in_part for session in sessions):
            staying.append(f"the incomplete copy of {counted(in_part, 'session')} in the archive")
    return [f"Stays: {what}." for what in staying]
