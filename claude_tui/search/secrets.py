"""The audit: every credential in a scope, and every place that holds it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from hashlib import sha256
from typing import NamedTuple

from claude_tui.errors import reason
from claude_tui.index.audits import Version
from claude_tui.index.catalog import Problem, Scope
from claude_tui.index.index import Index
from claude_tui.masking import KnownSecrets
from claude_tui.progress import Progress
from claude_tui.search.audited_files import AuditedFile, audited_files
from claude_tui.search.finder import Finder
from claude_tui.search.needles import as_json
from claude_tui.search.passages import passages_at
from claude_tui.search.scanner import Scanner, Target
from claude_tui.search.secret_tracker import Findings
from claude_tui.search.sources import ToolNames
from claude_tui.secret_rules import Secret, find_secrets
from claude_tui.store import layout
from claude_tui.store.files import open_regular
from claude_tui.store.lines import line_numbers
from claude_tui.store.parts import Role
from claude_tui.store.record import Record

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


class Audit(NamedTuple):
    leaks: list[Leak]
    files: int
    bytes: int
    problems: list[Problem]


_Found = tuple[Secret, Place]
_Find = Callable[[str], Iterable[Secret]]


class Auditor:
    """Remembers what it found in each file, so that asking again costs only what changed."""

    def __init__(self) -> None:
        self._known = KnownSecrets()
        self._by_file: dict[int, tuple[Version, list[_Found]]] = {}

    def audit(self, index: Index, scope: Scope, findings: Findings, progress: Progress) -> Audit:
        known = KnownSecrets(findings.distinctive)
        if set(known.values) != set(self._known.values):
            self._known, self._by_file = known, {}
        files, by_file = audited_files(index, scope), self._by_file
        paths = {file.path for file in files}
        problems = [problem for problem in findings.problems if problem.path in paths]
        changed = [f for f in files if f.id not in by_file or by_file[f.id][0] != f.version]
        for file, offsets in _known_values_in(index, changed, known, progress):
            by_rules = findings.audits[file.id].places if file.id in findings.audits else ()
            try:
                found = _found_at(index, file, [place.line for place in by_rules], find_secrets)
                found += _found_at(index, file, offsets, known.find)
                by_file[file.id] = file.version, found
            except OSError as error:
                by_file.pop(file.id, None)
                problems.append(Problem(file.path, reason(error)))
        found = [each for file in files if file.id in by_file for each in by_file[file.id][1]]
        size = sum(file.size for file in files)
        return Audit(_leaks(index, scope, found), len(files), size, list(dict.fromkeys(problems)))


def _known_values_in(
    index: Index, files: list[AuditedFile], known: KnownSecrets, progress: Progress
) -> Iterator[tuple[AuditedFile, Iterable[int]]]:
    """Each file, with the offsets at which a known value stands. Those may raise OSError."""
    if not known.values:
        yield from ((file, ()) for file in files)
        return
    spellings = {spelling for value in known.values for spelling in (value, as_json(value))}
    finder = Finder([spelling.encode() for spelling in spellings], lambda *_: True)
    targets = [Target(index.locate(f.path, f.kept), f.size, f.is_json_lines) for f in files]
    done, total = 0, sum(file.size for file in files)
    with closing(Scanner(finder, finder, reach=0, exact=True).scan(targets)) as scan:
        for file, spans in zip(files, scan, strict=True):
            progress(done, total)
            done += file.size
            yield file, (start for start, _ in spans)


def _found_at(index: Index, file: AuditedFile, offsets: Iterable[int], find: _Find) -> list[_Found]:
    path, transcript = index.locate(file.path, file.kept), file.transcript
    tools = ToolNames(index, transcript) if transcript else None
    found: list[_Found] = []
    for passage in passages_at(path, file.is_json_lines, offsets):
        line = position = 0  # within the passage
        for secret in find(passage.text):
            if not file.is_json_lines:
                line += passage.text.count("\n", position, secret.start)
                position = secret.start
            if not layout.is_transcript(file.path):
                how = file.how
            elif passage.record:
                how = _how(passage.record, passage.offset, secret, tools)
            else:
                how = "in a damaged line"
            id = transcript.id if transcript else None
            place = Place(file.path, file.kept, line, file.session, how, id, passage.offset)
            found.append((secret, place))
    if not found:
        return []
    with open_regular(path) as opened:
        first_lines = line_numbers(opened, {place.offset for _, place in found})
    return [(secret, at._replace(line=first_lines[at.offset] + at.line)) for secret, at in found]


def _how(record: Record, offset: int, secret: Secret, tools: ToolNames | None) -> str:
    parts = record.parts
    part = next(
        (part for part in parts if secret.value[:40] in part.text), parts[0] if parts else None
    )
    if part is None:
        return f"copied into a {record.kind} record"
    if part.role in (Role.CALL, Role.RESULT):
        verb = "passed to" if part.role is Role.CALL else "returned by"
        return f"{verb} {(tools and tools.of(part, offset)) or 'a tool'}"
    return _BY_ROLE.get(part.role, f"in a {part.role}")


def _leaks(index: Index, scope: Scope, found: list[_Found]) -> list[Leak]:
    """One for each value, with each of its places once."""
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
    return sorted(leaks.values(), key=lambda leak: (leak.kind.lower(), leak.id))
