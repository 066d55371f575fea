"""One transcript as a list of items. Only the index is read until an item is asked for."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from claude_tui.conversation.items import Block, Item
from claude_tui.conversation.rewinds import abandoned_spans
from claude_tui.index import queries
from claude_tui.index.index import Index
from claude_tui.index.rows import Rows
from claude_tui.index.transcript import Transcript
from claude_tui.store.digest import (
    BROKEN,
    CALL,
    COMMAND,
    FAILED,
    MODE_SET,
    PROMPT,
    RESULT,
    SHOWN,
    SIDECHAIN,
    SPEECH,
)
from claude_tui.store.parts import Part, Role
from claude_tui.store.record import Record
from claude_tui.store.tools import describe

_UNKNOWN_TOOL = "Result of an earlier call"


class Conversation:
    def __init__(self, index: Index, transcript: Transcript) -> None:
        self._index, self.transcript = index, transcript
        self.rows = Rows.of()
        self._items = array("I")  # the row of each
        self._prompts: list[int] = []  # rows
        self._results: dict[int, set[int]] = {}  # offsets, by the offset of their call
        self._callers: dict[int, int] = {}  # the other way round
        self._strays: set[int] = set()  # offsets of the results that have no call
        self._abandoned: list[range] = []
        self._mode = "default"
        self.extend(transcript)

    def __len__(self) -> int:
        return len(self._items)

    def continues_in(self, later: Transcript) -> bool:
        """Whether that is the same file with at most more at its end."""
        return not self.rows.size or later.mark.generation == self.transcript.mark.generation

    def extend(self, later: Transcript) -> set[int]:
        """Take in what was appended. Returns the earlier items that look different now."""
        self.transcript, first, known = later, self.rows.size, len(self._items)
        for column, added in zip(self.rows, self._index.rows(later, first), strict=True):
            column.extend(added)
        if self.rows.size == first:
            return set()
        offsets, flags, since = self.rows.offsets, self.rows.flags, self.rows.offsets[first]
        calls = self._index.ask(queries.calls, later.id, since)
        for call, result, tool in calls:
            if tool is None:
                self._strays.add(call)
            elif result is not None:
                self._results.setdefault(call, set()).add(result)
                self._callers[result] = call
        also = self._strays | set(self._mode_changes(since))
        added_rows = range(first, self.rows.size)
        self._items.extend(
            [r for r in added_rows if flags[r] & (SHOWN | CALL) or offsets[r] in also]
        )
        changed = {self.position_at(call.offset) for call in calls if call.offset < since}
        if prompts := [row for row in added_rows if flags[row] & PROMPT]:
            self._prompts += prompts
            before, self._abandoned = self._abandoned, abandoned_spans(self.rows, self._prompts)
            for span in set(before) ^ set(self._abandoned):
                changed.update(
                    range(*(bisect_left(self._items, r) for r in (span.start, span.stop)))
                )
        return {position for position in changed if position < known}

    def _mode_changes(self, since: int) -> Iterator[int]:
        """The client repeats the mode all through a file. Only a change is an item."""
        for event in self._index.ask(queries.events, [self.transcript.id], [MODE_SET]):
            if event.offset >= since and event.value != self._mode:
                self._mode = str(event.value)
                yield event.offset

    def offset_of(self, position: int) -> int:
        return self.rows.offsets[self._items[position]]

    def flags_of(self, position: int) -> int:
        return self.rows.flags[self._items[position]]

    def stands_apart(self, position: int, previous: int) -> bool:
        """Whether a blank line goes between two items. Tool calls and notices stay together."""
        return bool(
            self.flags_of(position) & (SPEECH | COMMAND) or self.flags_of(previous) & SPEECH
        )

    def position_at(self, offset: int) -> int:
        """The item that shows a record, or for bookkeeping the one before it."""
        row = self.rows.at(self._callers.get(offset, offset))
        return max(0, bisect_right(self._items, row) - 1)

    def is_only_tools(self, position: int) -> bool:
        flags = self.flags_of(position)
        return bool(flags & (CALL | RESULT)) and not flags & SHOWN

    def turns(self) -> list[int]:
        """The items that a person typed."""
        flags = self.rows.flags
        return [n for n, row in enumerate(self._items) if flags[row] & (PROMPT | COMMAND)]

    def errors(self) -> list[int]:
        rows = self.rows
        failed = (row for row, flags in enumerate(rows.flags) if flags & (FAILED | BROKEN))
        return sorted({self.position_at(rows.offsets[row]) for row in failed})

    def _record_at(self, offset: int) -> Record:
        return self._index.record(self.transcript, self.rows, self.rows.at(offset))

    def item(self, position: int) -> Item:
        row = self._items[position]
        offset, flags = self.rows.offsets[row], self.rows.flags[row]
        record = self._index.record(self.transcript, self.rows, row)
        if flags & BROKEN:
            label = f"Damaged line {self.rows.lines[row] + 1}"
            blocks = [Block(Part(Role.NOTICE, record.as_part.text, label, failed=True))]
        else:
            blocks = list(self._blocks(offset, record.parts))
        span = next((span for span in self._abandoned if row in span), None)
        is_inline = bool(flags & SIDECHAIN) and self.transcript.address.is_main
        starts = span is not None and row == span.start
        return Item(offset, record.time, tuple(blocks), is_inline, span is not None, starts)

    def _blocks(self, offset: int, parts: list[Part]) -> Iterator[Block]:
        offsets = sorted(self._results.get(offset, ()))
        answers = [
            p for at in offsets for p in (parts if at == offset else self._record_at(at).parts)
        ]
        for part in parts:
            if part.role is Role.CALL:
                yield _paired(part, answers)
            elif part.role is Role.RESULT:
                if offset in self._strays and self._is_stray(offset, part):
                    yield _paired(Part(Role.CALL, label=_UNKNOWN_TOOL, call_id=part.call_id), parts)
            elif not part.call_id:
                yield Block(part)

    def _is_stray(self, offset: int, result: Part) -> bool:
        call = self._index.ask(queries.call_by_id, self.transcript.id, result.call_id, offset)
        return call is None or call.tool is None


def _paired(call: Part, answers: list[Part]) -> Block:
    own = [part for part in answers if part.call_id == call.call_id]
    result = next((part for part in own if part.role is Role.RESULT), None)
    images = tuple(part for part in own if part.role is Role.IMAGE)
    return Block(
        call._replace(failed=bool(result and result.failed)), describe(call, result), images
    )
