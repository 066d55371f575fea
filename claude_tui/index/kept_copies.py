"""How much of a session the archive holds, file by file."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from claude_tui.store.files import is_prefix
from claude_tui.store.layout import PARTIAL, PROJECTS, address, stub_name
from claude_tui.store.tree import File, Folder


def is_same_version(kept: File | None, file: File) -> bool:
    """By size and time alone. Keeping gives the copy the time of its original."""
    if kept is None or kept.size != file.size:
        return False
    is_rounded = kept.mtime % 1 == 0  # some file systems keep times to two seconds only
    return kept.mtime == file.mtime or (is_rounded and abs(kept.mtime - file.mtime) <= 2)


class KeptCopies:
    def __init__(self, locate: Callable[[str, bool], str]) -> None:
        self._locate = locate
        # By the paths of a file and its copy: how they were when last compared, and the result.
        self._compared: dict[tuple[str, str], tuple[tuple[File, File], bool]] = {}

    def missing(
        self, files: Iterable[tuple[str, File]], archive: Folder, folders: Sequence[str]
    ) -> Iterator[tuple[str, File]]:
        """Those of the store's files that hold something which the archive lacks.

        `folders` are the archive's project folders for the session, which may have moved since.
        """
        for path, file in files:
            names = [path]
            if path.startswith(f"{PROJECTS}/"):
                names += (address(path)._replace(folder=folder).path for folder in folders)
                names.append(stub_name(path))
            is_kept = any(self._holds(name, archive.file(name), path, file) for name in names)
            if not is_kept and file.size and not path.endswith(PARTIAL):
                yield path, file

    def _holds(self, kept_path: str, kept: File | None, path: str, file: File) -> bool:
        if kept is None or kept.size < file.size:
            return False
        if is_same_version(kept, file):
            return True
        # Resuming or restoring a session changes its time and none of its bytes.
        versions, holds = self._compared.get((path, kept_path), (None, False))
        if versions != (file, kept):
            try:
                holds = is_prefix(self._locate(path, False), self._locate(kept_path, True))
            except OSError:
                return False
            self._compared[path, kept_path] = (file, kept), holds
        return holds
