import os
import shutil

import pytest

from claude_tui.index import sync
from claude_tui.index import watcher as watching
from claude_tui.index.catalog import Scope
from claude_tui.index.reader import Batch
from claude_tui.index.watcher import Watcher
from claude_tui.reports.usage import tokens_by, total_of
from tests.index.test_sync import rewrite_in_the_middle_and_append
from tests.support import eventually


@pytest.fixture
def watch(home, monkeypatch):
    monkeypatch.setattr(watching, "_RESCAN", 1000)  # so that it hides no missed event
    started, failures = [], []

    def start():
        index, news = home.index(synced=False), []
        started.append(watcher := Watcher(index, news.append, failures.append))
        watcher.start()
        eventually(lambda: any(item.is_current for item in news))
        return index, watcher

    yield start
    for watcher in started:
        watcher.stop()
    assert not failures


def prompts(index):
    return sum(session.facts.prompts for session in index.catalog.sessions.values())


def test_appends_new_folders_and_deletions_are_noticed(home, watch):
    script, (index, watcher) = home.session(), watch()
    script.prompt("More").save(home.root)
    eventually(lambda: prompts(index) == 2)
    others = [home.session(project=f"new{number}") for number in range(30)]
    eventually(lambda: prompts(index) == 32)
    shutil.rmtree((home.root / others[0].path).parent)
    home.put(f"file-history/{script.session}/a@v1", "x" * 1000)
    eventually(lambda: prompts(index) == 31 and index.catalog.tree.folder("file-history").bytes)
    assert not watcher.is_polling


def test_a_store_that_appears_and_is_made_again_is_followed(home, watch):
    index, _ = watch()
    for round in (1, 2):
        script = home.session()
        eventually(lambda script=script: list(index.catalog.sessions) == [script.session])
        script.prompt("More").save(home.root)
        eventually(lambda: prompts(index) == 2)
        if round == 1:
            shutil.rmtree(home.root)


def test_a_config_replaced_by_rename_is_read_again(home, watch):
    home.session()
    index, _ = watch()
    for launches in (1, 2):
        home.put("../next", {"numStartups": launches}).replace(home.path / ".claude.json")
        eventually(lambda launches=launches: index.catalog.config.launches == launches)


def test_without_inotify_it_goes_on_by_polling(home, watch, monkeypatch):
    def exhausted(*args, **options):
        raise OSError(28, "OS file watch limit reached")

    monkeypatch.setattr("watchfiles._rust_notify.RustNotify", exhausted)
    script, (index, watcher) = home.session(), watch()
    for count in (2, 3):
        script.prompt("More").save(home.root)
        eventually(lambda count=count: prompts(index) == count)
    home.session(project="new")
    eventually(lambda: prompts(index) == 4)
    assert watcher.is_polling


def test_a_name_that_is_not_utf8_does_not_stop_it(home, watch):
    script, (index, _) = home.session(), watch()
    home.put(os.fsdecode(b"projects/-odd/\xff.jsonl"), (home.root / script.path).read_bytes())
    eventually(lambda: prompts(index) == 2)
    script.prompt("More").save(home.root)
    eventually(lambda: prompts(index) == 3)


def test_a_rewrite_behind_an_append_is_noticed(home, watch):
    rewrite, (index, _) = rewrite_in_the_middle_and_append(home), watch()
    rewrite()
    eventually(lambda: total_of(tokens_by(index.pinned(), Scope(), "model")).output == 900)


def test_a_read_that_failed_is_soon_tried_again(home, watch, monkeypatch):
    failures, read = [Batch(problem="Too many open files")], sync.read
    monkeypatch.setattr(sync, "read", lambda job: failures.pop() if failures else read(job))
    home.put("history.jsonl", "")
    index, _ = watch()
    home.script().prompt("Hi").save(home.path / "elsewhere")
    (home.path / "elsewhere/projects").rename(home.root / "projects")
    eventually(lambda: prompts(index) == 1)
    assert not failures
