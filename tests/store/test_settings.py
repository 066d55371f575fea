import json
from pathlib import Path

import pytest

from claude_tui.store.location import Store
from claude_tui.store.settings import read_policy, with_days

USER, MANAGED = "home/.claude/settings.json", "etc/claude-code/managed-settings.json"
REMOTE = "home/.claude/remote-settings.json"
SHARED, LOCAL = "app/.claude/settings.json", "app/.claude/settings.local.json"


def policy(machine, files):
    (machine / "app").mkdir()
    for path, value in files.items():
        (machine / path).parent.mkdir(parents=True, exist_ok=True)
        text = value if isinstance(value, str) else json.dumps({"cleanupPeriodDays": value})
        (machine / path).write_text(text)
    return read_policy(Store(machine / "home/.claude", "/home", machine=machine), ["/app"])


@pytest.mark.parametrize(
    ("files", "days", "source"),
    [
        ({}, 30, None),
        ({USER: ""}, 30, None),
        ({USER: 7.0}, 7, USER),
        ({USER: '\ufeff{"cleanupPeriodDays": 9}\r\n'}, 9, USER),
        ({USER: '{"permissions": 5}'}, 30, None),
        ({USER: 3650, SHARED: 7}, 7, SHARED),
        ({USER: 3650, SHARED: 2, LOCAL: 20}, 20, LOCAL),
        ({SHARED: 3650}, 30, None),
        ({SHARED: 2, LOCAL: "{"}, 30, None),
        ({USER: "{", LOCAL: 2, MANAGED: 7}, 7, MANAGED),
        ({MANAGED: 7, MANAGED[:-4] + "d/a.json": 8}, 8, MANAGED[:-4] + "d/a.json"),
        ({MANAGED: 7, MANAGED[:-4] + "d/.z.json": 800}, 7, MANAGED),
        ({REMOTE: 365}, 30, None),
        ({REMOTE: 7, USER: 90}, 7, REMOTE),
        ({REMOTE: 365, MANAGED: 60, USER: 5}, 60, MANAGED),
        ({REMOTE: '{"model": "opus"}', MANAGED: 365, USER: 20}, 20, USER),
        ({REMOTE: "{}", MANAGED: 365}, 365, MANAGED),
        ({REMOTE: 365, USER: "{"}, 365, REMOTE),
        ({"home/.claude/settings.local.json": 7}, 30, None),
    ],
)
def test_the_period_follows_the_clients_precedence(tmp_path, files, days, source):
    found = policy(tmp_path, files)
    assert (found.days, found.paused) == (days, "")
    assert found.source == (source and Path(tmp_path, source))


@pytest.mark.parametrize(
    "user",
    [
        *(0, -1, 1.5, None, True),
        *('{"model": ', "[]", "{//\n}"),
        '{"cleanupPeriodDays": "365"}',
        '{"cleanupPeriodDays": 7, "permissions": 5}',
    ],
)
def test_broken_settings_pause_the_sweep(tmp_path, user):
    assert str(tmp_path / USER) in policy(tmp_path, {USER: user, SHARED: 3}).paused


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", '{\n  "cleanupPeriodDays": 9\n}\n'),
        ('{"a":1.10}', '{"cleanupPeriodDays": 9,"a":1.10}'),
        (
            '\ufeff{\r\n\t"é": 1e999\r\n}',
            '\ufeff{\r\n\t"cleanupPeriodDays": 9,\r\n\t"é": 1e999\r\n}',
        ),
        (
            '{"env": {"cleanupPeriodDays": 1}, "cleanupPeriodDays" : "0" }',
            '{"env": {"cleanupPeriodDays": 1}, "cleanupPeriodDays" : 9 }',
        ),
    ],
)
def test_setting_the_period_changes_no_other_byte(before, after):
    assert with_days(before.encode(), 9).decode() == after
