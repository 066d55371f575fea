"""What is known of a transcript as a whole. It holds no text: a title is only a place."""

from collections.abc import Sequence
from typing import Any, NamedTuple

Place = Sequence[int]  # (offset, length) of a record, or empty
_DESKTOP_APPS = ("claude-desktop", "claude-desktop-3p", "local-agent")


class Facts(NamedTuple):
    # Summed
    records: int = 0
    damaged: int = 0
    messages: int = 0  # user and assistant records
    prompts: int = 0
    # The first one counts
    started: float = 0
    session_id: str = ""
    forked_from: str = ""
    first_prompt: Place = ()
    first_command: Place = ()
    first_entrypoint: str = ""  # the program that wrote it, such as `cli`
    # The last one counts
    last_time: float = 0
    custom_title: Place = ()
    ai_title: Place = ()
    branch: str = ""
    worktree: Sequence[str] = ()  # (its path, its repository)
    continued_in: str = ""
    client_cost: float = 0
    last_entrypoint: str = ""
    # The largest counts
    ended: float = 0
    # Each distinct value, in order
    directories: Sequence[str] = ()
    relocations: Sequence[str] = ()
    versions: Sequence[str] = ()
    models: Sequence[str] = ()
    slugs: Sequence[str] = ()
    # All: (hash of the leaf's uuid, offset, length)
    summaries: Sequence[Place] = ()

    @property
    def rows(self) -> int:
        return self.records + self.damaged

    @property
    def is_desktop(self) -> bool:
        """The sweep looks only at a transcript's two ends."""
        return self.first_entrypoint in _DESKTOP_APPS or self.last_entrypoint in _DESKTOP_APPS

    def followed_by(self, later: "Facts") -> "Facts":
        """The facts of two adjacent stretches of one file, taken together."""
        pairs: list[tuple[Any, Any]] = list(zip(self, later, strict=True))
        return Facts._make(
            [old + new for old, new in pairs[:_FIRSTS]]
            + [old or new for old, new in pairs[_FIRSTS:_LASTS]]
            + [new or old for old, new in pairs[_LASTS:_LARGEST]]
            + [max(self.ended, later.ended)]
            + [list(dict.fromkeys([*old, *new])) for old, new in pairs[_LARGEST + 1 : -1]]
            + [[*self.summaries, *later.summaries]]
        )


_FIRSTS, _LASTS, _LARGEST = map(Facts._fields.index, ("started", "last_time", "ended"))
