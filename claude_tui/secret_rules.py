"""What a credential looks like: the one table behind both the audit and the masking."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, MatchKind

PRIVATE_KEY = "private key"
_DOTS = "••••••••"
# The most text that one secret spans, and the most before it that decides whether it is one.
LONGEST_SECRET, _LONGEST_LEAD = 16_384, 80
_CONTEXT = 200  # room for a name before a value, or for the first line of a private key

_PLACEHOLDER = (
    r"[Ee]xample|EXAMPLE|[Pp]laceholder|PLACEHOLDER|[Yy]our[-_A-Z]|YOUR[-_]|xxxxx|XXXXX|0{8}"
    r"|[Cc]hange[-_]?[Mm]e|CHANGE_?ME|[Rr]edacted|REDACTED|dummy|DUMMY|\.\.\.|\*\*\*"
)
_NOT_A_PASSWORD = (
    r"(?i)[$%<{\[].*|.*pass(w(or)?d)?|pwd?|secret|token|postgres|root|admin|guest|test"
)
_HARMLESS_NAME = (
    r"(?i)(pub(lic|lishable)?|cache|idempotency|primary|foreign|sort|partition|object|page|next"
    r"|continuation|cursor|sync|resume|site|gpg|host)[-_]?(key|token)"
    r"|[-_](id|hash|sha\d*|path|file|dir|url|uri|name|arn|prefix|version|at|fingerprint)$"
)


def _is_real(value: str) -> bool:
    return len(set(value[-24:])) > 4 and not re.search(_PLACEHOLDER, value)


def _is_random(value: str) -> bool:
    """Whether letters, capitals and digits alternate as they do in keys but not in names."""
    turns = len(re.findall(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z])", value))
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
_ASSIGNED = r"""\\{0,3}["']?[ \t]{0,20}[=:][ \t]{0,20}\\{0,3}["']?"""
_QUOTED = r"""(?<=["'])(?![$%<{])[^\s"'\\:]{10,512}+(?=\\{0,3}["'])"""
_BARE = r"(?:[\w+/=.~!@#$%^*-]|\\/|&(?!\w+=)){10,512}+(?![(\[<])"
_VALUE = f"({_QUOTED}|{_BARE})"
_KEY_NAMES = "KEY|_key|-key|-Key|ikey|iKey|sKey|eKey|tKey|SECRET|ecret|PASSW|PASS=|assw"
_TOKEN_NAMES = "TOKEN|oken=|oken:|oken\"|oken\\|oken'|oken ="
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
    Rule("bearer token", "Bearer ", rf"Bearer {_VALUE}", _is_random),
    Rule(
        "assigned secret", f"{_KEY_NAMES}|{_TOKEN_NAMES}",
        rf"[\w-]{{1,40}}+{_ASSIGNED}{_VALUE}", _is_random,
    ),
)  # fmt: skip

ANCHORS = tuple(dict.fromkeys(anchor for rule in RULES for anchor in rule.anchors.split("|")))


class Secret(NamedTuple):
    kind: str
    start: int
    end: int
    value: str
    masked: str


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


def may_be_secret(data: memoryview, anchor: int, start: int) -> bool:
    """Whether the raw bytes of a file, JSON or not, are worth decoding at an anchor."""
    for rule, pattern in _raw_rules_at(anchor):
        if match := pattern.match(data, start):
            value = bytes(match[pattern.groups]).decode("latin-1").replace("\\/", "/")
            if rule.check(value):
                return True
    return False


def _stands_alone(lead: str) -> bool:
    """Whether a vendor's prefix after this text begins a word, and lies outside base64."""
    if re.search(r"(?:\\[nrt]|%[0-9A-F]{2}|\[[0-9;]*[mK]|[^A-Za-z0-9+/_-]|^)\Z", lead[-12:]):
        return True
    run = re.search(r"[A-Za-z0-9+/_-]{24}\Z", lead)
    return not lead[-1].isalnum() and not (run and _is_random(run[0]))


def _has_telling_name(lead: str, match: re.Match[str]) -> bool:
    before = re.split(r"[^\w-]", lead)[-1]
    return not re.search(_HARMLESS_NAME, before + re.split(r"[^\w-]", match[0])[0])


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
        elif _has_telling_name(lead, match):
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


class Masker:
    """Hides secrets in the text that passes through it, and counts them."""

    def __init__(self, reveal: bool = False) -> None:
        self.reveal = reveal
        self.count = 0

    def __call__(self, text: str, start: int = 0, end: int | None = None) -> str:
        """`text[start:end]`, masked before it is cut so that no part of a secret shows."""
        end = len(text) if end is None else min(end, len(text))
        if self.reveal:
            return text[start:end]
        first, last = _context_start(text, start), _context_end(text, end)
        pieces, position = list[str](), start
        for secret in find_secrets(text[first:last]):
            if first + secret.end > position and first + secret.start < end:
                pieces += text[position : first + secret.start], secret.masked
                position = first + secret.end
                self.count += 1
        return "".join(pieces) + text[position:end]


def _context_start(text: str, start: int) -> int:
    """Where a secret that covers `start` could begin. Only a private key has spaces in it."""
    reach = max(0, start - LONGEST_SECRET)
    key_head = text.rfind("-----BEGIN", reach, start + len("-----BEGIN"))
    word = max(reach, text.rfind(" ", reach, start), text.rfind("\n", reach, start))
    return max(0, min(word, key_head if key_head >= 0 else word) - _CONTEXT)


def _context_end(text: str, end: int) -> int:
    gaps = (text.find(space, end, end + LONGEST_SECRET) for space in " \n")
    return min((gap for gap in gaps if gap >= 0), default=end + LONGEST_SECRET) + _CONTEXT
