"""All keys and marks, for the help screen and the docs."""

from collections.abc import Iterable

from textual.binding import BindingType
from textual.widget import Widget

from claude_tui.render.sheet import Section, heading, pairs
from claude_tui.render.view import EXPIRING, KEPT, KEPT_IN_PART, LIVE, MARKED
from claude_tui.ui.browser import Browser
from claude_tui.ui.flow import Flow
from claude_tui.ui.frame import Frame
from claude_tui.ui.inspector import Inspector
from claude_tui.ui.keys import described, key
from claude_tui.ui.pager import Pager, Pages
from claude_tui.ui.project_tree import ProjectTree
from claude_tui.ui.sheet_view import SheetView
from claude_tui.ui.transcript_view import TranscriptView

MARKS = (
    (LIVE, "A live session"),
    (EXPIRING, "It may be swept within 7 days"),
    (KEPT, "It is kept; dim once only the kept copy is left"),
    (KEPT_IN_PART, "It is kept in part: it has gone on since, and that can still be lost"),
    (MARKED, "You have marked it"),
    ("✗", "The project's directory is gone"),
    ("?", "The project's path does not give its folder's name"),
    ("⎇", "A worktree, and its repository"),
)
_PALETTE = key("ctrl+p", "", "The command palette: every key by name, and the themes")
_GROUPS: list[tuple[str, type[Widget] | None, Iterable[BindingType]]] = [
    ("Moving about", None, [*Frame.BINDINGS, _PALETTE]),
    ("Acting", None, Browser.BINDINGS),
    ("Tree", ProjectTree, ProjectTree.BINDINGS),
    ("Lists", SheetView, SheetView.BINDINGS),
    ("Transcript", TranscriptView, [*TranscriptView.BINDINGS, *Flow.BINDINGS]),
    ("JSON inspector", Inspector, Inspector.BINDINGS),
    ("Pager", Pages, [*Pager.BINDINGS, *Pages.BINDINGS]),
]


def key_groups(focused: Widget | None = None) -> list[tuple[str, list[tuple[str, str]]]]:
    """The keys of the focused pane come first."""
    groups = sorted(_GROUPS, key=lambda group: group[1] is not type(focused))
    return [(name, list(described(bindings))) for name, _, bindings in groups]


def help_sections(focused: Widget | None) -> list[Section]:
    sections: list[Section] = []
    for name, rows in (*key_groups(focused), ("Marks", MARKS)):
        sections += heading(name, first=not sections), pairs(*rows, style="bold accent")
    return sections
