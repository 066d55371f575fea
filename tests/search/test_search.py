import json
import os
import random
import sys
import unicodedata
from codecs import BOM_UTF8

import pytest

from claude_tui.clock import Clock
from claude_tui.demo.script import encode
from claude_tui.index.catalog import Scope
from claude_tui.masking import Masker
from claude_tui.search import needles, scanner, windows
from claude_tui.search.finder import Finder
from claude_tui.search.query import Query, parse_query
from claude_tui.search.text import Search
from claude_tui.store.parts import visible_parts
from claude_tui.store.record import Record
from claude_tui.store.values import plain
from tests.support import finished, spawn, with_file_size_limit

ALPHABET = [
    *'abiksfSIK  \n"\\/<;`ßẞſﬁﬆİıKÅåÅéÉếẹệǰΣσςᾳΐᲂоОж温室한하😀𐐀𐐨\u037e\u1fef\u0958क\u2000\uf900',
    *"\u0301\u0323\u0302\u0307\u030a\u0344\u0345\u093c\u1112\u1161\u11ab\ufffd\t\x1b",
    "\x1b[31m",
]


COLOURS = ["\x1b[31m", f"\x1b[{'1;' * 32}m"]
ALPHABETS = (
    [*"abks" * 9, *"  Sſ\u0301", *COLOURS],
    [*"abcdefgh" * 3, *'ABC   "\\/1.', "\\u001b[0m", "\\u0061", *COLOURS],
    [*"aeoé" * 9, *" \u0301\u0345α", "\u0316" * 120],
)
GAP = "~" * 1000  # so that nothing oddly spelled in the next record is near


def fold(text):
    return unicodedata.normalize("NFC", text).casefold()


def spelled(text, chance):
    """As a JSON string, with each character raw or escaped in either case."""

    def spell(char):
        units = char.encode("utf-16-be").hex()
        units = chance.choice((units, units.upper()))
        escaped = "".join(f"\\u{units[at : at + 4]}" for at in range(0, len(units), 4))
        raw = (
            "\\/"
            if char == "/" and chance.random() < 0.5
            else json.dumps(char, ensure_ascii=False)[1:-1]
        )
        return escaped if chance.random() < rate else raw

    rate = chance.choice((0, 0, 0.002, 0.1, 1))
    return "".join(map(spell, text))


def as_command(name, arguments):
    tags = {"name": name, "message": GAP[:300], "args": arguments}
    return "".join(f"<command-{tag}>{body}</command-{tag}>" for tag, body in tags.items())


@pytest.mark.parametrize("seed", range(int(os.environ.get("SCAN_SEEDS", "12"))))
def test_the_scan_finds_exactly_what_decoding_finds(home, monkeypatch, seed):
    chance = random.Random(seed)
    monkeypatch.setattr(scanner, "CHUNK", chance.choice((509, 2048, 1 << 20)))
    monkeypatch.setattr(scanner, "_STRETCH", chance.choice((5000, 1 << 24)))
    monkeypatch.setattr(scanner, "_WORTH_THREADS", chance.choice((0, 1 << 30)))
    monkeypatch.setattr(scanner, "_DENSE", chance.choice((1, 1, 50)))
    monkeypatch.setattr("claude_tui.search.text._WORTH_A_SCAN", 0)
    monkeypatch.setattr(windows._Window, "cost", lambda *_: chance.random())  # any must do
    alphabet = chance.sample(ALPHABET, 25) if seed % 2 else ALPHABETS[seed // 2 % 3]
    texts = ["".join(chance.choices(alphabet, k=chance.randint(1, 30))) for _ in range(40)]
    texts[0] = texts[1][:3] + COLOURS[1] * 20 + texts[1][3:]
    texts += [unicodedata.normalize("NFD", text).upper() for text in texts[:15]]
    contents = [("assistant", f"({text})") for text in texts]
    contents += [("user", as_command(*pair)) for pair in zip(texts[:15], texts[15:], strict=False)]
    lines = (
        f'{{"type":"{kind}","message":{{"content":"{spelled(text, chance)}"}},"gap":"{GAP}"}}\n'
        for kind, text in contents
    )
    file = home.put("projects/-p/s.jsonl", "".join(lines))
    visible = {
        ("s.jsonl", line): "".join(part.text for part in visible_parts(json.loads(record)))
        for line, record in enumerate(file.read_bytes().splitlines(), 1)
    }
    for number, text in enumerate(texts[:10]):
        spill = home.put(f"projects/-p/s/tool-results/{number}.txt", GAP + text + GAP)
        visible[spill.name, 0] = plain(GAP + text + GAP)
    index, visible = home.index(), {place: fold(text) for place, text in visible.items()}
    for _ in range(40):
        source = chance.choice(list(visible.values())).strip("~") or "a"
        starts = chance.choices(range(len(source)), k=chance.choice((1, 1, 2)))
        terms = tuple(source[at : at + chance.randint(1, chance.choice((7, 30)))] for at in starts)
        hits = Search(index, Scope(), Query(terms), Masker()).hits()
        found = [(hit.file.rpartition("/")[2], hit.line if hit.transcript else 0) for hit in hits]
        expected = [place for place, text in visible.items() if all(t in text for t in terms)]
        assert found == expected, ascii(terms)


def test_the_tables_cover_all_of_unicode():
    for char in map(chr, range(sys.maxunicode + 1)):
        is_hangul = "가" <= char <= "힣"  # its pieces are the letters that NFD gives
        if not is_hangul and (fold(char) != char or unicodedata.normalize("NFD", char) != char):
            assert any(ord(char) in span for span in needles.RELATED), hex(ord(char))
            if any(piece.isascii() for piece in fold(char)):
                assert char in needles.RELATED_TO_ASCII


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ('a "b c" d', ("a", "b c", "d")),
        ("TypeError: x in:nowhere since:then", ("typeerror:", "x", "in:nowhere", "since:then")),
        ("https://a.b/c tool://x", ("https://a.b/c", "tool://x")),
        ('"in:prompt" say"hi" "open', ("in:prompt", 'say"hi"', '"open')),
        ('"run "C:\\x""', ('run "c:\\x"',)),
    ],
)
def test_what_only_looks_like_syntax_is_text(text, terms):
    assert parse_query(text, Clock()) == Query(terms)


def test_any_query_parses_and_searches(home):
    home.session("a b")
    chance, index = random.Random(1), home.index()
    bits = [
        *ALPHABET,
        *("in:", "is:", "tool:", "type:", "since:", "not:", "project:"),
        *("7d", "error", "0001-01-01", "\ud83d", "\0"),
    ]
    for _ in range(400):
        query = parse_query("".join(chance.choices(bits, k=chance.randint(0, 8))), Clock())
        assert all(query.terms)
        assert len(list(Search(index, Scope(), query, Masker()).hits())) <= 2


@pytest.fixture
def garden(home):
    script = (
        home.script("garden", days_ago=3).prompt("Plant the kiwi").reply("A kiwi vine", "kiwi?")
    )
    script.bash("grow kiwi", "kiwi failed", code=1).edit("kiwi.py", "old", "new")
    script.note("last-prompt", lastPrompt="Plant the kiwi")
    script.note("ai-title", aiTitle="Kiwi").note("ai-title", aiTitle="Kiwi")
    script.bash("make", "<persisted-output>\nFull output saved to: /x/b1.txt\n")
    script.user([{"type": "image", "source": {"data": "AAAAkiwiAAAAAAAAAAAA"}}])
    script.subagent("look", "Look", "Seen").reply("Only a kiwi").save(home.root)
    home.put(f"{script.path[:-6]}/tool-results/b1.txt", "one\ntwo KIWI\n", days_ago=3)
    home.save(script)
    home.session("A newer kiwi", "kitchen")
    with (home.root / "history.jsonl").open("ab") as log:
        log.write(encode({"display": "A swept kiwi", "sessionId": "gone", "project": "/old"}))


PLACES = ["prompt", "prompt", "thinking", "reply", "Bash", "Bash result", "Edit", "Edit result"]


@pytest.mark.parametrize(
    ("query", "places"),
    [
        ("kiwi", [*PLACES, "title", "reply", "spilled output", "logged prompt"]),
        ("kiwi in:prompt", ["prompt", "prompt", "logged prompt"]),
        ("kiwi in:reply not:vine", ["reply"]),
        ("kiwi tool:bash", ["Bash", "Bash result", "spilled output"]),
        ("tool:Edit kiwi.py", ["Edit", "Edit result"]),
        ("is:error", ["Bash result"]),
        ("kiwi since:1d", ["prompt"]),
        ("kiwi project:kitchen", ["prompt"]),
        ("kiwi type:last-prompt", ["last-prompt"]),
        ("vine KIWI", ["reply"]),
        ('"vine kiwi"', []),
        ("plant vine", []),
        ("parentUuid", []),
        ("file_path", []),
    ],
)
def test_search_covers_what_a_person_sees_newest_first(garden, cli, query, places):
    result = cli("search", "--json", query)
    assert ([hit["place"] for hit in result.rows], result.code) == (places, 0 if places else 1)


def test_limit_and_exit_codes(garden, cli):
    assert len(cli.rows("search", "kiwi", "--limit", "2")) == 2
    assert cli("search", " ").code == cli("search", "x", "--session", "zz").code == 2
    assert "at most 2,000 characters" in cli("search", "x" * 3000).err


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (f"import sys; sys.stdout = open('out', 'w')\n{with_file_size_limit(9)}", "too large"),
        ("import claude_tui.search.text as t; t.scanners_for = None", "a fault of its own"),
        (
            "import signal, claude_tui.search.text as t\n"
            "t.scanners_for = lambda *_: signal.raise_signal(signal.SIGINT)",
            "Interrupted",
        ),
    ],
)
def test_a_search_that_fails_does_not_exit_as_if_nothing_were_found(home, tmp_path, fault, said):
    home.session("An okapi")
    result = finished("search", "okapi", before=fault, cwd=tmp_path)
    assert result[0] == 2 and said in result.err


def test_with_its_output_closed_a_search_answers_by_its_exit_code(home):
    home.session("An okapi")
    closed = {"preexec_fn": lambda: os.closerange(1, 3)}
    assert [finished("search", word, **closed)[0] for word in ("okapi", "tapir")] == [0, 1]


def test_a_word_in_every_record_is_found_in_each(home, cli):
    script = home.script()
    for _ in range(300):
        script.reply("the " * 500)
    home.save(script)
    assert len(cli.rows("search", "the")) == 300
    process = spawn("records")
    process.stdout.close()
    assert (process.wait(), process.stderr.read()) == (0, "")
    process.stderr.close()
    assert finished("search", "absent").code == 1


def test_the_spilled_output_of_a_failed_call_is_an_error(home, cli):
    script = home.script().prompt("Go")
    for name in ("passed", "failed"):
        stub = f"<persisted-output>\nFull output saved to: /x/{name}.txt\n</persisted-output>"
        script.bash("pytest", stub, name == "failed")
        home.put(f"{script.path[:-6]}/tool-results/{name}.txt", "echidna")
    home.save(script)
    (hit,) = cli.rows("search", "echidna", "is:error", f"project:{script.cwd}/", "--limit", 10**20)
    assert hit["file"].endswith("failed.txt")


def test_a_mistyped_filter_that_finds_nothing_is_explained(home, cli):
    home.session("since:lastweek")
    assert "is: takes error" in cli("search", "is:eror").err
    assert cli("search", "since:lastweek")[::2] == (0, "")


def test_a_phrase_runs_from_a_command_into_its_arguments(home, cli):
    home.save(home.script().prompt("Go").command("/review", "the quaint parser"))
    for phrase in ("/review the", "w t", "view ", "review the quaint parser", "EW THE QUAINT"):
        assert [hit["place"] for hit in cli.rows("search", f'"{phrase}"')] == ["command"]


def test_a_phrase_runs_from_one_input_of_a_tool_into_the_next(home, cli):
    home.save(home.script().prompt("Go").tool("Odd", {"a": "okapi", "b": "x"}, "Done"))
    assert len(cli.rows("search", '"kapi\nx"')) == 1


@pytest.mark.parametrize(("hidden", "found"), [(b"bc", [0]), (b"cy", [0]), (b"cz", [])])
def test_a_match_with_the_wrong_follower_passes_if_it_may_hide_another(hidden, found):
    finder = Finder([b"abc", hidden], lambda *_: True, {b"abc": frozenset(b"x")})
    data = memoryview(b"abcy")
    assert finder.sifted(data, finder.matches(data), range(4)) == found


def test_a_damaged_line_is_searched_as_it_was_written(home, cli):
    home.put("projects/-p/s.jsonl", '{"type":"user","torn":"he\n')
    assert len(cli.rows("search", "type:(damaged)", 'user","torn')) == 1


@pytest.mark.parametrize("query", ['"the rate limit is exceeded"', "exceeded heron"])
def test_records_that_hold_only_part_of_the_query_are_not_decoded(home, monkeypatch, query):
    script = home.script()
    for _ in range(20):
        script.reply(f"12→ \x1b[1mthe rate\x1b[0m is exceeded, the limit is \\u003c {GAP * 20}")
        script.reply(f"A heron {GAP * 20}")
    home.save(script.reply("A heron: the rate limit is exceeded"))
    index, read, decoded = home.index(), Record.read, []
    monkeypatch.setattr(Record, "read", lambda *args: decoded.append(args) or read(*args))
    hits = Search(index, Scope(), parse_query(query, Clock()), Masker()).hits()
    assert len(list(hits)) == len(decoded) == 1


@pytest.mark.parametrize("chunk", [64, 1 << 20])
@pytest.mark.parametrize("line_break", [b"\n", b"\r\n"])
def test_logged_prompts_are_found_on_their_lines(home, cli, monkeypatch, chunk, line_break):
    monkeypatch.setattr(scanner, "CHUNK", chunk)
    monkeypatch.setattr(scanner, "_DENSE", 16)
    home.session("Something else")
    texts = {
        line: "okapi " * (line % 7 in (1, 2)) * line + GAP[: line * 9] for line in range(1, 60)
    }
    entries = {line: {"display": text, "timestamp": 10**12 - line} for line, text in texts.items()}
    entries[5]["pastedContents"] = {"1": {"type": "text", "contentHash": "abc"}}
    entries[6]["pastedContents"] = {"1": {"type": "text", "content": "a pasted tapir"}}
    lines = [encode(entry).rstrip() for entry in entries.values()]
    lines[2:4] = b"", b'{"display":"okapi torn'
    home.put("history.jsonl", BOM_UTF8 + line_break.join(lines))
    home.put("paste-cache/abc.txt", "a filed quokka")

    def found(query):
        return [hit["line"] for hit in cli.rows("search", query)]

    assert found("okapi") == [line for line, text in texts.items() if "okapi" in text]
    assert (found("quokka"), found("tapir"), found("tapir quokka")) == ([5], [6], [])
