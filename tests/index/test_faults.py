import os
import random
import resource
import sqlite3
from contextlib import closing, contextmanager

import psutil
import pytest

from claude_tui.index.catalog import Scope
from claude_tui.reports.problems import unread_files
from tests.support import (
    WITHOUT_PRIVILEGE,
    eventually,
    finished,
    spawn,
    with_file_size_limit,
)

IN_BULK = "from claude_tui.index import sync; sync._IN_PLACE, sync._STRETCH = 1, 20_000"


def fill(home, sessions=20):
    for _ in range(sessions):
        script = home.script()
        for turn in range(20):
            script.prompt(f"Turn {turn}").bash("ls", "output\n" * 2000)
        home.save(script)
    return sessions * 60


def records(result):
    assert result.code == 0, result.err
    return result.rows[0]["transcripts"]["records"]


def test_a_kill_while_indexing_loses_nothing_and_leaves_no_process(home, cli):
    total = fill(home, 60)
    dying = f"""{IN_BULK}
import os, psutil
write = sync.Sync._write
def write_once(self, results):
    write(self, results[:-1])
    print(*(child.pid for child in psutil.Process().children()), flush=True)
    os.kill(os.getpid(), 9)
sync.Sync._write = write_once"""
    workers = list(map(int, finished("report", before=dying).out.split()))

    def is_over(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert workers
    eventually(lambda: all(map(is_over, workers)))
    assert records(cli("report", "--json")) == total


def test_several_programs_share_one_index(home):
    total = fill(home)
    processes = [spawn("usage", "--json", before=IN_BULK) for _ in range(4)]
    outputs = [process.communicate(timeout=100) for process in processes]
    assert len(set(outputs)) == 1
    assert (outputs[0][1], f'"responses":{total // 3},' in outputs[0][0]) == ("", True)
    assert records(finished("report", "--json")) == total


@pytest.mark.parametrize("harm", ["garbage", "cut", "middle", "version", "table", "row"])
def test_a_damaged_index_is_rebuilt(home, cli, harm):
    fill(home, 3)
    commands = [("types", "--json"), ("usage", "--json"), ("search", "--json", "turn")]
    before = [cli(*command) for command in commands]
    (file,) = home.cache.iterdir()
    data, noise = file.read_bytes(), random.Random(1).randbytes
    statements = {"version": "PRAGMA user_version = 999", "table": "DROP TABLE tallies"}
    statements["row"] = "UPDATE transcripts SET state = x'00'"
    if harm in statements:
        with closing(sqlite3.connect(file, isolation_level=None)) as db:
            db.execute(statements[harm])
    else:
        spoiled = {"garbage": noise(5000), "cut": data[:9000]}
        file.write_bytes(spoiled.get(harm, data[:20_480] + noise(len(data) - 20_480)))
    assert [cli(*command) for command in commands] == before


@pytest.mark.parametrize("fault", ["read-only", "full", "a file"])
def test_without_a_usable_cache_it_works_from_memory(home, fault):
    total = fill(home, 3)
    home.cache.parent.mkdir()
    home.cache.touch() if fault == "a file" else home.cache.mkdir(0o500 + 0o200 * (fault == "full"))
    before = with_file_size_limit(30_000) if fault == "full" else WITHOUT_PRIVILEGE
    result = finished("report", "--json", before=before)
    assert records(result) == total
    assert "in memory" in result.err


def test_unreadable_files_are_named_and_the_rest_works(home):
    good, locked, walled = home.session("Good"), home.session(), home.session(project="walled")
    (home.root / locked.path).chmod(0)
    (home.root / walled.path).parent.chmod(0)
    os.mkfifo(home.root / good.path.replace(good.session, "x"))
    home.put("../.claude.json", '{"projects": ')
    result = finished("search", "--json", "good", before=WITHOUT_PRIVILEGE)
    assert [hit["session"] for hit in result.rows] == [good.session]
    for named in (f"{locked.path} cannot be read: Permission denied", "walled/", "x.jsonl"):
        assert named in result.err
    assert ".claude.json cannot be read: Not valid JSON" in result.err
    assert finished("check", before=WITHOUT_PRIVILEGE).code == 1
    (home.root / walled.path).parent.chmod(0o700)


def test_linked_project_folders_count_once_and_loops_end(home, cli):
    inside, outside = home.session(), home.session(project="away")
    projects, folder = home.root / "projects", (home.root / outside.path).parent
    folder.rename(home.path / "elsewhere")
    links = {folder: home.path / "elsewhere", projects / "twice": home.path / "elsewhere"}
    links |= {projects / "alias": (home.root / inside.path).parent, projects / "up": home.path}
    links |= {projects / "self": projects / "self", home.path / "elsewhere/back": projects}
    for link, target in links.items():
        link.symlink_to(target)
    assert {row["id"] for row in cli.rows("sessions")} == {inside.session, outside.session}
    assert cli.json("report")["transcripts"]["files"] == 2


def test_names_that_are_not_utf8_work_everywhere(home, cli):
    script = home.session("Findable")
    data = (home.root / script.path).read_bytes()
    home.put(os.fsdecode(b"projects/-\xfe/\xff.jsonl"), data)
    home.put(os.fsdecode(b"\xfd"))
    for command in ("report", "sessions", "projects", "usage --by session", "keep --all"):
        assert cli(*command.split()).code == cli(*command.split(), "--json").code == 0
    assert {hit["file"] for hit in cli.rows("search", "findable")} == {
        script.path,
        "projects/-\ufffd/\ufffd.jsonl",
    }


def test_a_mistake_in_our_own_sql_is_raised_and_leaves_the_index_alone(home):
    home.session()
    index = home.index()
    (file,) = home.cache.glob("*.sqlite")
    os.link(file, same_file := home.path / "index")
    mistakes = ["SELEC 1", "SELECT absent FROM rates", "SELECT ?"]
    mistakes.append("INSERT INTO transcripts SELECT * FROM transcripts")
    for mistake in mistakes:
        with pytest.raises(sqlite3.Error):
            index.ask(lambda db, sql=mistake: db.execute(sql))
    assert (file.samefile(same_file), index.upkeep.notice) == (True, "")


@contextmanager
def too_many_open_files():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_what_could_not_be_read_once_is_read_at_the_next_look(home):
    index, script = home.index(), home.session()
    home.configure(numStartups=7)
    index.upkeep.look()
    with too_many_open_files():
        index.upkeep.step()
        index.upkeep.publish()
    assert (script.path, "Too many open files") in unread_files(index, Scope())
    index.sync()
    catalog = index.catalog
    assert (catalog.sessions[script.session].records, catalog.config.launches) == (2, 7)
    assert unread_files(index, Scope()) == []
