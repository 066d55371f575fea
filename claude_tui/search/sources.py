"""The files that a scan covers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from claude_tui.index import queries
from claude_tui.index.catalog import Catalog, Scope
from claude_tui.index.index import Index
from claude_tui.index.rows import Rows
from claude_tui.index.transcript import Transcript
from claude_tui.search.scanner import Target
from claude_tui.store.layout import PROJECTS, SPILLS
from claude_tui.store.parts import Part, Role
from claude_tui.store.tree import File

_NOT_TEXT = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf")


class Source(NamedTuple):
    path: str
    kept: bool
    file: File
    session: str
    transcript: Transcript | None = None  # else it is plain text

    @classmethod
    def of(cls, transcript: Transcript) -> "Source":
        return cls(transcript.path, transcript.kept, transcript.file, transcript.owner, transcript)

    def target(self, index: Index) -> Target:
        is_json = self.transcript is not None or self.path.endswith(".json")
        return Target(index.locate(self.path, self.kept), self.file.size, is_json)


def is_text(path: str) -> bool:
    return not path.lower().endswith(_NOT_TEXT)


def _spills(catalog: Catalog) -> dict[str, dict[str, Source]]:
    """By session and name. The store's copy wins over the archive's."""
    found: dict[str, dict[str, Source]] = defaultdict(dict)
    for kept, root in ((True, catalog.archive), (False, catalog.tree)):
        for name, folder in root.folder(PROJECTS).folders.items():
            for session in (id for id, side in folder.folders.items() if SPILLS in side.folders):
                for path, file in root.walk(f"{PROJECTS}/{name}/{session}/{SPILLS}"):
                    if is_text(path) and not path.endswith(".jsonl"):
                        found[session][path.split("/", 3)[3]] = Source(path, kept, file, session)
    return found


def conversation_sources(catalog: Catalog, scope: Scope) -> Iterator[Source]:
    """Transcripts and spilled output, newest session first."""
    spills = _spills(catalog)
    if scope.transcript:
        yield from map(Source.of, catalog.transcripts_in(scope))
        return
    for session in catalog.members(scope):
        yield from map(Source.of, session.transcripts)
        yield from spills.pop(session.id, {}).values()
    folders = project.folders if (project := catalog.projects.get(scope.project)) else ()
    for session_id, orphans in spills.items():
        for source in orphans.values() if session_id not in catalog.sessions else ():
            if scope.is_store or source.path.split("/")[1] in folders:
                yield source


def rows_in(rows: Rows, spans: Iterable[tuple[int, int]]) -> list[int]:
    """The rows that overlap any of the spans of offsets."""
    found: dict[int, None] = {}
    covered = -1
    for start, end in spans if rows.size else ():
        if end >= covered:
            first, last = rows.at(start), rows.at(end)
            found.update(dict.fromkeys(range(first, last + 1)))
            covered = rows.offsets[last] + rows.lengths[last]
            if last + 1 < rows.size:  # a damaged line spans the records recovered from it
                covered = min(covered, rows.offsets[last + 1])
    return list(found)


class ToolNames:
    """The tool behind each call and result of a transcript. A result does not name its own."""

    def __init__(self, index: Index, transcript: Transcript) -> None:
        self._index, self._file = index, transcript.id

    @cached_property
    def _by_result(self) -> dict[int | None, str | None]:
        calls = self._index.ask(queries.calls, self._file)
        counts = Counter(call.result for call in calls)
        return {call.result: call.tool for call in calls if counts[call.result] == 1}

    def of(self, part: Part, offset: int) -> str:
        if part.role is not Role.RESULT:
            return part.label if part.role is Role.CALL else ""
        if offset in self._by_result:
            return self._by_result[offset] or ""
        call = self._index.ask(queries.call_by_id, self._file, part.call_id, offset)
        return (call and call.tool) or ""
