"""What a name such as `DB_PASSWORD` or `nextPageToken` says about its value."""

from enum import IntEnum
from functools import lru_cache

from claude_tui.secret_rules.patterns import compiled, word_set
from claude_tui.secret_rules.randomness import share_in_words, words_of


class Strength(IntEnum):
    """The stronger the name, the less random its value has to be."""

    NONE = 0
    VAGUE = 1  # a plain `key`, as every map and cache has
    KEY = 2  # its value is generated
    PASSWORD = 3  # a person may have chosen its value


# These match the end of a word, so that `PGPASSWORD` and `apikey` count.
_PASSWORD_WORD = r"(?: pass(?:words?|wort|wd|phrase|code)? | pwd? | ^psk | secret ) $"
_KEY_WORD = r"""
    (?: keys? | tokens? | secrets | auth | authorization | credentials? | ^creds | ^bearer
      | ^cookie | sessid | ^jsessionid | ^salt | ^pat ) $
"""
_LONG_ID = r"(?=.*\d) (?=.*[a-z]) (?=.*[A-Z]) [A-Za-z0-9]{20,}"
_LOOK_ALIKES = word_set("""
    bypass compass encompass overpass underpass surpass trespass subpass multipass minipass oldpwd
    monkey donkey turkey hockey jockey whiskey hotkey hotkeys pubkey pubkeys hostkey sitekey
""")
# Before `key` or `token`, as in `public_key`.
_HARMLESS_QUALIFIERS = word_set("""
    pub public publishable cache idempotency primary foreign sort partition object row dedup
    dedupe lookup index translation i18n routing site gpg pgp host page next
    continuation cursor sync resume pagination cancellation lock max min num no
    request change starting sequence forward backward recv hash result dest
""")
# After it, as in `token_url`.
_HARMLESS_SUFFIXES = word_set("""
    id ids uuid sha path paths file files filename dir url uri endpoint host server domain name
    names arn ref prefix suffix version at fingerprint thumbprint digest checksum type kind
    length len size count limit usage ttl expiry expires timeout time mode method provider
    algorithm alg format pattern regex re label field env var error err message msg hint prompt
    policy user username email scope scopes issuer audience required enabled map board
    list info index start end strategy
""")
# After it, and without weakening it, as in `DB_PASSWORD_PROD`.
_NEUTRAL_SUFFIXES = word_set("word phrase code value prod production staging dev old new")
# What makes a plain `key` a secret one in prose, as in "API key".
_KEY_QUALIFIERS = word_set("""
    api secret access private license licence encryption signing master account app
    application recovery admin client auth service shared subscription deploy
""")


@lru_cache(maxsize=4096)
def strength_of(name: str, word_before: str = "") -> Strength:
    """Goes by whole words, so `author` and `keyboard` say nothing."""
    if _is_generated(name):
        return Strength.NONE
    words = words_of(name)
    for position in reversed(range(len(words))):
        if strength := _strength_of_word(words[position]):
            break
    else:
        return Strength.NONE
    qualifier = words[position - 1] if position else word_before.lower()
    if name.startswith("-") and not position:
        qualifier = ""  # the word before an option is a program or another option's value
    suffixes = words[position + 1 :]
    if strength is Strength.KEY and qualifier in _HARMLESS_QUALIFIERS:
        return Strength.NONE
    if not _HARMLESS_SUFFIXES.isdisjoint(suffixes):
        return Strength.NONE
    if words[0] == "pass" and suffixes and suffixes[0] not in ("word", "phrase", "code", "key"):
        return Strength.NONE  # the verb, as in `pass_fds`
    if not _NEUTRAL_SUFFIXES.issuperset(suffixes):
        return Strength.KEY
    if words in (["key"], ["keys"]) and not name.isupper():
        return Strength.KEY if qualifier in _KEY_QUALIFIERS else Strength.VAGUE
    return strength


def _is_generated(name: str) -> bool:
    """Among millions of random ids, some end in `Key` or `Pw` by chance."""
    last_part = name.rpartition("_")[2]
    return bool(compiled(_LONG_ID).fullmatch(last_part)) and share_in_words(last_part, 5) < 0.3


def _strength_of_word(word: str) -> Strength:
    if word in _LOOK_ALIKES:
        return Strength.NONE
    if compiled(_PASSWORD_WORD).search(word):
        return Strength.PASSWORD
    if compiled(_KEY_WORD).search(word):
        return Strength.KEY
    return Strength.NONE
