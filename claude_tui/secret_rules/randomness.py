"""Tells random characters from words and identifiers."""

from itertools import pairwise

from claude_tui.secret_rules.patterns import compiled

JUDGED = 160  # a longer value is judged by its head

# The letters that often follow each letter in English words and in code.
_FOLLOWERS = {
    "a": "bcdfgiklmnprstuvwxy",
    "b": "aeijlorsuy",
    "c": "acehiklmorstu",
    "d": "adeilorstuy",
    "e": "abcdefgiklmnopqrstvwxy",
    "f": "aefilorstu",
    "g": "aeghilnorsu",
    "h": "aeiorty",
    "i": "abcdefglmnoprstvxz",
    "j": "aeosu",
    "k": "eis",
    "l": "adefilopstuy",
    "m": "abeimopsu",
    "n": "acdefgiklnopstuv",
    "o": "abcdfgiklmnoprstuvwxy",
    "p": "aeiloprstuy",
    "q": "u",
    "r": "acdefgiklmnoprstuvy",
    "s": "acehiklopstuwy",
    "t": "acdefhilmoprstuwy",
    "u": "abcdefgilmnprst",
    "v": "aei",
    "w": "aehinors",
    "x": "ceipt",
    "y": "npst",
    "z": "eo",
}
_SURPRISING_SHARE = 0.25  # of neighbours: about 0.1 in identifiers, and 0.5 to 0.7 in random text
_FEWEST_SURPRISES = 3
_IDEOGRAPHS = "\u2e80"  # scripts from here on have no case, and no spaces between words

_WORD = r"[A-Z]?[a-z]+ | [A-Z]+(?![a-z])"  # "parseHTTPBody" has three
_HUMP = r"(?<=[a-z]) (?=[A-Z][a-z]{2} | (?:ID|Id|URL|API|Of|To|By|In|Is)(?![a-z]))"
_HEX_OR_DIGITS = r"(?i: [0-9a-f]{16} | [0-9a-f]{8}(?:-[0-9a-f]{4}){3} ) | ^[0-9a-f]{12,}$"
_SYMBOL = r"[^\w\s./:-]"
_PUNCTUATION = frozenset("()[]{}\"'`,;=")  # which code and prose have too


def words_of(text: str) -> list[str]:
    """`DB_passWord2` gives db, pass and word."""
    return [word.lower() for word in compiled(_WORD).findall(text)]


def is_random(value: str) -> bool:
    """Whether a value looks generated, in whatever alphabet."""
    head = value[:JUDGED]
    return has_random_letters(head) or _has_random_symbols(head)


def has_random_letters(value: str) -> bool:
    """Whether letters and digits follow each other as they do in keys, but not in names."""
    if compiled(_HEX_OR_DIGITS).search(value):
        return True
    if share_in_words(value, shortest=5) >= 0.5 and len(words_of(value)) > 1:
        return False  # a name with an abbreviation in it, as `VpcEndpoints`
    neighbours = surprises = 0
    for first, second in pairwise(compiled(_HUMP).sub(" ", value)):
        if first.isalnum() and second.isalnum():
            neighbours += 1
            if _is_surprise(first, second):
                surprises += 1
    return surprises >= max(_FEWEST_SURPRISES, _SURPRISING_SHARE * neighbours)


def share_in_words(value: str, shortest: int = 3) -> float:
    """How much of a value is taken up by pronounceable words."""
    words = [word for word in words_of(value) if len(word) >= shortest]
    return sum(len(word) for word in words if _is_pronounceable(word)) / max(1, len(value))


def _is_pronounceable(word: str) -> bool:
    surprises = [pair for pair in pairwise(word) if _is_surprise(*pair)]
    return len(surprises) <= len(word) // 5


def _has_random_symbols(value: str) -> bool:
    symbols = set(compiled(_SYMBOL).findall(value))
    if len(value) < 8 or len(symbols) < 2 or symbols <= _PUNCTUATION:
        return False
    return share_in_words(value) < 0.45


def _is_surprise(first: str, second: str) -> bool:
    """Whether these two letters or digits are seldom neighbours in a word."""
    if first.isdigit() or second.isdigit():
        return first.isdigit() != second.isdigit()
    if first.islower() and second.isupper():
        return True
    if first >= _IDEOGRAPHS or second >= _IDEOGRAPHS:
        return False
    return second.lower() not in _FOLLOWERS.get(first.lower(), "")
