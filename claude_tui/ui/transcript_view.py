"""The transcript viewer."""

from collections.abc import Callable
from typing import NamedTuple

from claude_tui.conversation.conversation import Conversation
from claude_tui.conversation.items import Item
from claude_tui.conversation.links import StoredFile, spill_of, subagent_of
from claude_tui.index.catalog import Scope, Session
from claude_tui.index.transcript import Transcript
from claude_tui.render.lines import Line, hanging, wrap
from claude_tui.render.links import Jump, Read, Show
from claude_tui.render.pieces import GAP, Piece
from claude_tui.render.sheets.outline import outline_table
from claude_tui.render.transcript import Look, is_prominent, item_panels, item_pieces
from claude_tui.reports.problems import problem_lines, unread_files
from claude_tui.store.parts import Role
from claude_tui.ui.asker import Asker
from claude_tui.ui.finding import neighbour
from claude_tui.ui.flow import LAST, Flow
from claude_tui.ui.host import Host
from claude_tui.ui.keys import key
from claude_tui.ui.transcript_finder import TranscriptFinder

_TOOL_MODES = ("brief", "full", "hidden")


class Spot(NamedTuple):
    """Where a reader was, by the offsets of records, which appends do not change."""

    top: tuple[int, int, int]
    cursor: int
    is_following: bool
    toggled: frozenset[int]
    terms: tuple[str, ...]


class TranscriptView(Flow):
    BINDINGS = [
        key("enter", "open", "Fold or unfold the item, or open its subagent", "unfold"),
        key("p", "turn(1)", "Next or previous prompt", "prompt"),
        key("P", "turn(-1)", ""),
        key("e", "error(1)", "Next or previous error"),
        key("E", "error(-1)", ""),
        key("n", "match(1)", "Next or previous match", "next match"),
        key("N", "match(-1)", ""),
        key("o", "outline", "Outline of the prompts, to jump by", "outline"),
        key("t", "tools", "Show tools brief, full or hidden", "tools"),
        key("T", "thinking", "Fold or unfold all thinking"),
        key("right,l", "fold(True)", "Unfold or fold, also a subagent's call"),
        key("left,h", "fold(False)", ""),
        key("O", "pager", "Open the item, or its spilled output, in the pager"),
        key("F", "end", "Follow: stay at the end as the session grows"),
    ]

    def __init__(self, host: Host, on_change: Callable[[], None]) -> None:
        super().__init__("transcript")
        self._host, self._on_change = host, on_change
        self.asker, self.finder = Asker(self, on_change), TranscriptFinder(self, host)
        self.conversation: Conversation | None = None
        self.tool_mode, self._thinking_is_open = _TOOL_MODES[0], False
        self._scope = Scope()
        self._toggled: set[int] = set()  # offsets of the items that differ from their default
        self._forced: set[int] = set()  # and of those that a match has opened

    @property
    def count(self) -> int:
        return len(self.conversation) if self.conversation else 0

    @property
    def session(self) -> Session | None:
        return self._host.view.catalog.sessions.get(self._scope.session)

    @property
    def spot(self) -> Spot | None:
        if not (conversation := self.conversation):
            return None
        top = conversation.offset_of(self.top[0]), *self.top[1:]
        toggled = frozenset(self._toggled | self._forced)
        return Spot(
            top, conversation.offset_of(self.cursor), self.is_following, toggled, self.terms
        )

    def _transcript(self) -> Transcript | None:
        view = self._host.view
        found = view.catalog.transcripts_in(self._scope)
        return view.index.latest(found[0].id) if found else None

    def open(self, scope: Scope, at: Jump | Spot | None = None) -> None:
        """At a record, at a spot where the reader has been, or else at the end."""
        self._scope, index = scope, self._host.view.index
        if not (transcript := self._transcript()):
            self.asker.cancel()
            self._opened(None, None)
            return
        index.upkeep.hurry([transcript.id])
        self.asker.ask(
            lambda _: Conversation(index, transcript), lambda read: self._opened(read, at)
        )

    def _opened(self, conversation: Conversation | None, at: Jump | Spot | None) -> None:
        self.conversation, self.finder.match, self._forced = conversation, None, set()
        self._toggled = set(at.toggled) if isinstance(at, Spot) else set()
        self.terms, self.is_following, self._shown = at.terms if at else (), True, []
        self.top, self.cursor = (0, 0, 0), 0
        self.forget()
        if conversation and isinstance(at, Spot):
            top, self.cursor = conversation.positions_at([at.top[0], at.cursor])
            self.top, self.is_following = (top, *at.top[1:]), at.is_following
        if conversation and isinstance(at, Jump) and at.offset is not None:
            (position,) = conversation.positions_at([at.offset])
            self.once_sized(lambda: self.finder.arrive(position, 1))
        self.catch_up()
        self.redraw()
        self._on_change()

    def catch_up(self) -> None:
        """With whatever has happened to the file: appends, a rewrite, a move or its end."""
        conversation, latest = self.conversation, self._transcript()
        if self.asker.busy or (conversation is not None and latest is conversation.transcript):
            return
        if latest is None:
            is_moving = conversation is not None and self._host.view.catalog.transcripts_in(
                self._scope
            )
            if conversation is not None and not is_moving:
                self._opened(None, None)
        elif conversation is None or not conversation.continues_in(latest):
            self.open(self._scope, self.spot)
        else:
            has_moved = latest.id != conversation.transcript.id
            changed = conversation.extend(latest)
            self.forget(None if has_moved else changed)
            self.redraw()

    def when_empty(self) -> list[Line]:
        transcript = self.conversation.transcript if self.conversation is not None else None
        if transcript is None:
            why = "" if self.asker.busy else "This transcript is no longer in the store."
        elif problems := unread_files(self._host.view.index, self._scope):
            why = "\n".join(problem_lines(problems))
        elif not transcript.revision:
            why = "Reading…"
        elif self.count:
            why = "It holds only tool calls, which are hidden. t shows them."
        else:
            why = "No conversation here yet." + " 2 lists its records." * bool(
                transcript.facts.records
            )
        return hanging(wrap(why, self.room.width, "muted"), [(" ", "")])

    def is_shown(self, item: int) -> bool:
        if self.tool_mode != "hidden" or not self.conversation:
            return True
        return (
            not self.conversation.is_only_tools(item)
            or self.conversation.offset_of(item) in self._forced
        )

    def _is_open_by_default(self, item: Item) -> bool:
        if any(block.tool for block in item.blocks):
            return self.tool_mode == "full" or is_prominent(item)
        return self._thinking_is_open and any(b.part.role is Role.THINKING for b in item.blocks)

    def _is_open(self, item: Item) -> bool:
        is_toggled = item.offset in self._toggled
        return item.offset in self._forced or self._is_open_by_default(item) != is_toggled

    def _subagent(self, item: Item) -> Transcript | None:
        session, index = self.session, self._host.view.index
        found = (subagent_of(index, session, block) for block in item.blocks if session)
        return next(filter(None, found), None)

    def _spill(self, item: Item) -> StoredFile | None:
        session, catalog = self.session, self._host.view.catalog
        names = [block.tool.spill for block in item.blocks if block.tool and block.tool.spill]
        return spill_of(catalog, session, names[0]) if names and session else None

    def build(self, item: int) -> list[Piece]:
        assert self.conversation is not None
        found, view, session = self.conversation.item(item), self._host.view, self.session
        links = bool(self._subagent(found)), bool(self._spill(found))
        look = Look(
            view.mask, view.clock, self._is_open(found), session.project if session else "", *links
        )
        pieces = item_pieces(found, look)
        return (
            [GAP, *pieces]
            if pieces and item and self.conversation.stands_apart(item, item - 1)
            else pieces
        )

    def moved(self) -> None:
        self._on_change()

    @property
    def current(self) -> Item | None:
        return self.conversation.item(self.cursor) if self.conversation else None

    def restyle(self) -> None:
        self.forget()
        self.top = self.top[0], 0, 0
        self.update(self.is_following)

    def clicked(self, x: int, y: int, is_double: bool) -> None:
        super().clicked(x, y, is_double)
        if is_double:
            self.action_open()
        elif x < 2:
            self.action_fold(None)

    def action_open(self) -> None:
        if (item := self.current) and (agent := self._subagent(item)):
            self._host.follow(Jump(agent.id, 0))
        else:
            self.action_fold(None)

    def action_fold(self, unfold: bool | None) -> None:
        if not (item := self.current):
            return
        unfold = not self._is_open(item) if unfold is None else unfold
        self._forced.discard(item.offset)
        self._toggled.discard(item.offset)
        self._toggled.update([item.offset] * (unfold != self._is_open_by_default(item)))
        self.forget({cursor := self.cursor})
        self.is_following, start = False, (cursor, 0, 0)
        # As much of it as fits comes into view, and its first line stays there.
        end = self.away(start, self.room.height - 1)
        end = end if end[0] == cursor else self.away((cursor, LAST, LAST), 0)
        self.top = min(max(self.top, self.away(end, 1 - self.room.height)), start)
        self.update()

    def action_tools(self) -> None:
        self.tool_mode = _TOOL_MODES[(_TOOL_MODES.index(self.tool_mode) + 1) % len(_TOOL_MODES)]
        self._toggled, self._forced = set(), set()
        self.restyle()

    def action_thinking(self) -> None:
        self._thinking_is_open = not self._thinking_is_open
        self.restyle()

    def _jump_among(self, items: list[int], step: int, name: str) -> None:
        if (target := neighbour(items, self.cursor, step)) is None:
            self._host.say(f"No {'later' if step > 0 else 'earlier'} {name}.")
        else:
            self.go_to(target)

    def force_open(self, item: int) -> None:
        if self.conversation:
            self._forced.add(self.conversation.offset_of(item))
            self.forget({item})

    def go_to(self, item: int) -> None:
        if not self.is_shown(item):
            self.force_open(item)
        self.reveal((item, 0, 0), 0)
        self.update()

    def action_turn(self, step: int) -> None:
        self._jump_among(self.conversation.turns() if self.conversation else [], step, "prompt")

    def action_error(self, step: int) -> None:
        self._jump_among(self.conversation.errors() if self.conversation else [], step, "error")

    def action_outline(self) -> None:
        if conversation := self.conversation:
            table = outline_table(self._host.view, conversation)
            here = neighbour(list(table.rows), self.cursor + 1, -1)

            def jump(item: int) -> None:
                if self.conversation is conversation:
                    self.go_to(item)

            self._host.pick("Outline", table, here, jump)

    def action_pager(self) -> None:
        if not (item := self.current):
            return
        if spill := self._spill(item):
            self._host.follow(Read(*spill, terms=self.terms))
        else:
            names = (block.part.label or block.part.role for block in item.blocks)
            self._host.follow(Show(", ".join(names), item_panels(item), self.terms))

    def copied(self) -> str:
        return (
            "\n\n".join(panel.text for panel in item_panels(item)) if (item := self.current) else ""
        )

    def action_match(self, step: int) -> None:
        self.finder.step(step)

    def offers(self, action: str) -> bool:
        return bool(self.terms) if action.startswith("match") else self.count > 0
