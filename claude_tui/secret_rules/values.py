"""Reads the value that starts at a position: where it ends depends on what surrounds it."""

import re
from typing import NamedTuple

from claude_tui.secret_rules.names import Strength
from claude_tui.secret_rules.patterns import compiled
from claude_tui.secret_rules.randomness import JUDGED
from claude_tui.secret_rules.rule import line_before
from claude_tui.secret_rules.secret import Secret
from claude_tui.secret_rules.verdict import APP_PASSWORD, Setting, is_secret


class Value(NamedTuple):
    start: int
    end: int
    is_quoted: bool = False


_SLACK = 8  # so near the limit, a value may only seem to end

_OPENING_QUOTE = r"""(?: [bfr]{1,2} | [uNE@$] )? (?P<quote> \"\"\" | ''' | \\{0,3}["'`] | [“‘] )"""
_CLOSING_QUOTES = {"“": "”", "‘": "’"}
# What follows a closing quote. A quote before anything else is a character of the value.
_AFTER_QUOTE_IN_CODE = r"""
      [,;.:!?)\]}>/*|"'`]{0,20} (?: \s | \\[nr] | \Z )    # punctuation, then a space
    | [)\]}]{0,20}
      (?: [,;] \\{0,7}["'{\[]                             # ,"next"
        | [,;&.] \w{2,}[=:(]                              # ,next=   .trim(
        | \\{0,7}"[,}]                                    # the end of an outer string
        | /?><                                            # the next tag
        | \+[A-Za-z]{3} )                                 # +suffix
"""
_AFTER_QUOTE_IN_SHELL = r"[,;)]? (?: \s | \\[nr] | \Z ) | [;&]+[A-Za-z_]{3,}[ =]"
# The last quote of a line, if it opens a string.
_OPEN_STRING = r"""(?: ^ | [\s(\[{=:,] ) [bfr]? \\* (?P<quote>["'`]) [^"'`]* \Z"""
# &user=   ;Initial Catalog=
_NEXT_SETTING = r"(?: &(?:amp;)? | [;,] ) [A-Za-z_][A-Za-z_.-]{2,30} (?:[ ][A-Za-z]{2,20}){0,2} ="
# ?token=
_IN_QUERY = r"[?&][\w.\[\]-]+=\Z"
_END_IN_QUERY = r"""&[\w.\[\]-]+[=;] | &(?!\S) | ["'`<>)\]] [,;.)]{0,8} (?!\S)"""
# ;User Password=
_IN_CONNECTION_STRING = r";[ ]?[\w ]+=\Z"
_CLOSING_TAG = r"</[A-Za-z][\w:.-]*> | \]\]>"
_AFTER_A_STRING = r"[\s+,.;)\]}]"
_AT_LINE_END = r"(?= \r?\n | \Z )"
_SETTING_NAME = r"(?:^|\s) [\w.-]+ [ ]* [=:] [ ]* \Z"
# A value of ordinary characters, and the punctuation of the sentence or the code around it.
_BEFORE_PUNCTUATION = r"""([\w+/=~%!@$#-]+ (?:[.:|][\w+/=-]+)*) [.,;:?)\]}>"'`*\\，。]+"""


def secret_at(
    text: str, position: int, kind: str, strength: Strength, is_literal: bool = False
) -> Secret | None:
    """The value at a position, if it is a secret. `is_literal` says that it cannot be code."""
    # Hostile text may have no end to its values, so only a secret is followed beyond its head.
    value = _read_value(text, position, position + JUDGED, is_literal)
    is_argument = text.startswith((",", ")"), value.end)  # connect(PASSWORD=generated, …)
    if is_literal and not is_argument:
        setting = Setting.LITERAL
    elif value.is_quoted:
        setting = Setting.QUOTED
    else:
        setting = Setting.BARE
    if not is_secret(text[value.start : value.end], strength, setting):
        return None
    if value.end >= position + JUDGED - _SLACK:
        value = _long_value(text, position, is_literal)
    return Secret(kind, value.start, value.end, text[value.start : value.end])


def _long_value(text: str, position: int, is_literal: bool) -> Value:
    """Reads twice as far each time, so that the cost follows the length of the value."""
    length = 2 * JUDGED
    while True:
        value = _read_value(text, position, position + length, is_literal)
        if value.end < position + length // 2:
            return value
        length *= 2


def _read_value(text: str, start: int, limit: int, is_literal: bool) -> Value:
    lead = line_before(text, start)
    enclosing = _enclosing_quote(lead)
    opening = compiled(_OPENING_QUOTE).match(text, start)
    if opening and (quoted := _quoted_value(opening, limit, enclosing, is_literal)):
        return quoted
    if words := compiled(APP_PASSWORD + _AT_LINE_END).match(text, start):
        return Value(start, words.end())
    end = _first_match(_ends_of_bare_value(lead, enclosing), text, start, limit)
    if opening and end == limit:
        return Value(opening.end(), end, is_quoted=True)  # its closing quote lies further on
    fills_line = not enclosing and compiled(_AT_LINE_END).match(text, end)
    if fills_line and compiled(_SETTING_NAME).search(lead[-60:]):
        return Value(start, end)
    return _without_punctuation(text, start, end)


def _quoted_value(
    opening: re.Match[str], limit: int, enclosing: str, is_literal: bool
) -> Value | None:
    """None if the quote is never closed, and so is the first character of a bare value."""
    text, quote, start = opening.string, opening["quote"], opening.end()
    if quote[-1] == enclosing and compiled(_AFTER_A_STRING).match(text, start):
        return Value(start, start)  # it ends a string, as in `"KEY=" + key`
    after = _AFTER_QUOTE_IN_SHELL if is_literal and not enclosing else _AFTER_QUOTE_IN_CODE
    end = _closing_quote(text, start, limit, quote, after)
    if end is None and not is_literal:
        end = _closing_quote(text, start, limit, quote, after="")
    return None if end is None else Value(start, end, is_quoted=True)


def _enclosing_quote(lead: str) -> str:
    """The quote of the string in which a value stands, as in `-e "TOKEN=value"`."""
    if "\\n" in lead:
        return '"'
    last_quote = max(map(lead.rfind, "\"'`"))
    if last_quote < 0:
        return ""
    string = compiled(_OPEN_STRING).search(lead, max(0, last_quote - 5))
    return string["quote"] if string else ""


def _closing_quote(text: str, start: int, limit: int, quote: str, after: str) -> int | None:
    closing = _CLOSING_QUOTES.get(quote, quote).replace("\\", r"\\")
    # An escaped quote closes nothing, unless the line ends with it.
    pattern = rf"(?<!\\) (?:\\\\)* {closing} (?={after}) | {closing} ,? (?=\r?\n|\Z) | \n"
    found = compiled(pattern).search(text, start, limit)
    if not found or found[0] == "\n":
        return None
    return text.rindex(_CLOSING_QUOTES.get(quote, quote), found.start(), found.end())


def _ends_of_bare_value(lead: str, enclosing: str) -> str:
    """A pattern for whatever ends an unquoted value after this text."""
    ends = [r"\s", _CLOSING_TAG]
    if enclosing:
        ends.append(rf"\\{{0,7}}{enclosing} (?={_AFTER_QUOTE_IN_CODE})")
    if enclosing in ('"', "'"):
        ends.append(r"\\[nr]")
    name = lead[-40:]
    if compiled(_IN_QUERY).search(name):
        ends.append(_END_IN_QUERY)
    elif compiled(_IN_CONNECTION_STRING).search(name):
        ends += [_NEXT_SETTING, r""";(?= [\s"'] | \Z )"""]
    elif enclosing or not name[-4:].isupper():
        ends.append(_NEXT_SETTING)
    return " | ".join(ends)


def _first_match(pattern: str, text: str, start: int, limit: int) -> int:
    found = compiled(pattern).search(text, start, limit)
    return found.start() if found else min(limit, len(text))


def _without_punctuation(text: str, start: int, end: int) -> Value:
    """Leaves out the full stop or bracket after a value, unless it has such symbols itself."""
    plain = compiled(_BEFORE_PUNCTUATION).fullmatch(text, start, end)
    return Value(start, plain.end(1) if plain else end)
