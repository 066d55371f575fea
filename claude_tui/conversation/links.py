"""Where a conversation leads: its subagents, its spilled output, the session it forked from."""

from typing import NamedTuple

from claude_tui.conversation.items import Block
from claude_tui.index import ledger
from claude_tui.index.catalog import Catalog, Session
from claude_tui.index.index import Index
from claude_tui.index.transcript import Transcript
from claude_tui.store.layout import PROJECTS, SPILLS, meta_path
from claude_tui.store.sidecars import read_agent_meta


class StoredFile(NamedTuple):
    path: str
    kept: bool  # it lies in the archive


def subagent_of(index: Index, session: Session, block: Block) -> Transcript | None:
    """By the id in the result, else by the call's id in a sidecar, else by the brief."""
    tool = block.tool
    if not tool or not (tool.agent_id or tool.brief):
        return None
    agents = [transcript for transcript in session.transcripts if transcript.address.agent_id]
    if tool.agent_id and (named := [a for a in agents if a.address.agent_id == tool.agent_id]):
        return named[0]
    for agent in agents:
        meta = read_agent_meta(index.locate(meta_path(agent.path), agent.kept))
        if meta.call_id and meta.call_id == block.part.call_id:
            return agent
    for agent in (agent for agent in agents if agent.facts.first_prompt):
        parts = index.read(agent, *agent.facts.first_prompt).parts
        if (
            any(part.text and tool.brief.strip() in part.text for part in parts)
            and tool.brief.strip()
        ):
            return agent
    return None


def spill_of(catalog: Catalog, session: Session, name: str) -> StoredFile | None:
    stored = dict.fromkeys(transcript.address.folder for transcript in session.transcripts)
    roots = (False, catalog.tree, stored), (True, catalog.archive, catalog.kept_folders(session))
    for kept, root, folders in roots:
        for spills in (f"{PROJECTS}/{folder}/{session.id}/{SPILLS}" for folder in folders):
            if name in root.folder(spills).files:
                return StoredFile(f"{spills}/{name}", kept)
    return None


def origin_of(index: Index, session: Session) -> str:
    """The id of the session that this one is a fork of, if it is one."""
    if named := session.facts.forked_from:
        return named
    owner = index.ask(ledger.origin, session.main.id)
    source = index.catalog.session_of(owner) if owner else None
    return source.id if source and source.id != session.id else ""
