"""Which store each archive belongs to.

An archive is named after its store's real path, which changes when the store or the home folder
moves. A label beside the archive says where the store was. Version 0.1.0 wrote no labels.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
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
    sessions: list[str]  # some of the store's, which need not be kept ones

    @classmethod
    def of(cls, store: Store) -> "Label":
        sample = sorted(_session_ids(store.root))[:_SAMPLE]
        return cls(os.path.realpath(store.root), _path_in_home(store), sample)

    @classmethod
    def read(cls, archive: Path) -> "Label":
        saved = read_sidecar(label_path(archive))
        sessions = [text(id) for id in sequence(saved.get("sessions"))]
        return cls(text(saved.get("store")), text(saved.get("in_home")), sessions)


def label_path(archive: Path) -> Path:
    return archive.with_name(f"{archive.name}.json")


def unclaimed_archives(store: Store, own: OwnFolders) -> list[Path]:
    """The archives, other than this store's, whose store is no longer where it was."""
    ours = own.archive(store.key)
    try:
        archives = sorted(path for path in ours.parent.iterdir() if path.is_dir())
        others = [path for path in archives if path.resolve() != ours.resolve()]
        return [path for path in others if any(path.iterdir()) and not _is_claimed(path, store)]
    except OSError:
        return []


def was_archive_of(archive: Path, store: Store) -> bool:
    """For an unclaimed archive. The default store comes before any copy of it."""
    default = Store(Path(store.home, ".claude"), store.home)
    return _matches(archive, store) and (store.is_default or not _matches(archive, default))


def _matches(archive: Path, store: Store) -> bool:
    if not os.path.isdir(store.root):
        return False
    label = Label.read(archive)
    if not _session_ids(store.root).isdisjoint({*_session_ids(archive), *label.sessions}):
        return True
    # The same place proves little, because a link can be pointed at another store. It counts only
    # where no prompt log, which is never swept, should have known those sessions.
    link = os.path.join(os.path.realpath(store.root.parent), store.root.name)
    is_same_in_home = bool(label.in_home) and label.in_home == _path_in_home(store)
    is_same_place = store_key(link) == archive.name or is_same_in_home
    return is_same_place and not os.path.exists(store.root / PROMPT_LOG)


def _path_in_home(store: Store) -> str:
    is_inside = store.root.is_relative_to(store.home)
    return store.root.relative_to(store.home).as_posix() if is_inside else ""


def _session_ids(root: Path) -> set[str]:
    ids = {transcript.stem for transcript in root.glob(f"{PROJECTS}/*/*.jsonl")}
    with suppress(OSError):
        ids |= logged_session_ids(root / PROMPT_LOG)
    return set(filter(is_session_id, ids))


def _is_claimed(archive: Path, near: Store) -> bool:
    """Whether the store that it is named after is still there, and has no other copy of it."""
    labelled = Label.read(archive).store
    candidates = [Path(labelled)] if labelled else _folders_named_like(archive.name, near)
    for root in candidates:
        if os.path.isdir(root) and store_key(os.path.realpath(root)) == archive.name:
            return not _is_copy_of_home(archive, root, Path(near.home))
    return False


def _is_copy_of_home(archive: Path, root: Path, home: Path) -> bool:
    """Whether our home folder was copied from the one around `root`, with this archive in it."""
    if not archive.is_relative_to(home):
        return False
    original = root.parent / archive.relative_to(home)
    return os.path.isdir(original) and not original.samefile(archive)


def _folders_named_like(key: str, near: Store) -> Iterator[Path]:
    """The folders that may have this key, found by following its readable part down the disk.

    That part can lack the start of a long path, so it is tried from each folder above this store.
    """
    name = key.rpartition("-")[0]
    starts = {*near.root.resolve().parents, *Path(near.home, ".claude").resolve().parents}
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
