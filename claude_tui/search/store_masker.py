"""A masker that also hides what the audit has found anywhere in the store."""

import threading
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from claude_tui.index.index import Index
from claude_tui.masking import KnownSecrets, Masker
from claude_tui.progress import Progress

if TYPE_CHECKING:
    from claude_tui.search.secret_tracker import Findings, SecretTracker


class StoreMasker(Masker):
    def __init__(self, reveal: bool = False) -> None:
        super().__init__(reveal)
        # A command sets this to its audit, so that it waits only if it comes to print text.
        self.before_first_use: Callable[[], object] | None = None
        self._learned: set[str] = set()
        self._lock = threading.Lock()  # the screen audits from several workers

    def __call__(self, text: str, start: int = 0, end: int | None = None) -> str:
        self.prepare()
        return super().__call__(text, start, end)

    def prepare(self) -> None:
        if (audit := self.before_first_use) and not self.reveal:
            self.before_first_use = None
            audit()

    @cached_property
    def _tracker(self) -> "SecretTracker":
        from claude_tui.search.secret_tracker import SecretTracker

        return SecretTracker()

    def audit(self, index: Index, progress: Progress) -> "Findings":
        """Learns the secrets of whatever has changed in the store. It never forgets one."""
        with self._lock:
            findings = self._tracker.update(index, progress)
            new = [secret for secret in findings.distinctive if secret.value not in self._learned]
            if new:
                self.known |= KnownSecrets(new)
                self._learned.update(secret.value for secret in new)
            return findings
