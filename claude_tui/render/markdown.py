"""Markdown as styled lines. Tags are text here, so that `List<T>` survives."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from claude_tui.render.highlight import Highlighted
from claude_tui.render.lines import Line, fit, hanging, joined, styled, width_of, wrap

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_EMPHASIS = {"strong": "bold", "em": "italic", "s": "strike", "link": "underline"}
_NARROWEST_CELL = 6


@cache
def parser(links: bool = True, html: bool = False) -> "MarkdownIt":
    """Without `links`, links and images stay as they were written."""
    from markdown_it import MarkdownIt

    class AsWritten(MarkdownIt):
        def normalizeLink(self, url: str) -> str:
            return url  # it is only ever shown, and tidying would lose parts of `a.py:20:8`

    options = {"html": html, "breaks": True, "maxNesting": 100}
    # Reference definitions would vanish from the page.
    disabled = ["reference"] if links else ["reference", "link", "image", "autolink"]
    return AsWritten("commonmark", options).enable(["table", "strikethrough"]).disable(disabled)


def _inline(tokens: Sequence["Token"] | None) -> Line:
    line: Line = []
    styles: list[str] = []
    target = ""
    for token in tokens or ():
        name = token.type.rpartition("_")[0]
        if token.nesting > 0:
            styles.append(_EMPHASIS.get(name, ""))
            if name == "link" and token.markup != "autolink":
                target = " ".join(map(str, token.attrs.values()))
        elif token.nesting < 0:
            styles.pop()
            if name == "link" and target:
                line.append((f" ({target})", "muted"))
                target = ""
        elif token.type == "image":
            line.append((f"[image: {token.content}] ({token.attrs.get('src')})", "muted"))
        else:
            code = ["code"] * (token.type == "code_inline")
            line.append(
                ("\n" if token.type.endswith("break") else token.content, " ".join(styles + code))
            )
    return line


def _inside(tokens: Iterator["Token"]) -> Iterator["Token"]:
    """Up to the token that closes the one just taken."""
    depth = 1
    for token in tokens:
        if not (depth := depth + token.nesting):
            return
        yield token


def code_lines(source: str, language: str, width: int) -> list[Line]:
    lines = source.removesuffix("\n").split("\n")
    code = Highlighted(lines, language)
    return [piece for number in range(len(lines)) for piece in wrap(code[number], width)]


def _list(opening: "Token", tokens: Iterator["Token"], source: list[str], width: int) -> list[Line]:
    lines: list[Line] = []
    for number, _ in enumerate(tokens, int(opening.attrs.get("start", 1))):
        mark = f"{number}. " if opening.tag == "ol" else "• "
        item = list(_inside(tokens))
        body = _blocks(iter(item), source, width - len(mark), is_tight=True)
        is_loose = any(t.type == "paragraph_open" and not t.hidden for t in item[:1])
        lines += [[]] * bool(lines and is_loose) + hanging(body or [[]], [(mark, "muted")])
    return lines


def _table(
    opening: "Token", tokens: Iterator["Token"], source: list[str], width: int
) -> list[Line]:
    rows: list[list[Line]] = []
    for token in tokens:
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(_inline(token.children))
    raw = source[slice(*opening.map or ())]
    widths = [max(1, *map(width_of, column)) for column in zip(*rows, strict=True)]
    room = width - 3 * (len(widths) - 1)
    most_cells = max(len(re.split(r"(?<!\\)\|", line.strip("|> "))) for line in raw)
    # The parser drops the cells that a row has too many.
    if most_cells > len(widths) or room < _NARROWEST_CELL * len(widths):
        return wrap("\n".join(raw), width)
    cap = max(w for w in range(1, room + 1) if sum(min(w, own) for own in widths) <= room)
    widths = [min(cap, own) for own in widths]
    lines: list[Line] = []
    for number, row in enumerate(rows):
        cells = [
            wrap(cell if number else styled(cell, "bold"), w)
            for cell, w in zip(row, widths, strict=True)
        ]
        for depth in range(max(map(len, cells))):
            parts = (
                fit(c[depth] if depth < len(c) else [], w)
                for c, w in zip(cells, widths, strict=True)
            )
            lines.append(joined(parts, (" │ ", "faint")))
        if not number:
            lines.append([("─┼─".join("─" * w for w in widths), "faint")])
    return lines


def _block(token: "Token", tokens: Iterator["Token"], source: list[str], width: int) -> list[Line]:
    inside = _inside(tokens) if token.nesting > 0 else iter(())
    match token.type:
        case "paragraph_open" | "heading_open":
            line = [span for inline in inside for span in _inline(inline.children)]
            return wrap(line if token.tag == "p" else styled(line, "bold accent"), width)
        case "bullet_list_open" | "ordered_list_open":
            return _list(token, inside, source, width)
        case "blockquote_open":
            bar = [("▎ ", "faint")]
            return hanging(_blocks(inside, source, width - 2), bar, bar)
        case "table_open":
            return _table(token, inside, source, width)
        case "hr":
            return [[("─" * max(3, min(width, 40)), "faint")]]
    bar = [("│ ", "faint")]
    language, *rest = token.info.split(maxsplit=1) or [""]
    lines = [line for note in rest for line in wrap(note, width - 2, "muted")]
    return hanging(lines + code_lines(token.content, language, width - 2), bar, bar)


def _blocks(
    tokens: Iterator["Token"], source: list[str], width: int, is_tight: bool = False
) -> list[Line]:
    lines: list[Line] = []
    for token in tokens:
        follows_closely = is_tight and token.type != "paragraph_open"
        lines += [[]] * bool(lines and not follows_closely) + _block(token, tokens, source, width)
    return lines


def markdown_lines(source: str, width: int) -> list[Line]:
    """`source` must have been sanitised, so that its line breaks are the parser's."""
    return _blocks(iter(parser().parse(source)), source.split("\n"), width)


def markdown_chunks(source: str, size: int) -> Iterator[str]:
    """Cut between top-level blocks, into chunks of about that size that can be drawn alone."""
    start, fence = 0, ""
    for mark in re.finditer(r"(?m)^[ \t]*(`{3,}(?![^\n]*`)|~{3,})|\n\n(?=\S)", source):
        if mark[1]:
            fence = ("" if mark[1].startswith(fence) else fence) if fence else mark[1]
        elif not fence and mark.start() - start >= size:
            yield source[start : mark.start()]
            start = mark.end()
    yield source[start:]
