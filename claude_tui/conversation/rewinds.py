"""The turns that a rewind abandoned. Nothing is removed from the file, so they are inferred."""

from collections.abc import Callable, Container, Sequence
from functools import cache

from claude_tui.index.rows import Rows


def abandoned_spans(rows: Rows, prompts: Sequence[int]) -> list[range]:
    """Ranges of rows, given the rows of the prompts.

    A prompt whose parent lies before earlier prompts has cut those off. Only prompts are looked
    at, because parallel tool calls also fork the chain of parents.
    """
    spans: list[range] = []
    tip, uuids = len(prompts) - 1, cache(lambda: frozenset(rows.uuids))
    while tip > 0:
        kept = _prompt_before_parent(rows, prompts, tip, uuids)
        if kept < tip - 1:
            spans.append(range(prompts[kept + 1], prompts[tip]))
        tip = kept
    return spans


def _prompt_before_parent(
    rows: Rows, prompts: Sequence[int], tip: int, uuids: Callable[[], Container[int]]
) -> int:
    """The turn that holds the parent of a prompt; -1 for before the first."""
    row, previous = prompts[tip], prompts[tip - 1]
    parent = rows.parents[row]
    if not parent:
        restarts = rows.uuids[previous] and not rows.parents[prompts[0]]
        is_chained = row - previous == 1 or any(rows.parents[previous:row])
        return -1 if restarts and is_chained else tip - 1
    if parent in rows.uuids[previous:row] or parent not in uuids():
        return tip - 1  # a parent that is not in the file says nothing of the turns before
    for turn in range(tip - 2, -2, -1):
        if parent in rows.uuids[prompts[turn] if turn >= 0 else 0 : prompts[turn + 1]]:
            return turn
    return tip - 1
