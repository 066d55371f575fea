"""Chooses the few characters of each term that a scan looks for: those rarest in its files."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from operator import attrgetter, itemgetter
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick

from claude_tui.search.finder import FEW_NEEDLES, HEAD, MOST_NEEDLES, Finder, needs_own_pass
from claude_tui.search.needles import Needles, as_json, is_dependable, needles_for
from claude_tui.search.scanner import Scanner, Target, sample_of
from claude_tui.search.sieve import PieceSieve

_LETTERS = 4  # each doubles the needles
_LONGEST_WINDOW = 8
_MARGIN = 10  # characters on each side of the window that the sieve compares
_MOST_TERMS, _MOST_WINDOWS = 4, 24
# Costs are in matches in the sample. A space makes the scan stop at each slash command.
_COST_OF_MANY_NEEDLES, _COST_OF_A_PASS, _COST_OF_A_SPACE = 2, 1, 0.2
_COMMON_HEADS, _COST_OF_COMMON_HEADS = 50, 0.6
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
    def spelled(self) -> bytes:
        return as_json(self.text).encode()

    @property
    def rarity(self) -> float:
        """A guess, in bits, which counts where the sample has too few matches to tell."""
        return sum(3.5 + _RANK.get(char, 6) / 5 if char.isascii() else 12 for char in self.text)

    def cost(self, matches: int, heads: int) -> float:
        unseen = 2 ** min(0, _ONCE_IN_A_SAMPLE - self.rarity)
        filtering = _COST_OF_COMMON_HEADS * min(1, heads / _COMMON_HEADS)
        # At the term's end, no following byte can rule a match out.
        sifting = (matches + unseen) * (2 if self.span.stop == len(self.term) else 1)
        return sifting + filtering + _COST_OF_A_SPACE * (" " in self.text)


class _Choice(NamedTuple):
    cost: float
    window: _Window
    needles: Needles
    heads: int  # in the sample

    def scanner(self) -> Scanner:
        in_json, in_text = (PieceSieve(self.window.piece, is_json) for is_json in (True, False))
        # The short needle stands in for one that looks for a colour code, so their number stays.
        short = self.window.spelled[:1].upper() + b"\\u"
        needles = self.needles.in_json + [short] * (self.heads < _COMMON_HEADS)
        return Scanner(
            Finder(needles, in_json, self.needles.followers),
            Finder(self.needles.in_text, in_text),
            in_json.reach,
        )


def _windows(term: str, letters: int) -> Iterator[_Window]:
    """The longest stretches with at most so many letters, and no space at either end."""
    shape = "".join(char if is_dependable(char) else "\n" for char in term)
    for run in re.finditer(r"[^\n ](?:[^\n]*[^\n ])?", shape):
        covered = run.start()
        for start in (at for at in range(*run.span()) if term[at] != " "):
            text = term[start : min(run.end(), start + _LONGEST_WINDOW)]
            while sum(char.isalpha() or not char.isascii() for char in text) > letters:
                text = text[:-1]
            if (stop := start + len(text.rstrip())) > covered:
                piece = term[max(run.start(), start - _MARGIN) : min(run.end(), stop + _MARGIN)]
                yield _Window(term, range(start, covered := stop), piece.strip())


def _cheapest(term: str, sample: bytes, letters: int = _LETTERS) -> _Choice | None:
    """With fewer letters only where each window has too many spellings."""
    windows = sorted(_windows(term, letters), key=lambda window: -window.rarity)[:_MOST_WINDOWS]
    sought = list({window.spelled[:length] for window in windows for length in (HEAD, None)})
    found = BytesAhoCorasick(sought).find_matches_as_indexes(sample, overlapping=True)
    counts = Counter([sought[number] for number, _, _ in found])
    costs = [w.cost(counts[w.spelled], counts[w.spelled[:HEAD]]) for w in windows]
    best = None
    for cost, window in sorted(zip(costs, windows, strict=True), key=itemgetter(0)):
        if best and best.cost <= cost:
            break
        needles = needles_for(term, window.span)
        apart = sum(map(needs_own_pass, needles.in_json))
        together = len(needles.in_json) - apart
        cost += _COST_OF_MANY_NEEDLES * (together > FEW_NEEDLES) + _COST_OF_A_PASS * (apart > 0)
        if (together <= MOST_NEEDLES or letters == 1) and (not best or cost < best.cost):
            best = _Choice(cost, window, needles, counts[window.spelled[:HEAD]])
    return best or (_cheapest(term, sample, letters - 1) if windows else None)


def scanners_for(terms: Sequence[str], files: Sequence[Target]) -> list[Scanner]:
    """For the rarest terms, the rarest first. With none, every record has to be decoded."""
    sample = sample_of(files).lower() if terms else b""
    choices = filter(None, (_cheapest(term, sample) for term in dict.fromkeys(terms)))
    return [c.scanner() for c in sorted(choices, key=attrgetter("cost"))[:_MOST_TERMS]]
