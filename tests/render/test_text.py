import random
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from claude_tui.render.lines import clipped, fit, text_of, width_of, wrap
from claude_tui.render.pieces import markdown_pieces

MARKUP = "<script>alert(1)</script> ![x](http://a/b.png) [y](javascript:z) <img src=x onerror=y>"


def drawn(source, width=60):
    return "\n".join(
        text_of(line) for piece in markdown_pieces(source) for line in piece.draw(width)
    )


@pytest.mark.parametrize(
    "text",
    ["List<T>", "<command-name>x</command-name>", "<!-- note -->", "[ref]: http://a.b", "[/bold]"],
)
def test_markdown_drops_nothing(text):
    assert text in drawn(f"Before\n\n{text}\n\nafter")


def test_a_tables_surplus_cells_and_a_links_target_are_kept():
    assert "three" in drawn("| a | b |\n|---|---|\n| `one | two` | three |")
    assert "a.py:20:8-23:9" in drawn("[here](a.py:20:8-23:9)")


def test_entities_cannot_smuggle_controls_in():
    assert drawn("a&#x202e;b") == "a<U+202E>b"


def test_a_long_reply_is_cut_only_between_blocks():
    code = "```\n" + "line\n\n" * 600 + "```"
    assert drawn(f"{code}\n\n**end**").split("\n") == ["│ line", "│ "] * 600 + ["", "end"]


def test_any_text_fits_its_width_and_wrapping_loses_none():
    chance = random.Random(1)
    for _ in range(500):
        text = "".join(chance.choices(["a", " ", "温", "😀", "e\u0301", "\t", "\n", "👩‍💻"], k=40))
        width = chance.randint(2, 30)
        assert width_of(fit(text, width)) == width >= width_of(clipped(text, width, middle=True))
        assert all(width_of(line) <= width for line in wrap(text, width))
        assert "".join("".join(map(text_of, wrap(text, width))).split()) == "".join(text.split())


def tags_in(page):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.extend([tag, *dict(attributes)])
    parser.feed(page)
    return set(found)


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_store_text_stays_text_in_exports(home, cli, format):
    script = home.script().prompt(MARKUP).reply(MARKUP).reply("```\nleft open").reply("**Bold**")
    script.bash(MARKUP, f"```\n{MARKUP}\n</pre>").tool(MARKUP, {MARKUP: MARKUP}, MARKUP)
    home.save(script.tool("ExitPlanMode", {"plan": MARKUP}, "ok").reply(f"```{MARKUP}\nx\n```"))
    page = cli("show", script.session, "--format", format).out
    page = MarkdownIt().render(page) if format == "markdown" else page
    assert tags_in(page).isdisjoint({"script", "img", "a", "link", "src", "href", "onerror"})
    assert "<strong>Bold</strong>" in page
    assert page.count("&lt;script&gt;") >= 7
