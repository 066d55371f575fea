"""A secret that was found, and what may be shown in its place."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from claude_tui.secret_rules.randomness import is_random
from claude_tui.secret_rules.vendor_table import VENDOR_KINDS

# How far from its start a secret is followed when only a part of a text is read.
LONGEST_SECRET = 16_384

PRIVATE_KEY = "private key"
ASSIGNED = "assigned secret"

_DOTS = "••••••••"
_SHORTEST_DISTINCTIVE = 12


class Secret(NamedTuple):
    kind: str
    start: int
    end: int
    value: str

    @property
    def masked(self) -> str:
        """What to show instead. A vendor's key keeps its ends, which tell which key to rotate."""
        if self.kind in VENDOR_KINDS:
            return self.value[:4] + _DOTS + self.value[-3:]
        return _DOTS

    @property
    def is_distinctive(self) -> bool:
        """Whether the value is so long and random that it is this secret wherever it stands."""
        if self.kind in VENDOR_KINDS or self.kind == PRIVATE_KEY:
            return True
        return len(self.value) >= _SHORTEST_DISTINCTIVE and is_random(self.value)


def without_overlaps(secrets: Iterable[Secret]) -> Iterator[Secret]:
    """The secrets in order. Those that overlap become one that covers them all."""
    held: Secret | None = None
    for secret in sorted(secrets, key=lambda secret: secret.start):
        if held is None:
            held = secret
        elif secret.start >= held.end:
            yield held
            held = secret
        else:
            best = max(held, secret, key=_precedence)
            held = best._replace(start=held.start, end=max(held.end, secret.end))
    if held:
        yield held


def _precedence(secret: Secret) -> tuple[bool, bool, int, bool]:
    """Which of two overlapping secrets gives its kind and value to both."""
    return (
        secret.kind == PRIVATE_KEY,
        secret.kind in VENDOR_KINDS,
        secret.end - secret.start,
        secret.kind != ASSIGNED,
    )
