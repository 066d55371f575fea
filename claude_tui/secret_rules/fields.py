"""Finds secrets that have a fixed place in a URL, a header or a line of a tool's file."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from claude_tui.secret_rules.names import Strength
from claude_tui.secret_rules.patterns import QUOTE, compiled
from claude_tui.secret_rules.randomness import JUDGED
from claude_tui.secret_rules.rule import Rule, line_before
from claude_tui.secret_rules.secret import Secret
from claude_tui.secret_rules.verdict import Setting, is_secret


class Field(NamedTuple):
    kind: str
    anchors: str  # separated by spaces
    pattern: str  # matched at the anchor
    before: str = ""  # matched at the end of what precedes it. One of the two has the group `value`
    strength: Strength = Strength.KEY
    gate: str = ""


_LONGEST_FIELD = 2048
# db.shop.io:5432, up to the path or the end of the URL
_HOST = r"""[\w.\[-][\w.:\]-]* (?= [/?\s"'`,;)<\\] | \Z )"""
# An @ before the path, or a colon that starts no port.
_HAS_USER = r"://(?: [^\s/]{1,400}@ | [^\s/:]{0,64}:(?!\d+[/\s\\]) )"
_TOKEN = r"(?P<value>[\w-]{20,})"
_BASE64_40 = r"(?P<value>[A-Za-z0-9+/]{40}) (?![A-Za-z0-9+/])"

_FIELDS = (
    # postgres://user:password@host
    Field(
        "password in a URL",
        "://",
        rf"""://[^\s:/"'\\]{{0,64}} : (?!\d+[/?,]) (?P<value>[^\s"]{{3,256}}?) @ {_HOST}""",
        strength=Strength.PASSWORD,
        gate=_HAS_USER,
    ),
    # https://token@host
    Field("token in a URL", "://", rf"://{_TOKEN} (?::|:x-oauth-basic)? @", gate=_HAS_USER),
    # user:password@tcp(host)/db
    Field(
        "password in a URL",
        "@tcp(",
        "",
        before=r"""(?<![^\s"'`=(]) \w+ : (?P<value>\S{1,64})""",
        strength=Strength.PASSWORD,
    ),
    # sqlplus user/password@host   jdbc:oracle:thin:user/password@host
    Field(
        "password in a URL",
        "sqlplus :thin:",
        rf"(?:sqlplus[ ]|:thin:) \w+ / (?P<value>\S{{3,64}}?) @ /*{_HOST}",
        strength=Strength.PASSWORD,
    ),
    # ?sig=value   &X-Amz-Signature=value
    Field(
        "signature in a URL",
        "sig= Signature=",
        r"\w+= (?P<value>[\w%+/=~-]{20,})",
        before=r"[?&;,][ ]? (?:X-\w+-)?",
    ),
    Field("token in a URL", "?code=", r"\?code= (?P<value>[\w%/=-]{20,})"),
    Field("Slack webhook", "hooks.slack", r"hooks\.slack\.com/[a-z]+/ (?P<value>[\w/]{30,})"),
    Field("Discord webhook", "webhooks/", rf"webhooks/\d{{10,}}/ {_TOKEN}"),
    Field("Teams webhook", "IncomingWebhook/", r"\w+/ (?P<value>[\w/-]{32,})"),
    # 123456789:AA…
    Field("Telegram bot token", ":AA", r": (?P<value>AA[\w-]{30,})", before=r"\d{8}"),
    # The second column of the file that AWS hands out.
    Field("AWS secret key", "AKIA ASIA", rf"""\w{{20}} [\s,:;|"']{{1,6}} {_BASE64_40}"""),
    # host:5432:database:user:password
    Field(
        "password in a file",
        "432: 433: :*:",
        r"(?: \d+: | :\*: ) [\w*-]+ : [\w*.@-]+ : (?P<value>\S+?) (?= \s | \\n | \Z )",
        before=r"""(?<![^\s"'→]) (?!arn) [\w.*-]+ (?::[56])?""",
        strength=Strength.PASSWORD,
    ),
    # user:$apr1$salt$hash, from htpasswd or shadow
    Field(
        "password hash",
        ":$2 :$6$ :$y$ $apr1$ {SHA}",
        r":? (?P<value> (?:\$\w{1,4}\$|\{SHA\}) [\w./$+=]{24,} )",
    ),
)

# Cookie: name=   "Cookie", "name=   --cookie name=
_COOKIE_HEADER = rf"ookies? (?: {QUOTE}? \]? [ ]?[:=,][ ]? | [ ] ) {QUOTE}? (?=[\w.-]{{1,80}}=)"
_COOKIE = r"""[ ]? [\w.-]{1,80} = "? (?P<value>[^\s;,"'`\\]{0,4096}) "? ;?"""
_LONGEST_COOKIE_HEADER = 8192
_MOST_COOKIES = 30


def _find_field(field: Field, text: str, anchor: int) -> Iterator[Secret]:
    match = compiled(field.pattern).match(text, anchor, anchor + _LONGEST_FIELD)
    if not match:
        return
    lead = line_before(text, anchor)
    before = compiled(rf"{field.before}\Z").search(lead)
    if not before:
        return
    if "value" in match.groupdict():
        start, end = match.span("value")
    else:
        start, end = anchor - len(before["value"]), anchor
    if is_secret(text[start:end][:JUDGED], field.strength, Setting.LITERAL):
        yield Secret(field.kind, start, end, text[start:end])


def _find_cookies(text: str, anchor: int) -> Iterator[Secret]:
    """Each cookie of a header that is random enough to stand for a session."""
    header = compiled(rf"{_COOKIE_HEADER} | [ ]-b[ ]{QUOTE}?").match(text, anchor)
    if not header:
        return
    position = header.end()
    for _ in range(_MOST_COOKIES):
        cookie = compiled(_COOKIE).match(text, position)
        if not cookie:
            return
        if is_secret(cookie["value"][:JUDGED], Strength.KEY, Setting.QUOTED):
            yield Secret("cookie", cookie.start("value"), cookie.end("value"), cookie["value"])
        if not cookie[0].endswith(";"):
            return
        position = cookie.end()


def _rule_for(field: Field) -> Rule:
    return Rule(tuple(field.anchors.split()), partial(_find_field, field), gate=field.gate)


RULES = (
    *map(_rule_for, _FIELDS),
    Rule(("ookie", " -b "), _find_cookies, reach=_LONGEST_COOKIE_HEADER),
)
