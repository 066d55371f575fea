"""Knows where the store's secrets stand, reading only the files that changed since it last looked.

The index remembers the places between runs. The values are read from those places, into memory.
"""

import threading
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from claude_tui.errors import reason
from claude_tui.index.audits import FileAudit, SecretPlace, load_audits, save_audits
from claude_tui.index.catalog import Problem, Scope
from claude_tui.index.index import Index
from claude_tui.progress import Progress
from claude_tui.search.audited_files import AuditedFile, audited_files
from claude_tui.search.passages import Passage, passages_at
from claude_tui.secret_rules import Secret, find_secrets
from claude_tui.store.files import SIZE_LIMIT, open_regular


class Tracked(NamedTuple):
    audits: dict[int, FileAudit]  # by file
    distinctive: list[Secret]  # those that are to be masked wherever they stand
    problems: list[Problem]


class SecretTracker:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._audits: dict[int, FileAudit] = {}
        self._values: dict[int, tuple[object, list[Secret]]] = {}  # by file, with their places

    def update(self, index: Index, progress: Progress) -> Tracked:
        with self._lock:
            files = audited_files(index, Scope())
            self._audits = self._audits or index.ask(load_audits)
            problems: list[Problem] = []
            self._audit(index, files, progress, problems)
            secrets: list[Secret] = []
            for file in files:
                try:
                    secrets += self._values_in(index, file)
                except OSError as error:
                    problems.append(Problem(file.path, reason(error)))
            sessions = index.catalog.sessions  # their ids are shown everywhere, and are no secret
            distinctive = [secret for secret in secrets if secret.value not in sessions]
            return Tracked(dict(self._audits), distinctive, problems)

    def _audit(
        self, index: Index, files: list[AuditedFile], progress: Progress, problems: list[Problem]
    ) -> None:
        known = self._audits
        changed = [f for f in files if f.id not in known or known[f.id].version != f.version]
        gone = known.keys() - {file.id for file in files}
        audited: dict[int, FileAudit] = {}
        try:
            for file, result in _audited(index, changed, known, progress):
                if isinstance(result, FileAudit):
                    audited[file.id] = result
                else:
                    problems.append(Problem(file.path, result))
                    gone |= known.keys() & {file.id}
        finally:  # what was done need not be done again, even if it is stopped
            for id in gone:
                del known[id]
            known.update(audited)
            if audited or gone:
                index.ask(save_audits, audited, gone)

    def _values_in(self, index: Index, file: AuditedFile) -> list[Secret]:
        audit = self._audits.get(file.id)
        if not (audit and audit.places):
            return []
        places = [place for place in audit.places if place.kind]
        # A transcript of the same generation has only grown, so its old places still hold.
        state = audit.version[2] or audit.version, places
        if self._values.get(file.id, (None,))[0] != state:
            path = index.locate(file.path, file.kept)
            self._values[file.id] = state, list(_read_values(path, file, places))
        return self._values[file.id][1]


def _audited(
    index: Index, files: list[AuditedFile], known: dict[int, FileAudit], progress: Progress
) -> Iterator[tuple[AuditedFile, FileAudit | str]]:
    """Each file with its audit, or with why it could not be read."""
    if not files:
        return
    from claude_tui.search.scanner import Target
    from claude_tui.search.secret_candidates import candidate_scanner

    too_large = [file for file in files if file.size > SIZE_LIMIT and not file.is_json_lines]
    yield from ((file, "Larger than the limit of 128 MB") for file in too_large)
    files = [file for file in files if file not in too_large]
    earlier = [_still_true(known.get(file.id), file) for file in files]
    targets = [
        Target(index.locate(file.path, file.kept), file.size, file.is_json_lines, audit.resume)
        for file, audit in zip(files, earlier, strict=True)
    ]
    done, total = 0, sum(target.size - target.start for target in targets)
    with closing(candidate_scanner().scan(targets)) as scan:
        for file, audit, target, spans in zip(files, earlier, targets, scan, strict=True):
            progress(done, total)
            done += target.size - target.start
            try:
                offsets = (start for start, _ in spans)
                places = list(_places(passages_at(target.path, file.is_json_lines, offsets)))
            except OSError as error:
                yield file, reason(error)
                continue
            resume = file.transcript.mark.offset if file.transcript else 0
            yield file, FileAudit(file.version, resume, [*audit.places, *places])


def _still_true(audit: FileAudit | None, file: AuditedFile) -> FileAudit:
    """What an earlier audit says of a transcript's whole lines, if it has only grown since."""
    if not (audit and file.transcript and audit.version[2] == file.transcript.mark.generation):
        return FileAudit(file.version, 0)
    return audit._replace(places=[place for place in audit.places if place.line < audit.resume])


def _places(passages: Iterable[Passage]) -> Iterator[SecretPlace]:
    """One for each passage that has a secret, and one for each distinctive value's first place."""
    seen: set[str] = set()
    for passage in passages:
        secrets = {secret.value: secret for secret in find_secrets(passage.text)}
        if secrets:
            yield SecretPlace(passage.offset)
        for value, secret in secrets.items():
            if value not in seen and secret.is_distinctive:
                seen.add(value)
                spelled = value.encode()
                if (position := passage.data.find(spelled)) < 0:
                    yield SecretPlace(passage.offset, secret.kind)
                else:
                    offset = passage.offset + position
                    yield SecretPlace(passage.offset, secret.kind, offset, len(spelled))


def _read_values(path: str, file: AuditedFile, places: list[SecretPlace]) -> Iterator[Secret]:
    with open_regular(path) as opened:
        for place in places:
            opened.seek(place.offset)
            if value := opened.read(place.length).decode("utf-8", "replace"):
                yield Secret(place.kind, 0, 0, value)
    escaped = [place.line for place in places if not place.length]
    for passage in passages_at(path, file.is_json_lines, escaped):
        yield from (secret for secret in find_secrets(passage.text) if secret.is_distinctive)
