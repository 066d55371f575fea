"""The files that a scan covers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from claude_tui.index import queries
from claude_tui.index.catalog import Catalog, Scope
from claude_tui.index.index import Index
from claude_tui.index.rows import Rows
from claude_tui.index.transcript import Transcript
from claude_tui.search.scanner import Target
from claude_tui.store.files import is_text
from claude_tui.store.layout import PROJECTS, SPILLS
from claude_tui.store.lines import Span
from claude_tui.store.parts import Part, Role
from claude_tui.store.tree import File

_WINDOW = 30_000_000  # bytes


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


def conversation_sources(catalog: Catalog, scope: Scope) -> list[Source]:
    """Transcripts and spilled output, newest session first."""
    if scope.transcript:
        return list(map(Source.of, catalog.transcripts_in(scope)))
    return catalog.derived(_of_store) if scope.is_store else list(_of_scope(catalog, scope))


def _of_store(catalog: Catalog) -> list[Source]:
    return list(_of_scope(catalog, Scope()))


def _of_scope(catalog: Catalog, scope: Scope) -> Iterator[Source]:
    spills = catalog.derived(_spills)
    for session in catalog.members(scope):
        yield from map(Source.of, session.transcripts)
        yield from spills.get(session.id, {}).values()
    folders = project.folders if (project := catalog.projects.get(scope.project)) else ()
    for orphans in (found for id, found in spills.items() if id not in catalog.sessions):
        yield from (
            s for s in orphans.values() if scope.is_store or s.path.split("/")[1] in folders
        )


def rows_in(rows: Rows, spans: Iterable[Span]) -> Iterator[int]:
    """The rows that overlap any of the spans, which are in order, each once."""
    unseen = 0
    for start, end in spans if rows.size else ():
        if unseen < rows.size and end >= rows.offsets[unseen]:
            first, unseen = max(unseen, rows.at(start)), rows.at(end) + 1
            yield from range(first, unseen)


class ToolNames:
    """The tool behind each call and result of a transcript. A result does not name its own."""

    def __init__(self, index: Index, transcript: Transcript) -> None:
        self._index, self._file = index, transcript.id
        self._window, self._by_result = range(0), dict[int | None, str | None]()

    def of(self, part: Part, offset: int) -> str:
        if part.role is not Role.RESULT:
            return part.label if part.role is Role.CALL else ""
        if offset not in self._window:  # asking for each result alone is slower
            self._window = range(offset, offset + _WINDOW)
            calls = self._index.ask(queries.calls_answered, self._file, offset, offset + _WINDOW)
            counts = Counter(call.result for call in calls)
            self._by_result = {c.result: c.tool for c in calls if counts[c.result] == 1}
        if offset in self._by_result:
            return self._by_result[offset] or ""
        call = self._index.ask(queries.call_by_id, self._file, part.call_id, offset)
        return (call and call.tool) or ""
