"""One transcript file, and how far the index has read it."""

import os
from typing import NamedTuple

from claude_tui.store.digest import long_hash
from claude_tui.store.facts import Facts
from claude_tui.store.layout import Address, address
from claude_tui.store.tree import File


class Stamp(NamedTuple):
    inode: int = 0
    size: int = -1
    mtime: float = 0
    ctime: int = 0

    @classmethod
    def of(cls, found: os.stat_result) -> "Stamp":
        return cls(found.st_ino % 2**63, found.st_size, found.st_mtime, found.st_ctime_ns)


class Mark(NamedTuple):
    offset: int = 0  # where reading goes on
    lines: int = 0
    fingerprint: int = 0  # of the bytes before the offset
    generation: int = 0  # changes when the file is read again from its start
    # It was appended to, and its checksums have not yet ruled out a rewrite in mid-file.
    needs_check: bool = False


class Transcript(NamedTuple):
    id: int
    path: str
    kept: bool  # it lies in the archive
    address: Address
    owner: str  # the id of its session
    file: File
    stamp: Stamp = Stamp()  # of the file when it was last read
    mark: Mark = Mark()
    facts: Facts = Facts()
    revision: int = 0  # of its row in the index; 0 until it is first read
    problem: str = ""  # why it could not be read

    @staticmethod
    def id_of(path: str, kept: bool) -> int:
        return long_hash(f"{kept:d}{path}")

    @classmethod
    def found(cls, path: str, kept: bool, file: File) -> "Transcript":
        where = address(path)
        return cls(cls.id_of(path, kept), path, kept, where, where.owner, file)

    @property
    def file_stamp(self) -> Stamp:
        return Stamp(self.file.inode % 2**63, self.file.size, self.file.mtime, self.file.ctime)

    def indexed(self, stamp: Stamp, mark: Mark, facts: Facts, revision: int) -> "Transcript":
        where = self.address
        owner = (facts.session_id or where.owner) if where.is_flat_agent else self.owner
        return Transcript(*self[:4], owner, self.file, stamp, mark, facts, revision)
