"""The checks that refuse an action before it changes anything."""

from collections.abc import Collection, Iterable, Sequence

from claude_tui.actions.plan import Step
from claude_tui.errors import Refusal, reason
from claude_tui.index.catalog import Session
from claude_tui.index.index import Index
from claude_tui.index.titles import SHORT_ID
from claude_tui.store.status_files import StatusFile

# Status files that the user has declared stale. One that is written again no longer equals these.
Overruled = Collection[StatusFile]


class MayBeLive(Refusal):
    """We cannot tell whether Claude Code holds a session. The user may know, and overrule us."""

    command_hint = "If you know that it has ended, add --assume-ended."

    def __init__(self, message: str, files: Sequence[StatusFile]) -> None:
        super().__init__(message)
        self.files = files


def _doubtful(index: Index, sessions: Sequence[Session]) -> list[tuple[Session, StatusFile]]:
    return [
        (session, status)
        for status in index.catalog.status_files
        for session in sessions
        if status.doubt and status.may_hold(session.id)
    ]


def _named(index: Index, session: Session) -> str:
    return f"Session {session.id[:SHORT_ID]} of {index.store.abbreviated(session.project)}"


def refuse_live(index: Index, sessions: Sequence[Session], overruled: Overruled) -> None:
    catalog, now = index.catalog, index.clock.now()
    for session in sessions:
        is_held = any(not status.doubt for status in catalog.running.get(session.id, ()))
        if is_held or catalog.is_just_written(session, now):
            raise Refusal(
                f"{_named(index, session)} is live: Claude Code holds it, or wrote to it in the "
                "last minute. Nothing was changed."
            )
    doubts = [pair for pair in _doubtful(index, sessions) if pair[1] not in overruled]
    if not doubts:
        return
    session, status = doubts[0]
    files = list(dict.fromkeys(status for _, status in doubts))
    message = f"{_named(index, session)} may be live: {status.path} {status.doubt}."
    if len(files) > 1:
        message += f" In all, {len(files)} such files leave sessions in doubt."
    raise MayBeLive(f"{message} Nothing was changed.", files)


def overruling_warnings(index: Index, sessions: Sequence[Session]) -> list[str]:
    """For a plan that has passed `refuse_live`: each doubt that the user has overruled."""
    files = dict.fromkeys(status for _, status in _doubtful(index, sessions))
    return [f"{status.path} is ignored, because you said that it has ended." for status in files]


def refuse_if_changed(index: Index, sessions: Sequence[Session], overruled: Overruled) -> None:
    """Refuses if a session has woken or changed while the user was reading the plan."""
    index.sync()
    now = [index.catalog.sessions.get(session.id, session) for session in sessions]
    refuse_live(index, now, overruled)
    for before, after in zip(sessions, now, strict=True):
        has_lost_its_copy = before.is_kept and not after.is_kept
        has_moved = after.main.path != before.main.path
        if after.records != before.records or has_moved or has_lost_its_copy:
            raise Refusal(f"Session {before.id} has changed since the plan. Nothing was changed.")


def refuse_links(index: Index, steps: Iterable[Step]) -> None:
    try:
        for step in steps:
            step.locate(index)
    except OSError as error:
        raise Refusal(f"{reason(error)}. Nothing was changed.") from None
