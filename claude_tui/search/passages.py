"""Decodes the parts of a file that a scan has pointed at, so that they can be searched as text."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from claude_tui.secret_rules import LONGEST_SECRET
from claude_tui.store.files import SIZE_LIMIT, open_regular, read_whole
from claude_tui.store.lines import line_around, parse
from claude_tui.store.record import Record
from claude_tui.store.values import plain


class Passage(NamedTuple):
    """One line of JSON Lines, or the whole of any other file."""

    offset: int
    data: bytes
    text: str
    record: Record | None = None  # None for plain text and for a damaged line

    @classmethod
    def of_text(cls, offset: int, data: bytes) -> "Passage":
        return cls(offset, data, plain(data.decode("utf-8-sig", "replace")))


def passages_at(path: str, is_json_lines: bool, offsets: Iterable[int]) -> Iterator[Passage]:
    """Each one that holds any of the offsets, which are in order. Raises OSError."""
    if not (offsets := list(offsets)):
        return
    if not is_json_lines:
        yield Passage.of_text(0, read_whole(path))
        return
    with open_regular(path) as file:
        line = range(0)
        for offset in offsets:
            is_new = offset not in line
            if is_new:
                line = line_around(file, offset)
            if len(line) > SIZE_LIMIT:  # it is never held whole
                start = file.seek(max(line.start, offset - LONGEST_SECRET))
                yield Passage.of_text(start, file.read(min(3 * LONGEST_SECRET, line.stop - start)))
            elif is_new:
                file.seek(line.start)
                yield _decoded(line.start, file.read(len(line)))


def _decoded(offset: int, data: bytes) -> Passage:
    if offset == 0 and data.startswith(BOM_UTF8):
        offset, data = len(BOM_UTF8), data.removeprefix(BOM_UTF8)
    if (parsed := parse(data)) is None:
        return Passage.of_text(offset, data)
    record = Record(parsed)
    return Passage(offset, data, record.all_text, record)
