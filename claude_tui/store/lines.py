"""JSON Lines as the client leaves them: growing, sometimes torn, sometimes glued together."""

import json
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from io import BufferedReader

import orjson

from claude_tui.store.files import SIZE_LIMIT
from claude_tui.store.record_types import TYPES
from claude_tui.store.values import Json, without_surrogates

BUFFER_SIZE = 1 << 18
_STRIDE = 1 << 22  # how much of a line is held before its length is known
_LOOK_BACK = 1 << 14  # bytes at a time, for the start of a line
_RECOVERY_ATTEMPTS = 200  # each can cost a pass over the line

Span = tuple[int, int]  # the offsets of its first and last byte


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


def parse(data: bytes) -> Json | None:
    """The one JSON object in these bytes, or None."""
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError as error:
        if "depth" in error.msg or "recursion" in error.msg or not data.rstrip().endswith(b"}"):
            return None
        try:  # orjson also refuses lone surrogates, which the client writes, and bad UTF-8
            decoded = data.decode("utf-8", "replace")
            value = without_surrogates(json.loads(decoded, parse_constant=_refuse_constant))
        except (ValueError, RecursionError):
            return None
    return value if type(value) is dict else None


def recover(line: bytes) -> Iterator[tuple[int, int, Json]]:
    """The whole records in a damaged line, as (offset, length, record)."""
    text, decoder = line.decode("latin-1"), json.JSONDecoder()  # one character for each byte
    position = boundary = failures = 0
    while (start := text.find('{"', position)) >= 0 and failures < _RECOVERY_ATTEMPTS:
        try:
            _, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            position, failures = start + 1, failures + 1
            continue
        is_nested = text[position : position + 1] in (",", "]", "}")
        record = None if is_nested else parse(line[start:position])
        if record is None:
            continue
        follows_a_record = start - boundary < _STRIDE and not text[boundary:start].strip("\0 \t\r")
        if follows_a_record or _looks_like_a_record(record):
            boundary = position
            yield start, position - start, record


def _looks_like_a_record(value: Json) -> bool:
    """Tells a record from an inner object that a cut happened to leave whole."""
    kind = value.get("type")
    if type(kind) is str:
        return kind in TYPES or "sessionId" in value or "uuid" in value
    return "display" in value


def skip_line(file: BufferedReader, limit: int) -> int:
    """Move past the next newline, looking no further than `limit`. Returns the position, or -1."""
    while (room := limit - file.tell()) > 0 and (part := file.readline(min(room, _STRIDE))):
        if part.endswith(b"\n"):
            return file.tell()
    return -1


def line_around(file: BufferedReader, offset: int) -> range:
    """The offsets of the line that holds this byte, with its line break."""
    start = offset
    while start > 0:
        base = file.seek(max(0, start - _LOOK_BACK))
        newline = file.read(start - base).rfind(b"\n")
        start = base + newline + 1
        if newline >= 0:
            break
    file.seek(offset)
    skip_line(file, 1 << 62)
    return range(start, file.tell())


def line_numbers(file: BufferedReader, offsets: Iterable[int]) -> dict[int, int]:
    """The line of each offset, counted from 1."""
    numbers, line, position = {}, 1, file.seek(0)
    for offset in sorted(offsets):
        while position < offset and (data := file.read(min(BUFFER_SIZE, offset - position))):
            line += data.count(b"\n")
            position += len(data)
        numbers[offset] = line
    return numbers


class LineReader:
    """The lines of a file that begin between its present position and `stop`.

    Yields (line, offset, length, record, recovered), with lines counted from 0 and lengths that
    leave out the line break. A damaged line has None for a record, and is followed by the records
    that were recovered from it. An unfinished last line is left for the next reader.
    """

    def __init__(self, file: BufferedReader, stop: int) -> None:
        self._file, self._stop = file, stop
        self.offset = file.tell()  # of the first byte that is not yet accounted for
        self.lines = 0

    def __iter__(self) -> Iterator[tuple[int, int, int, Json | None, bool]]:
        read_line = self._file.readline
        while self.offset < self._stop and (data := read_line(_STRIDE)):
            start = self.offset
            if len(data) == _STRIDE and data[-1] != 10:
                end = skip_line(self._file, 1 << 62)
                size = self._file.tell() - start
                if size > SIZE_LIMIT + len(b"\r\n"):
                    if end < 0:
                        return
                    yield self.lines, start, size - 1, None, False
                    self.offset, self.lines = end, self.lines + 1
                    continue
                self._file.seek(start)
                data = self._file.read(size)
            end, is_whole = start + len(data), data[-1:] == b"\n"
            if start == 0 and data.startswith(BOM_UTF8):
                data, start = data[len(BOM_UTF8) :], len(BOM_UTF8)
            length = len(data) - is_whole - data.endswith((b"\r\n", b"\r"))
            if (record := parse(data)) is not None:
                yield self.lines, start, length, record, False
            elif not is_whole:
                return
            elif not data.isspace():
                yield self.lines, start, length, None, False
                for offset, size, found in recover(data):
                    yield self.lines, start + offset, size, found, True
            self.offset = end
            if not is_whole:
                return
            self.lines += 1


def lines_touching(
    file: BufferedReader, spans: Iterable[Span]
) -> Iterator[tuple[int, Json | None]]:
    """(line, record) as `LineReader` has them. The spans are in order."""
    line = start = 0  # of the first line not yet passed
    for first, last in spans:
        for base in range(file.seek(start), first, BUFFER_SIZE):
            if breaks := (data := file.read(min(BUFFER_SIZE, first - base))).count(b"\n"):
                line, start = line + breaks, base + data.rindex(b"\n") + 1
        file.seek(start)
        reader = LineReader(file, last + 1)
        yield from ((line + own, record) for own, _, _, record, _ in reader)
        line, start = line + reader.lines, reader.offset
