"""The index's two roots, the store and the archive, as they were last seen."""

import os
from collections.abc import Collection, Container
from pathlib import Path

from claude_tui.store.files import open_regular
from claude_tui.store.layout import PROJECTS, address, is_transcript
from claude_tui.store.location import Store
from claude_tui.store.scanner import NeedsRescan, Scanner
from claude_tui.store.tree import EMPTY, File, Folder, differences

# Transcripts by (kept, path). None is one that is gone.
Changes = dict[tuple[bool, str], File | None]
_ByName = dict[str, dict[str, File]]
_COMPARED = 4096  # bytes at the end of a kept transcript
_MOST_HINTS = 200  # beyond this, one look at everything is quicker


class Disk:
    def __init__(self, store: Store, archive: Path) -> None:
        self._store, self._roots = store, (str(store.root), str(archive))
        self.store_tree = self.archive_tree = EMPTY
        # For each root, the transcripts that have each name, in whichever folders.
        self._by_name: tuple[_ByName, _ByName] = {}, {}
        self._shown: dict[str, File] = {}  # those kept transcripts that the store lacks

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
        stored = _transcripts_changed(old_store, self.store_tree)
        archived = _transcripts_changed(old_archive, self.archive_tree)
        changes: Changes = {(False, path): file for path, file in stored}
        names = self._note(stored, False) | self._note(archived, True)
        doubtful: dict[str, File | None] = dict(archived)
        for name in names & self._by_name[True].keys():
            doubtful |= self._by_name[True][name]
        for path, file in doubtful.items():
            shown = None if file is None or self._is_in_store(path, file) else file
            if self._shown.pop(path, None) != shown:
                changes[True, path] = shown
            if shown:
                self._shown[path] = shown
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

    def _note(self, changed: list[tuple[str, File | None]], kept: bool) -> set[str]:
        """Returns the names that the changes touch."""
        by_name, names = self._by_name[kept], set[str]()
        for path, file in changed:
            names.add(name := address(path).name)
            copies = by_name.setdefault(name, {})
            if file:
                copies[path] = file
            elif copies.pop(path, None) and not copies:
                del by_name[name]
        return names

    def _is_in_store(self, path: str, kept: File) -> bool:
        """A name is not enough: a client that outlives a sweep starts its file again."""
        return any(
            (file.size, file.mtime) == (kept.size, kept.mtime)
            or (file.size >= kept.size and self._continues(own, path, kept.size))
            for own, file in self._by_name[False].get(address(path).name, {}).items()
        )

    def _continues(self, own: str, kept: str, size: int) -> bool:
        start = max(0, size - _COMPARED)
        try:
            with open_regular(self.locate(own)) as a, open_regular(self.locate(kept, True)) as b:
                a.seek(start)
                b.seek(start)
                return a.read(size - start) == b.read(size - start)
        except OSError:
            return False


def _transcripts_changed(old: Folder, new: Folder) -> list[tuple[str, File | None]]:
    changed = differences(old.folder(PROJECTS), new.folder(PROJECTS), f"{PROJECTS}/")
    return [(path, file) for path, file in changed if is_transcript(path)]
