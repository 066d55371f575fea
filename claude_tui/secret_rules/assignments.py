"""Finds values that a telling name gives away, in settings, code, headers, flags and prose."""

import re
import string
from collections.abc import Iterator
from functools import lru_cache

from claude_tui.secret_rules.links import LINKS, NO_LINK, Link
from claude_tui.secret_rules.names import Strength, strength_of
from claude_tui.secret_rules.patterns import NEXT_LINE, compiled
from claude_tui.secret_rules.rule import LEAD, Rule, line_before
from claude_tui.secret_rules.secret import ASSIGNED, Secret
from claude_tui.secret_rules.tables import find_in_column, find_in_insert
from claude_tui.secret_rules.values import secret_at

# Some lack their first letter, so that one serves for both `token` and `Token`.
_ANCHORS = """
    pass Pass PASS pwd Pwd PWD _pw _PW psk PSK key Key KEY oken OKEN ecret ECRET auth Auth AUTH
    redential CRED creds earer ookie OOKIE SESSI _salt SALT _PAT pw: pw=
"""
# The anchor ends a word, which it does not in `author`, `PASSED` or `input_tokens`.
_END_OF_WORD = r"""
    (?:[ ]-)?
    (?: (?i: pass(?:words?|wort|wd|phrase|code)? | _?pwd? | psk | keys? | ecrets? | earer | ookie
           | auth(?:orization)? | c?redentials? | creds | sessi(?:on)?i?d | _?salt )
      | oken | OKENS? | _PAT(?![A-Z]) )
    (?![a-z]|ED)
"""
_GATE = rf"{_END_OF_WORD} [A-Za-z0-9_-]{{0,40}} (?![A-Za-z0-9_-]) (?!{NO_LINK})"
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-."
_REST_OF_NAME = r"[ ]?[A-Za-z0-9_-]+"
_VALUE_THEN_NAME = rf"""
    (?: -[ ] | \{{\s* ) "?value"?:[ ]? (?P<value>\S+) (?: [ ] | {NEXT_LINE} ) "?name"?:[ ]?"? \Z
"""
# as the admin password
_ROLE = r"""
    [ ](?:as|is)[ ](?:the|my)[ ]
    (?P<word_before> \w{1,20}[ ] )?
    (?P<name> \w{0,30} (?i: password | passphrase | key | token | secret ) )\b
"""


def _find_named_values(text: str, anchor: int) -> Iterator[Secret]:
    rest = compiled(_REST_OF_NAME).match(text, anchor)
    if not rest:
        return
    before, name = _split_off_name(line_before(text, anchor) + rest[0])
    strength = strength_of(name, _last_word(before))
    if not strength:
        return
    if before.endswith((":", "//")) and compiled(r":\S").match(text, rest.end()):
        return  # a part of an address, as in `arn:aws:…:secret:name`
    secret = _value_after(text, rest.end(), before, name, strength)
    if secret is None:
        secret = _value_field_before(text, rest.end() - len(name), strength)
    if secret:
        yield secret
    yield from find_in_column(text, rest.end(), strength)
    yield from find_in_insert(text, rest.end(), strength)


def _split_off_name(line: str) -> tuple[str, str]:
    """`export DB_PASS` gives `export ` and `DB_PASS`."""
    start = len(line.rstrip(_NAME_CHARACTERS))
    if line.startswith(("\\n", "\\t"), start - 1):
        start += 1  # the letter belongs to an escape
    return line[:start], line[start:]


def _last_word(before: str) -> str:
    if not before.endswith(" "):
        return ""
    return before[:-1].rpartition(" ")[2].lstrip("*(\"'")


@lru_cache(maxsize=1024)
def _links_for(name: str) -> list[tuple[Link, re.Pattern[str]]]:
    links = [link for link in LINKS if compiled(link.name).search(name)]
    return [(link, compiled(link.pattern)) for link in links]


def _value_after(
    text: str, name_end: int, before: str, name: str, strength: Strength
) -> Secret | None:
    kind = "bearer token" if name.lower() == "bearer" else ASSIGNED
    if name.lower() == "pass" and compiled(r"[ \t](?![ \t]*[=:])").match(text, name_end):
        strength = Strength.KEY  # more often the verb
    for link, pattern in _links_for(name):
        linked = pattern.match(text, name_end)
        if not linked:
            continue
        if link.before and not compiled(rf"(?:{link.before})\Z").search(before):
            continue
        secret = secret_at(text, linked.end(), kind, link.strength or strength, link.is_literal)
        if secret or link.is_literal:
            return secret
    return None


def _value_field_before(text: str, name_start: int, strength: Strength) -> Secret | None:
    """As in `{"value": "…", "name": "API_TOKEN"}`."""
    lead_start = max(0, name_start - LEAD)
    if "value" not in text[lead_start:name_start]:
        return None
    field = compiled(_VALUE_THEN_NAME).search(text, lead_start, name_start)
    return secret_at(text, field.start("value"), ASSIGNED, strength) if field else None


def _find_value_before_name(text: str, anchor: int) -> Iterator[Secret]:
    """As in "use `value` as the API key"."""
    role = compiled(_ROLE).match(text, anchor)
    if not role:
        return
    strength = strength_of(role["name"], _last_word(role["word_before"] or ""))
    value = line_before(text, anchor).rpartition(" ")[2]
    if strength and (secret := secret_at(text, anchor - len(value), ASSIGNED, strength)):
        yield secret


RULES = (
    # The option `-p` is an anchor of other rules, and would hide the `pass` in `-password`.
    Rule((*_ANCHORS.split(), "pw ", " -p"), _find_named_values, gate=_GATE),
    Rule((" as the ", " as my ", " is the ", " is my "), _find_value_before_name, gate=_ROLE),
)
