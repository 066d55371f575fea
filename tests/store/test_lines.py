import io

import pytest

from claude_tui.store import lines
from claude_tui.store.lines import LineReader
from tests.support import finished

A, B = b'{"type":"user","uuid":"a"}', b'{"type":"mode","sessionId":"b"}'


def read(data):
    reader = LineReader(io.BufferedReader(io.BytesIO(data)), len(data))
    return [record and record["type"] for _, _, _, record, _ in reader], reader.offset


@pytest.mark.parametrize(
    ("data", "types"),
    [
        (A + b"\n\n  \n" + B + b"\n", ["user", "mode"]),
        (b"\xef\xbb\xbf" + A + b"\r\n" + B + b"\r\n", ["user", "mode"]),
        (A + b"\n" + B, ["user", "mode"]),
        (A + B + b"\n", [None, "user", "mode"]),
        (b"\0\0\0" + A + b"\n", [None, "user"]),
        (A[:9] + B + b"\n" + A + b"\n", [None, "mode", "user"]),
        (b'{"message":{"content":[{"type":"text"}' + B + b"\n", [None, "mode"]),
        (b'{"data":{"message":' + A + b',"cu' + B + b"\n", [None, "mode"]),
        (b'[1]\n"text"\n{"n":NaN}\n' + A + b"\n", [None, None, None, "user"]),
        (b'{"type":"user","text":"\\ud83d \xff","n":1e999}\n', ["user"]),
        ('{"type":"user","text":"a\u2028b\x85"}\n'.encode(), ["user"]),
    ],
)
def test_lines_give_their_whole_records(data, types):
    assert read(data) == (types, len(data))


def test_an_unfinished_line_is_left_for_later():
    assert read(A + b"\n" + B[:-3]) == (["user"], len(A) + 1)


def test_nesting_beyond_the_limit_is_damage():
    def nested(depth):
        return b'{"type":"x","v":' + b"[" * depth + b"]" * depth + b"}\n"

    assert read(nested(1000) + nested(1100) + nested(200_000) + A)[0] == ["x", None, None, "user"]


def test_a_long_line_within_the_limit_is_read_whole(monkeypatch):
    monkeypatch.setattr(lines, "_STRIDE", 8)
    monkeypatch.setattr(lines, "SIZE_LIMIT", len(A))
    assert read(A + b"\r\n" + B + b"\n" + A)[0] == ["user", None, "user"]


def test_a_line_beyond_the_limit_is_never_held_in_memory(home):
    script = home.session("Before")
    with (home.root / script.path).open("ab") as file:
        file.write(b'{"type":"user","text":"')
        file.writelines(b"x" * 1_000_000 for _ in range(300))
        file.write(b'"}\n')
    script.prompt("After the giant").save(home.root)
    caps = "resource.setrlimit(resource.RLIMIT_DATA, (120 << 20,) * 2)"
    caps = f"import resource; {caps}; resource.setrlimit(resource.RLIMIT_CPU, (20, 20))"
    (report,) = finished("report", "--json", before=caps).rows
    assert (report["transcripts"]["records"], report["transcripts"]["damaged_lines"]) == (3, 1)
    assert finished("search", "--json", "after", before=caps).rows[0]["line"] == 4
    assert "After the giant" in finished("show", script.session, before=caps).out
