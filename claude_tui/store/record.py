"""One record, or one damaged line, as the layers above may ask about it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedReader
from typing import NamedTuple

from claude_tui.store.files import SIZE_LIMIT
from claude_tui.store.lines import parse
from claude_tui.store.parts import ENVELOPE, Part, Role, visible_parts
from claude_tui.store.record_types import DAMAGED, Kind, kind_of
from claude_tui.store.values import (
    Json,
    JsonValue,
    fields_text,
    mapping,
    moment,
    name,
    plain,
    text,
    values_text,
)

_DAMAGE_SHOWN = 100_000
_SURROGATE_ESCAPE = re.compile(rb"\\u[dD][89a-fA-F]")
CHECKPOINT_TYPES = ("file-history-snapshot", "file-history-delta")


class Record(NamedTuple):
    json: Json  # for a damaged line, its text under our own keys

    @classmethod
    def damaged(cls, data: bytes) -> "Record":
        return cls({"type": DAMAGED, "text": data[:_DAMAGE_SHOWN].decode("utf-8", "replace")})

    @classmethod
    def read(cls, file: BufferedReader, offset: int, length: int, is_damaged: bool) -> "Record":
        file.seek(offset)
        if is_damaged or length > SIZE_LIMIT:
            return cls.damaged(file.read(min(length, _DAMAGE_SHOWN)))
        data = file.read(length)
        # It parsed when it was indexed, but the file may have been rewritten since.
        return cls.damaged(data) if (parsed := parse(data)) is None else cls(parsed)

    @property
    def value(self) -> JsonValue:
        return self.json

    @property
    def kind(self) -> Kind:
        return Kind(*kind_of(self.json))

    @property
    def time(self) -> float:
        return moment(self.json.get("timestamp"))

    @property
    def uuid(self) -> str:
        return text(self.json.get("uuid"))

    @property
    def leaf(self) -> str:
        """The last record of the conversation that a summary describes."""
        return text(self.json.get("leafUuid"))

    @property
    def version(self) -> str:
        return name(self.json.get("version"))

    @property
    def parts(self) -> list[Part]:
        return visible_parts(self.json)

    @property
    def as_part(self) -> Part:
        """All that it holds beyond its envelope, for a record that has no visible parts."""
        body = {key: value for key, value in self.json.items() if key not in ENVELOPE}
        return Part(Role.UNKNOWN, plain(values_text(body)), str(self.kind), data=body)

    @property
    def all_text(self) -> str:
        """Every string in it, bookkeeping included, each after its key."""
        return plain(fields_text(self.json))

    def checkpoint_paths(self) -> Iterator[tuple[str, str]]:
        """(name of a checkpoint file, path of the file that it is a copy of)."""
        tracked = mapping(mapping(self.json.get("snapshot")).get("trackedFileBackups"))
        single = {text(self.json.get("trackingPath")): self.json.get("backup")}
        for path, backup in (tracked or single).items():
            if file_name := text(mapping(backup).get("backupFileName")):
                yield file_name, path


def source_text(file: BufferedReader, offset: int, length: int, is_damaged: bool) -> str:
    """A record as it was written, on one line. One with a lone surrogate is written anew."""
    file.seek(offset)
    data = file.read(min(length, _DAMAGE_SHOWN) if is_damaged else length)
    if is_damaged:
        return data.decode("utf-8", "replace")
    if _SURROGATE_ESCAPE.search(data) and (record := parse(data)):
        with suppress(RecursionError):
            return json.dumps(record, ensure_ascii=False, separators=(",", ":"))
    return data.decode("utf-8", "replace").replace("\r", " ").strip()
