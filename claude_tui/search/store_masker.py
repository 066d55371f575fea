"""A masker that also hides what the audit has found anywhere in the store."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from claude_tui.index.index import Index
from claude_tui.masking import KnownSecrets, Masker
from claude_tui.progress import Progress

if TYPE_CHECKING:
    from claude_tui.search.secret_tracker import SecretTracker, Tracked


class StoreMasker(Masker):
    def __init__(self, reveal: bool = False) -> None:
        super().__init__(reveal)
        # A command sets this to its audit, so that it waits only if it comes to print text.
        self.before_first_use: Callable[[], object] | None = None
        self._learned: set[str] = set()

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

    def audit(self, index: Index, progress: Progress) -> "Tracked":
        """Learns the secrets of whatever has changed in the store. It never forgets one."""
        tracked = self._tracker.update(index, progress)
        if new := [secret for secret in tracked.distinctive if secret.value not in self._learned]:
            self.known |= KnownSecrets(new)
            self._learned.update(secret.value for secret in new)
        return tracked
