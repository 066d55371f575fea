"""Which store each archive belongs to.

An archive is named after its store's real path, which changes when the store or the home folder
moves. A label beside the archive says where the store was. Version 0.1.0 wrote no labels.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from claude_tui.own_folders import OwnFolders
from claude_tui.store.files import read_sidecar
from claude_tui.store.folder_names import folder_name
from claude_tui.store.layout import PROJECTS, PROMPT_LOG, is_session_id
from claude_tui.store.location import Store, store_key
from claude_tui.store.prompt_log import logged_session_ids
from claude_tui.store.values import sequence, text

_SAMPLE = 50  # session ids in a label


class Label(NamedTuple):
    store: str  # its real path
    in_home: str  # the path by which it was opened, from the home folder; empty if outside it
    inode: int  # of its folder, which tells the store when renamed from a copy of it
    sessions: list[str]  # some of the store's, which need not be kept ones

    @classmethod
    def of(cls, store: Store) -> "Label":
        # Logged ids are the better sample, because the log is never swept.
        sample = sorted(_logged_ids(store.root) or _transcript_ids(store.root))[:_SAMPLE]
        return cls(os.path.realpath(store.root), _path_in_home(store), _inode(store.root), sample)

    @classmethod
    def read(cls, archive: Path) -> "Label":
        saved = read_sidecar(label_path(archive))
        inode = saved.get("inode")
        return cls(
            store=text(saved.get("store")),
            in_home=text(saved.get("in_home")),
            inode=inode if isinstance(inode, int) else 0,
            sessions=[text(id) for id in sequence(saved.get("sessions"))],
        )


def label_path(archive: Path) -> Path:
    return archive.with_name(f"{archive.name}.json")


def unclaimed_archives(store: Store, own: OwnFolders) -> list[Path]:
    """The archives, other than this store's, whose store is no longer where it was."""
    ours = own.archive(store.key)
    archives = (ours.parent / name for name in sorted(_names_in(ours.parent)))
    others = [path for path in archives if _names_in(path) and path.resolve() != ours.resolve()]
    return [archive for archive in others if not _is_claimed(archive, store)]


def earlier_archives(store: Store, own: OwnFolders) -> list[Path]:
    """The unclaimed archives that this store had under an earlier path."""
    if not (unclaimed := unclaimed_archives(store, own)):
        return []
    known = _session_ids(store.root)
    found = [archive for archive in unclaimed if _matches(archive, store, known)]
    if not found or store.is_default:
        return found
    # A backup has the sessions of its original, so a store that is only being looked at needs
    # more proof, and the default store has the first claim.
    if not store.config_variable:
        found = [archive for archive in found if not _may_be_backup(store, archive)]
    default = Store(Path(store.home, ".claude"), store.home)
    known = _session_ids(default.root)
    return [archive for archive in found if not _matches(archive, default, known)]


def renamed_store(store: Store, own: OwnFolders) -> Store | None:
    """If this store is new, the one that had its path and its archive, and now lies beside it."""
    archive = own.archive(store.key)
    if Label.read(archive).inode in (0, _inode(store.root)):
        return None
    beside = _subfolders(store.root.resolve().parent)
    renamed = (root for root in beside if _was_renamed_to(root, archive, store.root))
    return next((Store(root, store.home) for root in renamed), None)


def _was_renamed_to(root: Path, archive: Path, successor: Path) -> bool:
    """Whether the archive's store is now at `root`, and `successor` is another one in its place."""
    return (
        Label.read(archive).inode == _inode(root) != _inode(successor)
        and _has_same_sessions(archive, _session_ids(root))
        and not _has_same_sessions(archive, _session_ids(successor))
    )


def _has_same_sessions(archive: Path, known: set[str]) -> bool:
    """Most of the smaller set must be shared. A session or two may be copied between two stores."""
    remembered = _transcript_ids(archive).union(Label.read(archive).sessions)
    return 2 * len(known & remembered) > min(len(known), len(remembered))


def _matches(archive: Path, store: Store, known: set[str]) -> bool:
    """Whether the archive was this store's, given the ids of the sessions that the store knows."""
    if _has_same_sessions(archive, known):
        return True
    # The same place proves little, because a link can be pointed at another store. It counts only
    # where no prompt log, which is never swept, should have known those sessions.
    is_same_place = _is_same_place(archive, store)
    return is_same_place and os.path.isdir(store.root) and not _logged_ids(store.root)


def _is_same_place(archive: Path, store: Store) -> bool:
    """Whether the store is opened by the path that the archive's store had."""
    link = os.path.join(os.path.realpath(store.root.parent), store.root.name)
    in_home = Label.read(archive).in_home
    return store_key(link) == archive.name or bool(in_home and in_home == _path_in_home(store))


def _may_be_backup(store: Store, archive: Path) -> bool:
    is_other_folder = Label.read(archive).inode not in (0, _inode(store.root))
    return is_other_folder and not _is_same_place(archive, store)


def _path_in_home(store: Store) -> str:
    is_inside = store.root.is_relative_to(store.home)
    return store.root.relative_to(store.home).as_posix() if is_inside else ""


def _inode(folder: Path) -> int:
    try:
        return folder.stat().st_ino
    except OSError:
        return 0


def _names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _session_ids(root: Path) -> set[str]:
    return _transcript_ids(root) | _logged_ids(root)


def _transcript_ids(root: Path) -> set[str]:
    folders = (root / PROJECTS / name for name in _names_in(root / PROJECTS))
    stems = (name.removesuffix(".jsonl") for folder in folders for name in _names_in(folder))
    return set(filter(is_session_id, stems))


def _logged_ids(root: Path) -> set[str]:
    try:
        return logged_session_ids(root / PROMPT_LOG)
    except OSError:
        return set()


def _is_claimed(archive: Path, store: Store) -> bool:
    """Whether the other store that it is named after is still there, and still needs it."""
    labelled = Label.read(archive).store
    candidates = [Path(labelled)] if labelled else _folders_named_like(archive.name, store)
    for root in candidates:
        if os.path.isdir(root) and store_key(os.path.realpath(root)) == archive.name:
            has_own_copy = _is_copy_of_home(archive, root, Path(store.home))
            return not (has_own_copy or _was_renamed_to(store.root, archive, root))
    return False


def _is_copy_of_home(archive: Path, root: Path, home: Path) -> bool:
    """Whether our home folder was copied from the one around `root`, with this archive in it."""
    if not archive.is_relative_to(home):
        return False
    original = root.parent / archive.relative_to(home)
    return os.path.isdir(original) and not original.samefile(archive)


def _folders_named_like(key: str, store: Store) -> Iterator[Path]:
    """The folders that may have this key, found by following its readable part down the disk.

    That part can lack the start of a long path, so it is tried from each folder above this store.
    """
    name = key.rpartition("-")[0]
    starts = {*store.root.resolve().parents, *Path(store.home, ".claude").resolve().parents}
    for folder in (child for start in starts for child in _subfolders(start)):
        spelled = folder_name(str(folder))
        for length in range(1, len(name) + 1):
            if spelled.endswith(name[:length]):
                yield from _folders_below(folder, name[length:])


def _folders_below(folder: Path, rest: str) -> Iterator[Path]:
    if not rest:
        yield folder
        return
    for child in _subfolders(folder):
        step = folder_name(f"/{child.name}")
        if rest.startswith(step):
            yield from _folders_below(child, rest.removeprefix(step))


def _subfolders(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            return [Path(entry) for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []
