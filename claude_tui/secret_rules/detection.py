"""Runs each rule wherever one of its anchors stands in a text."""

from collections.abc import Iterator
from functools import cache
from itertools import chain

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from claude_tui.secret_rules import assignments, commands, fields, vendors
from claude_tui.secret_rules.marks import ESCAPES, find_without
from claude_tui.secret_rules.patterns import compiled
from claude_tui.secret_rules.rule import Rule
from claude_tui.secret_rules.secret import Secret, without_overlaps

RULES = (*vendors.RULES, *fields.RULES, *commands.RULES, *assignments.RULES)
# None may start with another, as only one is reported at a position.
ANCHORS = tuple(dict.fromkeys(anchor for rule in RULES for anchor in rule.anchors))


def find_secrets(text: str) -> Iterator[Secret]:
    """Each secret in the text, in order and without overlaps."""
    found = _find_as_written(text)
    if "\\" in text or "\x1b" in text:
        found = chain(find_without(ESCAPES, _find_as_written, text), found)
    return without_overlaps(found)


@cache
def rules_at(anchor: str) -> list[Rule]:
    return [rule for rule in RULES if anchor in rule.anchors]


@cache
def _anchor_finder() -> AhoCorasick:
    return AhoCorasick(ANCHORS, MatchKind.LeftmostFirst, implementation=Implementation.DFA)


def _find_as_written(text: str) -> Iterator[Secret]:
    covered = range(0)
    for number, position, _ in _anchor_finder().find_matches_as_indexes(text):
        if position in covered:
            continue
        for rule in rules_at(ANCHORS[number]):
            if not compiled(rule.gate).match(text, position):
                continue
            for secret in rule.find(text, position):
                yield secret
                if secret.start >= covered.stop:
                    # A vendor's prefix at the very start still gets its turn, to name the kind.
                    covered = range(secret.start + 1, secret.end)
