"""Chooses the few characters of each term that a scan looks for: those rarest in its files."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple
from unicodedata import combining

from ahocorasick_rs import BytesAhoCorasick

from claude_tui.search.needles import Needles, as_json, needles_for
from claude_tui.search.scanner import Finder, Scanner, Target, needs_own_pass, sample_of
from claude_tui.search.sieve import PieceSieve

_LETTERS = 4  # each doubles the needles
_LONGEST_WINDOW = 8
_MARGIN = 10  # characters on each side of the window that the sieve compares
_MOST_TERMS, _MOST_WINDOWS = 4, 24
# The library's SIMD filter runs at half speed beyond the first, and is dropped beyond the second.
_FEW_NEEDLES, _MOST_NEEDLES = 31, 63
# What that costs, and a second pass, and a look at each command, as matches in the sample.
_COST_OF_MANY, _COST_OF_A_PASS, _COST_OF_A_SPACE = 3, 1, 0.4
_ONCE_IN_A_SAMPLE = 21  # bits of rarity
# Letters by how common they are in a store.
_RANK = dict(zip("etaoinsrlcdupmhfgbvywkxjqz", range(26), strict=True))


class _Window(NamedTuple):
    term: str
    span: range
    piece: str  # the window with what surrounds it

    @property
    def text(self) -> str:
        return self.term[self.span.start : self.span.stop]

    @property
    def rarity(self) -> float:
        """A guess, in bits, which counts where the sample has too few matches to tell."""
        return sum(3.5 + _RANK.get(char, 6) / 5 if char.isascii() else 12 for char in self.text)

    def cost(self, matches: int) -> float:
        unseen = 2 ** min(0, _ONCE_IN_A_SAMPLE - self.rarity)
        return matches + unseen + _COST_OF_A_SPACE * (" " in self.text)


def _is_dependable(char: str) -> bool:
    """Line breaks may be ours, marks may be reordered, and U+FFFD stands for anything."""
    return char == " " or not (char.isspace() or combining(char) or char == "\ufffd" or char < " ")


def _windows(term: str, letters: int) -> Iterator[_Window]:
    """The longest stretches with at most so many letters, and no space at either end."""
    shape = "".join(char if _is_dependable(char) else "\n" for char in term)
    for run in re.finditer(r"[^\n ](?:[^\n]*[^\n ])?", shape):
        covered = run.start()
        for start in (at for at in range(*run.span()) if term[at] != " "):
            text = term[start : min(run.end(), start + _LONGEST_WINDOW)]
            while sum(char.isalpha() or not char.isascii() for char in text) > letters:
                text = text[:-1]
            if (stop := start + len(text.rstrip())) > covered:
                piece = term[max(run.start(), start - _MARGIN) : min(run.end(), stop + _MARGIN)]
                yield _Window(term, range(start, covered := stop), piece.strip())


def _cheapest(term: str, sample: bytes) -> tuple[float, _Window, Needles] | None:
    for letters in range(_LETTERS, 0, -1):
        windows = sorted(_windows(term, letters), key=lambda w: -w.rarity)[:_MOST_WINDOWS]
        counter = BytesAhoCorasick([as_json(window.text).encode() for window in windows])
        counts = Counter(map(itemgetter(0), counter.find_matches_as_indexes(sample, True)))
        best, costs = None, [window.cost(counts[number]) for number, window in enumerate(windows)]
        for cost, window in sorted(zip(costs, windows, strict=True), key=itemgetter(0)):
            if best and best[0] <= cost:
                break
            needles = needles_for(term, window.span)
            apart = sum(map(needs_own_pass, needles.in_json))
            together = len(needles.in_json) - apart
            cost += _COST_OF_MANY * (together > _FEW_NEEDLES) + _COST_OF_A_PASS * (apart > 0)
            if (together <= _MOST_NEEDLES or letters == 1) and not (best and best[0] <= cost):
                best = cost, window, needles
        if best:
            return best
    return None


def scanners_for(terms: Sequence[str], files: Sequence[Target]) -> list[Scanner]:
    """For the rarest terms, the rarest first. With none, every record has to be decoded."""
    sample = sample_of(files).lower() if terms else b""
    chosen = filter(None, (_cheapest(term, sample) for term in dict.fromkeys(terms)))
    scanners = []
    for _, window, needles in sorted(chosen, key=itemgetter(0))[:_MOST_TERMS]:
        in_json, in_text = PieceSieve(window.piece, True), PieceSieve(window.piece, False)
        finders = Finder(needles.in_json, in_json), Finder(needles.in_text, in_text)
        scanners.append(Scanner(*finders, in_json.reach))
    return scanners
