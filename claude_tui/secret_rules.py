"""What a credential looks like: the one table behind both the audit and the masking."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, MatchKind

PRIVATE_KEY, _ASSIGNMENT = "private key", "assigned secret"
_DOTS = "••••••••"
# The most text that one secret spans, and the most before it that decides whether it is one.
LONGEST_SECRET, _LONGEST_LEAD = 16_384, 80

# A colour code soon after an anchor may hide a secret from the patterns.
_RAW_COLOUR = rb"[^\x1b\\]{0,60}+(?:\\{1,3}\")?(?:\x1b|\\u001[bB])"

_PLACEHOLDER = (
    r"[Ee]xample|EXAMPLE|[Pp]laceholder|PLACEHOLDER|[Yy]our[-_A-Z]|YOUR[-_]|xxxxx|XXXXX|0{8}"
    r"|[Cc]hange[-_]?[Mm]e|CHANGE_?ME|[Rr]edacted|REDACTED|dummy|DUMMY|\.\.\.|\*\*\*"
)
_NOT_A_PASSWORD = (
    r"(?i)[$%<{\[].*|.*pass(w(or)?d)?|pwd?|secret|token|postgres|root|admin|guest|test"
)
# Only an option, a header or a variable takes its value after a mere space.
_BEFORE_A_SPACE = r"--.*|[Bb]earer|[A-Z_]+_[A-Z]+"
_HARMLESS_NAME = (
    r"(?i)(pub(lic|lishable)?|cache|idempotency|primary|foreign|sort|partition|object|page|next"
    r"|continuation|cursor|sync|resume|site|gpg|host)[-_]?(key|token)"
    r"|key(word|board|code|frame|map|press|stroke|s$)|(mon|tur|hot|hoc|don)key"
    r"|[-_](id|hash|sha\d*|path|file|dir|url|uri|name|arn|prefix|version|at|fingerprint)$"
)


def _is_real(value: str) -> bool:
    return len(set(value[-24:])) > 4 and not re.search(_PLACEHOLDER, value)


def _is_random(value: str) -> bool:
    """Whether letters, capitals and digits alternate as they do in keys but not in names."""
    turns = len(re.findall(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z])", value))
    turns += len(re.findall(r"[!@#$%^&]\w", value)) if len(value) >= 32 else 0
    in_words = sum(map(len, re.findall(r"[A-Z][a-z]{3,}|(?<![^-_./])[a-z]{3,}(?![^-_./])", value)))
    if not re.search(r"\d", value) and turns < max(5, len(value) / 6):
        return False
    return turns >= max(3, len(value) / 12) and in_words < 0.5 * len(value) and _is_real(value)


def _is_password(value: str) -> bool:
    return not re.fullmatch(_NOT_A_PASSWORD, value) and _is_real(value)


def _is_key_body(value: str) -> bool:
    return bool(re.search(r"[A-Za-z0-9+/]{40}", value[:400]))


class Rule(NamedTuple):
    kind: str
    anchors: str  # separated by |. Text without one of them is never looked at
    pattern: str  # matched at the anchor. Its group, if it has one, is the secret
    check: Callable[[str], bool] = _is_real


# Backslashes are allowed before quotes and slashes so that the patterns also match raw JSON.
_QUOTE = r"""(?:\\{0,3}["'`])"""
_TYPE = r"(?::[ \t]?&?[A-Za-z]{3,10}[ \t]?(?==))?"
_OPERATOR = rf"{_QUOTE}?\]?{_TYPE}[ \t]{{0,40}}+(?:=>|:=|[=:>])(?:\*\*)?[ \t]{{0,40}}+"
_ASSIGNED = rf"(?:{_OPERATOR}|(?<! key) )(?:b?{_QUOTE})?"
_QUOTED = rf"""(?<=["'`])(?![<{{]|[$%][{{(])[^\s"'`\\:]{{10,512}}+(?={_QUOTE})"""
# A line of a .env file, where a value may hold any punctuation.
_TO_LINE_END = r"""(?<=[A-Z]=)(?!\$[{(])[\w!@#$%^&*()=+-]{32,512}+(?=\\[nr]|["\r\n]|\Z)"""
_BARE = r"(?:[\w+/=.~!@#$%^*-]|\\/|&(?!\w+=)){10,512}+(?![(\[]|<\w)"
_VALUE = rf"(?=[^\s\dA-Z]{{0,512}}+[\dA-Z])({_QUOTED}|{_TO_LINE_END}|{_BARE})"
_KEY_NAMES = "KEY|key|Key|SECRET|ecret|PASSW|PASS=|assw"
# Not "oken" alone, which every response has in its usage.
_TOKEN_NAMES = "TOKEN|oken=|oken:|oken\"|oken\\|oken'|oken =|oken  |oken_|oken>|-token "
_PEM_END = r"-----END[A-Z ]{0,30}-----"

RULES = (
    Rule("AWS access key", "AKIA|ASIA", r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    Rule("Anthropic API key", "sk-", r"sk-ant-[a-z]{2,8}\d\d-[\w-]{24,512}"),
    Rule("OpenRouter API key", "sk-", r"sk-or-v1-[0-9a-f]{40,128}"),
    Rule("OpenAI API key", "sk-", r"sk-[\w-]{32,512}", _is_random),
    Rule("GitHub token", "ghp_|gho_|ghu_|ghs_|ghr_", r"gh._[A-Za-z0-9]{30,255}"),
    Rule("GitHub token", "github_pat_", r"github_pat_\w{40,255}"),
    Rule("GitLab token", "glpat-", r"glpat-[\w-]{20,255}"),
    Rule("Stripe key", "sk_live_|rk_live_|sk_test_", r".k_...._[A-Za-z0-9]{20,255}"),
    Rule("Stripe webhook secret", "whsec_", r"whsec_[A-Za-z0-9+/]{24,255}"),
    Rule("Slack token", "xox|xapp-", r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{16,255}"),
    Rule("Slack webhook", "hooks.slack", r"hooks\.slack\.com\\?/services\\?/((?:\w|\\?/){30,99})"),
    Rule("Google API key", "AIza", r"AIza[\w-]{35}(?![A-Za-z0-9])"),
    Rule("Google OAuth secret", "GOCSPX-|ya29.", r"(?:GOCSPX-|ya29\.)[\w-]{24,2048}"),
    Rule("npm token", "npm_", r"npm_[A-Za-z0-9]{36,255}"),
    Rule("PyPI token", "pypi-", r"pypi-Ag[\w-]{40,1024}"),
    Rule("Hugging Face token", "hf_", r"hf_[A-Za-z0-9]{34,40}(?!\w)"),
    Rule("SendGrid key", "SG.", r"SG\.[\w-]{20,24}\.[\w-]{39,50}"),
    Rule("DigitalOcean token", "dop_v1_", r"dop_v1_[0-9a-f]{64}"),
    Rule("Shopify token", "shpat_", r"shpat_[0-9a-f]{32}"),
    Rule("Groq API key", "gsk_", r"gsk_[A-Za-z0-9]{48,64}"),
    Rule("xAI API key", "xai-", r"xai-[A-Za-z0-9]{60,128}"),
    Rule("JSON Web Token", "eyJ", r"eyJ[\w-]{8,4096}+\.eyJ[\w-]{4,8192}+\.[\w-]{16,2048}"),
    Rule(
        PRIVATE_KEY,
        "-----BEGIN",
        # Without its last line, a key ends with its last run of base64.
        r"-----BEGIN[A-Z ]{0,20} PRIVATE KEY(?: BLOCK)?-----"
        rf"((?s:(?!-----).){{40,13000}}+(?={_PEM_END})|(?s:.{{0,120}}?[A-Za-z0-9+/=]{{40,4096}}+){{1,200}})",
        _is_key_body,
    ),
    Rule(
        "password in a URL", "://",
        r"://[^\s:/@\"'\\]{0,64}+:([^\s/\"'\\]{3,256})@[\w\[]", _is_password,
    ),
    Rule("bearer token", "earer ", rf"earer {_VALUE}", _is_random),
    Rule(
        _ASSIGNMENT, f"{_KEY_NAMES}|{_TOKEN_NAMES}",
        rf"[\w-]{{1,40}}+{_ASSIGNED}{_VALUE}", _is_random,
    ),
)  # fmt: skip

_KNOWN_BY_NAME = ("password in a URL", "bearer token", _ASSIGNMENT)

ANCHORS = tuple(dict.fromkeys(anchor for rule in RULES for anchor in rule.anchors.split("|")))


class Secret(NamedTuple):
    kind: str
    start: int
    end: int
    value: str
    masked: str

    @property
    def needs_its_name(self) -> bool:
        """Whether the rules miss it where it stands alone, and it is too odd to be chance there."""
        return self.kind in _KNOWN_BY_NAME and len(self.value) >= 10 and _is_random(self.value)


@cache
def _finder() -> AhoCorasick:
    return AhoCorasick(ANCHORS, matchkind=MatchKind.LeftmostFirst)


@cache
def _rules_at(anchor: int) -> list[tuple[Rule, re.Pattern[str]]]:
    """Compiled when first needed, which for most rules is never."""
    rules = (rule for rule in RULES if ANCHORS[anchor] in rule.anchors.split("|"))
    return [(rule, re.compile(rule.pattern, re.ASCII)) for rule in rules]


@cache
def _raw_rules_at(anchor: int) -> list[tuple[Rule, re.Pattern[bytes]]]:
    return [(rule, re.compile(rule.pattern.encode())) for rule, _ in _rules_at(anchor)]


@cache
def _any_raw_at(anchor: int) -> Callable[[memoryview, int], object]:
    """One call that turns down nearly every anchor."""
    patterns = (pattern.pattern for _, pattern in _raw_rules_at(anchor))
    return re.compile(b"|".join((*patterns, _RAW_COLOUR))).match


def may_be_secret(data: memoryview, anchor: int, start: int) -> bool:
    """Whether the raw bytes of a file, JSON or not, are worth decoding at an anchor."""
    if not _any_raw_at(anchor)(data, start):
        return False
    for rule, pattern in _raw_rules_at(anchor):
        if not (match := pattern.match(data, start)):
            continue
        at = match.start(pattern.groups)
        spans = (max(0, start - _LONGEST_LEAD), start), (start, at), (at, match.end(pattern.groups))
        lead, head, value = (str(data[first:last], "latin-1") for first, last in spans)
        if rule.check(value.replace("\\/", "/")) and (
            rule.kind != _ASSIGNMENT or _is_telling(re.sub(r"\\[nrt]", "\n", lead), head, value)
        ):
            return True
    return re.compile(_RAW_COLOUR).match(data, start) is not None


def _stands_alone(lead: str) -> bool:
    """Whether a vendor's prefix after this text begins a word, and lies outside base64."""
    if re.search(r"(?:\\[nrt]|%[0-9A-F]{2}|\[[0-9;]*[mK]|[^A-Za-z0-9+/_-]|^)\Z", lead[-12:]):
        return True
    run = re.search(r"[A-Za-z0-9+/_-]{24}\Z", lead)
    return not lead[-1].isalnum() and not (run and _is_random(run[0]))


def _is_telling(lead: str, head: str, value: str) -> bool:
    """Whether a value's name makes it a secret. `head` runs from the anchor up to the value."""
    rest = re.split(r"[^\w-]", head)[0]
    name = re.split(r"[^\w-]", lead)[-1] + rest
    if head[len(rest) :].strip("\\\"'`") == " " and not re.fullmatch(_BEFORE_A_SPACE, name):
        return False
    is_vague = name in ("key", "Key") and not re.search(r"(?i)(api|secret|access|private) $", lead)
    if is_vague and not (re.search("[A-Z]", value) and re.search("[a-z]", value)):
        return False  # a hash or an id, as caches and lists have
    return not re.search(_HARMLESS_NAME, name)


def _secret_at(text: str, anchor: int, start: int) -> Secret | None:
    for rule, pattern in _rules_at(anchor):
        match = pattern.match(text, start)
        if not match or not rule.check(value := match[pattern.groups]):
            continue
        lead = text[max(0, start - _LONGEST_LEAD) : start]
        if not pattern.groups:
            if _stands_alone(lead):
                return Secret(rule.kind, *match.span(), value, value[:4] + _DOTS + value[-3:])
        elif rule.kind == PRIVATE_KEY:
            # The same key is quoted with line numbers, diff signs and escaped line breaks.
            body = "".join(re.findall(r"(?:\\n|\+(?=.{64}))?([A-Za-z0-9+/=]{40,})", value))
            return Secret(rule.kind, *match.span(1), body, _DOTS)
        elif _is_telling(lead, text[start : match.start(1)], value):
            shown = value[:3] if len(value) >= 24 else ""
            return Secret(rule.kind, *match.span(1), value, shown + _DOTS)
    return None


def find_secrets(text: str) -> Iterator[Secret]:
    """Each secret in the text, in order and without overlaps."""
    held: Secret | None = None
    for anchor, start, _ in _finder().find_matches_as_indexes(text):
        if held and held.start < start < held.end:
            continue
        if found := _secret_at(text, anchor, start):
            if held and found.start >= held.end:
                yield held
            elif held and found.end < held.end:
                # A vendor's key at the head of a longer value: its name, but mask all of it.
                found = found._replace(end=held.end)
            held = found
    if held:
        yield held
