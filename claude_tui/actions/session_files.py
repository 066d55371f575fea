"""Which files go when sessions are removed, and which stay because something else needs them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from claude_tui.index.catalog import Catalog, Session
from claude_tui.store.folder_names import gives
from claude_tui.store.holdings import PLAN_FILES, TRANSCRIPT, Holding
from claude_tui.store.layout import owner_of

# By session, the folders of other projects that hold a copy of it.
ForeignCopies = Mapping[str, set[str]]


class SessionFiles(NamedTuple):
    to_remove: list[Holding]
    shared_plans: list[str]  # they stay, because another session names them


def copies_elsewhere(catalog: Catalog, session: Session, project: str) -> set[str]:
    """The folders that hold a transcript of the session and are not that project's."""
    # Bookkeeping that was written to another folder is no copy.
    copies = [t for t in session.transcripts if t.facts.messages or t is session.main]
    folders = {copy.address.folder for copy in copies if copy.address.is_main}
    foreign = {folder for folder in folders if not gives(project, folder)}
    if foreign == folders:  # it counts as the project's only by the directory that it names
        own = session.main.address.folder
        if own not in catalog.derived(_folders_with_known_projects):
            foreign.discard(own)
    return foreign


def _folders_with_known_projects(catalog: Catalog) -> set[str]:
    return {s.main.address.folder for s in catalog.sessions.values() if s.is_verified}


def session_files(
    catalog: Catalog, sessions: Sequence[Session], kept: bool, elsewhere: ForeignCopies
) -> SessionFiles:
    """Their files in the store, or with `kept` in the archive."""
    going = {session.id for session in sessions if not elsewhere.get(session.id)}
    needed = {slug for s in catalog.sessions.values() if s.id not in going for slug in s.slugs}
    files = SessionFiles([], [])
    for session in sessions:
        spared = elsewhere.get(session.id)
        found = catalog.kept_holdings(session) if kept else session.holdings(catalog.tree)
        # The transcript last: while it is there, a second run finds the rest again.
        for holding in sorted(found, key=lambda holding: holding.kind == TRANSCRIPT):
            if spared and (holding.folder in spared or not holding.folder):
                continue  # the copy that stays needs the checkpoints and tasks too
            if holding.kind == PLAN_FILES and owner_of(holding.path) in needed:
                files.shared_plans.append(holding.path)
            else:
                files.to_remove.append(holding)
    return files
