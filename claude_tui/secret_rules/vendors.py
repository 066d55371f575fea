"""Finds secrets by their own shape: vendors' keys and private keys."""

from collections.abc import Iterator
from functools import partial

from claude_tui.secret_rules.patterns import compiled
from claude_tui.secret_rules.randomness import JUDGED, is_random
from claude_tui.secret_rules.rule import Rule
from claude_tui.secret_rules.secret import LONGEST_SECRET, PRIVATE_KEY, Secret
from claude_tui.secret_rules.stand_ins import has_placeholder_mark
from claude_tui.secret_rules.vendor_table import VENDORS, Vendor

_ESCAPE_AT_END = r"(?: \\[nrt] | %[0-9A-F]{2} ) \Z"  # as in `\nghp_…` and `%3Dghp_…`
_BASE64_AT_END = r"[A-Za-z0-9+/_-]{24}\Z"

_KEY_HEAD = r"-----BEGIN[A-Z0-9 ]{0,20}[ ]PRIVATE[ ]KEY(?:[ ]BLOCK)?-----"
_BODY_UP_TO_END_LINE = r"(?s: (?!-----). ){40,13000} (?=-----END)"
# Without its last line, a key ends with its last run of base64.
_BODY_CUT_SHORT = r"(?: (?s: (?!-----). ){0,120}? [A-Za-z0-9+/=]{40,} ){1,200}"
# The same key is quoted with line numbers, diff signs and escaped line breaks.
_BASE64_LINE = r"(?: \\n | \+(?=.{64}) )? ([A-Za-z0-9+/=]{40,})"


def _stands_alone(text: str, start: int) -> bool:
    """Whether a prefix at this position begins a word, and lies outside base64."""
    lead = text[max(0, start - 24) : start]
    if not lead or compiled(_ESCAPE_AT_END).search(lead):
        return True
    if lead[-1].isascii() and lead[-1].isalnum():
        return False
    return not (compiled(_BASE64_AT_END).match(lead) and is_random(lead))


def _find_vendor_key(vendor: Vendor, text: str, start: int) -> Iterator[Secret]:
    pattern = compiled(vendor.pattern)
    # A look-alike may be megabytes long, so only a key is followed to its end.
    head = pattern.match(text, start, start + _reach(vendor))
    if not head or not _stands_alone(text, start):
        return
    value = head[0][:JUDGED]
    if not has_placeholder_mark(value) and is_random(value):
        whole = pattern.match(text, start) or head
        yield Secret(vendor.kind, start, whole.end(), whole[0])


def _reach(vendor: Vendor) -> int:
    """A web token shows its shape only at its last part. Others do in their first characters."""
    return LONGEST_SECRET if vendor.kind == "JSON Web Token" else JUDGED


def _find_private_key(text: str, start: int) -> Iterator[Secret]:
    head = compiled(_KEY_HEAD).match(text, start)
    if not head:
        return
    body = compiled(f"{_BODY_UP_TO_END_LINE} | {_BODY_CUT_SHORT}").match(text, head.end())
    if body and compiled(_BASE64_LINE).search(body[0][:400]):
        lines = compiled(_BASE64_LINE).findall(body[0])
        yield Secret(PRIVATE_KEY, body.start(), body.end(), "".join(lines))


def _rule_for(vendor: Vendor) -> Rule:
    return Rule(
        anchors=tuple(vendor.anchors.split()),
        find=partial(_find_vendor_key, vendor),
        gate=r"[A-Za-z0-9+/=_.-]{20}",
        reach=_reach(vendor),
    )


RULES = (
    *map(_rule_for, VENDORS),
    Rule(("-----BEGIN",), _find_private_key, gate=_KEY_HEAD, reach=LONGEST_SECRET),
)
