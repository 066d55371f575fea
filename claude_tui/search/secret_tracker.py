"""Knows where the store's secrets stand, reading only the files that changed since it last looked.

The index remembers the places between runs. The values are read from those places, into memory.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from claude_tui.errors import reason
from claude_tui.index.audits import FileAudit, SecretPlace, load_audits, save_audits
from claude_tui.index.catalog import Catalog, Problem
from claude_tui.index.index import Index
from claude_tui.progress import Progress
from claude_tui.search.audited_files import AuditedFile, Entry, audited_entries, files_at
from claude_tui.search.passages import Passage, passages_at
from claude_tui.secret_rules import Secret, find_secrets
from claude_tui.store.files import SIZE_LIMIT, TOO_LARGE, open_regular
from claude_tui.store.layout import PROJECTS, PROMPT_LOG
from claude_tui.store.tree import Folder
from claude_tui.store.unreadable import UTF_16, is_utf_16


class Findings(NamedTuple):
    audits: dict[int, FileAudit]  # by file
    distinctive: list[Secret]  # those that are to be masked wherever they stand
    problems: list[Problem]


class SecretTracker:
    """For one thread at a time."""

    def __init__(self) -> None:
        self._audits: dict[int, FileAudit] = {}
        self._files: dict[Entry, list[AuditedFile]] = {}
        self._finished: dict[Entry, Folder] = {}  # as each was when all of it was last audited
        self._with_secrets: dict[int, AuditedFile] = {}
        self._values: dict[int, tuple[object, list[Secret]]] = {}  # by file, with their places

    def update(self, index: Index, progress: Progress) -> Findings:
        if not self._files:
            self._audits = index.ask(load_audits)
        folders = audited_entries(index.catalog)
        changed = [entry for entry, folder in folders.items() if not self._is_done(entry, folder)]
        files, gone = self._list_again(index.catalog, changed, folders.keys())
        try:
            problems = self._audit(index, files, gone, progress)
        finally:
            self._note_secrets(files, gone)
        if not problems:
            self._finished = folders
        secrets: list[Secret] = []
        for file in self._with_secrets.values():
            try:
                secrets += self._values_in(index, file)
            except OSError as error:
                problems.append(Problem(file.path, reason(error)))
        sessions = index.catalog.sessions  # their ids are shown everywhere, and are no secret
        distinctive = [secret for secret in secrets if secret.value not in sessions]
        return Findings(dict(self._audits), distinctive, problems)

    def _is_done(self, entry: Entry, folder: Folder) -> bool:
        """A folder is the same object until something in it changes.

        That says nothing of the prompt log, which is a file, or of how far transcripts are indexed.
        """
        return self._finished.get(entry) is folder and entry.name not in (PROMPT_LOG, PROJECTS)

    def _list_again(
        self, catalog: Catalog, changed: list[Entry], present: Collection[Entry]
    ) -> tuple[list[AuditedFile], set[int]]:
        """The files of the entries that changed, and the ids of the files that are gone."""
        before = set() if self._files else set(self._audits)
        for entry in [entry for entry in self._files if entry in changed or entry not in present]:
            before.update(file.id for file in self._files.pop(entry))
            self._finished.pop(entry, None)
        self._files |= {entry: files_at(catalog, entry.name, entry.kept) for entry in changed}
        files = [file for entry in changed for file in self._files[entry]]
        return files, before - {file.id for file in files}

    def _audit(
        self, index: Index, files: list[AuditedFile], gone: set[int], progress: Progress
    ) -> list[Problem]:
        known = self._audits
        changed = [f for f in files if f.id not in known or known[f.id].version != f.version]
        audited: dict[int, FileAudit] = {}
        problems = []
        dropped = gone & known.keys()
        try:
            for file, result in _scan(index, changed, known, progress):
                if isinstance(result, FileAudit):
                    audited[file.id] = result
                else:
                    problems.append(Problem(file.path, result))
                    dropped |= known.keys() & {file.id}
        finally:  # what was done need not be done again, even if it is stopped
            for id in dropped:
                del known[id]
            known.update(audited)
            if audited or dropped:
                index.ask(save_audits, audited, dropped)
        return problems

    def _note_secrets(self, files: list[AuditedFile], gone: set[int]) -> None:
        for id in gone:
            self._with_secrets.pop(id, None)
        for file in files:
            if (audit := self._audits.get(file.id)) and audit.places:
                self._with_secrets[file.id] = file
            else:
                self._with_secrets.pop(file.id, None)

    def _values_in(self, index: Index, file: AuditedFile) -> list[Secret]:
        places = [place for place in self._audits[file.id].places if place.kind]
        # A transcript of the same generation has only grown, so its old places still hold.
        state = file.transcript.mark.generation if file.transcript else file.version, places
        if self._values.get(file.id, (None,))[0] != state:
            path = index.locate(file.path, file.kept)
            self._values[file.id] = state, list(_read_values(path, file, places))
        return self._values[file.id][1]


def _scan(
    index: Index, files: list[AuditedFile], known: dict[int, FileAudit], progress: Progress
) -> Iterator[tuple[AuditedFile, FileAudit | str]]:
    """Each file with its audit, or with why it could not be read."""
    if not files:
        return
    from claude_tui.search.scanner import Target
    from claude_tui.search.secret_candidates import scan_for_candidates

    obstacles = [(file, _obstacle(index, file)) for file in files]
    yield from ((file, why) for file, why in obstacles if why)
    files = [file for file, why in obstacles if not why]
    earlier = [_reusable_part(known.get(file.id), file) for file in files]
    targets = [
        Target(index.locate(file.path, file.kept), file.size, file.is_json_lines, audit.resume)
        for file, audit in zip(files, earlier, strict=True)
    ]
    done, total = 0, sum(target.size - target.start for target in targets)
    with closing(scan_for_candidates(targets)) as scan:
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


def _obstacle(index: Index, file: AuditedFile) -> str:
    """Why a side file cannot be audited, if so."""
    if file.is_json_lines:
        return ""
    if file.size > SIZE_LIMIT:
        return TOO_LARGE
    try:
        return UTF_16 if is_utf_16(index.locate(file.path, file.kept)) else ""
    except OSError as error:
        return reason(error)


def _reusable_part(audit: FileAudit | None, file: AuditedFile) -> FileAudit:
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
