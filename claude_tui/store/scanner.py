"""Looks at the disk and gives a tree of it."""

import os
import stat
from collections.abc import Container

from claude_tui.errors import reason
from claude_tui.store.layout import PROJECTS, is_transcript_name
from claude_tui.store.tree import EMPTY, File, Folder

_DEEPEST = 100


class NeedsRescan(Exception):
    """The change involves links, which only a look at the whole tree can count once."""


class Scanner:
    """One look at the disk. Symbolic links are followed only to project folders, each once."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._inodes: set[tuple[int, int]] = set()  # of the links met so far

    def scan(self, old: Folder, only: Container[str] | None = None) -> Folder:
        """The whole tree, or `only` those of its top-level folders."""
        try:
            return self._folder(self._root, os.stat(self._root), old, 0, False, only)
        except (FileNotFoundError, NotADirectoryError):
            return EMPTY
        except OSError as error:
            return Folder(0, {}, {}, {"": reason(error)})

    def scan_lone(self, old: Folder, name: str, folder: str, as_name: str) -> Folder:
        """A store that would hold just one transcript of the root, and its own folder."""
        before, stem = old.folder(f"{PROJECTS}/{folder}"), as_name.removesuffix(".jsonl")
        try:
            files = {as_name: self._file(as_name, os.stat(f"{self._root}/{name}"), True)}
        except OSError:
            return EMPTY
        sides = {}
        if os.path.isdir(side := f"{self._root}/{stem}"):
            sides[stem] = self._folder(side, os.stat(side), before.folder(stem), 3, True, None)
        if (files, sides) == (before.files, before.folders):
            return old
        projects = Folder(0, {}, {folder: Folder(0, files, sides, {})}, {})
        return Folder(0, {}, {PROJECTS: projects}, {})

    def update(self, old: Folder, path: str) -> Folder:
        """The tree with one path looked at again."""
        names = path.split("/")
        return self._update(self._root, old, names, 0, names[0] == PROJECTS)

    def _update(self, at: str, old: Folder, names: list[str], depth: int, inside: bool) -> Folder:
        name, path = names[depth], f"{at}/{names[depth]}"
        before: File | Folder | None = old.files.get(name) or old.folders.get(name)
        after: File | Folder | None
        try:
            mtime = os.stat(at).st_mtime
            if depth + 1 < len(names) and type(before) is Folder and os.path.isdir(path):
                after = self._update(path, before, names, depth + 1, inside)
            else:
                after = self._entry(path, name, before, depth, inside)
        except OSError:
            raise NeedsRescan from None
        if name in old.problems:
            raise NeedsRescan
        return old if after == before and mtime == old.mtime else old.replacing(name, after, mtime)

    def _entry(
        self, path: str, name: str, before: File | Folder | None, depth: int, inside: bool
    ) -> File | Folder | None:
        try:
            found = os.lstat(path)
        except FileNotFoundError:
            lost = [file for _, file in before.walk()] if type(before) is Folder else [before]
            if any(type(file) is File and file.inode for file in lost):
                raise NeedsRescan from None
            return None
        if stat.S_ISDIR(found.st_mode):
            old = before if type(before) is Folder else EMPTY
            self._inodes.clear()
            folder = self._folder(path, found, old, depth + 1, inside, None)
            if folder is not old and self._inodes:
                raise NeedsRescan
            return folder
        if not stat.S_ISREG(found.st_mode):
            if inside:
                raise NeedsRescan
            return None
        file = self._file(name, found, inside)
        if type(before) is File and before.inode == file.inode:
            return file._replace(counted=0 if before.counted < before.size else file.size)
        if found.st_nlink > 1:
            raise NeedsRescan
        return file

    def _file(self, name: str, found: os.stat_result, in_projects: bool) -> File:
        size = counted = found.st_size
        if found.st_nlink > 1:
            identity = found.st_dev, found.st_ino
            counted = 0 if identity in self._inodes else size
            self._inodes.add(identity)
        needs_inode = found.st_nlink > 1 or (in_projects and is_transcript_name(name))
        inode = found.st_ino if needs_inode else 0
        return File(size, found.st_mtime, counted, inode, found.st_ctime_ns)

    def _folder(
        self,
        path: str,
        own: os.stat_result,
        old: Folder,
        depth: int,
        in_projects: bool,
        only: Container[str] | None,
    ) -> Folder:
        files: dict[str, File] = {}
        folders: dict[str, Folder] = {}
        problems: dict[str, str] = {}
        links: list[str] = []
        names: list[str] = []
        try:
            names = sorted(os.listdir(path)) if depth < _DEEPEST else []
        except FileNotFoundError:
            pass
        except OSError as error:
            problems[""] = reason(error)
        for name in names:
            try:
                found = os.lstat(f"{path}/{name}")
            except FileNotFoundError:
                continue
            except OSError as error:
                problems[name] = reason(error)
                continue
            if stat.S_ISREG(found.st_mode):
                file = self._file(name, found, in_projects)
                files[name] = before if (before := old.files.get(name)) == file and before else file
            elif stat.S_ISDIR(found.st_mode):
                if only is None or name in only:
                    folders[name] = self._child(path, name, found, old, depth, in_projects)
            elif name == PROJECTS if depth == 0 else in_projects and depth == 1:
                links.append(name)
            elif in_projects and is_transcript_name(name):
                problems[name] = "Not a regular file"
        for name in links:
            if target := self._new_target(path, name):
                folders[name] = self._child(path, name, target, old, depth, in_projects)
        same = (own.st_mtime, files, folders, problems) == (
            old.mtime,
            old.files,
            old.folders,
            old.problems,
        )
        return old if same else Folder(own.st_mtime, files, folders, problems)

    def _child(
        self, path: str, name: str, found: os.stat_result, old: Folder, depth: int, inside: bool
    ) -> Folder:
        inside = inside or (depth == 0 and name == PROJECTS)
        before = old.folders.get(name, EMPTY)
        return self._folder(f"{path}/{name}", found, before, depth + 1, inside, None)

    def _new_target(self, path: str, name: str) -> os.stat_result | None:
        """The folder behind a link, unless that would show the store or a folder twice."""
        target, root = os.path.realpath(f"{path}/{name}"), os.path.realpath(self._root)
        for other in (root, os.path.realpath(path)):
            if f"{target}/".startswith(f"{other}/") or f"{other}/".startswith(
                target.rstrip("/") + "/"
            ):
                return None
        if not os.path.isdir(target):
            return None
        found = os.stat(target)
        if (found.st_dev, found.st_ino) in self._inodes:
            return None
        self._inodes.add((found.st_dev, found.st_ino))
        return found
