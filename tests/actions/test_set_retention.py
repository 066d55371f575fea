import json

import pytest

from claude_tui.actions.set_retention import plan_retention
from claude_tui.progress import unwatched
from tests.support import finished, killed_at, with_file_size_limit

SETTINGS = '{\n    "model": "opus",\n    "cleanupPeriodDays": 30\n}\n'


def test_only_that_key_changes_and_the_mode_and_link_stay(home, cli):
    real = home.put("../dotfiles/claude.json", SETTINGS)
    real.chmod(0o640)
    (link := home.root / "settings.json").symlink_to(real)
    assert cli("retention", 365, "--set", "--yes").code == 0
    assert (real.read_text(), link.is_symlink()) == (SETTINGS.replace("30", "365"), True)
    assert (real.stat().st_mode & 0o777, len(list(real.parent.iterdir()))) == (0o640, 1)


def test_the_plan_lists_what_mending_makes_due_and_can_keep_it(home, cli):
    old, _ = home.session(days_ago=50), home.session()
    settings = home.put("settings.json", {"cleanupPeriodDays": 0})
    out = cli("retention", 40, "--set", "--dry-run").out
    assert old.path in out and "starts it again" in out
    assert cli("retention", 40, "--set", "--keep", "--yes").code == 0
    assert json.loads(settings.read_text()) == {"cleanupPeriodDays": 40}
    assert [row["id"] for row in cli.rows("sessions") if row["kept"]] == [old.session]


@pytest.mark.parametrize(
    ("content", "days", "cause"),
    [
        (SETTINGS, 0, "at least 1"),
        ('{"model": ', 9, "not valid JSON"),
        ("[]", 9, "not a JSON object"),
    ],
)
def test_zero_and_unreadable_settings_are_refused(home, cli, content, days, cause):
    settings = home.put("settings.json", content)
    result = cli("retention", days, "--set", "--yes")
    assert (bool(result.code), cause in result.err, settings.read_text()) == (True, True, content)


def test_an_edit_made_since_the_plan_is_not_lost(home):
    settings = home.put("settings.json", SETTINGS)
    plan = plan_retention(home.index(), 9)
    settings.write_text("{}")
    assert "changed since the plan" in plan.execute(unwatched).failed[0][1]
    assert settings.read_text() == "{}"


@pytest.mark.parametrize(
    "fault", [killed_at("replace"), killed_at("fsync"), with_file_size_limit(9)]
)
def test_a_stopped_write_leaves_the_settings_whole(home, cli, fault):
    settings = home.put("settings.json", SETTINGS)
    assert finished("retention", 9, "--set", "--yes", before=fault).code
    assert settings.read_text() == SETTINGS
    assert cli("retention", 9, "--set", "--yes").code == 0
    assert [path.name for path in home.root.iterdir()] == ["settings.json"]
