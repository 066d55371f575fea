"""One transcript as a list of items. Only the index is read until an item is asked for."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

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
    PROMPT,
    RESULT,
    SHOWN,
    SIDECHAIN,
    SPEECH,
)
from claude_tui.store.parts import Part, Role
from claude_tui.store.tools import describe

_UNKNOWN_TOOL = "Result without its call"


class Conversation:
    def __init__(self, index: Index, transcript: Transcript) -> None:
        self._index, self.transcript = index, transcript
        self.rows = Rows.of()
        self._items = array("I")  # the row of each
        self._prompts: list[int] = []  # rows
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
        also = self._index.ask(queries.strays, later.id, since) | set(self._mode_changes(since))
        added_rows = range(first, self.rows.size)
        self._items.extend(
            [r for r in added_rows if flags[r] & (SHOWN | CALL) or offsets[r] in also]
        )
        changed = set(map(self._position_of, self._newly_paired(since))) if first else set()
        if prompts := [row for row in added_rows if flags[row] & PROMPT]:
            self._prompts += prompts
            before, self._abandoned = self._abandoned, abandoned_spans(self.rows, self._prompts)
            for span in set(before) ^ set(self._abandoned):
                changed.update(
                    range(*(bisect_left(self._items, r) for r in (span.start, span.stop)))
                )
        return {position for position in changed if position < known}

    def _newly_paired(self, since: int) -> list[int]:
        """The offsets of calls and results that stood alone until the records from `since` on."""
        ask, file = self._index.ask, self.transcript.id
        answered = ask(queries.calls_answered, file, since, 1 << 62)
        return [*(call.offset for call in answered), *ask(queries.early_results, file, since)]

    def _mode_changes(self, since: int) -> Iterator[int]:
        """The client repeats the mode all through a file. Only a change is an item."""
        for offset, mode in self._index.ask(queries.modes_set, self.transcript.id, since):
            if mode != self._mode and offset <= self.rows.offsets[-1]:
                self._mode = mode
                yield offset

    def offset_of(self, position: int) -> int:
        return self.rows.offsets[self._items[position]]

    def flags_of(self, position: int) -> int:
        return self.rows.flags[self._items[position]]

    def stands_apart(self, position: int, previous: int) -> bool:
        """Whether a blank line goes between two items. Tool calls and notices stay together."""
        return bool(
            self.flags_of(position) & (SPEECH | COMMAND) or self.flags_of(previous) & SPEECH
        )

    def _position_of(self, offset: int) -> int:
        return max(0, bisect_right(self._items, self.rows.at(offset)) - 1)

    def positions_at(self, offsets: Sequence[int]) -> list[int]:
        """The item that shows each record: a result's call, or the item before bookkeeping."""
        results = [
            at for at in offsets if self.rows.size and self.rows.flags[self.rows.at(at)] & RESULT
        ]
        callers = self._index.ask(queries.callers, self.transcript.id, results) if results else {}
        return [self._position_of(callers.get(offset, offset)) for offset in offsets]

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
        return sorted(set(self.positions_at([rows.offsets[row] for row in failed])))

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
        for part in parts:
            if part.role in (Role.CALL, Role.RESULT):
                call = self._index.ask(queries.call_by_id, self.transcript.id, part.call_id, offset)
                if part.role is Role.CALL:
                    yield _paired(part, self._parts_at(call.result if call else None))
                elif call and call.tool is None:
                    yield _paired(Part(Role.CALL, label=_UNKNOWN_TOOL, call_id=part.call_id), parts)
            elif not part.call_id:
                yield Block(part)

    def _parts_at(self, offset: int | None) -> list[Part]:
        """Nothing for a result that the index has, but that has not been taken in here yet."""
        if offset is None or offset > self.rows.offsets[-1]:
            return []
        return self._index.record(self.transcript, self.rows, self.rows.at(offset)).parts


def _paired(call: Part, answers: list[Part]) -> Block:
    own = [part for part in answers if part.call_id == call.call_id]
    result = next((part for part in own if part.role is Role.RESULT), None)
    images = tuple(part for part in own if part.role is Role.IMAGE)
    return Block(
        call._replace(failed=bool(result and result.failed)), describe(call, result), images
    )
