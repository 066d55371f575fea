"""The files that are looked through for secrets."""

from typing import NamedTuple

from claude_tui.index.audits import Version
from claude_tui.index.catalog import Catalog, Scope
from claude_tui.index.index import Index
from claude_tui.index.transcript import Transcript
from claude_tui.store import layout
from claude_tui.store.files import is_text
from claude_tui.store.tree import File, Folder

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


class AuditedFile(NamedTuple):
    id: int
    path: str
    kept: bool
    version: Version
    transcript: Transcript | None  # if the index has read it

    @property
    def size(self) -> int:
        return self.version[0]

    @property
    def is_json_lines(self) -> bool:
        return ".jsonl" in self.path.rpartition("/")[2]

    @property
    def session(self) -> str:
        if layout.is_in_trash(self.path):
            return ""
        return self.transcript.owner if self.transcript else layout.owner_of(self.path)

    @property
    def how(self) -> str:
        """How a secret comes to be in it, where no record tells more."""
        if layout.is_in_trash(self.path):
            return "in the trash inside the store"
        if f"/{layout.SPILLS}/" in self.path:
            return "in a tool's spilled output"
        return _ENTRIES.get(self.path.partition("/")[0], "")


class Entry(NamedTuple):
    """A top-level file or folder, of the store or of the archive."""

    name: str
    kept: bool


def audited_entries(catalog: Catalog) -> dict[Entry, Folder]:
    """Each with its contents, which are empty if it is a file."""
    return {
        Entry(name, kept): root.folder(name)
        for kept, root in ((False, catalog.tree), (True, catalog.archive))
        for name in (*_ENTRIES, *filter(layout.is_in_trash, root.folders))
    }


def files_at(catalog: Catalog, path: str, kept: bool) -> list[AuditedFile]:
    return [
        _audited_file(catalog, found, kept, file)
        for found, file in (catalog.archive if kept else catalog.tree).walk(path)
        if is_text(found) and not layout.is_off_limits(found)
    ]


def audited_files(index: Index, scope: Scope) -> list[AuditedFile]:
    paths: list[tuple[str, bool]]
    if scope.is_store:
        paths = list(audited_entries(index.catalog))
    else:
        paths = [(path, kept) for kept in (False, True) for path in _paths(index, scope, kept)]
    files = (file for path, kept in paths for file in files_at(index.catalog, path, kept))
    return list({file.id: file for file in files}.values())


def _paths(index: Index, scope: Scope, kept: bool) -> list[str]:
    """Those of a project or a session."""
    catalog = index.catalog
    members = catalog.members(scope)
    if kept:
        return [holding.path for s in members for holding in catalog.kept_holdings(s)]
    paths = [holding.path for session in members for holding in session.holdings(catalog.tree)]
    folders = project.folders if (project := catalog.projects.get(scope.project)) else ()
    paths += (f"{layout.PROJECTS}/{folder}/{layout.MEMORY}" for folder in folders)
    paths += (paste.file for prompt in index.prompts_in(scope) for paste in prompt.pastes)
    return [*filter(None, paths), layout.PROMPT_LOG]


def _audited_file(catalog: Catalog, path: str, kept: bool, file: File) -> AuditedFile:
    id = Transcript.id_of(path, kept)
    transcript = catalog.transcripts.get(id)
    if not transcript or transcript.stamp.size < 0 or transcript.problem:
        return AuditedFile(id, path, kept, (file.size, file.mtime, file.ctime), None)
    # As far as the index has read it, which is as far as it can be shown.
    stamp, mark = transcript.stamp, transcript.mark
    version = max(stamp.size, mark.offset), stamp.mtime, mark.generation
    return AuditedFile(id, path, kept, version, transcript)
