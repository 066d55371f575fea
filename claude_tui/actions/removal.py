"""Trashes or erases files, for `delete` and for what a purge leaves."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from claude_tui.actions import safe_files
from claude_tui.actions.plan import Outcome, Step, run_steps
from claude_tui.index.index import Index
from claude_tui.own_folders import make_private
from claude_tui.progress import Progress

TRASH, ERASE = "trash", "erase"
FOR_GOOD = "Nothing goes to the trash. This cannot be undone."


def remove(index: Index, steps: Sequence[Step], progress: Progress) -> Outcome:
    def act(step: Step) -> None:
        path = step.locate(index)
        if step.verb == ERASE:
            safe_files.remove(path)
        elif os.path.lexists(path):
            _trash(index, path)

    with safe_files.exclusive(index):
        return run_steps(steps, act, progress)


def _trash(index: Index, path: str) -> None:
    if own_trash := index.own.trash:
        make_private(own_trash)
        shutil.move(path, tempfile.mkdtemp(dir=own_trash))
    else:
        from send2trash import send2trash

        send2trash(os.path.normpath(path))


def mount_with_own_trash(index: Index, steps: Sequence[Step]) -> Path | None:
    """The store, or a folder in it, that is a file system of its own and so has its own trash."""
    root = index.store.root.resolve()
    parents = {Path(step.path).parent for step in steps if step.verb == TRASH and not step.kept}
    folders = {root / above for parent in parents for above in (parent, *parent.parents)}
    home = Path(index.store.home).resolve()
    for folder in sorted(folders):
        if os.path.ismount(folder) and not home.is_relative_to(folder) and not index.own.trash:
            return folder
    return None
