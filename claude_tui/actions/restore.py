"""Puts kept sessions back into the store."""

import os
import time
from collections.abc import Iterator, Sequence

from claude_tui.actions import safe_files
from claude_tui.actions.guards import Overruled, overruling_warnings, refuse_if_changed, refuse_live
from claude_tui.actions.plan import Outcome, Plan, Step, require_store, run_steps
from claude_tui.errors import Refusal
from claude_tui.index.catalog import Catalog, Session
from claude_tui.index.index import Index
from claude_tui.progress import Progress
from claude_tui.store.files import is_prefix
from claude_tui.store.layout import EARLIER_COPY, PARTIAL, PROJECTS, SESSION_FOLDERS, address
from claude_tui.store.tree import File
from claude_tui.words import counted

_RESTORE, _COMPLETE, _REFRESH, _SET_ASIDE = "restore", "complete", "refresh", "set aside"
_DIFFERS = "The store has a different file of that name, which is never overwritten"


def _sources(catalog: Catalog, session: Session, notes: list[str]) -> dict[str, tuple[str, File]]:
    """For each path of the store, the kept file that belongs there."""
    sources: dict[str, tuple[str, File]] = {}
    for holding in catalog.kept_holdings(session):
        for source, file in catalog.archive.walk(holding.path):
            # A second copy in another folder would break resume.
            home = address(source)._replace(folder=session.main.address.folder)
            path = home.path if source.startswith(f"{PROJECTS}/") else source
            if path in sources or EARLIER_COPY in source.rpartition("/")[2]:
                if sources.get(path) != (source, file):
                    notes.append(f"Another kept copy stays in the archive alone: {source}")
            elif not source.endswith(PARTIAL):
                sources[path] = source, file
    return sources


def _steps(index: Index, session: Session, notes: list[str]) -> Iterator[tuple[Step, str]]:
    """Each step with the kept file that it takes."""
    catalog = index.catalog
    stubs = [stub.path for stub in session.stubs]
    yield from ((Step(_SET_ASIDE, path, note="it holds no conversation"), path) for path in stubs)
    sources = _sources(catalog, session, notes)
    # The transcript last, so that the session cannot be resumed before it is whole.
    for path in sorted(sources, key=lambda path: path.endswith(f"/{session.id}.jsonl")):
        source, file = sources[path]
        if not (present := catalog.tree.file(path)) or path in stubs:
            yield Step(_RESTORE, path, file.size), source
            continue
        stored, kept = index.locate(path), index.locate(source, True)
        is_transcript = path.endswith(".jsonl")
        # A shorter plan or task list may be meant, but an empty one holds nothing to lose.
        may_be_cut = present.size < file.size and (is_transcript or not present.size)
        if may_be_cut and is_prefix(stored, kept):
            yield Step(_COMPLETE, path, file.size, "the store holds only its beginning"), source
            continue
        continues_kept = is_prefix(kept, stored)
        if is_transcript and not continues_kept:
            yield Step(_RESTORE, path, file.size, _DIFFERS), source
        elif present.size != file.size or not continues_kept:
            notes.append(f"{path} differs from the kept copy, and stays as it is.")
        yield Step(_REFRESH, path, note="only its time"), source


def plan_restore(index: Index, sessions: Sequence[Session], overruled: Overruled = ()) -> Plan:
    require_store(index)
    if unkept := [session.id for session in sessions if not session.has_kept_copy]:
        raise Refusal(f"Session {unkept[0]} is not kept, so there is nothing to restore.")
    notes = ["Files get fresh times, so that the next sweep spares them. The kept copy stays."]
    sources: dict[Step, str] = {}
    replacing: list[Session] = []  # those with a file in the store that a client may be writing
    for session in sessions:
        own = dict(_steps(index, session, notes))
        if not any(step.path.endswith(".jsonl") for step in own):
            raise Refusal(f"The archive has only earlier copies of session {session.id}.")
        sources |= own
        if any(step.verb in (_COMPLETE, _SET_ASIDE) for step in own):
            replacing.append(session)
    refuse_live(index, replacing, overruled)
    steps = [step for step in sources if step.note != _DIFFERS]
    blocked = [step for step in sources if step.note == _DIFFERS]

    def act(step: Step) -> None:
        target = safe_files.inside(index.store.root, step.path)
        source = safe_files.inside(index.archive, sources[step])
        if step.verb == _REFRESH:
            os.utime(target)
        elif step.verb == _SET_ASIDE:
            # The client's own name for a copy that it hides from its picker.
            os.rename(target, f"{target}.superseded-{time.time_ns() // 1_000_000}")
        else:
            is_cut = step.verb == _COMPLETE and is_prefix(target, source)
            safe_files.copy(source, target, keep_mtime=False, overwrite=is_cut)
        if (names := step.path.split("/"))[0] in SESSION_FOLDERS:
            os.utime(index.locate("/".join(names[:2])))  # these are swept by the folder's time

    def execute(progress: Progress) -> Outcome:
        if replacing:
            refuse_if_changed(index, replacing, overruled)
        with safe_files.exclusive(index):
            outcome = run_steps(steps, act, progress)
        return outcome._replace(failed=[*outcome.failed, *((step, _DIFFERS) for step in blocked)])

    warnings = [f"{step.path} cannot be restored. {_DIFFERS}." for step in blocked]
    return Plan(
        action="restore",
        title=f"Restore {counted(len(sessions), 'session')}",
        steps=steps,
        execute=execute,
        notes=notes,
        warnings=warnings + overruling_warnings(index, replacing),
        sessions=sessions,
    )
