"""The theme and the sort orders, remembered between runs."""

import json
import os
from contextlib import suppress
from pathlib import Path

from claude_tui.own_folders import make_private
from claude_tui.render.sheet import Sort
from claude_tui.store.files import read_sidecar
from claude_tui.store.values import mapping, sequence, text


class Preferences:
    def __init__(self, path: Path) -> None:
        self._path, saved = path, read_sidecar(path)
        self.theme = text(saved.get("theme"))
        orders = ((table, sequence(sort)) for table, sort in mapping(saved.get("sorts")).items())
        self.sorts = {table: Sort(text(s[0]), s[1] is True) for table, s in orders if len(s) == 2}

    def save(self) -> None:
        """Failing to remember is no reason to interrupt anyone."""
        partial = self._path.with_suffix(f".{os.getpid()}")
        with suppress(OSError):
            make_private(self._path.parent)
            partial.write_text(json.dumps({"theme": self.theme, "sorts": self.sorts}))
            partial.replace(self._path)
