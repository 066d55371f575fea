"""The prompt log, and how it agrees with the transcripts."""

from typing import NamedTuple

from claude_tui.index.catalog import Scope, Session
from claude_tui.index.index import Index
from claude_tui.index.transcript import Transcript
from claude_tui.store.digest import COMMAND, PROMPT
from claude_tui.store.prompt_log import LoggedPrompt

_TURNS_TRIED = 20


class Reconciled(NamedTuple):
    prompts: int
    sessions: int
    unlogged: list[Transcript]  # transcripts with no logged prompt, subagents' among them
    gone: dict[str, list[LoggedPrompt]]  # logged sessions without a transcript, newest first


def reconcile(index: Index, scope: Scope) -> Reconciled:
    catalog, prompts = index.catalog, index.prompts_in(scope)
    logged = {prompt.session for prompt in prompts} - {""}
    gone: dict[str, list[LoggedPrompt]] = {}
    for prompt in prompts:
        if prompt.session and not catalog.session_logged(prompt):
            gone.setdefault(prompt.session, []).append(prompt)
    transcripts = (t for t in catalog.transcripts_in(scope) if not t.kept)
    unlogged = [t for t in transcripts if not (t.address.is_main and t.owner in logged)]
    return Reconciled(len(prompts), len(logged), unlogged, gone)


def turn_of(index: Index, session: Session, prompt: LoggedPrompt) -> int:
    """The offset of the turn nearest in time that begins with the same words."""
    rows = index.rows(session.main)
    turns = [row for row, flags in enumerate(rows.flags) if flags & (PROMPT | COMMAND)]
    turns.sort(key=lambda row: abs(rows.times[row] - prompt.time))
    words = prompt.text.partition("[")[0].removeprefix("!").strip()
    for row in turns[:_TURNS_TRIED]:
        if any(words in part.text for part in index.record(session.main, rows, row).parts):
            return rows.offsets[row]
    return rows.offsets[turns[0]] if turns else 0
