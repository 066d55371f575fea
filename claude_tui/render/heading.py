"""What is said of a session above its transcript and its export."""

from claude_tui.conversation.links import origin_of
from claude_tui.index.catalog import Session
from claude_tui.index.titles import SHORT_ID
from claude_tui.index.transcript import Transcript
from claude_tui.render.figures import duration, size
from claude_tui.render.view import View


def session_facts(view: View, session: Session, transcript: Transcript) -> list[str]:
    facts, is_main = transcript.facts, transcript.id == session.main.id
    first, *later = facts.versions or [""]
    found = [
        view.project_name(session.project),
        facts.branch if facts.branch != "HEAD" else "",
        ", ".join(model.removeprefix("claude-") for model in facts.models),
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
