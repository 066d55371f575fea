"""Keeps a store together with its archive when the store's real path changes."""

import json
import os
from contextlib import suppress
from pathlib import Path

from claude_tui.actions import safe_files
from claude_tui.errors import Refusal
from claude_tui.index.archives import Label, earlier_archives, label_path, renamed_store
from claude_tui.index.index import Index
from claude_tui.store.location import Store


def relocate_archives(index: Index) -> None:
    """Gives archives the present names of their stores. No file loses a byte.

    One that cannot be moved stays unclaimed, and `check` names it.
    """
    store, own = index.store, index.own
    renamed, earlier = renamed_store(store, own), earlier_archives(store, own)
    lacks_label = os.path.isdir(index.archive) and not os.path.exists(label_path(index.archive))
    if not (renamed or earlier or lacks_label):
        return
    with suppress(OSError, Refusal), safe_files.exclusive(index):
        if renamed:
            _move(index.archive, own.archive(renamed.key))
            label_archive(own.archive(renamed.key), renamed)
        for archive in earlier:
            _move(archive, index.archive)
        if os.path.isdir(index.archive):
            label_archive(index.archive, store)


def label_archive(archive: Path, store: Store) -> None:
    """A label only helps to find the archive again, so failing to write one stops nothing."""
    with suppress(OSError), safe_files.replacing(label_path(archive)) as partial:
        Path(partial).write_text(json.dumps(Label.of(store)._asdict()), encoding="utf-8")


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
