"""A title as it is shown."""

from claude_tui.masking import Masker

_LONGEST = 200


def title_line(title: str, mask: Masker) -> str:
    """Masked, then put on one line and cut."""
    line = " ".join(mask(title).split())
    return line if len(line) <= _LONGEST else line[: _LONGEST - 1] + "…"
