"""What is said of a session above its transcript and its export."""

import re

from claude_tui.conversation.links import origin_of
from claude_tui.index.catalog import Session
from claude_tui.index.titles import SHORT_ID
from claude_tui.index.transcript import Transcript
from claude_tui.render.figures import duration, size
from claude_tui.render.lines import cells
from claude_tui.render.view import View


def session_facts(view: View, session: Session, transcript: Transcript) -> list[str]:
    facts, is_main = transcript.facts, transcript.id == session.main.id
    first, *later = facts.versions or [""]
    found = [
        view.project_name(session.project),
        view.mask(facts.branch) if facts.branch != "HEAD" else "",
        ", ".join(re.sub(r"^claude-|-\d{8}$", "", model) for model in facts.models),
        first and f"v{first}" + (f"–{later[-1]}" if later else ""),
        duration(facts.ended - facts.started) if facts.started else "",
        size(session.bytes if is_main else transcript.file.size),
    ]
    if is_main and (origin := origin_of(view.index, session)):
        source = view.catalog.sessions.get(origin)
        found.append(
            f"fork of {origin[:SHORT_ID]}" + (f" “{view.title(source)}”" if source else "")
        )
    if is_main and facts.continued_in:
        found.append(f"continued in {facts.continued_in[:SHORT_ID]}")
    return list(filter(None, found))


def packed(facts: list[str], width: int, lines: int) -> list[str]:
    """On so many lines, broken between facts. The last line takes what is left."""
    rows: list[list[str]] = [[]]
    for fact in filter(None, facts):
        if rows[-1] and len(rows) < lines and cells(" · ".join((*rows[-1], fact))) > width:
            rows.append([])
        rows[-1].append(fact)
    return [*map(" · ".join, rows), *[""] * (lines - len(rows))]
