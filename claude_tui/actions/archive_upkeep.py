"""Keeps a store together with its archive when the store's real path changes."""

import json
import os
from contextlib import suppress
from pathlib import Path

from claude_tui.actions import safe_files
from claude_tui.errors import Refusal
from claude_tui.index.archives import Label, label_path, unclaimed_archives, was_archive_of
from claude_tui.index.index import Index


def reclaim_archives(index: Index) -> None:
    """Gives this store's archives from earlier paths its present name. No file loses a byte.

    One that cannot be moved stays unclaimed, and `check` names it.
    """
    unclaimed = unclaimed_archives(index.store, index.own)
    earlier = [archive for archive in unclaimed if was_archive_of(archive, index.store)]
    lacks_label = os.path.isdir(index.archive) and not os.path.exists(label_path(index.archive))
    if not (earlier or lacks_label):
        return
    with suppress(OSError, Refusal), safe_files.exclusive(index):
        for archive in earlier:
            _move(archive, index.archive)
        label_archive(index)


def label_archive(index: Index) -> None:
    """A label only helps to find the archive again, so failing to write one stops nothing."""
    with suppress(OSError), safe_files.replacing(label_path(index.archive)) as partial:
        Path(partial).write_text(json.dumps(Label.of(index.store)._asdict()), encoding="utf-8")


def _move(earlier: Path, archive: Path) -> None:
    if not os.path.lexists(archive):
        earlier.rename(archive)
    # There are two if keeping went on after the move.
    for folder, _, names in os.walk(earlier, topdown=False):
        for name in names:
            source = Path(folder, name)
            safe_files.merge(str(source), str(archive / source.relative_to(earlier)))
        os.rmdir(folder)
    label_path(earlier).unlink(missing_ok=True)
