"""Search hits, and the terms within any line."""

from collections.abc import Iterator, Sequence

from claude_tui.index.titles import SHORT_ID
from claude_tui.render.figures import when
from claude_tui.render.lines import Line, restyled, sanitised, text_of
from claude_tui.render.sanitise import one_line
from claude_tui.render.view import View
from claude_tui.search.folding import spans_of
from claude_tui.search.text import Hit


def highlighted(line: Line, terms: Sequence[str]) -> Line:
    for term in terms:
        text = text_of(line)
        for start, stop in spans_of(" ".join(term.split()), text):
            line = restyled(line, start, stop, "hit")
    return line


def group_line(view: View, session_id: str) -> Line:
    if not (session := view.catalog.sessions.get(session_id)):
        return [("∅ ", "muted"), ("A session whose transcript is gone", "bold")]
    about = f"  {view.project_name(session.project)} · {when(session.updated, view.clock)}"
    return [*view.marks(session), (f" {view.title(session)[:80]}", "bold"), (about, "muted")]


def place_of(hit: Hit) -> str:
    return f"{'↳ ' * ('/agent-' in hit.file)}{hit.place}"


def printed_lines(view: View, hit: Hit, terms: Sequence[str], is_first: bool) -> Iterator[Line]:
    if is_first:
        yield sanitised([(hit.session[:SHORT_ID] + " ", "accent"), *group_line(view, hit.session)])
    place = (f"{hit.line:>8}  {one_line(place_of(hit))}: ", "muted")
    yield [place, *highlighted([(one_line(hit.text), "")], terms)]
