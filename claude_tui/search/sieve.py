"""Rules out most of a scan's matches from the raw bytes around them, before a record is decoded."""

import re
from unicodedata import normalize

from claude_tui.search.folding import fold, may_fold_otherwise
from claude_tui.search.needles import as_json
from claude_tui.store.parts import ARGUMENTS_TAG
from claude_tui.store.values import COLOUR_AFTER_ESC

_MOST_SHRINKAGE = 3  # of text's bytes under folding, as when the Kelvin sign becomes k
_LONGEST_DETOUR = 100  # bytes of one colour code, and of a needle beside it
_ROOM_FOR_COLOURS = 800
_IN_A_COLOUR = "[0123456789;:mk"


class PieceSieve:
    """Passes every match near which a piece of a term may stand, however it is spelled."""

    def __init__(self, piece: str, is_json: bool) -> None:
        self._piece, self._is_json = piece, is_json
        self._spelled = spelled = as_json(piece) if is_json else piece
        self._near = _MOST_SHRINKAGE * len(piece.encode()) + _LONGEST_DETOUR
        self.reach = self._near + _ROOM_FOR_COLOURS
        rests = [spelled[at + 1 :] for at, char in enumerate(spelled) if char == " " and is_json]
        self._as_arguments = [ARGUMENTS_TAG + rest for rest in rests and (*rests, "\\n")]
        # The ASCII characters whose escapes could hide the piece.
        self._telling = normalize("NFD", piece) + _IN_A_COLOUR + ARGUMENTS_TAG * bool(rests)

    def __call__(self, data: memoryview, needle: int, at: int) -> bool:
        text = _around(data, at, self._near)
        if self._holds(text):
            return True
        if "\\u" not in text and "\x1b" not in text and "\\/" not in text:
            return False
        text = _around(data, at, self.reach)
        if self._is_json and self._may_be_escaped(text):
            return True
        escape = r"\\u001[bB]" if self._is_json else "\x1b"
        text = re.sub(escape + COLOUR_AFTER_ESC, "", text)
        # If so much is gone, one side may have been too short to hold the piece.
        return len(text.encode()) < self.reach + self._near or self._holds(text)

    def _holds(self, text: str) -> bool:
        folded = fold(text)
        if self._spelled in folded:
            return True
        if ARGUMENTS_TAG in folded and any(form in folded for form in self._as_arguments):
            return True
        return not self._piece.isascii() and may_fold_otherwise(text.strip("\ufffd"))

    def _may_be_escaped(self, text: str) -> bool:
        if "\\\\u001" in text or ("\\/" in text and "/" in self._piece):
            return True  # the first is a colour code or mere text, by how many backslashes lead
        escaped = (chr(int(unit, 16)) for unit in set(re.findall(r"\\u([0-9a-fA-F]{4})", text)))
        return any(not char.isascii() or char.lower() in self._telling for char in escaped)


def _around(data: memoryview, at: int, reach: int) -> str:
    return str(data[at - reach if at > reach else 0 : at + reach], "utf-8", "replace")
