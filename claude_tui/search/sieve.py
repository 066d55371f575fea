"""Rules out most of a scan's matches from the raw bytes around them, before a record is decoded."""

import re
from unicodedata import normalize

from claude_tui.search.folding import fold, may_fold_otherwise
from claude_tui.search.needles import as_json
from claude_tui.store.parts import AFTER_COMMAND, BEFORE_ARGUMENTS
from claude_tui.store.values import COLOUR_AFTER_ESC, plain

_MOST_SHRINKAGE = 3  # of text's bytes under folding, as when the Kelvin sign becomes k
_SLACK = 24  # bytes for a tag, or for a needle that overlaps the one we wanted
_LONGEST_COLOUR = 76
_ROOMS_FOR_COLOURS = (60, 800)  # more on each side. The first is quicker, and mostly enough
_IN_A_COLOUR = "[0123456789;:mk"
_BACKSLASH = r"\\"  # as JSON spells it


class PieceSieve:
    """Passes every match near which a piece of a term may stand, however it is spelled."""

    def __init__(self, piece: str, is_json: bool) -> None:
        self._piece, self._is_json = piece, is_json
        self._spelled = spelled = as_json(piece) if is_json else piece
        self._close = _MOST_SHRINKAGE * len(piece.encode()) + _SLACK
        self._near = self._close + _LONGEST_COLOUR
        self._is_odd = re.compile(rb"\\[u/]" if is_json else b"\x1b").search
        self.reach = self._near + _ROOMS_FOR_COLOURS[-1]
        # Any of its spaces may be the one between a command's name and its arguments.
        spaces = [at for at, char in enumerate(spelled) if char == " " and is_json]
        self._names = tuple(spelled[:at] for at in spaces)
        self._arguments = tuple(spelled[at + 1 :] for at in spaces)
        # The ASCII characters whose escapes could hide the piece.
        self._telling = normalize("NFD", piece) + _IN_A_COLOUR
        self._telling += (AFTER_COMMAND + BEFORE_ARGUMENTS) * bool(spaces)

    def __call__(self, data: memoryview, needle: int, at: int) -> bool:
        if self._holds(_around(data, at, self._close)):
            return True
        if not self._is_odd(data, at - self._near, at + self._near):
            return False
        for room in _ROOMS_FOR_COLOURS:
            text = _around(data, at, self._near + room)
            bare = self._without_colours(text, room) if self._is_json else plain(text)
            if len(bare.encode()) >= 2 * self._near + room:  # so each side is still long enough
                return self._holds(bare)
        return True

    def _holds(self, text: str) -> bool:
        folded = fold(text)
        if self._spelled in folded:
            return True
        if self._names and (AFTER_COMMAND in folded or BEFORE_ARGUMENTS in folded):
            for before in folded.split(AFTER_COMMAND)[:-1]:
                if before.endswith(self._names):
                    return True
            for after in folded.split(BEFORE_ARGUMENTS)[1:]:
                if after.startswith(self._arguments):
                    return True
        return not self._piece.isascii() and may_fold_otherwise(text.strip("\ufffd"))

    def _without_colours(self, text: str, room: int) -> str:
        """Nothing, if other escapes may hide the piece."""
        if not text[:room].strip("\\"):
            return ""  # cut within so many backslashes that we cannot pair them
        text = re.sub(rf"\\u001[bB]{COLOUR_AFTER_ESC}", "", text.replace(_BACKSLASH, "\0"))
        escaped = (chr(int(unit, 16)) for unit in re.findall(r"\\u([0-9a-fA-F]{4})", text))
        if any(not char.isascii() or char.lower() in self._telling for char in escaped):
            return ""
        return text.replace(r"\/", "/").replace("\0", _BACKSLASH)


def _around(data: memoryview, at: int, reach: int) -> str:
    return str(data[at - reach if at > reach else 0 : at + reach], "utf-8", "replace")
