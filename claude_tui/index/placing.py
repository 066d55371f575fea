"""Which real path a session or a folder belongs to."""

from collections.abc import Callable, Iterable
from functools import cached_property

from claude_tui.store.config import Config
from claude_tui.store.facts import Facts
from claude_tui.store.folder_names import folder_name, gives, lookup_key
from claude_tui.store.prompt_log import PromptLog


class KnownPaths:
    """The paths in the config and the prompt log. The log is read only if it is needed."""

    def __init__(self, config: Config, prompt_log: Callable[[], PromptLog]) -> None:
        self._config, self._prompt_log = config, prompt_log

    @cached_property
    def _logged(self) -> dict[tuple[str, str], None]:
        return dict.fromkeys((p.session, p.project) for p in self._prompt_log().prompts)

    @cached_property
    def paths(self) -> list[str]:
        return sorted({*self._config.projects, *(path for _, path in self._logged)} - {""})

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        by_folder: dict[str, list[str]] = {}
        for path in self.paths:
            by_folder.setdefault(lookup_key(folder_name(path)), []).append(path)
        return by_folder

    def giving(self, folder: str) -> list[str]:
        return [path for path in self._by_folder.get(lookup_key(folder), ()) if gives(path, folder)]

    def of_session(self, session: str, folder: str) -> str:
        paths = self.giving(folder)
        logged = (path for path in paths if (session, path) in self._logged)
        return next(logged, paths[0] if paths else "")


def path_in_records(facts: Facts, folder: str) -> str:
    """The directory in a transcript's own records that gives its folder's name."""
    candidates: Iterable[str] = (*reversed(facts.relocations), *facts.directories)
    return next((path for path in candidates if gives(path, folder)), "")
