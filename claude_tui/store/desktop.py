"""Sessions of the desktop app, which the sweep spares until the app releases them."""

from pathlib import Path
from typing import NamedTuple

from claude_tui.store.files import parse_object, read_whole
from claude_tui.store.settings import Policy

MARKER = ".desktop-released.json"  # after a session's id, beside its transcript


class Countdown(NamedTuple):
    """When a transcript's time began to run, and by which period."""

    since: float
    is_desktop: bool = False  # it goes by the desktop app's period, not the ordinary one


def desktop_countdown(mtime: float, marker: Path, policy: Policy) -> Countdown:
    """For a desktop transcript whose session has a marker."""
    spared = Countdown(mtime, is_desktop=True)
    try:
        why = parse_object(read_whole(marker)).get("reason")
        marked = marker.stat().st_mtime
    except (OSError, ValueError):
        return Countdown(mtime)  # Claude Code may come to read it, so warn early
    if why == "delete":
        return Countdown(mtime)
    if why != "archive":
        return spared
    # An archived session gets one more ordinary period, unless the desktop's own ends first.
    released = Countdown(max(mtime, marked))
    ends, released_ends = policy.eligible(*spared), policy.eligible(*released)
    return spared if ends and released_ends and ends < released_ends else released
