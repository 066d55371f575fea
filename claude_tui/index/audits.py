"""Where secrets stand in each file. Only positions are stored: no value, and no hash of one."""

from collections.abc import Iterable, Mapping, Sequence
from sqlite3 import Connection
from typing import NamedTuple

import orjson

from claude_tui.index.database import DamagedIndex, writing

# (size, mtime, generation) of a file. Unless it is an indexed transcript, its ctime stands in.
Version = tuple[int, float, int]


class SecretPlace(NamedTuple):
    line: int  # the offset of its line in JSON Lines, and 0 in any other file
    kind: str = ""  # set for the first place of each value that is to be masked everywhere
    offset: int = 0
    length: int = 0  # 0 if the value is spelled with escapes, so that its line must be decoded


class FileAudit(NamedTuple):
    version: Version
    resume: int  # where to go on if the file is only appended to
    places: Sequence[SecretPlace] = ()


def load_audits(db: Connection) -> dict[int, FileAudit]:
    audits = {}
    for file, size, mtime, generation, resume, stored in db.execute("SELECT * FROM audits"):
        try:
            places = list(map(SecretPlace._make, orjson.loads(stored))) if stored else ()
        except (ValueError, TypeError):
            raise DamagedIndex("An audit in the index is damaged") from None
        audits[file] = FileAudit((size, mtime, generation), resume, places)
    return audits


def save_audits(db: Connection, audits: Mapping[int, FileAudit], gone: Iterable[int]) -> None:
    rows = [
        (file, *version, resume, orjson.dumps(list(map(tuple, places))) if places else None)
        for file, (version, resume, places) in sorted(audits.items())
    ]
    with writing(db):
        db.executemany("DELETE FROM audits WHERE file = ?", [(file,) for file in gone])
        db.executemany("INSERT OR REPLACE INTO audits VALUES (?, ?, ?, ?, ?, ?)", rows)
