"""Where this program keeps its own files."""

import os
from pathlib import Path
from typing import NamedTuple

import platformdirs

APP = "claude-tui"


class OwnFolders(NamedTuple):
    cache: Path | None  # None keeps the index in memory
    data: Path
    trash: Path | None = None  # None is the system's

    @classmethod
    def of_user(cls) -> "OwnFolders":
        folders = platformdirs.PlatformDirs(APP, appauthor=False)
        return cls(folders.user_cache_path, folders.user_data_path)

    @classmethod
    def inside(cls, folder: Path) -> "OwnFolders":
        return cls(folder / "cache", folder / "data", folder / "trash")

    def archive(self, store_key: str) -> Path:
        return self.data / "archive" / store_key

    @property
    def preferences(self) -> Path:
        return self.data / "preferences.json"


def make_private(folder: str | Path) -> None:
    """Create a folder, and each missing parent, for its owner alone."""
    if not os.path.isdir(folder):
        make_private(Path(folder).parent)
        Path(folder).mkdir(mode=0o700, exist_ok=True)
