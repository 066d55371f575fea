"""Reads the value that starts at a position: where it ends depends on what surrounds it."""

from typing import NamedTuple

from claude_tui.secret_rules.names import Strength
from claude_tui.secret_rules.patterns import compiled
from claude_tui.secret_rules.randomness import JUDGED
from claude_tui.secret_rules.rule import line_before
from claude_tui.secret_rules.secret import Secret
from claude_tui.secret_rules.verdict import Setting, is_secret


class Value(NamedTuple):
    start: int
    end: int
    is_quoted: bool = False


_OPENING_QUOTE = r"""(?: [bfr]{1,2} | [uNE@$] )? (?P<quote> \"\"\" | ''' | \\{0,3}["'`] | [“‘] )"""
_CLOSING_QUOTES = {"“": "”", "‘": "’"}
# What follows a closing quote. A quote before anything else is a character of the value.
_AFTER_QUOTE_IN_CODE = r"""
      [,;.:!?)\]}>/*|"'`]* (?: \s | \\[nr] | \Z )
    | [)\]}]* (?: [,;] \\*["'{\[] | [,;&.]\w{2,}[=:(] | \\*"[,}] | /?>< | \+[A-Za-z]{3} )
"""
_AFTER_QUOTE_IN_SHELL = r"[,;)]? (?: \s | \\[nr] | \Z ) | [;&]+[A-Za-z_]{3,}[ =]"
# The last quote of a line, if it opens a string.
_OPEN_STRING = r"""(?: ^ | [\s(\[{=:,] ) [bfr]? \\* (?P<quote>["'`]) [^"'`]* \Z"""
_NEXT_SETTING = r"(?: &(?:amp;)? | [;,] ) [A-Za-z_][A-Za-z_.-]{2,30} (?:[ ][A-Za-z]{2,20}){0,2} ="
_IN_QUERY = r"[?&][\w.\[\]-]+=\Z"
_END_IN_QUERY = r"""&[\w.\[\]-]+[=;] | &(?!\S) | ["'`<>)\]] [,;.)]* (?!\S)"""
_IN_CONNECTION_STRING = r";[ ]?[\w ]+=\Z"
_CLOSING_TAG = r"</[A-Za-z][\w:.-]*> | \]\]>"
_APP_PASSWORD = r"[a-z]{4} (?: [ ][a-z]{4} ){3} (?= \r?\n | \Z )"
_BEFORE_PUNCTUATION = r"""([\w+/=~%!@$#-]+ (?:[.:|][\w+/=-]+)*) [.,;:?)\]}>"'`*\\，。]+"""


def secret_at(
    text: str, position: int, kind: str, strength: Strength, is_literal: bool = False
) -> Secret | None:
    """The value at a position, if it is a secret. `is_literal` says that it cannot be code."""
    # Hostile text may have no end to its values, so only a secret is followed beyond its head.
    value = read_value(text, position, position + JUDGED, is_literal)
    if is_literal:
        setting = Setting.LITERAL
    elif value.is_quoted:
        setting = Setting.QUOTED
    else:
        setting = Setting.BARE
    if not is_secret(text[value.start : value.end], strength, setting):
        return None
    if value.end >= position + JUDGED - 4:
        value = _long_value(text, position, is_literal)
    return Secret(kind, value.start, value.end, text[value.start : value.end])


def _long_value(text: str, position: int, is_literal: bool) -> Value:
    """Reads twice as far each time, so that the cost follows the length of the value."""
    length = 2 * JUDGED
    while True:
        value = read_value(text, position, position + length, is_literal)
        if value.end < position + length // 2:
            return value
        length *= 2


def read_value(text: str, start: int, limit: int, is_literal: bool) -> Value:
    lead = line_before(text, start)
    enclosing = _enclosing_quote(lead)
    if opening := compiled(_OPENING_QUOTE).match(text, start):
        quote, inside = opening["quote"], opening.end()
        if quote[-1] == enclosing and compiled(r"[\s+,.;)\]}]").match(text, inside):
            return Value(start, start)  # the end of a string, as in `"KEY=" + key`
        after = _AFTER_QUOTE_IN_SHELL if is_literal and not enclosing else _AFTER_QUOTE_IN_CODE
        end = _closing_quote(text, inside, limit, quote, after)
        if end is None and not is_literal:
            end = _closing_quote(text, inside, limit, quote, after="")
        if end is not None and (end > inside or not is_literal):
            return Value(inside, end, is_quoted=True)
    if words := compiled(_APP_PASSWORD).match(text, start):
        return Value(start, words.end())
    end = _first_match(_ends_of_bare_value(lead, enclosing), text, start, limit)
    if opening and end == limit:
        return Value(opening.end(), end, is_quoted=True)  # its closing quote lies further on
    is_whole_line = not enclosing and text[end : end + 1] in ("", "\r", "\n")
    if is_whole_line and compiled(r"(?:^|\s)[\w.-]+ [ ]* [=:] [ ]* \Z").search(lead[-60:]):
        return Value(start, end)
    return _without_punctuation(text, start, end)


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
        ends.append(rf"\\*{enclosing} (?={_AFTER_QUOTE_IN_CODE})")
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
