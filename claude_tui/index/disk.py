"""The index's two roots, the store and the archive, as they were last seen."""

import os
from collections.abc import Collection, Container
from pathlib import Path

from claude_tui.store.layout import PROJECTS, address, is_transcript_name
from claude_tui.store.location import Store
from claude_tui.store.scanner import NeedsRescan, Scanner
from claude_tui.store.tree import EMPTY, File, Folder, differences

# Transcripts by (kept, path). None is one that is gone.
Changes = dict[tuple[bool, str], File | None]
_MOST_HINTS = 200  # beyond this, one look at everything is quicker


class Disk:
    def __init__(self, store: Store, archive: Path) -> None:
        self._store, self._roots = store, (str(store.root), str(archive))
        self.store_tree = self.archive_tree = EMPTY
        self._names: dict[str, str] = {}  # the name that each path of the store has in its folder
        self._kept: dict[str, File] = {}  # those kept transcripts that the store lacks

    def locate(self, path: str, kept: bool = False) -> str:
        if self._store.lone_file:
            name = address(path).name
            path = name if "/" in name else self._store.lone_file
        return f"{self._roots[kept]}{os.sep}{path}"

    def look(self, hints: Collection[str] | None, only: Container[str] | None) -> Changes:
        """Look at the hinted paths of the store, or at everything."""
        old_store, old_archive = self.store_tree, self.archive_tree
        self.store_tree = self._scan_store(hints, only)
        if hints is None and not self._store.lone_file:
            self.archive_tree = Scanner(self._roots[True]).scan(old_archive, only)
        changes: Changes = {}
        names_changed = False
        for path, file in _transcripts_changed(old_store, self.store_tree):
            changes[False, path] = file
            if file is None or path not in self._names:
                names_changed = True
                if self._names.pop(path, None) is None:
                    self._names[path] = address(path).name
        if old_archive is not self.archive_tree or (names_changed and old_archive.count):
            changes |= self._kept_changes()
        return changes

    def _scan_store(self, hints: Collection[str] | None, only: Container[str] | None) -> Folder:
        scanner, tree = Scanner(self._roots[False]), self.store_tree
        if name := self._store.lone_file:
            return scanner.scan_lone(tree, name, *address(self._store.lone_path))
        if hints is not None and len(hints) <= _MOST_HINTS:
            try:
                for path in hints:
                    tree = scanner.update(tree, path)
                return tree
            except NeedsRescan:
                scanner = Scanner(self._roots[False])
        return scanner.scan(self.store_tree, only)

    def _kept_changes(self) -> Changes:
        """Where both roots hold a transcript, in whichever folder, the store's wins."""
        taken, before = set(self._names.values()), self._kept
        self._kept = {
            path: file
            for path, file in _transcripts_changed(EMPTY, self.archive_tree)
            if file and address(path).name not in taken
        }
        paths = before.keys() | self._kept.keys()
        return {(True, p): self._kept.get(p) for p in paths if self._kept.get(p) != before.get(p)}


def _transcripts_changed(old: Folder, new: Folder) -> list[tuple[str, File | None]]:
    changed = differences(old.folder(PROJECTS), new.folder(PROJECTS), f"{PROJECTS}/")
    return [change for change in changed if is_transcript_name(change[0].rpartition("/")[2])]
