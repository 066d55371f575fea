import pytest

from claude_tui.demo.script import encode

ID = "aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa"


def plant(home):
    """Files of every kind, old and fresh. Returns those that the client's sweep removes."""
    old, fresh = home.session(days_ago=30.1), home.session(days_ago=29.9)
    desktop = home.script(days_ago=400).prompt("Hi", entrypoint="claude-desktop")
    home.save(desktop)
    folder, due = old.path.rpartition("/")[0], {old.path}
    sides = ["subagents/agent-a.jsonl", "tool-results/a.txt", "note.txt"]
    for id, taken in ((old.session, sides), (fresh.session, sides[1:2]), (ID, sides[:2])):
        for side in sides:
            home.put(f"{folder}/{id}/{side}", "{}\n", 1 if id == old.session else 40)
        due |= {f"{folder}/{id}/{side}" for side in taken}
    swept = [
        "plans/a.md",
        "paste-cache/a.txt",
        "debug/a.txt",
        "shell-snapshots/a.sh",
        "todos/a.json",
    ]
    swept += [
        f"{folder}/agent-b.jsonl",
        f"{fresh.path}.superseded-1",
        "backups/.claude.json.backup.1",
    ]
    spared = ["plans/a.txt", f"{folder}/memory/MEMORY.md", f"{fresh.path}.bak", "projects/a.jsonl"]
    for path in [*swept, *spared, "stats-cache.json", "mine/a.jsonl"]:
        home.put(path, "{}\n", 40)
    for entry in ("file-history", "tasks", "session-env"):
        for id, file_age, folder_age in ((ID, 0, 40), (fresh.session, 40, 0)):
            home.put(f"{entry}/{id}/a", "x", file_age)
            home.age(f"{entry}/{id}", folder_age)
        due.add(f"{entry}/{ID}/a")
    home.put("plans/fresh.md")
    home.put(f"image-cache/{ID}/1.png")
    return due | {*swept, f"image-cache/{ID}/1.png"}


def test_due_is_what_the_sweep_takes(home, cli):
    due, found = plant(home), cli.json("retention")
    assert found["due"] == sorted(due)
    assert found["due_bytes"] == sum((home.root / path).stat().st_size for path in due)
    assert (found["days"], found["source"], found["paused"]) == (30, "default", False)


def test_one_projects_lower_period_dates_the_whole_store(home, cli):
    script = home.session(project="other", days_ago=10)
    home.put("settings.json", {"cleanupPeriodDays": 365})
    settings = home.put("../strict/.claude/settings.json", {"cleanupPeriodDays": 7})
    home.configure(home.path / "strict")
    found = cli.json("retention")
    assert (found["days"], found["source"], found["due"]) == (
        7,
        str(settings.resolve()),
        [script.path],
    )
    assert "sweeps the whole store" in cli("retention").out
    assert "overrides this with 7 days" in cli("retention", 100).out


def test_nothing_is_due_while_the_sweep_is_paused(home, cli):
    script = home.session(days_ago=50)
    home.put("settings.json", {"cleanupPeriodDays": 0})
    found = cli.json("retention")
    assert (found["paused"], found["due"], cli.rows("sessions")[0]["expires"]) == (True, [], None)
    assert cli.json("retention", 30)["due"] == [script.path]


def test_the_store_settles_at_its_rate_times_the_period(home, cli):
    for day in range(10):
        script = home.script(days_ago=10 - day - 0.01).prompt("x" * 100_000)
        home.put(script.path, encode(script.records[0]), 10 - day - 0.01)
    assert cli.json("report")["growth"]["bytes_per_day"] == pytest.approx(100_000, rel=0.01)
    assert cli.json("retention")["steady_state_bytes"] == pytest.approx(3_000_000, rel=0.01)
    week = cli.json("retention", 7)
    assert week["steady_state_bytes"] == pytest.approx(700_000, rel=0.01)
    assert (len(week["due"]), sum(len(day["sessions"]) for day in week["calendar"])) == (3, 7)


def plant_desktop(home):
    """Old sessions of the desktop app. Returns the files that the client's sweep removes."""

    def session(*entrypoints, reason=None, marked_days_ago=0, days_ago=40):
        script = home.script(days_ago=days_ago)
        for entrypoint in entrypoints or ["claude-desktop"]:
            script.prompt("Hi", entrypoint=entrypoint)
        home.save(script)
        paths = {script.path, f"{script.path[:-6]}/subagents/agent-a.jsonl"}
        home.put(f"{script.path[:-6]}/subagents/agent-a.jsonl", "{}\n", days_ago)
        if reason:
            paths.add(marker := f"{script.path[:-6]}.desktop-released.json")
            home.put(marker, {"reason": reason}, marked_days_ago)
        return paths

    session()
    session("cli", "claude-desktop")
    session("claude-desktop", "cli")
    session(reason="archive", marked_days_ago=10)
    session(reason="something else", marked_days_ago=35)
    session(reason="delete", marked_days_ago=35, days_ago=10)
    return {
        *session(reason="delete"),
        *session(reason="archive", marked_days_ago=35),
        *session("cli", "claude-desktop", "cli"),
    }


def test_a_desktop_session_is_due_once_the_app_has_released_it(home, cli):
    due = plant_desktop(home)
    assert cli.json("retention")["due"] == sorted(due)
    expiring = [row["file"] for row in cli.rows("sessions") if row["expires"]]
    assert len(expiring) == 5  # those that are due, the archived one, and the fresh deleted one


def test_a_desktop_session_with_a_torn_marker_is_not_called_safe(home, cli):
    script = home.script(days_ago=40).prompt("Hi", entrypoint="claude-desktop")
    home.save(script)
    home.put(f"{script.path[:-6]}.desktop-released.json", '{"reas')
    assert cli.rows("sessions")[0]["expires"]


@pytest.mark.parametrize(
    ("file", "content", "due"),
    [
        ("settings.json", {"desktopSessionCleanupPeriodDays": 5}, [40, 90]),
        ("settings.json", {"desktopSessionCleanupPeriodDays": 60}, [90]),
        ("policy-limits.json", {"compliance_taints": ["hipaa"]}, [40, 90]),
        ("policy-limits.json", {"compliance_taints": []}, []),
        ("remote-settings.json", {"cleanupPeriodDays": 365}, [40, 90]),
    ],
)
def test_the_desktop_apps_exemption_has_limits(home, cli, file, content, due):
    paths = {}
    for days in (10, 40, 90):
        script = home.script(days_ago=days).prompt("Hi", entrypoint="claude-desktop")
        home.save(script)
        paths[days] = script.path
    home.put(file, content)
    assert cli.json("retention")["due"] == sorted(paths[days] for days in due)


def test_a_remote_period_that_may_be_ignored_is_not_trusted(home, cli):
    script = home.session(days_ago=40)
    home.put("remote-settings.json", {"cleanupPeriodDays": 365})
    assert cli.json("retention")["due"] == [script.path]
    assert "asks for 365 days, but a launch can ignore it" in cli("retention").out
