"""What stands where a secret could, but is none: placeholders, references, code and test words."""

from claude_tui.secret_rules.patterns import compiled, word_set
from claude_tui.secret_rules.randomness import has_random_letters, share_in_words, words_of

_PLACEHOLDER_MARK = r"""
    (?i: example | placeholder | change[-_]?me | redacted | dummy | replace[-_]?me )
    | [Yy]our[-_A-Z][A-Za-z]{2} | YOUR[-_]
    | xxxxx | XXXXX | [-_]xxx+$ | 0{8} | \.\.\. | \*\*\* | […•]
"""
_COUNTING = r"(?i: 0?123456\d{0,4} | abcdef[g-z]* | abcd?1234? | 123abc | a1b2c3 | deadbeef )"
_TEMPLATE = r"""
      (?<![A-Za-z0-9$])\$\w+$             # $token
    | \$[A-Z_]{3} | \$env:                # $TOKEN/suffix  $env:token
    | \$[{(] | \{[\w.:\[\]-]*\} | \{\{    # ${TOKEN}  $(cat f)  {token}  {{ token }}
    | ^<[\w .|-]+>?$ | <[\w -]{3,}>       # <your token>
    | ^\[[\w -]+\]?$                      # [token]
    | ^%\w+%$ | ^@\w+@$ | ^<% | %\(\w+\)s # %TOKEN%  @TOKEN@  <%= token %>  %(token)s
    | (?:^|[:=_/ -])%[sqvdw]\b            # token-%s
"""
_PATTERN_OR_ESCAPES = r"""
      [aA]-[zZfF][\]0aA] | 0-9\] | \[\^.{1,6}\][*+]     # [a-z]  [0-9]  [^,]+
    | \\[sSwd][*+{] | \(\?[:=i] | \.[*+][?)]            # \s+  (?:  .*?
    | \\x[0-9a-f]{2}\\ | \\[uU]00 | &[lg]t;              # \xc3\xa5  \u003c  &lt;
"""
# ~/keys/app   C:\keys\app
_PATH = r"(?: ~ | \.{1,2} | [A-Z]: )? [/\\] [\w.@-]+ (?: [/\\] [\w.@ -]* )* $"
_ADDRESS = r"""
      [a-z][a-z0-9+]{1,15}:// | //[a-z.]{3,}/ | arn:                         # URL
    | [a-z.+_-]+\d* @ [a-z0-9.-]+ \. [a-z]{2,6} $                            # e-mail
    | [\w./-]+ \. (?:pem|key|crt|pub|json|ya?ml|toml|txt|md|go|py|[jt]sx?) (?::\d+)* :? $  # file
    | v?\d+\.\d+\.\d+ | [~^]\d+\.\d | \d{4}-\d\d-\d\d                        # version, date
"""
_EXPRESSION = r"""
    [-&*!$@:(\[{<]{0,3} \]?      # &token  []byte  (await
    [A-Za-z_][\w$]*              # an identifier, and then what may follow one
    (?: [.(\[{<,;)\]}] | :: | -> | \?\. | [?!:]?$ )
"""
# The head of a call, a subscript or a keyword argument, whatever follows it.
_CALLEE = r"[@&*!(\[]{0,2} (?P<name> [A-Za-z_][\w.:]{2,} ) (?: [(\[] | =(?![=\s]|$) )"
_NAME_PART = r"(?: (?:[A-Z]{1,12} | [A-Za-z][a-z]{1,11}) \d{0,4} | [a-z]?\d{1,4}[a-z]? )"
# Abbreviations look random, but not the way in which these are put together.
_CRYPTIC_CODE = rf"""
    [*&(]{{0,2}}
    (?: _{{0,2}} {_NAME_PART} (?:_{_NAME_PART})+ (?: $ | [(\[,;)] | -> )    # EVP_PKEY_CTX
      | 0x[0-9A-Fa-f]{{1,10}} [UL]{{0,3}} [,;)]? $                          # 0x0300C0A4UL
      | [a-z]{{4}} \w{{0,30}} \( ["']                                       # hkdfSync('
      | (?: id | xmlns[:\w]{{0,20}} ) ="                                    # the next attribute
      | [a-z]{{5,}} \(                                                      # sympify(
      | [\w.]{{1,40}} (?: Key | KEY | Token | Secret ) [,;)]? $ )           # mlkem.MLKEM768Key
"""
_NEVER_IN_EXPRESSIONS = r"[\#%^~@\\] | [)\]}][A-Za-z0-9] | [a-z]\$"

_DESCRIPTION = r"(?i: [a-z_-]{0,20} (?:password|secret) [a-z_-]{0,12} )"  # strong_password_here

_TEST_MARKERS = word_set("""
    test testing fake mock stub sample demo dummy my your some invalid wrong bad expired foo bar
    baz not no
""")
# What defaults, types, messages and test values are made of.
_STOCK_WORDS = _TEST_MARKERS | word_set("""
    pass password passwords passwd passphrase pwd pw secret secrets token key auth api access user
    username login db database value string str text bytes int uint float bool boolean true false
    yes on off null nil none undefined empty default required optional hidden unset env new old
    correct valid super top here hash hashed encrypted plain sha md base utf aes argon pbkdf bcrypt
    oauth basic x v postgres mysql redis root guest testpass mypass something whatever
""")
_SENTENCE_WORDS = word_set("""
    a an the is are be was to of for in or and if with must should enter please
""")


def has_placeholder_mark(value: str) -> bool:
    """As in `your-key-here` and `sk-xxxxxxxx`."""
    return len(set(value)) <= 3 or bool(compiled(_PLACEHOLDER_MARK).search(value))


def is_placeholder(value: str) -> bool:
    """Whether it is made up, or says where the secret is: `abc123`, `${TOKEN}`, `./key.pem`."""
    if has_placeholder_mark(value) or _is_counting(value):
        return True
    if compiled(_PATTERN_OR_ESCAPES).search(value) or compiled(_ADDRESS).match(value):
        return True
    if compiled(_PATH).match(value):
        return share_in_words(value) >= 0.4
    return bool(compiled(_TEMPLATE).search(value)) and _is_readable(value)


def is_code(value: str) -> bool:
    """Whether an unquoted value is an identifier, a type or the start of an expression."""
    if compiled(_CRYPTIC_CODE).match(value):
        return True
    callee = compiled(_CALLEE).match(value)
    if callee and share_in_words(callee["name"]) >= 0.6:
        return True
    if not compiled(_EXPRESSION).match(value) or compiled(_NEVER_IN_EXPRESSIONS).search(value):
        return False
    return not has_random_letters(value) or _is_readable(value)


def is_test_value(value: str) -> bool:
    """As `my-token`, `secret123` and `postgres`, but not `Secret123!`."""
    if compiled(r"Test[A-Z]\w+/").match(value):
        return True  # `--- PASS: TestLogin/case`
    if not compiled(r"[A-Za-z0-9_ .:/-]+").fullmatch(value):
        return False
    if compiled(_DESCRIPTION).fullmatch(value) and share_in_words(value) >= 0.6:
        return True
    words = words_of(value)
    if not words:
        return False
    if _STOCK_WORDS.issuperset(words):
        return True
    return words[0] in _TEST_MARKERS and not has_random_letters(value)


def has_stock_word(value: str) -> bool:
    """Whether it holds a word of messages and identifiers, as in `Enter the code`."""
    words = set(words_of(value)) - {"correct"}
    return not words.isdisjoint(_STOCK_WORDS | _SENTENCE_WORDS)


def _is_counting(value: str) -> bool:
    """As `abc123` and `tok_1234567890`."""
    rest, runs = compiled(_COUNTING).subn("", value)
    return runs > 0 and (len(rest) < 16 or not has_random_letters(rest))


def _is_readable(value: str) -> bool:
    if len(value) < 12:
        return not has_random_letters(value)
    return share_in_words(value) >= (0.6 if has_random_letters(value) else 0.3)
