"""One row for each record and damaged line of a transcript, kept as columns of numbers."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from claude_tui.store.digest import BROKEN

_TYPECODES = "IQIIIHII"


class Rows(NamedTuple):
    lines: "array[int]"  # counted from 0
    offsets: "array[int]"
    lengths: "array[int]"
    times: "array[int]"  # 0 for a record without one
    kinds: "array[int]"
    flags: "array[int]"
    uuids: "array[int]"
    parents: "array[int]"

    @classmethod
    def of(cls, rows: Sequence[tuple[int, ...]] = ()) -> "Rows":
        columns = zip(*rows, strict=True) if rows else [()] * len(_TYPECODES)
        return cls(*map(array, _TYPECODES, columns))

    @property
    def size(self) -> int:
        return len(self.offsets)

    def extend(self, columns: Iterable[bytes]) -> None:
        for column, data in zip(self, columns, strict=True):
            column.frombytes(data)

    def at(self, offset: int) -> int:
        """The last row that begins at or before the offset."""
        return max(0, bisect_right(self.offsets, offset) - 1)

    def is_in_record(self, offset: int) -> bool:
        row = self.at(offset)
        is_inside = self.size > 0 and 0 <= offset - self.offsets[row] < self.lengths[row]
        return is_inside and not self.flags[row] & BROKEN

    def time_near(self, row: int) -> int:
        """A record's time, or else that of the one before it, or else the first in the file."""
        earlier = (self.times[index] for index in range(row, -1, -1))
        return next(filter(None, earlier), 0) or next(filter(None, self.times), 0)
