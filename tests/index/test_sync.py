import os
import random
import sqlite3
from contextlib import closing

import pytest

from claude_tui.demo import stories
from claude_tui.demo.script import Script, encode
from claude_tui.index import sync
from claude_tui.index.catalog import Scope
from claude_tui.own_folders import OwnFolders
from claude_tui.reports.usage import tokens_by

TABLES = ("tallies", "growth", "calls", "events", "responses", "totals")


def dump(index):
    """All that the index knows, without what depends on how it came to know it."""
    usage = {key: tokens[:5] for key, tokens in tokens_by(index, Scope(), "session").items()}
    with closing(sqlite3.connect(next(index.own.cache.glob("*.sqlite")))) as db:
        tables = {name: db.execute(f"SELECT * FROM {name}").fetchall() for name in TABLES}
    tables["totals"] = [(*row[:9], round(row[9], 6)) for row in tables["totals"]]
    files = {
        t.path: (index.rows(t), t.mark[:3], [list(f) if type(f) is tuple else f for f in t.facts])
        for t in index.catalog.transcripts.values()
    }
    sessions = {
        id: (s.project, s.is_stray, s.bytes, s.records, index.title(s))
        for id, s in index.catalog.sessions.items()
    }
    projects = {key: project.bytes for key, project in index.catalog.projects.items()}
    return usage, tables, files, sessions, projects, index.catalog.tree.bytes


def material(seed):
    script = Script("/work/a", 1.79e9, seed % 3)  # so that some files copy others, as forks do
    stories.cart_session(script)
    stories.discount_session(script, "/spill.txt")
    lines = list(map(encode, script.records))
    lines[5], lines[9], lines[12] = lines[5][:40], lines[9][:-1] + b"\r\n\n", lines[12][:-1]
    return b"\xef\xbb\xbf" * (seed % 2) + b"".join(lines)


def change(root, pending, chance):
    """One random change. Returns the paths that a watcher would report."""
    folder, name = chance.choice(("-work-a", "-work-b")), chance.choice(("s1", "s2", "agent-x"))
    existing = sorted(root.glob("projects/*/*.jsonl"))
    path = chance.choice(existing) if existing and chance.random() < 0.85 else None
    target = root / "projects" / folder / f"{name}.jsonl"
    target.parent.mkdir(parents=True, exist_ok=True)
    kinds = ["append"] * 6 + ["cut", "rewrite", "edit", "replace", "move", "delete"]
    match path and chance.choice(kinds):
        case "append":
            rest = pending.get(path) or material(chance.randrange(6))
            at_line_end = rest.find(b"\n", chance.randrange(2000)) + chance.choice((-1, 0, 1))
            size = max(1, chance.choice((chance.randrange(6000), at_line_end)))
            with path.open("ab") as file:
                file.write(rest[:size])
            pending[path] = rest[size:]
        case "cut":
            os.truncate(path, chance.randint(0, path.stat().st_size))
        case "rewrite":
            path.write_bytes(material(chance.randrange(6))[: chance.randrange(30_000)])
        case "edit":
            edited = path.read_bytes().replace(b'"output_tokens"', b'"output_tokenz"', 3)
            path.write_bytes(edited + b"\n{}\n")
        case "replace":
            (root / "new").write_bytes(path.read_bytes().replace(b"cart", b"kart") + b"\n{}\n")
            (root / "new").replace(path)
        case "move":
            path.replace(target := target.with_name(path.name))
        case "delete":
            path.unlink()
        case _:
            target.write_bytes(material(chance.randrange(6))[: chance.randrange(9000)])
    return [str(changed.relative_to(root)) for changed in (path, target) if changed]


@pytest.mark.parametrize("seed", range(24))
def test_after_any_changes_the_index_equals_a_new_one(home, tmp_path, monkeypatch, seed):
    chance, pending = random.Random(seed), {}
    monkeypatch.setattr(sync, "_STRETCH", chance.choice((97, 1500, 8_000_000)))
    programs = [home.index() for _ in range(chance.choice((1, 2)))]
    for turn in range(45):
        hints = change(home.root, pending, chance)
        for index in programs:
            index.upkeep.look(hints if seed % 2 else None)
            if chance.random() < 0.7:
                while index.upkeep.step():
                    pass
                index.upkeep.publish()
        if turn % 9 == 8:
            fresh = dump(home.index(own=OwnFolders.inside(tmp_path / str(turn))))
            for index in programs:
                index.sync()
                assert dump(index) == fresh


def test_workers_read_what_one_process_does(home, tmp_path, monkeypatch):
    for number in range(6):
        home.put(f"projects/-work-a/s{number}.jsonl", material(number) * 5)
    alone = dump(home.index(own=OwnFolders.inside(tmp_path / "alone")))
    monkeypatch.setattr(sync, "_IN_PLACE", 1)
    monkeypatch.setattr(sync, "_STRETCH", 5000)
    monkeypatch.setattr(sync, "read", None)  # so that only workers can have read it
    assert dump(home.index()) == alone


def test_workers_import_nothing_from_the_current_directory(home, monkeypatch):
    home.session()
    (home.path / "orjson.py").write_text("open('imported', 'w')")
    monkeypatch.setattr(sync, "_IN_PLACE", 1)
    assert len(home.index().catalog.sessions) == 1
    assert not (home.path / "imported").exists()


def test_only_appended_bytes_are_read_also_after_a_move(home, monkeypatch):
    script, index = home.session(), home.index()
    path, jobs, read = home.root / script.path, [], sync.read
    monkeypatch.setattr(sync, "read", lambda job: jobs.append(job.start) or read(job))
    size = path.stat().st_size
    script.prompt("More").save(home.root)
    index.sync()
    (home.root / "projects/-other").mkdir()
    path.rename(home.root / "projects/-other" / path.name)
    index.sync()
    assert jobs == [size]
    assert index.catalog.sessions[script.session].facts.prompts == 2


def rewrite_in_the_middle_and_append(home):
    """Returns what does so to a new session, whose one response then has 900 tokens, not 100."""
    script = home.script().prompt("x" * 10_000)
    script.respond({"type": "text", "text": "Hi"}, usage={"output_tokens": 100})
    path = home.save(script.prompt("y" * 10_000))

    def rewrite():
        with path.open("r+b") as file:
            file.write(path.read_bytes().replace(b'_tokens":100', b'_tokens":900') + b"{}\n")

    return rewrite


def test_a_rewrite_of_the_same_length_is_noticed_behind_an_append(home, cli):
    rewrite = rewrite_in_the_middle_and_append(home)
    assert cli.json("usage")["total"]["output"] == 100
    rewrite()
    assert cli.json("usage")["total"]["output"] == 900


def test_a_rewrite_is_noticed_though_another_program_read_only_the_append(home, cli):
    rewrite, other = rewrite_in_the_middle_and_append(home), home.index()
    rewrite()
    other.upkeep.look()
    other.upkeep.step()
    assert cli.json("usage")["total"]["output"] == 900


def test_the_index_holds_no_text_and_is_private(home, cli):
    script = home.script().prompt("zqprompt").reply("zqreply", "zqthought").bash("zqcall", "zqout")
    script.note("custom-title", customTitle="zqtitle").note("summary", summary="zqsummary")
    home.save(script.command("/zqcommand", "zqargument"))
    for command in ("sessions", "usage", "secrets", "search zq"):
        cli(*command.split())
    (file,) = home.cache.iterdir()
    assert b"zq" not in file.read_bytes()
    assert (file.stat().st_mode & 0o777, home.cache.stat().st_mode & 0o777) == (0o600, 0o700)


def test_a_deleted_project_leaves_no_trace_in_the_index(home, cli):
    script = home.session(project="hush-hush")
    cli("usage")
    (home.root / script.path).unlink()
    cli("usage")
    assert not any(b"hush-hush" in file.read_bytes() for file in home.cache.iterdir())
