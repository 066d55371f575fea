"""Copies sessions to the archive. It only ever adds to what is there."""

import os
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import count

from claude_tui.actions import safe_files
from claude_tui.actions.plan import Outcome, Plan, Step, require_store
from claude_tui.errors import reason
from claude_tui.index.catalog import Catalog, Scope, Session
from claude_tui.index.index import Index
from claude_tui.own_folders import make_private
from claude_tui.progress import Progress
from claude_tui.store.layout import EARLIER_COPY, PARTIAL, address
from claude_tui.store.tree import File
from claude_tui.words import counted

_WORTH_A_THREAD = 200_000  # bytes. For smaller files, threads only wait on each other
_COPY, _UPDATE, _REFILE, _BESIDE = "copy", "update", "refile", "add"


def expiring_sessions(index: Index, scope: Scope, days: float) -> list[Session]:
    """Those with any file that a sweep may take within so many days, even a sweep now paused."""
    from claude_tui.reports.retention import Outlook

    outlook = Outlook(index, scope)
    outlook.policy = outlook.policy._replace(paused="")
    return outlook.sessions_touched(outlook.within(days))


def _is_current(kept: File | None, file: File) -> bool:
    # Some file systems keep times to two seconds only.
    return (
        kept is not None
        and kept.size == file.size
        and (
            kept.mtime == file.mtime or (kept.mtime % 1 == 0 and abs(kept.mtime - file.mtime) <= 2)
        )
    )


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
            if _is_current(kept, file) or path.endswith(PARTIAL):
                continue
            if kept and kept.size > file.size and _is_cut_short(index, path):
                continue
            if path not in stubs:
                yield Step(_UPDATE if kept else _COPY, path, file.size)
            elif not _is_current(catalog.archive.file(beside := _stub_name(path)), file):
                yield Step(_BESIDE, path, file.size, beside)


def _stub_name(path: str) -> str:
    """A file with no conversation never takes the name of one that has."""
    return f"{path.removesuffix('.jsonl')}{EARLIER_COPY}stub.jsonl"


def _is_cut_short(index: Index, path: str) -> bool:
    """Whether the store has only the beginning of a kept transcript, which so holds both."""
    try:
        is_prefix = safe_files.is_prefix(index.locate(path), index.locate(path, True))
    except OSError:
        return False
    return is_prefix and path.endswith(".jsonl")


def plan_keep(index: Index, sessions: Sequence[Session]) -> Plan:
    require_store(index)
    steps = list(dict.fromkeys(step for session in sessions for step in _steps(index, session)))
    title = f"Keep {counted(len(sessions), 'session')}"
    notes = [f"The archive is {index.store.abbreviated(index.archive)}. The store is not changed."]
    if sessions and not steps:
        notes.insert(0, "Every file is already kept as it is now.")
    return Plan(
        "keep",
        title,
        steps,
        lambda progress: _execute(index, steps, progress),
        notes,
        sessions=sessions,
    )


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
                _keep_file(source, _stub_name(target) if step.verb == _BESIDE else target)
        except OSError as error:
            return reason(error)
        return ""

    causes: dict[Step, str] = {}
    with safe_files.exclusive(index):
        causes |= {step: attempt(step) for step in steps if step.verb == _REFILE}
        threads = ThreadPoolExecutor(2)
        try:
            large = {s: threads.submit(attempt, s) for s in steps if s.bytes >= _WORTH_A_THREAD}
            for step in sorted(steps, key=large.__contains__):
                progress(len(causes), len(steps))
                if step not in causes:
                    causes[step] = large[step].result() if step in large else attempt(step)
        finally:
            threads.shutdown(cancel_futures=True)
    return Outcome(
        [s for s in steps if not causes[s]], [(s, causes[s]) for s in steps if causes[s]]
    )


def _refile(index: Index, step: Step) -> None:
    source, target = (safe_files.inside(index.archive, path) for path in (step.path, step.note))
    make_private(index.archive / step.note.rpartition("/")[0])
    if os.path.lexists(source):
        os.rename(source, _name_aside(target) if os.path.lexists(target) else target)


def _name_aside(path: str) -> str:
    stem, extension = os.path.splitext(path)
    names = (f"{stem}{EARLIER_COPY}{number}{extension}" for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _keep_file(source: str, target: str) -> None:
    if ".jsonl" not in os.path.basename(target) or not os.path.lexists(target):
        safe_files.copy(source, target, keep_mtime=True, overwrite=True)
        return
    before = safe_files.stat_regular(source)
    with safe_files.replacing(target) as partial:
        shutil.copyfile(source, partial)  # the copy is compared, because the source may change
        if not safe_files.is_prefix(target, partial):
            # Renamed, not copied: after a kill here, the next run finds no target and copies.
            os.rename(target, _name_aside(target))
        os.utime(partial, ns=(before.st_atime_ns, before.st_mtime_ns))
        safe_files.flush(partial)
