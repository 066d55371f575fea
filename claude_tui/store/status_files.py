"""`sessions/<pid>.json`: which session each running Claude Code holds.

The file outlives a killed process, so each is checked against the processes of this machine.
"""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from claude_tui.errors import reason
from claude_tui.store.files import parse_object, read_whole
from claude_tui.store.layout import RUNNING
from claude_tui.store.values import Json, count, name

_CLOCK_SLACK = 5  # seconds. A process's start time is only known roughly
_REWRITE_TIME = 0.02  # seconds. The file is rewritten in place, and is briefly empty
_START_FIELD = 19  # of /proc/<pid>/stat, counted from the field after the program's name


class StatusFile(NamedTuple):
    """A status file whose process is alive, or may be."""

    path: str  # in the store
    session: str  # empty if the file cannot be read, so that it may be any session
    written: float
    doubt: str = ""  # why we cannot tell whether its process is alive

    def may_hold(self, session: str) -> bool:
        return self.session in (session, "")


def read_status_files(root: Path) -> tuple[StatusFile, ...]:
    try:
        names = sorted(file for file in os.listdir(root / RUNNING) if file.endswith(".json"))
    except (FileNotFoundError, NotADirectoryError):
        return ()
    except OSError as error:
        return (StatusFile(RUNNING, "", 0, f"cannot be read: {reason(error)}"),)
    found = (_status_file(root, f"{RUNNING}/{file}") for file in names)
    return tuple(status for status in found if status)


def _status_file(root: Path, path: str) -> StatusFile | None:
    """None if its process has ended."""
    file = root / path
    try:
        if file.is_symlink():
            return None
        stat = file.stat()
        entry = _read_entry(file, stat.st_mtime)
    except FileNotFoundError:
        return None
    except OSError as error:
        return StatusFile(path, "", 0, f"cannot be read: {reason(error)}")
    if entry is None:
        has_process = file.stem.isdecimal() and _start_time(int(file.stem)) is not None
        return StatusFile(path, "", stat.st_mtime, "is not valid JSON") if has_process else None
    status = StatusFile(path, name(entry.get("sessionId")), stat.st_mtime)
    return _checked(status, entry, max(stat.st_mtime, stat.st_ctime)) if status.session else None


def _read_entry(file: Path, written: float) -> Json | None:
    with suppress(ValueError):
        return parse_object(read_whole(file))
    if time.time() - written < _CLOCK_SLACK:
        time.sleep(_REWRITE_TIME)
        with suppress(ValueError):
            return parse_object(read_whole(file))
    return None


def _checked(status: StatusFile, entry: Json, changed: float) -> StatusFile | None:
    if name(entry.get("pidDomain")) not in ("", own_pid_domain()):
        return status._replace(doubt="was written in another container or on another machine")
    if not (pid := count(entry.get("pid"))):
        return status._replace(doubt="names no process")
    if (started := _start_time(pid)) is None:
        return None
    # The number may since have gone to another process. Linux can tell without the wall clock.
    recorded, actual = name(entry.get("procStart")), start_ticks(pid)
    if recorded and actual:
        return status if recorded == actual else None
    if started <= changed + _CLOCK_SLACK:
        return status
    doubt = (
        f"names process {pid}, which seems younger than the file, as after a change of the clock"
    )
    return status._replace(doubt=doubt)


def own_pid_domain() -> str:
    """What Claude Code would call the set of process numbers that we can see."""
    if sys.platform == "linux":
        machine = namespace = ""
        with suppress(OSError):
            machine = Path("/etc/machine-id").read_text().strip()
        with suppress(OSError):
            namespace = os.readlink("/proc/self/ns/pid")
        return f"linux:{machine}:{namespace}"
    if sys.platform == "win32":
        import socket

        return f"win32:{socket.gethostname().lower()}"
    return sys.platform


def start_ticks(pid: int) -> str:
    """When a process began, in ticks since boot. Empty on systems other than Linux."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        return fields[_START_FIELD].decode()
    except (OSError, IndexError):
        return ""


def _start_time(pid: int) -> float | None:
    """By the wall clock. None if there is no such process."""
    import psutil

    try:
        process = psutil.Process(pid)
        is_alive = pid > 0 and process.status() != psutil.STATUS_ZOMBIE
        return process.create_time() if is_alive else None
    except psutil.AccessDenied:
        return 0
    except (psutil.Error, OverflowError):
        return None
