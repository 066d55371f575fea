"""Changes the retention period in the user's settings."""

import errno
import os
import stat
from pathlib import Path

from claude_tui.actions import safe_files
from claude_tui.actions.keep import plan_keep
from claude_tui.actions.plan import Outcome, Plan, Step, require_store, run_steps
from claude_tui.errors import Refusal, reason
from claude_tui.index.catalog import Scope
from claude_tui.index.index import Index
from claude_tui.progress import Progress
from claude_tui.reports.retention import Outlook, overrides, policy_of, supposing
from claude_tui.reports.unkept import unkept_warnings
from claude_tui.store.files import read_whole
from claude_tui.store.settings import DEFAULT_DAYS, KEY, with_days
from claude_tui.words import counted

DUE = "due"


def _current(path: Path) -> bytes:
    try:
        return read_whole(path)
    except FileNotFoundError:
        return b""


def _write(link: Path, before: bytes, after: bytes) -> None:
    path = os.path.realpath(link)  # replacing a symbolic link would cut it
    with safe_files.replacing(path) as partial:
        Path(partial).write_bytes(after)
        safe_files.flush(partial)
        if os.path.exists(path):
            old = os.stat(path)
            os.chmod(partial, stat.S_IMODE(old.st_mode))
            if hasattr(os, "chown") and old.st_uid != os.stat(partial).st_uid:
                os.chown(partial, old.st_uid, old.st_gid)
        if _current(Path(path)) != before:
            raise OSError(errno.EBUSY, "It has been changed since the plan was made")


def plan_retention(index: Index, days: int) -> Plan:
    require_store(index)
    now, path = policy_of(index.catalog), index.store.settings_path
    afterwards = supposing(now, days)
    try:
        before = _current(path)
        after = with_days(before, days)
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {reason(error)}. It was left as it is.") from None
    except ValueError as error:
        raise Refusal(f"{path} is not valid JSON: {error}. It was left as it is.") from None
    outlook = Outlook(index, Scope(), afterwards)
    loss, tree = outlook.within(0), index.catalog.tree
    was = "unset" if now.user.days is None and not now.user.broken else now.user.days or "invalid"
    change = Step("set", path.name, note=f"{KEY}: {was} → {days}")
    due = [Step(DUE, p, file.counted) for item in loss.doomed for p, file in tree.walk(item.path)]
    warnings = overrides(outlook.policy, days)
    if now.paused and not outlook.policy.paused:
        warnings.append("The sweep has been paused by a bad setting. This starts it again.")
    if paused := outlook.policy.paused:
        warnings.append(f"The sweep will not run, because {paused}.")
    if due:
        sessions = counted(len(loss.sessions), "session")
        lost = f"{counted(len(due), 'file')}, with the transcripts of {sessions}"
        warnings.append(f"The client's next sweep then deletes {lost}.")
        warnings += unkept_warnings(index, loss.sessions)
    notes = [] if due else ["Nothing is due for deletion afterwards."]
    keeping = plan_keep(index, outlook.sessions_touched(loss))

    def execute(progress: Progress) -> Outcome:
        with safe_files.exclusive(index):
            return run_steps([change], lambda _: _write(path, before, after), progress)

    is_shorter = days < (now.user.days or DEFAULT_DAYS) or outlook.policy.days < now.days
    return Plan(
        action="retention",
        title=f"Keep history for {counted(days, 'day')}",
        steps=[change, *sorted(due)],
        execute=execute,
        notes=notes,
        warnings=warnings,
        precaution=keeping if keeping.steps else None,
        phrase=f"delete after {counted(days, 'day')}" if is_shorter or now.paused else "",
    )
