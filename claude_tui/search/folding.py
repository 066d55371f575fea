"""Text as search compares it: in NFC and case-folded."""

from bisect import bisect_left
from collections.abc import Iterator
from unicodedata import combining, normalize

_MARGIN = 32  # characters


def fold(text: str) -> str:
    return text.lower() if text.isascii() else normalize("NFC", text).casefold()


def may_fold_otherwise(excerpt: str) -> bool:
    """Whether it is cut within a run of marks, so that a letter may be parted from its accent."""
    return any(map(combining, excerpt[:1] + excerpt[-1:]))


def position_of(term: str, text: str) -> int:
    """Roughly where in the text a folded term occurs, or -1."""
    # Folding a long text is slow, and most matches are spelled as they were asked for.
    if (start := text.find(term)) >= 0:
        excerpt = text[max(0, start - _MARGIN) : start + len(term) + _MARGIN]
        if term in fold(excerpt) and (excerpt.isascii() or not may_fold_otherwise(excerpt)):
            return start
    folded = fold(text)
    if (start := folded.find(term)) < 0 or len(folded) == len(text):
        return start
    line_start = 0
    for _ in range(folded.count("\n", 0, start)):
        line_start = text.index("\n", line_start) + 1
    return _unfolded(text, line_start, start - folded.rfind("\n", 0, start) - 1)


def _unfolded(text: str, base: int, folded_length: int) -> int:
    """Where the text from `base` has folded to that length."""
    ends = range(base, min(len(text), base + 4 * folded_length + 4) + 1)
    return base + bisect_left(ends, folded_length, key=lambda end: len(fold(text[base:end])))


def spans_of(term: str, text: str) -> Iterator[tuple[int, int]]:
    """Each place in a short text where a folded term occurs."""
    folded, end = fold(text), 0
    while term and (start := folded.find(term, end)) >= 0:
        end = start + len(term)
        if len(folded) == len(text):
            yield start, end
        else:
            yield _unfolded(text, 0, start), _unfolded(text, 0, end)
