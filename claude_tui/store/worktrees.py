"""The git repository that a project's directory belongs to."""

import os
import re
from pathlib import PurePath

from claude_tui.store.files import read_text
from claude_tui.store.location import Store


def repository_of(store: Store, path: str) -> str:
    """The main repository, if the path is a linked worktree."""
    if made_by_client := re.match(r"(.+)[/\\]\.claude[/\\]worktrees[/\\]", path):
        return made_by_client[1]
    try:
        pointer = read_text(store.on_disk(path) / ".git") if store.has_directory(path) else ""
    except OSError:
        return ""
    link = re.match(r"gitdir: (.+)/\.git/worktrees/", pointer)
    return os.path.normpath(os.path.join(path, link[1])) if link else ""


def git_root(store: Store, path: str) -> str:
    """The path under which the client files a directory's config entry and memory."""
    for folder in map(str, (PurePath(path), *PurePath(path).parents)):
        if store.has_directory(folder) and os.path.lexists(store.on_disk(folder) / ".git"):
            return repository_of(store, folder) or folder
    return path
