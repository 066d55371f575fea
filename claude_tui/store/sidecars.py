"""The small JSON file that lies beside a subagent's transcript."""

from typing import NamedTuple

from claude_tui.store.files import read_sidecar
from claude_tui.store.values import name, text


class AgentMeta(NamedTuple):
    kind: str
    description: str
    call_id: str


def read_agent_meta(path: str) -> AgentMeta:
    meta = read_sidecar(path)
    return AgentMeta(
        name(meta.get("agentType")), text(meta.get("description")), name(meta.get("toolUseId"))
    )
