"""Decides whether the value after a telling name is a secret."""

from enum import Enum, auto
from functools import lru_cache

from claude_tui.secret_rules.names import Strength
from claude_tui.secret_rules.patterns import compiled
from claude_tui.secret_rules.randomness import is_random, share_in_words
from claude_tui.secret_rules.stand_ins import has_stock_word, is_code, is_placeholder, is_test_value


class Setting(Enum):
    """How sure it is that a value is meant as it stands."""

    LITERAL = auto()  # DB_PASSWORD=value, a URL, a command's option: even a word counts
    QUOTED = auto()  # password = "value": it may be a label or a test value
    BARE = auto()  # password: value: it may be code or prose


_SHORTEST = 5
_SHORTEST_RANDOM = {Strength.PASSWORD: 6, Strength.KEY: 10, Strength.VAGUE: 16}

_CAPITAL_AND_DIGITS = r"(?!Test) [A-Z][a-z][A-Za-z]{4,} \d{2,}"  # MyDogRex2019, as policies demand
_WORDS_AND_DIGITS = r"[^\W\d_]{3,} [-_.]? \d{1,8} (?:[^\W\d_]{3,})?"  # hunter2
_DIGIT_FOR_LETTER = r"(?!\d) [\w-]* [A-Za-z][013457]{1,2}[a-z] [\w-]*"  # passw0rd
# Winter2031!   P@ssword   #winter2031
_WORDS_AND_SYMBOLS = r"[!@\#]? \w[\w.-]* [!@\#$%^&*?+~] [\w.!@\#$%^&*?+~-]* | [!\#]\w+\d"
_WORDS_RUN_TOGETHER = r"(?!.*(?:pass|test|token)) [a-z]{16,}"  # bluehorsebattery
_PASSPHRASE = r"[A-Za-z][a-z]+\d? (?: [ -] [A-Za-z][a-z]+\d? ){2,9}"  # blue-horse-battery
APP_PASSWORD = r"[a-z]{4} (?: [ ][a-z]{4} ){3}"  # as Google hands them out
# The code that even `NAME=` may be followed by.
_PLAIN_CODE = r"""
      [\w.]+ [(\[] .*                  # getenv("NAME")
    | [a-z_]+ (?:\.\w+)+ [,;)]?        # settings.name
    | [A-Z]+ (?:_[A-Z]+)+ [,;)]?       # OTHER_NAME
    | [a-z_]+ [,)]                     # argument,
"""
_LABELLED_HASH = r"[A-Za-z]{3,}[\w.:/-]*[_:/-] [0-9a-f]{16,} .*"  # build-linux-3f9c…


@lru_cache(maxsize=4096)
def is_secret(value: str, strength: Strength, setting: Setting) -> bool:
    if len(value) < _SHORTEST or is_placeholder(value):
        return False
    if strength is Strength.PASSWORD and compiled(_CAPITAL_AND_DIGITS).fullmatch(value):
        return True
    if is_test_value(value):
        return False
    if " " in value:
        return strength is Strength.PASSWORD and _is_phrase(value, setting)
    if strength is Strength.PASSWORD and _is_chosen_password(value, setting):
        return True
    if strength is Strength.KEY and _is_chosen_key(value, setting):
        return True
    if setting is not Setting.QUOTED and _is_expression(value, setting):
        return False
    if strength is Strength.VAGUE and compiled(_LABELLED_HASH).fullmatch(value):
        return False
    return len(value) >= _SHORTEST_RANDOM[strength] and is_random(value)


def _is_expression(value: str, setting: Setting) -> bool:
    if setting is Setting.LITERAL:
        return bool(compiled(_PLAIN_CODE).fullmatch(value)) and share_in_words(value) >= 0.55
    return is_code(value)


def _is_chosen_password(value: str, setting: Setting) -> bool:
    """Whether a person might have thought of it, as `Summer2024!`."""
    if setting is Setting.LITERAL:
        return not _is_expression(value, setting)
    if value.isdigit():
        return len(value) >= 6
    if compiled(_WORDS_AND_DIGITS).fullmatch(value) or compiled(_PASSPHRASE).fullmatch(value):
        return not has_stock_word(value)
    if compiled(_WORDS_RUN_TOGETHER).fullmatch(value):
        return setting is Setting.QUOTED
    if compiled(_DIGIT_FOR_LETTER).fullmatch(value):
        return setting is Setting.QUOTED or not has_stock_word(value)
    is_mixed = compiled(r"\d | [A-Z][a-z]").search(value)
    return bool(len(value) >= 8 and is_mixed and compiled(_WORDS_AND_SYMBOLS).fullmatch(value))


def _is_chosen_key(value: str, setting: Setting) -> bool:
    """Keys are seldom chosen, so it takes more than for a password."""
    if len(value) < 8 or not compiled(r"\d").search(value):
        return False
    if compiled(_WORDS_AND_DIGITS).fullmatch(value):
        return setting is Setting.LITERAL and not has_stock_word(value)
    return bool(compiled(_WORDS_AND_SYMBOLS).fullmatch(value))


def _is_phrase(value: str, setting: Setting) -> bool:
    """Whether a value with spaces in it is a password, and not a label or a message."""
    if compiled(APP_PASSWORD).fullmatch(value):
        return setting is Setting.LITERAL or is_random(value)
    if has_stock_word(value) and not is_random(value):
        return False
    if setting is Setting.LITERAL or compiled(_PASSPHRASE).fullmatch(value):
        return True
    return value.isascii() and value.count(" ") <= 2 and is_random(value)
