"""Compiles patterns lazily, and names the parts that several rules share."""

import re
from functools import cache

# A quote, which raw JSON escapes.
QUOTE = r"""(?:\\{0,3}["'`])"""
SPACES = r"[ \t]{0,60}"
# A line break and the next line's margin: a line number from Read or grep, and a diff's sign.
NEXT_LINE = rf"""
    (?:\r?\n|\\n)
    (?:[ ]{{0,8}}\d{{1,6}}(?:[\t→:|-]|\\t|[ ]))?
    [+-]?{SPACES}
"""


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """A verbose pattern, compiled when first needed, which for most is never."""
    return re.compile(pattern, re.VERBOSE)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
