"""File operations that leave every file whole, whenever they are stopped."""

import errno
import os
import shutil
import sqlite3
import stat
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from claude_tui.errors import Refusal, reason
from claude_tui.index.index import Index
from claude_tui.own_folders import make_private
from claude_tui.store.files import is_prefix
from claude_tui.store.layout import EARLIER_COPY, PARTIAL, lineage

_LOCK_PATIENCE = 120  # seconds


def inside(root: Path, path: str) -> str:
    """Where a path lies under a root. Raises OSError if a symbolic link leads it elsewhere."""
    for part in lineage(path):
        if os.path.islink(f"{root}/{part}"):
            raise OSError(errno.ELOOP, f"{part} is a symbolic link, which no action follows")
    return f"{root}/{path}"


@contextmanager
def privately() -> Iterator[None]:
    """Whatever is made meanwhile is for its owner alone, from its first moment."""
    before = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(before)


@contextmanager
def replacing(
    target: str | Path, replace: Callable[[str, str], None] | None = None
) -> Iterator[str]:
    """The name of a file to make, which then takes the target's name in one step."""
    partial = f"{target}{PARTIAL}"
    with suppress(FileNotFoundError):
        os.unlink(partial)  # left by a run that was killed
    try:
        yield partial
        (replace or os.replace)(partial, str(target))
    except BaseException:
        with suppress(OSError):
            os.unlink(partial)
        raise


def flush(path: str) -> None:
    with open(path, "r+b") as file:
        os.fsync(file.fileno())


def stat_regular(path: str) -> os.stat_result:
    if not stat.S_ISREG((found := os.lstat(path)).st_mode):
        raise OSError(errno.EINVAL, "It is no longer a regular file")
    return found


def copy(source: str, target: str, keep_mtime: bool, overwrite: bool) -> None:
    make_private(os.path.dirname(target))
    before = stat_regular(source)
    with replacing(target) as partial:
        shutil.copyfile(source, partial)
        if keep_mtime:
            os.utime(partial, ns=(before.st_atime_ns, before.st_mtime_ns))
        if os.path.lexists(target):
            if not overwrite:
                raise OSError(errno.EEXIST, "It has appeared since the plan was made")
            flush(partial)  # a power cut must not leave less than there was


def _name_aside(path: str) -> str:
    """A free name for an earlier version of a kept file, such as `plan.kept-1.md`."""
    stem, extension = os.path.splitext(path)
    names = (f"{stem}{EARLIER_COPY}{number}{extension}" for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def merge(source: str, target: str, is_newer: bool = False) -> None:
    """Moves a file into the archive, to a name that may be taken, and loses nothing of either.

    If one begins with the other, the longer stays. Otherwise the newer has the name.
    """
    make_private(os.path.dirname(target))
    if not os.path.lexists(target) or is_prefix(target, source):
        os.replace(source, target)
    elif is_prefix(source, target):
        os.unlink(source)
    elif is_newer:
        aside = _name_aside(target)
        copy(target, aside, keep_mtime=True, overwrite=False)  # so that the name is never vacant
        flush(aside)
        os.replace(source, target)
    else:
        os.rename(source, _name_aside(target))


def remove(path: str) -> None:
    if os.path.isdir(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


@contextmanager
def exclusive(index: Index) -> Iterator[None]:
    """One action at a time on a store. SQLite's lock is portable, and dies with its holder."""
    path = index.own.data / "locks" / index.store.key
    try:
        make_private(path.parent)
        path.touch(0o600)
        lock = sqlite3.connect(path, timeout=_LOCK_PATIENCE, isolation_level=None)
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except OSError as error:
        raise Refusal(f"Nothing was done: {path.parent} cannot be used: {reason(error)}.") from None
    except sqlite3.Error as error:
        raise Refusal(f"Nothing was done: {path} cannot be locked: {error}.") from None
    with closing(lock), privately():
        yield
