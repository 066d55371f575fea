"""The names, sizes and times of a store's files, as an immutable tree.

An update shares every folder that did not change, so `is` tells what to look at again.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeVar

from claude_tui.store.layout import owner_of_file

Entry = TypeVar("Entry")


class File(NamedTuple):
    size: int
    mtime: float
    counted: int  # the size, or 0 for a further hard link to a file that is already counted
    inode: int  # only for transcripts and hard links
    ctime: int  # it changes even if a rewrite puts the old mtime back


class Folder:
    __slots__ = ("_by_owner", "bytes", "count", "files", "folders", "mtime", "problems")

    def __init__(
        self,
        mtime: float,
        files: Mapping[str, File],
        folders: Mapping[str, "Folder"],
        problems: Mapping[str, str],
    ) -> None:
        self.mtime, self.files, self.folders = mtime, files, folders
        self.problems = problems  # by name; "" is the folder itself
        self.bytes: int = sum([file.counted for file in files.values()])
        self.count: int = len(files)
        for child in folders.values():
            self.bytes += child.bytes
            self.count += child.count
        self._by_owner: dict[str, list[str]] | None = None

    def folder(self, path: str) -> "Folder":
        found = self
        for name in filter(None, path.split("/")):
            found = found.folders.get(name, EMPTY)
        return found

    def file(self, path: str) -> File | None:
        parent, _, name = path.rpartition("/")
        return self.folder(parent).files.get(name)

    def walk(self, path: str = "") -> Iterator[tuple[str, File]]:
        """Every file at or below `path`."""
        if file := self.file(path):
            yield path, file
        for prefix, folder in self.folder(path).descend(f"{path}/" if path else ""):
            for name, file in folder.files.items():
                yield prefix + name, file

    def descend(self, prefix: str = "") -> Iterator[tuple[str, "Folder"]]:
        pending = [(prefix, self)]
        while pending:
            yield (found := pending.pop())
            pending += ((f"{found[0]}{name}/", child) for name, child in found[1].folders.items())

    def names_owned_by(self, owner: str) -> list[str]:
        if self._by_owner is None:
            by_owner: dict[str, list[str]] = {}
            for name in self.files:
                by_owner.setdefault(owner_of_file(name), []).append(name)
            self._by_owner = by_owner
        return self._by_owner.get(owner, [])

    def replacing(self, name: str, entry: "File | Folder | None", mtime: float) -> "Folder":
        files = _with(self.files, name, entry if type(entry) is File else None)
        folders = _with(self.folders, name, entry if type(entry) is Folder else None)
        changed = Folder(mtime, files, folders, self.problems)
        if len(files) == len(self.files):
            changed._by_owner = self._by_owner
        return changed


def _with(entries: Mapping[str, Entry], name: str, entry: Entry | None) -> Mapping[str, Entry]:
    if entry is not None:
        return {**entries, name: entry}
    return {key: entries[key] for key in entries if key != name} if name in entries else entries


EMPTY = Folder(0, {}, {}, {})


def differences(old: Folder, new: Folder, prefix: str = "") -> Iterator[tuple[str, File | None]]:
    """Each file that is new or changed, and with None each that is gone."""
    if old is new:
        return
    if old.files is not new.files:
        before = old.files.get
        yield from ((prefix + name, f) for name, f in new.files.items() if before(name) is not f)
        yield from ((prefix + name, None) for name in old.files.keys() - new.files.keys())
    for name, child in new.folders.items():
        if (previous := old.folders.get(name, EMPTY)) is not child:
            yield from differences(previous, child, f"{prefix}{name}/")
    for name in old.folders.keys() - new.folders.keys():
        yield from differences(old.folders[name], EMPTY, f"{prefix}{name}/")
