"""The retention period: which settings file sets it, and how to change that one key."""

import json
import os
import re
from collections.abc import Iterable
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from claude_tui.clock import DAY
from claude_tui.errors import reason
from claude_tui.store.files import parse_object, read_sidecar, read_whole
from claude_tui.store.location import Store
from claude_tui.store.values import number, sequence

KEY = "cleanupPeriodDays"
DEFAULT_DAYS = 30
_DESKTOP_KEY = "desktopSessionCleanupPeriodDays"
_REGULATIONS = ("hipaa", "zdr")  # health data, and zero data retention
# Other settings that the client was seen to reject when they have the wrong type. To claim a
# pause that is not there would cost history, so nothing is listed on a guess.
_CHECKED = {"permissions": dict, "env": dict, "model": str, "includeCoAuthoredBy": bool}


class Settings(NamedTuple):
    """One settings file, as far as the sweep cares."""

    path: Path
    days: int | None = None
    desktop_days: int | None = None
    broken: str = ""  # why it pauses the sweep
    flawed: str = ""  # why it pauses the sweep if any file sets the period
    problem: str = ""  # why it cannot be read


class Policy(NamedTuple):
    days: int  # the lowest period that any launch would sweep by
    source: Path | None  # None for the default
    paused: str  # why no launch sweeps
    desktop_days: int | None
    user: Settings
    # Each managed source that a launch may go by. One without a period leaves it to the others.
    managed: tuple[Settings, ...]
    projects: tuple[Settings, ...]  # those that set their own
    is_regulated: bool  # the organisation's rules end the desktop app's exemption

    @property
    def is_surely_managed(self) -> bool:
        return all(settings.days for settings in self.managed)

    @property
    def is_lowered_by_project(self) -> bool:
        return any(settings.path == self.source for settings in self.projects)

    def eligible(self, since: float, is_desktop: bool) -> float | None:
        """From when a sweep may take such a file. The desktop app's have no limit unless set."""
        days = self.desktop_days if is_desktop else self.days
        return None if days is None else since + days * DAY

    def with_user_days(self, days: int) -> "Policy":
        """The policy once the user's settings say `days`."""
        user = self.user._replace(days=days, broken="")
        return _policy(user, self.managed, self.projects, self.is_regulated)


def _whole_days(value: object) -> int | None:
    days = min(value, 10**9) if type(value) is int else number(value)
    return int(days) if days is not None and days >= 1 and days == int(days) else None


def read_settings(path: Path) -> Settings:
    try:
        data = read_whole(path)
        settings = parse_object(data) if data.strip() else {}
    except (FileNotFoundError, NotADirectoryError):
        return Settings(path)
    except OSError as error:  # Claude Code may be able to read it, so it is not taken for a pause
        return Settings(path, problem=reason(error))
    except ValueError as error:
        return Settings(path, broken=f"{path} is not valid JSON: {error}")
    days, broken, flawed = _whole_days(settings.get(KEY)), "", ""
    if KEY in settings and days is None:
        broken = f"{KEY} in {path} is {json.dumps(settings[KEY])[:40]}, not a whole number from 1"
    for key, expected in _CHECKED.items():
        if key in settings and type(settings[key]) is not expected:
            flawed = f"'{key}' in {path} has the wrong type"
    return Settings(path, days, _whole_days(settings.get(_DESKTOP_KEY)), broken, flawed)


def _managed(store: Store) -> tuple[Settings, ...]:
    """The organisation's files on this machine, and its remote settings if any are cached.

    A launch goes by one or the other. The remote ones hide the files whole, but are ignored with
    a custom API address, and we cannot tell which it will be.
    """
    folder = store.managed_folder
    drop_ins = sorted((folder / "managed-settings.d").glob("[!.]*.json"), reverse=True)
    files = [read_settings(path) for path in (*drop_ins, folder / "managed-settings.json")]
    local = next((settings for settings in files if settings.days), files[-1])
    remote = store.root / "remote-settings.json"
    return (local, read_settings(remote)) if read_sidecar(remote) else (local,)


def _is_regulated(store: Store) -> bool:
    marks = sequence(read_sidecar(store.root / "policy-limits.json").get("compliance_taints"))
    return any(regulation in marks for regulation in _REGULATIONS)


def _of_project(store: Store, project: str) -> Settings | None:
    folder = store.on_disk(project) / ".claude"
    if not store.has_directory(project) or not os.path.isdir(folder):
        return None
    files = [read_settings(folder / "settings.local.json")]
    if os.path.realpath(folder) != os.path.realpath(store.root):  # the home folder as a project
        files.append(read_settings(folder / "settings.json"))
    if any(settings.broken or settings.flawed for settings in files):
        return None  # a launch there sweeps nothing
    return next((settings for settings in files if settings.days), None)


def _policy(
    user: Settings,
    managed: tuple[Settings, ...],
    projects: tuple[Settings, ...],
    is_regulated: bool,
) -> Policy:
    """The shortest period that any launch may go by, so that a warning never comes late."""
    periods: list[tuple[int, Path | None]] = [(s.days, s.path) for s in managed if s.days]
    is_managed = bool(periods)
    may_be_unmanaged = not all(settings.days for settings in managed)
    user_pause = user.broken or (user.flawed if user.days else "")
    paused = "" if is_managed else user_pause
    if paused or (may_be_unmanaged and not user_pause):
        periods.append((user.days, user.path) if user.days else (DEFAULT_DAYS, None))
        if not user.flawed:
            periods += [(project.days, project.path) for project in projects if project.days]
    days, source = min(periods, key=itemgetter(0))
    desktop_limits = [s.desktop_days for s in (user, *managed) if s.desktop_days]
    if is_managed or is_regulated:
        desktop_days = days
    elif desktop_limits:
        desktop_days = max(days, min(desktop_limits))  # one below the period has no effect
    else:
        desktop_days = None
    return Policy(days, source, paused, desktop_days, user, managed, projects, is_regulated)


def read_policy(store: Store, project_paths: Iterable[str]) -> Policy:
    found = (_of_project(store, path) for path in sorted(project_paths))
    projects = tuple(settings for settings in found if settings)
    user = read_settings(store.settings_path)
    return _policy(user, _managed(store), projects, _is_regulated(store))


def with_days(data: bytes, days: int) -> bytes:
    """Settings with the period changed and every other byte as it was. Raises ValueError."""
    data = data if data.strip() else b"{}\n"
    members = parse_object(data)
    encoding = json.detect_encoding(data)
    source = data.decode(encoding, "surrogatepass")
    spans = _value_spans(source)
    for start, end in reversed(spans):
        source = f"{source[:start]}{days}{source[end:]}"
    if not spans:
        head, brace, rest = source.partition("{")
        space = rest[: len(rest) - len(rest.lstrip())] if members else "\n  "
        rest = f",{rest}" if members else "\n" + rest.lstrip()
        source = f'{head}{brace}{space}"{KEY}": {days}{rest}'
    return source.encode(encoding, "surrogatepass")


def _value_spans(source: str) -> list[tuple[int, int]]:
    """Where the top-level values of our key lie in valid JSON."""
    decoder, filler, spans = json.JSONDecoder(), re.compile(r"[\s,:]*"), []

    def skip(position: int) -> int:
        return match.end() if (match := filler.match(source, position)) else position

    position = skip(source.index("{") + 1)
    while source[position] != "}":
        key, position = decoder.raw_decode(source, position)
        start = skip(position)
        _, end = decoder.raw_decode(source, start)
        if key == KEY:
            spans.append((start, end))
        position = skip(end)
    return spans
