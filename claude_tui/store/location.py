"""Which store to browse, and where the files around it lie."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from claude_tui.errors import Refusal
from claude_tui.store.folder_names import folder_name, is_windows_path
from claude_tui.store.layout import (
    ENTRIES,
    PROJECTS,
    PROMPT_LOG,
    is_off_limits,
    is_session_id,
    is_transcript_name,
)

CONFIG_VARIABLE = "CLAUDE_CONFIG_DIR"
CONFIG_NAME = ".claude.json"
_MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}.get(sys.platform, "/etc/claude-code")


def store_key(real_path: str) -> str:
    """The end of the path in a form that people can read, and a hash of all of it."""
    return f"{folder_name(real_path).strip('-')[-60:]}-{crc32(os.fsencode(real_path)):08x}"


class Store(NamedTuple):
    root: Path
    home: str
    chosen_by: str = "--store"
    # Stands in for the file system's root, so that an invented store has invented projects.
    machine: Path | None = None
    # For a transcript that is opened outside any store: its name in `root`.
    lone_file: str = ""
    # The exact text of CLAUDE_CONFIG_DIR, if it names this store.
    config_variable: str = ""

    @property
    def key(self) -> str:
        """Names this store's index and archive. Archives are found by it, so it never changes."""
        return store_key(os.path.realpath(self.root))

    @property
    def lone_path(self) -> str:
        """The path that the lone file goes by, whatever its real name."""
        name = self.lone_file
        name = name if is_transcript_name(name) else f"{name.partition('.')[0]}-copy.jsonl"
        return f"{PROJECTS}/{self.root.name or '-'}/{name}"

    @property
    def config_path(self) -> Path:
        inside = self.root / CONFIG_NAME
        if self.config_variable:
            return inside
        if self.is_default:  # Claude Code ignores a stray one inside it
            return Path(self.home, CONFIG_NAME)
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
    home, variable = str(Path.home()), environment.get(CONFIG_VARIABLE)
    if option is not None:
        chosen, chosen_by = option, "--store"
    elif variable is not None:
        chosen, chosen_by = variable, CONFIG_VARIABLE
    else:
        return Store(Path(home, ".claude"), home, "default")
    if not chosen.strip():  # as from a script's unset variable. It must not mean the real store
        raise Refusal(f"{chosen_by} is empty. Give it a folder, or leave it out to use ~/.claude.")
    root = _absolute(chosen)
    if os.path.isfile(root):
        raise Refusal(f"{chosen_by} must name a folder, and {root} is a file.")
    if os.access(root, os.R_OK):
        _refuse_if_no_store(root)
    if variable and os.path.realpath(_absolute(variable)) == os.path.realpath(root):
        return Store(root, home, chosen_by, config_variable=variable)
    return Store(root, home, chosen_by)


def _absolute(path: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))


def has_history(folder: Path) -> bool:
    """A folder named `projects` is not enough: many home folders have one for code."""
    transcripts = folder.glob(f"{PROJECTS}/*/*.jsonl")
    return os.path.isfile(folder / PROMPT_LOG) or any(is_session_id(t.stem) for t in transcripts)


def _refuse_if_no_store(root: Path) -> None:
    """The usual mistake is a folder just above or below the store, so the right one is named."""
    if has_history(root):
        return
    inner = root / ".claude"
    if has_history(inner) or (os.path.isdir(inner) and not os.path.isdir(root / PROJECTS)):
        raise Refusal(f"{root} is not a store, but holds one. Use {inner}.")
    for entry in (root, *root.parents[:-1]):
        if entry.name in ENTRIES and has_history(entry.parent):
            raise Refusal(f"{root} is not a store, but lies inside one. Use {entry.parent}.")
    names = os.listdir(root)
    if names and ENTRIES.keys().isdisjoint(names):
        raise Refusal(f"{root} is not a store: it holds nothing that Claude Code writes.")


def store_holding(file: Path, store: Store) -> tuple[Store, str]:
    """The store to open a transcript file in, and the file's path there."""
    real, root = Path(os.path.realpath(file)), os.path.realpath(store.root)
    if real.is_relative_to(Path(root, PROJECTS)) and is_transcript_name(real.name):
        return store, real.relative_to(root).as_posix()
    if is_off_limits(f"{real.parent.name}/{real.name}"):
        raise Refusal(f"{file} holds credentials or keys, and is never opened.")
    lone = Store(real.parent, store.home, "a file", lone_file=real.name)
    return lone, lone.lone_path
