"""One row for each record and damaged line of a transcript, kept as columns of numbers."""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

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

    def is_since(self, moment: float) -> Callable[[int], bool]:
        """Tests rows. One without a time goes with the record before it, or else the first."""
        first, least = next(filter(None, self.times), 0), int(moment)
        times = array("I", accumulate(self.times, lambda last, own: own or last, initial=first))
        return lambda row: times[row + 1] >= least

    def shifted(self, lines: int) -> "Rows":
        return (
            self._replace(lines=array("I", [line + lines for line in self.lines]))
            if lines
            else self
        )
