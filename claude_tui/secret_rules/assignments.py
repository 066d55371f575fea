"""Finds values that a telling name gives away, in settings, code, headers, flags and prose."""

import string
from collections.abc import Iterator
from typing import NamedTuple

from claude_tui.secret_rules.names import strength_of
from claude_tui.secret_rules.patterns import NEXT_LINE, QUOTE, SPACES, compiled
from claude_tui.secret_rules.rule import Rule, line_before
from claude_tui.secret_rules.secret import ASSIGNED, Secret
from claude_tui.secret_rules.values import secret_at


class Link(NamedTuple):
    """One way to get from the end of a name to its value."""

    pattern: str
    name: str = ""  # a pattern that the name must hold
    is_literal: bool = False  # whether the value cannot be code or prose


_CLOSE = rf"{QUOTE}? \]? \*{{0,2}}"  # the end of "name", env["name"] or **name**
_TYPE = r"(?: :[ ]?[&\w.\[\]<>?' |]{3,24}? | [ ](?:string|\[\]byte) | \[\d*\] )"
_OPERATOR = r"(?: => | [:?+=!]?==? | <- | :-(?=\w) | :(?!:) | ： )"
_WRAPPER = rf"(?: (?:new[ ])? (?:\[\]byte|String|String::from|Secret\w*|Some) \( (?={QUOTE}) )"
_ASSIGN = rf"{_CLOSE} {SPACES} {_OPERATOR} (?:\*\*(?=[ ]))? {SPACES}"
_VALUE_FIELD = rf"{QUOTE}? (?i: (?:parameter)?value | default ) {QUOTE}? {SPACES} [:=] {SPACES}"
_SPACE_OR_LINE = rf"{SPACES} (?:{NEXT_LINE})?"
_WHOSE = r"(?: [ ](?:for|of|to|on|in|I|we|you) (?:[ ][^\s:]{1,40}){1,5}? )"
_VERB = r"[ ](?: is | was | to | as | will[ ]be | should[ ]be ) (?:[ ](?:now|still|set[ ]to))?"
_ENV_NAME = r"^[A-Z0-9_]+$"

_LINKS = (
    # DB_PASSWORD=value   --password=value   db.password=value
    Link(r"=(?![=>])", name=rf"{_ENV_NAME} | ^-", is_literal=True),
    # Authorization: Basic value
    Link(rf"(?:{_ASSIGN} | {QUOTE},[ ]) {QUOTE}? [A-Za-z][\w-]{{2,15}}[ ]", name="(?i:auth)"),
    # auth=("user", "value")   SetBasicAuth("user", "value")
    Link(rf"(?:{_ASSIGN})? [(\[] [^,()\n]{{1,60}} ,[ ]? (?={QUOTE})", name="(?i:auth|credential)"),
    # password: str = "value"
    Link(rf"{_TYPE} [ ]?=[ ]? {_WRAPPER}? (?=b?{QUOTE})"),
    # password: value   "password": "value"   token := []byte("value")   keys: ["value"]
    Link(rf"{_ASSIGN} (?: {_WRAPPER} | \[(?={QUOTE}) )?"),
    # password: |   with the value on the next line
    Link(rf"{_ASSIGN} (?:[|>(\\\[]-?)? {NEXT_LINE} (?:-[ ])? (?=\S+(?:\r?\n|\Z) | \S{{100}})"),
    # name: DB_PASSWORD, value: value   key="ApiKey" value="value"   variable "token" { default =
    Link(rf"""
        {QUOTE}? [ ]?[,:{{]? {_SPACE_OR_LINE}
        (?: (?:type|description|sensitive) [^\n]{{1,80}}? (?:[ ]|{NEXT_LINE}) ){{0,2}}
        {_VALUE_FIELD}
    """),
    # <key>Password</key> <string>value</string>   <setting name="Token"> <value>value</value>
    Link(rf"(?: </\w+> | {QUOTE}[^<>\n]{{0,60}}> ) {_SPACE_OR_LINE} <(?i:value|string)>"),
    # <password>value</password>   <entry key="token">value</entry>
    Link(rf"{QUOTE}? (?:[ ][\w:]+={QUOTE}[^<>\n]{{0,60}})? > {_SPACE_OR_LINE} (?:<!\[CDATA\[)?"),
    # getenv("API_KEY", "value")   setPassword("value")   env.TOKEN || "value"
    Link(rf"""
        (?: {QUOTE}, {_SPACE_OR_LINE} | \( | {QUOTE}?[)\]]? [ ](?:\|\||\?\?|\?:|or)[ ] )
        (?={QUOTE})
    """),
    # | API_KEY | value |   API_KEY,value
    Link(rf"{_CLOSE} (?: {SPACES} [|│] {SPACES} | ,(?=\S+(?:\r?\n|\Z)) )"),
    # gh secret set TOKEN --body value
    Link(rf"{QUOTE}? (?:[ ]--[\w-]+[ ]\S+){{0,2}} [ ](?:--body|-b|--value|--secret-string)[ =]"),
    # the password for staging is value
    Link(rf"{_CLOSE} (?: {_WHOSE}? {_VERB} :? | {_WHOSE} : | [ ]\([^()\n]{{1,30}}\): | [ ][-–—→] )[ ]"),
    # --token value   requirepass value   WITH PASSWORD 'value'   use the token value
    Link(rf"{_CLOSE} [ \t]{{1,60}}"),
    # a flag and its value as items of a list
    Link(rf"{NEXT_LINE} (?: -[ ] | \w+:[ ] )?", name="^--"),
)  # fmt: skip

_ANCHORS = """
    pass Pass PASS pwd Pwd PWD _pw _PW psk PSK key Key KEY oken OKEN ecret ECRET auth Auth AUTH
    redential CRED creds earer ookie OOKIE SESSI _salt SALT
"""
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-."
_REST_OF_NAME = r"[A-Za-z0-9_-]{3,48} (?![A-Za-z0-9_-])"
# The anchor ends a word, which it does not in `author`, `keyboard` or `input_tokens`.
_GATE = r"""
    (?: (?i: pass(?:words?|wd|phrase|code)? | pwd | _pw | psk | keys? | ecrets? | earer | ookie
           | auth(?:orization)? | c?redentials? | creds | sessi(?:on)?d | _?salt )
      | oken | OKENS? ) (?![a-z])
    [A-Za-z0-9_-]{0,40} [^A-Za-z0-9_./;{}-]
"""


def _find_named_value(text: str, anchor: int) -> Iterator[Secret]:
    rest = compiled(_REST_OF_NAME).match(text, anchor)
    if not rest:
        return
    name, word_before = _name_and_word_before(line_before(text, anchor), rest[0])
    strength = strength_of(name, word_before)
    if not strength:
        return
    kind = "bearer token" if name.lower() == "bearer" else ASSIGNED
    for link in _LINKS:
        linked = compiled(link.pattern).match(text, rest.end())
        if not linked or not compiled(link.name).search(name):
            continue
        if secret := secret_at(text, linked.end(), kind, strength, link.is_literal):
            yield secret
            return
        if link.is_literal:
            return


def _name_and_word_before(lead: str, rest: str) -> tuple[str, str]:
    """`my API ` and `key` give `key` and `API`."""
    before = lead.rstrip(_NAME_CHARACTERS)
    head = lead[len(before) :]
    if before.endswith("\\") and head.startswith(("n", "t")):
        head = head[1:]  # an escaped line break or tab
    word_before = before[:-1].rpartition(" ")[2] if before.endswith(" ") else ""
    return head + rest, word_before.lstrip("*(\"'")


RULES = (Rule(tuple(_ANCHORS.split()), _find_named_value, gate=_GATE),)
