"""Copies sessions to the archive. It only ever adds to what is there."""

import os
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

from claude_tui.actions import safe_files
from claude_tui.actions.archive_relocation import label_archive
from claude_tui.actions.plan import Failure, Outcome, Plan, Step, require_store
from claude_tui.errors import reason
from claude_tui.index.catalog import Catalog, Scope, Session
from claude_tui.index.index import Index
from claude_tui.index.kept_copies import is_same_version
from claude_tui.index.transcript import Transcript
from claude_tui.progress import Cancelled, Progress
from claude_tui.store.files import is_prefix
from claude_tui.store.folder_names import folder_name
from claude_tui.store.layout import PARTIAL, PROJECTS, address, owner_of, stub_name
from claude_tui.words import counted

_WORTH_A_THREAD = 200_000  # bytes. For smaller files, threads only wait on each other
_COPY, _UPDATE, _REFILE, _BESIDE = "copy", "update", "refile", "add"


def expiring_sessions(index: Index, scope: Scope, days: float) -> list[Session]:
    """Those with any file that a sweep may take within so many days, even a sweep now paused."""
    from claude_tui.reports.retention import Outlook

    outlook = Outlook(index, scope)
    outlook.policy = outlook.policy._replace(paused="")
    return outlook.sessions_touched(outlook.within(days))


def _refilings(catalog: Catalog, session: Session) -> Iterator[Step]:
    """The session has moved to another project folder, and its kept files follow it."""
    folder, old = session.main.address.folder, catalog.kept_folders(session)[0]
    if not any(t.address.folder == old for t in (session.main, *session.stored)):
        for holding in (h for h in catalog.kept_holdings(session) if h.folder == old):
            for path, _ in catalog.archive.walk(holding.path):
                target = address(path)._replace(folder=folder).path
                yield Step(_REFILE, path, note=target, kept=True)


def _steps(index: Index, session: Session) -> Iterator[Step]:
    catalog, stubs = index.catalog, {stub.path for stub in session.stubs}
    yield from _refilings(catalog, session)
    for holding in session.holdings(catalog.tree):
        for path, file in catalog.tree.walk(holding.path):
            kept = catalog.archive.file(path)
            if is_same_version(kept, file) or path.endswith(PARTIAL):
                continue
            if kept and kept.size > file.size and _is_cut_short(index, path):
                continue
            if path not in stubs and not _has_lost_messages(catalog, path):
                yield Step(_UPDATE if kept else _COPY, path, file.size)
            elif not is_same_version(catalog.archive.file(stub_name(path)), file):
                yield Step(_BESIDE, path, file.size, stub_name(path))


def _has_lost_messages(catalog: Catalog, path: str) -> bool:
    """Whether a transcript has fewer than its kept copy, as when it was damaged or begun again."""
    stored = catalog.transcripts.get(Transcript.id_of(path, False))
    kept = catalog.transcripts.get(Transcript.id_of(path, True))
    return bool(stored and kept and stored.facts.messages < kept.facts.messages)


def _is_cut_short(index: Index, path: str) -> bool:
    """Whether the store has only the beginning of a kept file, or none of it."""
    try:
        return is_prefix(index.locate(path), index.locate(path, True))
    except OSError:
        return False


def _unlisted(catalog: Catalog, sessions: Sequence[Session], scope: Scope | None) -> list[Failure]:
    """What was asked for and cannot be listed, such as a folder that we may not read."""
    ids = {session.id for session in sessions}
    within: tuple[str, ...] = ()
    if scope and scope.project:
        within = (f"{PROJECTS}/{folder_name(scope.project)}/",)
    elif scope and scope.is_store:
        within = (PROJECTS,)
    return [
        (Step(_COPY, path), why)
        for path, why in catalog.listing_problems()
        if owner_of(path) in ids or path.startswith(within) or (within and path == ".")
    ]


def plan_keep(index: Index, sessions: Sequence[Session], scope: Scope | None = None) -> Plan:
    """`scope` is the project or the store that the sessions were chosen from, if not one by one."""
    require_store(index)
    steps = list(dict.fromkeys(step for session in sessions for step in _steps(index, session)))
    unlisted = _unlisted(index.catalog, sessions, scope)
    notes = [f"The archive is {index.store.abbreviated(index.archive)}. The store is not changed."]
    if sessions and not steps and not unlisted:
        notes.insert(0, "Every file is already kept as it is now.")

    def execute(progress: Progress) -> Outcome:
        outcome = _execute(index, steps, progress)
        return outcome._replace(failed=[*outcome.failed, *unlisted])

    title = f"Keep {counted(len(sessions), 'session')}"
    return Plan("keep", title, steps, execute, notes, sessions=sessions)


def _execute(index: Index, steps: list[Step], progress: Progress) -> Outcome:
    """One file's failure does not stop the rest: each one that is kept is a gain."""

    @cache
    def folders(path: str) -> list[str]:
        return [safe_files.inside(root, path) for root in (index.store.root, index.archive)]

    def attempt(step: Step) -> str:
        try:
            if step.verb == _REFILE:
                _refile(index, step)
            else:
                folder, _, name = step.path.rpartition("/")
                source, target = (f"{checked}/{name}" for checked in folders(folder))
                _keep_file(source, stub_name(target) if step.verb == _BESIDE else target)
        except OSError as error:
            return reason(error)
        return ""

    causes: dict[Step, str] = {}
    with safe_files.exclusive(index):
        causes |= {step: attempt(step) for step in steps if step.verb == _REFILE}
        threads = ThreadPoolExecutor(2)
        large = {s: threads.submit(attempt, s) for s in steps if s.bytes >= _WORTH_A_THREAD}
        try:
            for step in sorted(steps, key=large.__contains__):
                progress(len(causes), len(steps))
                if step not in causes:
                    causes[step] = large[step].result() if step in large else attempt(step)
        except Cancelled:
            pass
        finally:
            threads.shutdown(cancel_futures=True)
        causes |= {step: job.result() for step, job in large.items() if not job.cancelled()}
        if causes:
            label_archive(index.archive, index.store)
    return Outcome(
        done=[step for step in steps if causes.get(step) == ""],
        failed=[(step, cause) for step, cause in causes.items() if cause],
        was_stopped=len(causes) < len(steps),
    )


def _refile(index: Index, step: Step) -> None:
    source, target = (safe_files.inside(index.archive, path) for path in (step.path, step.note))
    if os.path.lexists(source):
        safe_files.merge(source, target)


def _keep_file(source: str, target: str) -> None:
    """A kept file is replaced only by one that begins with it. Otherwise it stays beside."""
    if not os.path.lexists(target):
        safe_files.copy(source, target, keep_mtime=True, overwrite=True)
        return
    before = safe_files.stat_regular(source)
    with safe_files.replacing(target, partial(safe_files.merge, is_newer=True)) as copy:
        shutil.copyfile(source, copy)  # the copy is compared, because the source may change
        os.utime(copy, ns=(before.st_atime_ns, before.st_mtime_ns))
        safe_files.flush(copy)
