"""What would be lost of sessions that are kept only in part."""

from collections.abc import Sequence
from typing import NamedTuple

from claude_tui.index.catalog import Session
from claude_tui.index.index import Index
from claude_tui.index.titles import SHORT_ID
from claude_tui.store.digest import PROMPT
from claude_tui.store.files import is_prefix
from claude_tui.words import counted


class Unkept(NamedTuple):
    prompts: int
    records: int  # of its main transcript
    other_files: int


def unkept(index: Index, session: Session) -> Unkept:
    main = session.main
    if main.path not in session.unkept:
        return Unkept(0, 0, len(session.unkept))
    rows, kept_bytes = index.rows(main), _kept_beginning(index, session)
    added = [row for row, offset in enumerate(rows.offsets) if offset >= kept_bytes]
    prompts = sum(1 for row in added if rows.flags[row] & PROMPT)
    return Unkept(prompts, len(added), len(session.unkept) - 1)


def _kept_beginning(index: Index, session: Session) -> int:
    """How many of the main transcript's first bytes the archive has."""
    for folder in index.catalog.kept_folders(session):
        path = session.main.address._replace(folder=folder).path
        kept = index.catalog.archive.file(path)
        try:
            if kept and is_prefix(index.locate(path, True), index.locate(session.main.path)):
                return kept.size
        except OSError:
            continue
    return 0


def unkept_warnings(index: Index, sessions: Sequence[Session]) -> list[str]:
    """For a plan: one sentence for each of these sessions that is kept in part."""
    warnings = []
    for session in sessions:
        if session.is_kept_in_part:
            lacking = unkept(index, session)
            amounts = {"prompt": lacking.prompts, "record": lacking.records}
            amounts["side file"] = lacking.other_files
            what = ", ".join(counted(count, noun) for noun, count in amounts.items() if count)
            warnings.append(
                f"Session {session.id[:SHORT_ID]} is kept only in part. The archive lacks "
                f"{what or 'the end of its transcript'}, which would be lost."
            )
    return warnings
