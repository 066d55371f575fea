"""Titles, read from their places in the transcripts because the index holds no text."""

from collections.abc import Callable

from claude_tui.index.catalog import Catalog, Session, is_earlier_copy
from claude_tui.index.rows import Rows
from claude_tui.index.transcript import Transcript
from claude_tui.store.facts import Place
from claude_tui.store.layout import meta_path
from claude_tui.store.parts import Role
from claude_tui.store.record import Record
from claude_tui.store.sidecars import read_agent_meta

SHORT_ID = 8
_LONGEST = 1000  # far more than is ever shown, so that it can be masked before it is cut
_TELLING = (Role.TITLE, Role.PROMPT, Role.BRIEF, Role.COMMAND, Role.SHELL)


class Titles:
    def __init__(
        self,
        read: Callable[[Transcript, int, int], Record],
        rows: Callable[[Transcript], Rows],
        locate: Callable[[str, bool], str],
    ) -> None:
        self._read, self._rows, self._locate = read, rows, locate
        self._texts: dict[int, tuple[object, str]] = {}

    def of_session(self, catalog: Catalog, session: Session) -> str:
        main, facts = session.main, session.facts
        if not main.address.is_main:
            return self.of_further(main)
        if place := facts.custom_title or facts.ai_title:
            return (
                self._cached(main, place, lambda: self._text(main, place)) or session.id[:SHORT_ID]
            )
        offered = catalog.derived(_summaries_by_folder).get(main.address.folder, [])
        state = (
            facts.first_prompt or facts.first_command,
            len(offered),
            offered and main.mark.offset,
        )
        return (
            self._cached(main, state, lambda: self._untitled(main, offered))
            or session.id[:SHORT_ID]
        )

    def of_further(self, transcript: Transcript) -> str:
        """For a subagent, or another transcript that is not a session's main one."""
        if is_earlier_copy(transcript) or (transcript.kept and transcript.address.is_main):
            return "Another kept copy"
        if transcript.address.is_main:
            return f"Copy in {transcript.address.folder}"

        def read() -> str:
            meta = read_agent_meta(self._locate(meta_path(transcript.path), transcript.kept))
            about = meta.description or self._text(transcript, transcript.facts.first_prompt)
            return ": ".join(filter(None, (meta.kind, about))) or transcript.address.name

        return self._cached(transcript, transcript.mark.offset, read)

    def _cached(self, transcript: Transcript, state: object, read: Callable[[], str]) -> str:
        state = transcript.mark.generation, state
        known, title = self._texts.get(transcript.id, (None, ""))
        if known != state or not title:
            self._texts[transcript.id] = state, (title := read())
        return title

    def _text(self, transcript: Transcript, place: Place) -> str:
        parts = self._read(transcript, *place).parts if place else []
        found = next((part for part in parts if part.role in _TELLING), None)
        title = ("!" * (found.role is Role.SHELL) + found.text) if found else ""
        if len(title) > _LONGEST:  # cut between words, so that no secret is cut in two
            title = title[:_LONGEST] + title[_LONGEST : 20 * _LONGEST].split("\n")[0].split(" ")[0]
        return title

    def _untitled(self, main: Transcript, offered: list[tuple[Transcript, Place]]) -> str:
        if offered:
            rows = self._rows(main)
            positions = {uuid: row for row, uuid in enumerate(rows.uuids) if uuid}
            leaves = [(positions[p[0]], n) for n, (_, p) in enumerate(offered) if p[0] in positions]
            for row, choice in sorted(leaves, reverse=True):
                source, (_, *place) = offered[choice]
                leaf = self._read(main, rows.offsets[row], rows.lengths[row])
                if leaf.uuid == self._read(source, *place).leaf:  # the index has only a hash
                    return self._text(source, place)
        return self._text(main, main.facts.first_prompt or main.facts.first_command)


def _summaries_by_folder(catalog: Catalog) -> dict[str, list[tuple[Transcript, Place]]]:
    """A summary is written to some other transcript of the same folder."""
    by_folder: dict[str, list[tuple[Transcript, Place]]] = {}
    holders = [
        transcript for transcript in catalog.transcripts.values() if transcript.facts.summaries
    ]
    for holder in sorted(holders, key=lambda t: (t.file.mtime, t.path)):
        found = by_folder.setdefault(holder.address.folder, [])
        found += ((holder, place) for place in holder.facts.summaries)
    return by_folder
