"""Finds the places in raw files that may hold a secret, so that only those are decoded."""

from claude_tui.search.finder import Finder
from claude_tui.search.scanner import Scanner
from claude_tui.secret_rules import ANCHORS, LONGEST_SECRET, may_be_secret


def candidate_scanner() -> Scanner:
    finder = Finder([anchor.encode() for anchor in ANCHORS], may_be_secret)
    return Scanner(finder, finder, LONGEST_SECRET, exact=True)
