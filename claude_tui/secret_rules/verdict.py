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


SHORTEST = 5
_SHORTEST_RANDOM = {Strength.PASSWORD: 6, Strength.KEY: 10, Strength.VAGUE: 16}

_WORDS_AND_DIGITS = r"[^\W\d_]{3,} [-_.]? \d{1,8} (?:[^\W\d_]{3,})?"  # hunter2
_DIGIT_FOR_LETTER = r"[a-z][013457][a-z]"  # passw0rd
_PASSWORD_SYMBOL = r"[!@\#$%^&*?+~]"
_PASSPHRASE = r"[A-Za-z][a-z]+\d? (?: [ -] [A-Za-z][a-z]+\d? ){2,9}"  # blue-horse-battery
_APP_PASSWORD = r"[a-z]{4} (?: [ ][a-z]{4} ){3}"
_CALL = r"[\w.]+ [(\[] .* | [a-z_]+ (?:\.\w+)+ [,;]? | [A-Z]+(?:_[A-Z]+)+ [,;)]?"
_HASH_OR_ID = r"[a-z_:/-]* [0-9a-f-]{16,}"


@lru_cache(maxsize=4096)
def is_secret(value: str, strength: Strength, setting: Setting) -> bool:
    if len(value) < SHORTEST or is_test_value(value) or is_placeholder(value):
        return False
    if " " in value:
        return strength is Strength.PASSWORD and _is_phrase(value, setting)
    if strength is Strength.PASSWORD and _is_chosen_password(value, setting):
        return True
    if setting is not Setting.QUOTED and _is_expression(value, setting):
        return False
    if strength is Strength.VAGUE and compiled(_HASH_OR_ID).fullmatch(value):
        return setting is Setting.LITERAL
    if strength is Strength.KEY and _has_letters_digits_and_symbols(value):
        return len(value) >= 8
    return len(value) >= _SHORTEST_RANDOM[strength] and is_random(value)


def _is_expression(value: str, setting: Setting) -> bool:
    if setting is Setting.LITERAL:
        return bool(compiled(_CALL).fullmatch(value)) and share_in_words(value) >= 0.55
    return is_code(value)


def _is_chosen_password(value: str, setting: Setting) -> bool:
    """Whether a person might have thought of it, as `Summer2024!`."""
    if setting is Setting.LITERAL:
        return not _is_expression(value, setting)
    if value.isdigit():
        return len(value) >= 6
    if compiled(_WORDS_AND_DIGITS).fullmatch(value) or compiled(_PASSPHRASE).fullmatch(value):
        return setting is Setting.QUOTED or not has_stock_word(value)
    if setting is Setting.BARE and is_code(value):
        return False
    if compiled(_DIGIT_FOR_LETTER).search(value):
        return True
    return _has_letters_digits_and_symbols(value) or _has_inner_symbol(value)


def _is_phrase(value: str, setting: Setting) -> bool:
    """Whether a value with spaces in it is a password, and not a label or a message."""
    if compiled(_APP_PASSWORD).fullmatch(value):
        return setting is Setting.LITERAL or is_random(value)
    if has_stock_word(value) and share_in_words(value) >= 0.5:
        return False
    if setting is Setting.LITERAL or compiled(_PASSPHRASE).fullmatch(value):
        return True
    return value.isascii() and value.count(" ") <= 2 and is_random(value)


def _has_letters_digits_and_symbols(value: str) -> bool:
    parts = ("[A-Za-z]", "[0-9]", _PASSWORD_SYMBOL)
    return all(compiled(part).search(value) for part in parts)


def _has_inner_symbol(value: str) -> bool:
    """As in `Winter@Home`."""
    return bool(compiled(r"\w+ [!@\#$%^&*] \w+ !?").fullmatch(value)) and len(value) >= 8
