"""How each kind of item looks in the viewer."""

from collections.abc import Iterator
from typing import NamedTuple

from claude_tui.clock import Clock
from claude_tui.conversation.items import Block, Item
from claude_tui.masking import Masker
from claude_tui.render.figures import exact_time, size
from claude_tui.render.lines import Line, clipped, width_of
from claude_tui.render.pieces import Piece, markdown_pieces, panel_pieces, prefixed, text_pieces
from claude_tui.store.parts import Part, Role
from claude_tui.store.tools import FAILED, Form, Panel, ToolUse, tool_name

# Characters that are drawn in place. The rest is for the pager.
INLINE_SPEECH, INLINE_OUTPUT = 400_000, 24_000
_PREVIEW = 400
_PROMPT_LINES, _OUTPUT_LINES = 30, 8  # beyond these, they are folded
_NOTICES = {  # a mark, its style, and a label for a part that has none
    Role.THINKING: ("✻", "muted italic", "Thinking"),
    Role.HOOK: ("⚑", "muted", "Hook"),
    Role.NOTICE: ("◇", "muted", ""),
    Role.ERROR: ("✗", "bad", ""),
    Role.INTERRUPT: ("⊘", "warn", ""),
    Role.UNKNOWN: ("?", "muted", ""),
    Role.IMAGE: ("▣", "muted", ""),
    Role.MODE: ("◈", "muted", ""),
}
_BAR = [("  │ ", "faint")]


class Look(NamedTuple):
    mask: Masker
    clock: Clock
    is_open: bool = False
    directory: str = ""  # paths within it are shown relative
    has_subagent: bool = False
    has_spill: bool = False


def label_of(part: Part) -> str:
    """Our own words for a part, as opposed to the store's."""
    if part.role is Role.IMAGE:
        return f"{part.label}, {size(part.data if isinstance(part.data, int) else 0)}"
    if part.role is Role.MODE:
        return f"Mode: {part.label}" if part.label else "Left plan mode"
    if part.role is Role.UNKNOWN:
        return f"Unknown: {part.label}"
    return part.label or _NOTICES.get(part.role, ("", "", ""))[2]


def body_of(part: Part) -> str:
    return part.readable.partition("\n")[2] if part.role is Role.UNKNOWN else part.text


def _one_line(left: Line, right: Line | None = None) -> Piece:
    def draw(width: int) -> list[Line]:
        end = clipped(right or [], width // 2)
        return [clipped(left, width - width_of(end)) + end]

    return Piece("", draw)


def _hint(text: str) -> Piece:
    return _one_line([(text, "muted italic")])


def _limited(panel: Panel, look: Look, limit: int) -> list[Piece]:
    pieces = panel_pieces(panel._replace(text=look.mask(panel.text, 0, limit)))
    if len(panel.text) > limit:
        pieces.append(_hint(f"… {size(len(panel.text) - limit)} more · O opens it in the pager"))
    return pieces


def _folded(text: str, style: str, lines: int, look: Look) -> list[Piece]:
    """All of it if it is open or short, and else its first lines."""
    head = text[: lines * 200]
    end = len("\n".join(head.split("\n", lines)[:lines]))
    if (
        look.is_open
        or end == len(text)
        or (len(text) == len(head) and text.count("\n") < lines + 3)
    ):
        shown = text_pieces(look.mask(text, 0, INLINE_SPEECH), style)
        return shown + [_hint("… O opens the rest in the pager")] * (len(text) > INLINE_SPEECH)
    more = text.count("\n", end)
    rest = f"{more:,} more lines" if more > 1 else "more"
    return [*text_pieces(look.mask(text, 0, end), style), _hint(f"… {rest} · Enter unfolds")]


def _typed(part: Part, time: float, look: Look) -> list[Piece]:
    mark = "!" if part.role is Role.SHELL else "❯"
    who = {Role.PROMPT: "You", Role.BRIEF: "Brief"}.get(part.role)
    moment = " · ".join(filter(None, (part.label, exact_time(time, look.clock))))
    if who is None:
        body = _folded(part.text, "bold", _PROMPT_LINES, look)
        return prefixed(body, [(f"{mark} ", "bold accent")], style="prompt")
    head = _one_line([(who, "bold accent")], [(f"  {moment}", "muted")])
    body = _folded(part.text, "bold" if len(part.text) < 500 else "", _PROMPT_LINES, look)
    return prefixed([head, *body], [(f"{mark} ", "bold accent")], style="prompt")


def _notice(part: Part, look: Look) -> list[Piece]:
    mark, style, _ = _NOTICES[part.role]
    style, label, body = "bad" if part.failed else style, look.mask(label_of(part)), body_of(part)
    head = [(f"{mark} ", style), (label, style)]
    if not body or not (look.is_open or part.role is Role.ERROR):
        preview = look.mask(body, 0, _PREVIEW)
        return [
            _one_line([*head, (": " * bool(label and body) + preview.replace("\n", " "), style)])
        ]
    if part.role is Role.ERROR:
        text = f"{label}{': ' * bool(label)}{look.mask(body, 0, INLINE_OUTPUT)}"
        return prefixed(text_pieces(text, style), head[:1])
    form = Form.MARKDOWN if part.role is Role.THINKING else Form.OUTPUT
    return [
        _one_line(head),
        *prefixed(_limited(Panel(form, body), look, INLINE_SPEECH), _BAR, _BAR),
    ]


def _rule(label: str) -> Piece:
    def draw(width: int) -> list[Line]:
        words = clipped([(f" {label} ", "accent")], width - 4)
        return [[("══", "accent"), *words, ("═" * (width - 2 - width_of(words)), "accent")]]

    return Piece("", draw)


def _tool(block: Block, tool: ToolUse, look: Look) -> Iterator[Piece]:
    failed, is_open = block.part.failed, look.is_open
    subject = look.mask(tool.subject, 0, _PREVIEW)
    if look.directory and subject[: len(look.directory) + 1] in (
        f"{look.directory}/",
        f"{look.directory}\\",
    ):
        subject = subject[len(look.directory) + 1 :]
    outcome = label_of(block.images[0]) if block.images else look.mask(tool.outcome)
    outcome += " · O opens it" * look.has_spill
    end = [(f"  {'✗ ' * failed}{outcome}", "bad" if failed else "muted")]
    end += [("  ↳ Enter", "accent")] * look.has_subagent
    mark = ("▾ " if is_open else "▸ ", "bad" if failed else "accent")
    name = (tool_name(block.part.label) or "Tool", "bold")
    yield _one_line([mark, name, (" " * bool(subject), ""), (subject, "soft")], end)
    if (
        tool.outcome == FAILED
        and not is_open
        and tool.panels
        and tool.panels[-1].form is Form.FAILURE
    ):
        yield _one_line([("  └ ", "faint"), (look.mask(tool.panels[-1].text, 0, _PREVIEW), "bad")])
    if not is_open:
        return
    for panel in tool.panels:
        first = [("  $ ", "muted")] if panel.language == "bash" else _BAR
        yield from prefixed(
            _limited(panel, look, INLINE_OUTPUT), first, None if first is not _BAR else _BAR
        )
    notes = [f"▣ {label_of(image)}" for image in block.images]
    if tool.spill:
        notes.append("O opens the whole output" if look.has_spill else f"{tool.spill} is gone")
    yield from prefixed([_hint(note) for note in notes], _BAR, _BAR)


def _block(block: Block, time: float, look: Look) -> list[Piece]:
    part = block.part
    if block.tool:
        return list(_tool(block, block.tool, look))
    match part.role:
        case Role.PROMPT | Role.BRIEF | Role.COMMAND | Role.SHELL:
            return _typed(part, time, look)
        case Role.REPLY:
            body = markdown_pieces(look.mask(part.text, 0, INLINE_SPEECH))
            body += [_hint("… O opens the rest in the pager")] * (len(part.text) > INLINE_SPEECH)
            return prefixed(body, [("● ", "accent")])
        case Role.OUTPUT:
            body = _folded(part.text, "bad" if part.failed else "soft", _OUTPUT_LINES, look)
            return prefixed(body, [("  └ ", "faint")])
        case Role.COMPACTION:
            return [_rule(part.label)]
    return _notice(part, look)


def item_pieces(item: Item, look: Look) -> list[Piece]:
    pieces = [piece for block in item.blocks for piece in _block(block, item.time, look)]
    if item.is_sidechain:
        pieces = prefixed(pieces, [("  ┆ ", "accent")], [("  ┆ ", "accent")])
    if item.is_abandoned:
        label = [_one_line([("Abandoned by a rewind", "warn")])] * item.starts_abandoned
        pieces = prefixed([*label, *pieces], [("╎ ", "warn")], [("╎ ", "warn")])
    return pieces


def item_panels(item: Item) -> list[Panel]:
    """All of an item's content, for the pager and the clipboard."""
    panels: list[Panel] = []
    for part, tool, _ in item.blocks:
        form = Form.MARKDOWN if part.role is Role.REPLY else Form.TEXT
        panels += tool.panels if tool else [Panel(form, body_of(part) or label_of(part))]
    return panels


def is_prominent(item: Item) -> bool:
    return any(block.tool and block.tool.is_prominent for block in item.blocks)
