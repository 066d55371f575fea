"""Which store to browse, and where the files around it lie."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from claude_tui.errors import Refusal
from claude_tui.store.folder_names import folder_name, is_windows_path
from claude_tui.store.layout import ENTRIES, PROJECTS, is_off_limits, is_transcript_name

CONFIG_VARIABLE = "CLAUDE_CONFIG_DIR"
CONFIG_NAME = ".claude.json"
_MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}.get(sys.platform, "/etc/claude-code")


class Store(NamedTuple):
    root: Path
    home: str
    chosen_by: str = "--store"
    # Stands in for the file system's root, so that an invented store has invented projects.
    machine: Path | None = None
    # For a transcript that is opened outside any store: its name in `root`.
    lone_file: str = ""

    @property
    def key(self) -> str:
        """Names this store's index and archive. Archives are found by it, so it never changes."""
        real = os.path.realpath(self.root)
        return f"{folder_name(real).strip('-')[-60:]}-{crc32(os.fsencode(real)):08x}"

    @property
    def lone_path(self) -> str:
        """The path that the lone file goes by, whatever its real name."""
        name = self.lone_file
        name = name if is_transcript_name(name) else f"{name.partition('.')[0]}-copy.jsonl"
        return f"{PROJECTS}/{self.root.name or '-'}/{name}"

    @property
    def config_path(self) -> Path:
        inside = self.root / CONFIG_NAME
        if self.root.name == ".claude" and not os.path.lexists(inside):
            return self.root.parent / CONFIG_NAME
        return inside

    @property
    def settings_path(self) -> Path:
        return self.root / "settings.json"

    @property
    def managed_folder(self) -> Path:
        return self.on_disk(_MANAGED)

    @property
    def is_default(self) -> bool:
        return os.path.realpath(self.root) == os.path.realpath(Path(self.home, ".claude"))

    def on_disk(self, path: str) -> Path:
        """Where a path that the store mentions lies."""
        if self.machine is None:
            return Path(path)
        return self.machine / path.replace(":", "").lstrip("/")

    def has_directory(self, path: str) -> bool:
        is_absolute = path.startswith(("/", "\\")) or (is_windows_path(path) and os.name == "nt")
        return is_absolute and os.path.isdir(self.on_disk(path))

    def abbreviated(self, path: str | Path) -> str:
        """With `~` for the home folder."""
        shown = str(path)
        if self.machine and shown.startswith(str(self.machine)):
            shown = "/" + Path(shown).relative_to(self.machine).as_posix()
        rest = shown.removeprefix(self.home)
        return f"~{rest}" if rest != shown and rest[:1] in ("", "/", "\\") else shown


def find_store(option: str | None, environment: Mapping[str, str] = os.environ) -> Store:
    home = str(Path.home())
    if option:
        chosen, chosen_by = option, "--store"
    elif variable := environment.get(CONFIG_VARIABLE):
        chosen, chosen_by = variable, CONFIG_VARIABLE
    else:
        return Store(Path(home, ".claude"), home, "default")
    root = Path(os.path.abspath(os.path.expanduser(chosen)))
    if os.path.isfile(root):
        raise Refusal(f"{chosen_by} must name a folder, and {root} is a file.")
    if os.path.isdir(root / ".claude") and not os.path.isdir(root / "projects"):
        raise Refusal(f"{root} is not a store, but holds one. Use {root / '.claude'}.")
    if (
        os.access(root, os.R_OK)
        and (names := os.listdir(root))
        and ENTRIES.keys().isdisjoint(names)
    ):
        raise Refusal(f"{root} is not a store: it holds nothing that Claude Code writes.")
    return Store(root, home, chosen_by)


def store_holding(file: Path, store: Store) -> tuple[Store, str]:
    """The store to open a transcript file in, and the file's path there."""
    real, root = Path(os.path.realpath(file)), os.path.realpath(store.root)
    if real.is_relative_to(Path(root, PROJECTS)) and is_transcript_name(real.name):
        return store, real.relative_to(root).as_posix()
    if is_off_limits(f"{real.parent.name}/{real.name}"):
        raise Refusal(f"{file} holds credentials or keys, and is never opened.")
    lone = Store(real.parent, store.home, "a file", lone_file=real.name)
    return lone, lone.lone_path
