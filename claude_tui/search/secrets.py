"""The audit: every credential in a scope, and every place that holds it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from hashlib import sha256
from typing import NamedTuple

from claude_tui.errors import reason
from claude_tui.index.catalog import Catalog, Problem, Scope
from claude_tui.index.index import Index
from claude_tui.index.transcript import Transcript
from claude_tui.masking import KnownSecrets
from claude_tui.progress import Progress, unwatched
from claude_tui.search.finder import Finder
from claude_tui.search.scanner import CHUNK, Scanner
from claude_tui.search.secret_candidates import candidate_scanner
from claude_tui.search.sources import Source, ToolNames, is_text, rows_in
from claude_tui.secret_rules import LONGEST_SECRET, Secret, find_secrets
from claude_tui.store import layout
from claude_tui.store.digest import BROKEN
from claude_tui.store.files import open_regular, read_text
from claude_tui.store.lines import Span
from claude_tui.store.parts import Role
from claude_tui.store.record import Record
from claude_tui.store.tree import File
from claude_tui.store.values import plain

# The entries that hold what sessions saw, and how a secret comes to be in each.
_ENTRIES = {
    layout.PROJECTS: "in a file beside the transcripts",
    layout.CHECKPOINTS: "in a checkpoint of an edited file",
    layout.PASTES: "pasted into a prompt",
    layout.PLANS: "in a plan",
    layout.PROMPT_LOG: "in the prompt log",
    layout.DEBUG: "in a debug log",
    layout.TODOS: "in a task list",
    "tasks": "in a task list",
    "session-env": "in a session's environment",
    "shell-snapshots": "in a snapshot of the shell",
}
_LEAD = 200
_BY_ROLE = {
    Role.PROMPT: "typed in a prompt",
    Role.REPLY: "written in a reply",
    Role.THINKING: "written in thinking",
    Role.SHELL: "typed in a shell command",
    Role.OUTPUT: "printed by a command",
}


class Place(NamedTuple):
    file: str
    kept: bool
    line: int
    session: str
    how: str
    transcript: int | None = None
    offset: int = 0


class Leak(NamedTuple):
    id: str  # a hash of the value
    kind: str
    masked: str
    value: str
    places: list[Place]


_Key = tuple[str, bool]  # a file's path, and whether it is kept
_Found = tuple[Secret, Place]


class _Pass:
    """One way to find secrets, with what it found in each file."""

    def __init__(self, find: Callable[[str], Iterator[Secret]], values: Sequence[str]) -> None:
        self.find, self.texts = find, values
        self.by_file: dict[_Key, tuple[File, list[_Found]]] = {}

    def scanner(self) -> Scanner:
        if not self.texts:
            return candidate_scanner()
        finder = Finder([text.encode() for text in self.texts], lambda *_: True)
        return Scanner(finder, finder, LONGEST_SECRET, exact=True)


class Findings:
    """What was found so far, so that asking again costs only what changed."""

    def __init__(self) -> None:
        self.by_rules = _Pass(find_secrets, ())
        self._by_value = _Pass(find_secrets, ())

    def by_value(self, known: KnownSecrets) -> _Pass:
        if set(known.values) != set(self._by_value.texts):
            self._by_value = _Pass(known.find, known.values)
        return self._by_value


class Audit(NamedTuple):
    leaks: list[Leak]
    files: int
    bytes: int
    problems: list[Problem]
    known: KnownSecrets


def _paths(index: Index, scope: Scope, kept: bool) -> list[str]:
    catalog = index.catalog
    if scope.is_store:
        return list(_ENTRIES)
    members = catalog.members(scope)
    if kept:
        return [holding.path for s in members for holding in catalog.kept_holdings(s)]
    paths = [holding.path for session in members for holding in session.holdings(catalog.tree)]
    folders = project.folders if (project := catalog.projects.get(scope.project)) else ()
    paths += (f"{layout.PROJECTS}/{folder}/{layout.MEMORY}" for folder in folders)
    paths += (paste.file for prompt in index.prompts_in(scope) for paste in prompt.pastes)
    return [*filter(None, paths), layout.PROMPT_LOG]


def _source(catalog: Catalog, path: str, kept: bool, file: File) -> Source:
    if path.startswith(layout.PROJECTS) and layout.is_transcript_name(path.rpartition("/")[2]):
        known = catalog.transcripts.get(Transcript.id_of(path, kept))
        return Source.of(known or Transcript.found(path, kept, file))
    return Source(path, kept, file, layout.owner_of(path))


class Auditor:
    def __init__(self, index: Index, findings: Findings) -> None:
        self._index, self._findings = index, findings

    def _files(self, scope: Scope) -> dict[_Key, File]:
        index, catalog = self._index, self._index.catalog
        return {
            (path, kept): file
            for kept, root in ((False, catalog.tree), (True, catalog.archive))
            for top in _paths(index, scope, kept)
            for path, file in root.walk(top)
            if is_text(path) and not layout.is_off_limits(path)
        }

    def _known(self, found: list[_Found]) -> KnownSecrets:
        named, sessions = (s for s, _ in found if s.is_distinctive), self._index.catalog.sessions
        return KnownSecrets(secret for secret in named if secret.value not in sessions)

    def known_secrets(self, scope: Scope, progress: Progress) -> KnownSecrets:
        """Enough for masking, without the audit's second scan for their other places."""
        return self._known(self._scan(self._findings.by_rules, self._files(scope), progress, []))

    def audit(self, scope: Scope, progress: Progress = unwatched) -> Audit:
        index, files = self._index, self._files(scope)
        problems: list[Problem] = []
        found = self._scan(self._findings.by_rules, files, progress, problems)
        known = self._known(found)
        if known.values:
            found += self._scan(self._findings.by_value(known), files, progress, problems)
        logged = {prompt.line: prompt.session for prompt in index.prompts_in(scope)}
        leaks: dict[str, Leak] = {}
        listed = set[object]()
        for secret, place in found:
            if place.file == layout.PROMPT_LOG:
                if place.line not in logged and not scope.is_store:
                    continue
                place = place._replace(session=logged.get(place.line, ""))
            id = sha256(secret.value.encode()).hexdigest()[:16]
            leak = leaks.setdefault(id, Leak(id, secret.kind, secret.masked, secret.value, []))
            if (id, place[:3]) not in listed:
                listed.add((id, place[:3]))
                leak.places.append(place)
        for leak in leaks.values():
            leak.places.sort(key=lambda place: (place.kept, not place.transcript, *place[:3]))
        ordered = sorted(leaks.values(), key=lambda leak: (leak.kind.lower(), leak.id))
        size = sum(file.size for file in files.values())
        return Audit(ordered, len(files), size, list(dict.fromkeys(problems)), known)

    def _scan(
        self, way: _Pass, files: dict[_Key, File], progress: Progress, problems: list[Problem]
    ) -> list[_Found]:
        index, by_file = self._index, way.by_file
        changed = [key for key, file in files.items() if by_file.get(key, (None,))[0] != file]
        sources = [_source(index.catalog, *key, files[key]) for key in changed]
        targets = [source.target(index) for source in sources]
        done, total = 0, sum(target.size for target in targets)
        with closing(way.scanner().scan(targets)) as scan:
            for key, source, spans in zip(changed, sources, scan, strict=True):
                progress(done, total)
                done += source.file.size
                try:
                    places = list(spans)
                    found = list(self._in_file(way, source, places)) if places else []
                    by_file[key] = source.file, found
                except OSError as error:
                    by_file.pop(key, None)
                    problems.append(Problem(source.path, reason(error)))
        return [found for key in files if key in by_file for found in by_file[key][1]]

    def _in_file(self, way: _Pass, source: Source, spans: list[Span]) -> Iterator[_Found]:
        if transcript := source.transcript:
            yield from self._in_transcript(way, transcript, spans)
            return
        text, line, position = plain(read_text(self._index.locate(source.path, source.kept))), 1, 0
        how = _ENTRIES.get(source.path.partition("/")[0], "")
        how = "in a tool's spilled output" if f"/{layout.SPILLS}/" in source.path else how
        for secret in way.find(text):
            line, position = line + text.count("\n", position, secret.start), secret.start
            yield secret, Place(source.path, source.kept, line, source.session, how)

    def _in_transcript(
        self, way: _Pass, transcript: Transcript, spans: list[Span]
    ) -> Iterator[_Found]:
        index, where = self._index, (transcript.path, transcript.kept)
        rows, id = index.rows_on_disk(transcript), transcript.id if transcript.revision else None
        whole = [row for row in rows_in(rows, spans) if not rows.flags[row] & BROKEN]
        tools = ToolNames(index, transcript)
        for row, record in index.records(transcript, rows, whole):
            for secret in way.find(record.all_text):
                offset = rows.offsets[row]
                how = _how(record, offset, secret, tools)
                yield secret, Place(*where, rows.lines[row] + 1, transcript.owner, how, id, offset)
        outside = [start for start, _ in spans if not rows.is_in_record(start)]
        for line, offset, secret in (
            _in_raw_lines(way, index.locate(*where), outside) if outside else ()
        ):
            yield secret, Place(*where, line, transcript.owner, "in a damaged line", id, offset)


def _how(record: Record, offset: int, secret: Secret, tools: ToolNames) -> str:
    parts = record.parts
    part = next(
        (part for part in parts if secret.value[:40] in part.text), parts[0] if parts else None
    )
    if part is None:
        return f"copied into a {record.kind} record"
    if part.role in (Role.CALL, Role.RESULT):
        verb = "passed to" if part.role is Role.CALL else "returned by"
        return f"{verb} {tools.of(part, offset) or 'a tool'}"
    return _BY_ROLE.get(part.role, f"in a {part.role}")


def _in_raw_lines(way: _Pass, path: str, starts: list[int]) -> Iterator[tuple[int, int, Secret]]:
    """(line, offset, secret) at places in damaged or unfinished lines, which cannot be decoded."""
    with open_regular(path) as file:
        line, counted = 1, 0
        for start in starts:
            file.seek(counted)
            while counted < start and (data := file.read(min(CHUNK, start - counted))):
                line, counted = line + data.count(b"\n"), counted + len(data)
            file.seek(base := max(0, start - _LEAD))
            raw = file.read(start - base + LONGEST_SECRET).decode("latin-1")
            if secret := next((s for s in way.find(raw) if s.end > start - base), None):
                yield line, start, secret
