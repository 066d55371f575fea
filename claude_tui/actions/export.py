"""Writes an export: for its owner alone, and never over another file unasked."""

import os
from collections.abc import Iterable
from pathlib import Path

from claude_tui.actions.safe_files import privately, replacing
from claude_tui.errors import Refusal, reason
from claude_tui.index.index import Index


class Exists(Refusal):
    """The file can be written only if the user agrees to replace it."""


def write_export(index: Index, path: Path, pieces: Iterable[str], overwrite: bool) -> None:
    real = Path(os.path.realpath(path))
    for root in (index.archive, *([] if index.store.lone_file else [index.store.root])):
        if real.is_relative_to(os.path.realpath(root)):
            raise Refusal(f"{path} lies in the store or the archive. Export to another place.")
    if real == Path(os.path.realpath(index.store.root / index.store.lone_file)):
        raise Refusal(f"{path} is the transcript itself. Export to another place.")
    if os.path.lexists(path) and not overwrite:
        raise Exists(f"{path} exists.")
    if os.path.exists(real) and not os.path.isfile(real):
        raise Refusal(f"{path} is not a regular file.")
    try:
        with (
            privately(),
            replacing(real) as partial,
            open(partial, "x", encoding="utf-8", newline="\n") as file,
        ):
            file.writelines(pieces)
    except OSError as error:
        raise Refusal(f"{path} could not be written: {reason(error)}.") from None
