"""Every test gets a scratch home, cache and PATH, so none can reach a real store or `claude`."""

import os
import time
from pathlib import Path

import pytest
from pytest_textual_snapshot import SVGImageExtension

from tests.support import Cli, Home

SNAPSHOTS = Path(__file__).parent.parent / "snapshots"
SVGImageExtension.dirname = classmethod(
    lambda cls, *, test_location: str(SNAPSHOTS / test_location.basename)
)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    scratch = Home(tmp_path.resolve() / "home")
    for name in list(os.environ):
        if name.startswith(("XDG_", "CLAUDE")) or name in (
            "NO_COLOR",
            "COLUMNS",
            "LINES",
        ):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(scratch.path))
    monkeypatch.setenv("PATH", str(scratch.bin))
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    monkeypatch.chdir(scratch.path)
    yield scratch
    scratch.close()


@pytest.fixture
def cli(capsys, monkeypatch):
    return Cli(capsys, monkeypatch)
