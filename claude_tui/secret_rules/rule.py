"""The shape that all rules share."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from claude_tui.secret_rules.secret import Secret

LEAD = 200  # how many characters before its anchor a rule may look at
REACH = 400  # and how many after it decide whether there is a secret, for most rules


class Rule(NamedTuple):
    anchors: tuple[str, ...]  # the rule is tried only where one of these stands
    find: Callable[[str, int], Iterable[Secret]]  # given the text and the anchor's position
    # A quick pattern that must match at the anchor. It is also run on the raw bytes of JSON,
    # so it must hold for escaped text too.
    gate: str = ""
    reach: int = REACH


def line_before(text: str, position: int) -> str:
    """What stands before a position on its line, as far as a rule may look."""
    return text[max(0, position - LEAD) : position].rpartition("\n")[2]
