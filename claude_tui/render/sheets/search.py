"""Search results, grouped by session."""

from collections.abc import Sequence
from typing import NamedTuple

from claude_tui.render.hits import group_line, highlighted, place_of
from claude_tui.render.lines import Line, cut, fit
from claude_tui.render.links import Jump, Link, Read, Show
from claude_tui.render.sheet import Column, Table, blank, note, pairs
from claude_tui.render.sheets.prompts import whole_text
from claude_tui.render.view import View
from claude_tui.search.text import Hit
from claude_tui.store.layout import PROMPT_LOG

SEARCH_HELP = [
    note("All words must be in one record, in any letter case. Punctuation is literal.", "muted"),
    blank,
    pairs(
        ('"a phrase"', "These words, together"),
        ("not:word", "Without this word"),
        ("in:prompt", "Or in:reply, in:thinking, in:tool, in:title"),
        ("tool:Edit", "Calls of a tool, and their results"),
        ("is:error", "Failed calls and API errors"),
        ("since:7d", "Or since:12h, since:today, since:2026-12-24"),
        ("project:shop", "Projects whose path has this"),
        ("type:system", "Records of a type, bookkeeping included"),
        style="accent",
    ),
]
_PLACE = 14  # cells
_LEAD = 18  # characters before a match, so that it shows in a narrow pane


class Group(NamedTuple):
    session: str


def _hit_line(hit: Hit, terms: Sequence[str]) -> Line:
    line = highlighted([(hit.text, "")], terms)
    before = len(line[0][0]) if len(line) > 1 and "hit" not in line[0][1] else 0
    if before > _LEAD + 4:
        line = [("…", "muted"), *cut(line, before - _LEAD, len(hit.text))]
    place = fit([(place_of(hit), "muted")], _PLACE)
    return [("    ", ""), *place, (" ", ""), *line]


def results_table(
    view: View, rows: Sequence[Hit | Group], terms: tuple[str, ...]
) -> Table[Hit | Group]:
    def link(row: Hit | Group) -> Link | None:
        if isinstance(row, Group):
            return (
                Jump(session.main.id)
                if (session := view.catalog.sessions.get(row.session))
                else None
            )
        if row.transcript:
            return Jump(row.transcript, row.offset, terms)
        if row.file != PROMPT_LOG:
            return Read(row.file, row.kept, row.line, terms)
        prompts = (prompt for prompt in view.index.prompt_log().prompts if prompt.line == row.line)
        return next(
            (Show.of("A prompt whose transcript is gone", whole_text(view, p)) for p in prompts),
            None,
        )

    def cell(row: Hit | Group) -> Line:
        return group_line(view, row.session) if isinstance(row, Group) else _hit_line(row, terms)

    return Table(
        "hits",
        [Column("", cell)],
        rows,
        lambda row: row[:6],
        link,
        sessions=lambda row: [row.session],
    )
