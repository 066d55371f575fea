"""Full-text search: a quick scan for candidates, each confirmed on its visible text."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from itertools import chain
from typing import NamedTuple

from claude_tui.errors import reason
from claude_tui.index import queries
from claude_tui.index.catalog import Problem, Scope
from claude_tui.index.index import Index
from claude_tui.index.rows import Rows
from claude_tui.index.transcript import Transcript
from claude_tui.masking import Masker
from claude_tui.progress import Progress, unwatched
from claude_tui.search.folding import fold, position_of
from claude_tui.search.logged import log_worth_reading
from claude_tui.search.query import Query
from claude_tui.search.scanner import Scanner, Target
from claude_tui.search.sources import Source, ToolNames, conversation_sources, rows_in
from claude_tui.search.windows import scanners_for
from claude_tui.store.digest import BROKEN, CALL, FAILED, RESULT, SHOWN, TITLE
from claude_tui.store.files import read_side_file
from claude_tui.store.layout import PROMPT_LOG
from claude_tui.store.lines import Span
from claude_tui.store.parts import Part, Role
from claude_tui.store.prompt_log import LoggedPrompt, PromptLog
from claude_tui.store.record_types import DAMAGED, Kind

_BEFORE, _AFTER = 60, 160  # characters of context
_WORTH_A_SCAN = 10_000  # bytes in a record


class Hit(NamedTuple):
    session: str
    file: str
    kept: bool
    line: int
    transcript: int | None  # None in a spill or the prompt log
    offset: int
    time: float
    place: str  # prompt, reply, a tool's name and so on
    text: str  # masked


class Search:
    """One query on one scope. Its counts say how far `hits` has come."""

    def __init__(self, index: Index, scope: Scope, query: Query, mask: Masker) -> None:
        self._index, self._scope, self._query, self._mask = index, scope, query, mask
        self._catalog = index.catalog
        self._project_paths = {fold(key) for key in self._catalog.projects}
        sources = conversation_sources(self._catalog, scope)
        self._sources = list(
            filter(self._may_hold, sources) if query.since or query.projects else sources
        )
        self.files, self.bytes = len(self._sources), sum(s.file.size for s in self._sources)
        self.files_done = self.bytes_done = 0
        self.progress: Progress = unwatched
        self.problems: list[Problem] = []

    def _in_project(self, path: str) -> bool:
        """A whole path names just that project. Anything else is looked for in the paths."""
        wanted, known = self._query.projects, self._project_paths
        return not wanted or any(w == fold(path) if w in known else w in fold(path) for w in wanted)

    def _may_hold(self, source: Source) -> bool:
        query, session = self._query, self._catalog.sessions.get(source.session)
        ended = (source.transcript and source.transcript.facts.ended) or source.file.mtime
        return ended >= query.since and self._in_project(session.project if session else "")

    def hits(self) -> Generator[Hit, None, None]:
        files = [source.target(self._index) for source in self._sources]
        # A damaged line is shown as it was written, so needles for JSON could miss its text.
        is_raw = any(map(Kind(DAMAGED, "").is_named, self._query.kinds))
        scanners = [] if is_raw else scanners_for(self._query.terms, files)
        scan = scanners[0].scan(files) if scanners else (iter([(0, f.size)]) for f in files)
        with closing(scan):
            for source, file, spans in zip(self._sources, files, scan, strict=True):
                self.progress(self.bytes_done, self.bytes)
                try:
                    if (first := next(spans, None)) and source.transcript:
                        rows = self._index.rows_on_disk(source.transcript)
                        found = self._candidates(rows, chain([first], spans))
                        found = _holding(scanners[1:], file, rows, found) if scanners[1:] else found
                        yield from self._in_transcript(source.transcript, rows, found)
                    elif first:
                        yield from self._in_spill(source)
                except OSError as error:
                    self.problems.append(Problem(source.path, reason(error)))
                self.files_done += 1
                self.bytes_done += source.file.size
        if not self._query.kinds:
            yield from self._in_prompt_log(log_worth_reading(self._index, scanners))

    def _candidates(self, rows: Rows, spans: Iterator[Span]) -> Iterator[int]:
        """Leaves out what the index alone shows cannot match."""
        query, flags, found = self._query, rows.flags, rows_in(rows, spans)
        if query.kinds:
            known = self._index.ask(queries.kinds)
            kinds = {id for id, kind in known if any(map(kind.is_named, query.kinds))}
            found = (row for row in found if rows.kinds[row] in kinds)
        else:
            visible = CALL | RESULT if query.tools else SHOWN | CALL | RESULT | TITLE
            found = (row for row in found if flags[row] & visible and not flags[row] & BROKEN)
        if query.only_errors:
            found = (row for row in found if flags[row] & FAILED)
        return filter(rows.is_since(query.since), found) if query.since else found

    def _in_transcript(
        self, transcript: Transcript, rows: Rows, candidates: Iterator[int]
    ) -> Iterator[Hit]:
        titles, tools = set[str](), ToolNames(self._index, transcript)
        for row, record in self._index.records(transcript, rows, candidates):
            offset = rows.offsets[row]
            self.progress(self.bytes_done + offset, self.bytes)

            def tool_of(part: Part, offset: int = offset) -> str:
                return tools.of(part, offset)

            parts = [part for part in record.parts if part.text]
            if self._query.kinds and not parts:
                parts = [record.as_part]
            if not (match := self._match(parts, tool_of)):
                continue
            part = match[0]
            if part.role is Role.TITLE:
                if part.text in titles and not self._query.kinds:
                    continue  # the client writes a title again and again
                titles.add(part.text)
            where = transcript.owner, transcript.path, transcript.kept, rows.lines[row] + 1
            place = _place(part, tool_of(part))
            yield Hit(*where, transcript.id, offset, rows.times[row], place, self._context(*match))

    def _match(self, parts: list[Part], tool_of: Callable[[Part], str]) -> tuple[Part, int] | None:
        """The part with the first term and its position there, if the parts satisfy the query."""
        query = self._query
        wanted = [
            part
            for part in parts
            if (not query.roles or part.role in query.roles)
            and (not query.only_errors or part.failed)
            and (not query.tools or _is_tool(tool_of(part), query.tools))
        ]
        first: tuple[Part, int] | None = None
        for term in query.terms:
            if not (found := _find(term, wanted)):
                return None
            first = first or found
        if not wanted or any(_find(term, parts) for term in query.excluded):
            return None
        return first or (wanted[0], 0)

    def _context(self, part: Part, position: int) -> str:
        text, terms = part.readable, self._query.terms
        if text is not part.text:  # keys are not searched, but masking needs them
            position = max(0, position_of(terms[0], text)) if terms else 0
        start = max(0, position - _BEFORE, text.rfind("\n", 0, position) + 1)
        end = position + _AFTER + (len(terms[0]) if terms else 0)
        words = " ".join(self._mask(text, start, end).split())
        return "…" * (start > 0 and text[start - 1] != "\n") + words + "…" * (end < len(text))

    def _in_spill(self, source: Source) -> Iterator[Hit]:
        if self._query.kinds:
            return
        part = Part(Role.RESULT, read_side_file(self._index.locate(source.path, source.kept)))
        if self._query.only_errors:
            part = part._replace(failed=bool(self._tool_of_spill(source, only_errors=True)))
        if match := self._match([part], lambda _: self._tool_of_spill(source)):
            line = part.text.count("\n", 0, match[1]) + 1
            where = source.session, source.path, source.kept, line, None, 0, source.file.mtime
            yield Hit(*where, "spilled output", self._context(*match))

    def _tool_of_spill(self, source: Source, only_errors: bool = False) -> str:
        """That of the result that names it."""
        query = Query(
            (fold(source.path.rpartition("/")[2]),), roles=(Role.RESULT,), only_errors=only_errors
        )
        naming = Search(self._index, Scope(session=source.session), query, self._mask)
        places = (hit.place for hit in naming.hits() if hit.transcript)
        return next(places, "").removesuffix(" result")

    def _in_prompt_log(self, log: PromptLog) -> Iterator[Hit]:
        """Only for sessions whose transcript is gone. The rest would be found twice."""
        for prompt in self._index.prompts_in(self._scope, log):
            session = self._catalog.sessions.get(prompt.session)
            is_wanted = prompt.time >= self._query.since and self._in_project(prompt.project)
            if not is_wanted or (session and not session.is_stray):
                continue
            if match := self._match(self._logged_parts(prompt), lambda _: ""):
                where = prompt.session, PROMPT_LOG, False, prompt.line, None, 0, prompt.time
                yield Hit(*where, "logged prompt", self._context(*match))

    def _logged_parts(self, prompt: LoggedPrompt) -> list[Part]:
        return [Part(Role.PROMPT, text) for text in (prompt.text, *self._index.pastes(prompt))]


def offsets_holding(
    index: Index, transcript: Transcript, terms: tuple[str, ...], progress: Progress
) -> list[int]:
    """The records of one transcript whose text in the viewer has all the terms."""
    if not (session := index.catalog.session_of(transcript.id)):
        return []
    scope = Scope(session=session.id, transcript=session.name_of(transcript))
    search = Search(index, scope, Query(terms), Masker(reveal=True))
    search.progress = progress
    hits = search.hits()
    return [
        hit.offset for hit in hits if hit.transcript == transcript.id and hit.place != Role.TITLE
    ]


def _holding(
    scanners: list[Scanner], file: Target, rows: Rows, found: Iterator[int]
) -> Iterator[int]:
    """The rows that may hold the other terms too. Scanning one is quicker than decoding it."""
    for row in found:
        start, stop = rows.offsets[row], rows.offsets[row] + rows.lengths[row]
        if stop - start < _WORTH_A_SCAN or all(any(s.spans(file, start, stop)) for s in scanners):
            yield row


def _find(term: str, parts: list[Part]) -> tuple[Part, int] | None:
    for part in parts:
        if (position := position_of(term, part.text)) >= 0:
            return part, position
    return None


def _is_tool(name: str, wanted: tuple[str, ...]) -> bool:
    """An MCP tool also answers to its server's name and to its own last name."""
    name = fold(name)
    return name in wanted or (
        name.startswith("mcp__") and not set(name.split("__")).isdisjoint(wanted)
    )


def _place(part: Part, tool: str) -> str:
    if part.role is Role.RESULT:
        return f"{tool or 'tool'} result"
    return tool or (part.label if part.role is Role.UNKNOWN else part.role.value)
