"""Opening the files of a store, where anything may lie under any name."""

import errno
import io
import json
import os
import stat
from contextlib import suppress
from pathlib import Path

from claude_tui.store.layout import SPILLS
from claude_tui.store.values import Json, plain, values_text, without_surrogates

SIZE_LIMIT = 128_000_000  # of one line, or of a file that is read whole
TOO_LARGE = "Larger than the limit of 128 MB"
_BLOCK = 1 << 20
_NOT_TEXT = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".gz")


def is_text(path: str) -> bool:
    return not path.lower().endswith(_NOT_TEXT)


def open_raw(path: str | Path) -> io.FileIO:
    """Open for reading, without waiting if it turns out to be a FIFO."""
    flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
    return io.FileIO(path, opener=lambda name, _: os.open(name, flags))


def open_regular(path: str | Path, buffer_size: int = io.DEFAULT_BUFFER_SIZE) -> io.BufferedReader:
    file = open_raw(path)
    if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        file.close()
        raise OSError(errno.EINVAL, "Not a regular file", str(path))
    return io.BufferedReader(file, buffer_size)


def read_whole(path: str | Path) -> bytes:
    with open_regular(path) as file:
        if os.fstat(file.fileno()).st_size > SIZE_LIMIT:
            raise OSError(errno.EFBIG, TOO_LARGE, str(path))
        return file.read()


def is_prefix(shorter: str, longer: str) -> bool:
    """Whether the second file begins with all of the first."""
    with open_regular(shorter) as first, open_regular(longer) as second:
        while block := first.read(_BLOCK):
            if second.read(len(block)) != block:
                return False
    return True


def read_text(path: str | Path) -> str:
    return read_whole(path).decode("utf-8-sig", "replace")


def read_side_file(path: str) -> str:
    """A spill, plan or the like, as a person would read it."""
    content = read_text(path)
    if path.endswith(".json") and f"/{SPILLS}/" in path:  # a tool's content blocks
        with suppress(ValueError, RecursionError):
            content = values_text(without_surrogates(json.loads(content)))
    return plain(content)


def parse_object(data: bytes) -> Json:
    """A JSON file that holds one object, as an editor may have saved it. Raises ValueError."""
    try:
        value = json.loads(data)
        if b"\\ud" in data or b"\\uD" in data or b"\xed" in data:
            value = without_surrogates(value)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if type(value) is not dict:
        raise ValueError("not a JSON object")
    return value


def read_sidecar(path: str | Path) -> Json:
    """A small JSON file that only adds detail, so that a broken one counts as empty."""
    try:
        return parse_object(read_whole(path))
    except (OSError, ValueError):
        return {}
