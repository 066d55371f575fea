"""The prompt log."""

from claude_tui.index.catalog import Scope
from claude_tui.index.titles import SHORT_ID
from claude_tui.index.transcript import Transcript
from claude_tui.render.lines import Line
from claude_tui.render.links import Jump, Link, Open, Show, page
from claude_tui.render.sheet import Column, Section, Sheet, Table, note
from claude_tui.render.sheets.columns import count_column, project_column, size_column, time_column
from claude_tui.render.view import FILTER, View
from claude_tui.reports.prompt_log import reconcile, turn_of
from claude_tui.search.folding import fold
from claude_tui.store.prompt_log import LoggedPrompt
from claude_tui.words import counted

_SHOWN = 400  # characters of a prompt in its row
_NO_LOG = "No logged prompts here. The client logs what is typed, and nothing of headless runs."


def whole_text(view: View, prompt: LoggedPrompt) -> str:
    pastes = (text or "(an image, or swept)" for text in view.index.pastes(prompt))
    return "\n\n".join(
        (prompt.text, *(f"── Paste {n} ──\n{text}" for n, text in enumerate(pastes, 1)))
    )


def prompt_table(view: View, scope: Scope, prompts: list[LoggedPrompt]) -> Table[LoggedPrompt]:
    catalog = view.catalog

    def text(prompt: LoggedPrompt) -> Line:
        gone = [] if catalog.session_logged(prompt) else [("∅ ", "muted")]
        return [*gone, (view.mask(prompt.text, 0, _SHOWN), "")]

    def link(prompt: LoggedPrompt) -> Link:
        if session := catalog.session_logged(prompt):
            return Jump(session.main.id, turn_of(view.index, session, prompt))
        return Show.of("A prompt whose transcript is gone", whole_text(view, prompt))

    columns: list[Column[LoggedPrompt]] = [
        time_column(view, lambda prompt: prompt.time),
        Column("Prompt", text, weight=3, widest=100),
        Column("Pastes", lambda prompt: str(len(prompt.pastes) or ""), 6, True, spare=2),
    ]
    if scope.is_store:
        columns.append(project_column(view, lambda prompt: prompt.project, spare=1))
    table = Table(
        "prompts",
        columns,
        prompts,
        key=lambda prompt: (prompt.time, prompt.session, prompt.line),
        link=link,
        empty="No logged prompt has that." if view.filter else _NO_LOG,
        sessions=lambda prompt: [prompt.session],
        copy=lambda prompt: whole_text(view, prompt),
    )
    return view.sorted(table)


def prompts_sheet(view: View, scope: Scope) -> Sheet:
    prompts, words = view.index.prompts_in(scope), fold(view.filter).split()
    if words:
        texts = (fold("\n".join((p.text, *(paste.text for paste in p.pastes)))) for p in prompts)
        prompts = [
            p for p, text in zip(prompts, texts, strict=True) if all(w in text for w in words)
        ]
    sessions = counted(len({prompt.session for prompt in prompts} - {""}), "session")
    about = f"{counted(len(prompts), 'prompt')} in {sessions}. The log is never swept."
    about += " ∅ has no transcript." * any(not view.catalog.session_logged(p) for p in prompts)
    sections: list[Section] = [note(about, "muted"), prompt_table(view, scope, prompts)]
    return Sheet("Logged prompts", sections[not prompts :], controls=frozenset({FILTER}))


def _session_prompts_sheet(view: View, scope: Scope, session: str) -> Sheet:
    own = Scope(session=session)
    return Sheet(
        f"Prompts of {session[:SHORT_ID]}", [prompt_table(view, own, view.index.prompts_in(own))]
    )


def gone_sheet(view: View, scope: Scope) -> Sheet:
    rows = list(reconcile(view.index, scope).gone.values())
    columns: list[Column[list[LoggedPrompt]]] = [
        time_column(view, lambda prompts: prompts[0].time, "Last prompt"),
        Column("First prompt", lambda prompts: view.mask(prompts[-1].text, 0, _SHOWN), weight=2),
        count_column("Prompts", len),
        project_column(view, lambda prompts: prompts[0].project, spare=1),
    ]
    table = Table(
        "gone",
        columns,
        rows,
        key=lambda prompts: prompts[0].session,
        link=lambda prompts: Open(page(_session_prompts_sheet, prompts[0].session)),
    )
    logged = counted(len(rows), "logged session")
    about = f"{logged} without a transcript: swept, deleted, or ended before a prompt."
    return Sheet("Sessions without a transcript", [note(about, "muted"), view.sorted(table)])


def unlogged_sheet(view: View, scope: Scope) -> Sheet:
    rows, sessions = reconcile(view.index, scope).unlogged, view.catalog.sessions

    def why(transcript: Transcript) -> str:
        if not transcript.address.is_main:
            return "subagent"
        return "headless" if transcript.facts.prompts else "no prompt"

    def title(transcript: Transcript) -> str:
        return view.title_of(sessions[transcript.owner].scope_of(transcript))

    columns: list[Column[Transcript]] = [
        Column("Transcript", title),
        Column("Likely cause", lambda t: [(why(t), "muted")], 13, order=why),
        time_column(view, lambda t: t.facts.ended, spare=1),
        size_column(lambda t: t.file.size, spare=2),
    ]
    table = Table(
        "unlogged",
        columns,
        rows,
        lambda t: t.id,
        lambda t: Jump(t.id),
        sessions=lambda t: [t.owner],
    )
    about = f"{counted(len(rows), 'transcript')} without a logged prompt."
    return Sheet("Transcripts without a logged prompt", [note(about, "muted"), view.sorted(table)])
