"""The prompts and commands of one transcript, to jump by."""

from functools import lru_cache

from claude_tui.conversation.conversation import Conversation
from claude_tui.render.figures import exact_time
from claude_tui.render.lines import Line
from claude_tui.render.sheet import Column, Table
from claude_tui.render.view import View
from claude_tui.store.parts import Role

_SHOWN = 300
_CACHED = 200  # items


def outline_table(view: View, conversation: Conversation) -> Table[int]:
    item_at = lru_cache(_CACHED)(conversation.item)

    def entry(position: int) -> tuple[float, Line]:
        """Masked each time it is drawn, because the audit may have found more since."""
        item = item_at(position)
        parts = [block.part for block in item.blocks if block.part.text]
        text = (
            "!" * (parts[0].role is Role.SHELL) + view.mask(parts[0].text, 0, _SHOWN)
            if parts
            else ""
        )
        style = "" if parts and parts[0].role is Role.PROMPT else "muted"
        return item.time, [("abandoned " * item.is_abandoned, "warn"), (text, style)]

    width = max(12, len(exact_time(conversation.transcript.facts.started, view.clock)) + 1)
    columns: list[Column[int]] = [
        Column("", lambda at: [(exact_time(entry(at)[0], view.clock), "muted")], width, True),
        Column("", lambda position: entry(position)[1]),
    ]
    return Table(
        "outline", columns, conversation.turns(), lambda position: position, empty="No prompts."
    )
