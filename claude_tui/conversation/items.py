"""What a person reads as one thing: a prompt, a reply, a tool call with its result."""

from typing import NamedTuple

from claude_tui.store.parts import Part
from claude_tui.store.tools import ToolUse


class Block(NamedTuple):
    part: Part
    tool: ToolUse | None = None  # for a call
    images: tuple[Part, ...] = ()  # in its result


class Item(NamedTuple):
    offset: int  # of its record
    time: float
    blocks: tuple[Block, ...]
    is_sidechain: bool  # a subagent's, written into its parent's file
    is_abandoned: bool
    starts_abandoned: bool
