"""Syntax colours, made only as far as they are looked at."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from claude_tui.render.lines import Line

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_LONGEST_LINE = 1000  # some lexers take quadratic time on one line
_ALIASES = {"yml": "yaml", "h": "c", "hpp": "cpp", "cc": "cpp", "mjs": "js", "cjs": "js"} | {
    "kt": "kotlin", "jsonl": "json", "svg": "xml", "pyi": "py", "env": "sh", "txt": "", "text": "",
}  # fmt: skip
# By the start of a token's name, first match first.
_STYLES = {
    "Comment": "comment",
    "Literal.String.Doc": "comment",
    "Literal.String": "string",
    "Literal.Number": "number",
    "Keyword.Constant": "number",
    "Keyword": "keyword",
    "Operator.Word": "keyword",
    "Name.Function": "name",
    "Name.Class": "name",
    "Name.Tag": "name",
    "Name.Builtin": "name",
    "Name.Decorator": "name",
    "Generic.Inserted": "good",
    "Generic.Deleted": "bad",
    "Generic.Heading": "bold",
    "Generic.Subheading": "bold",
}


@cache
def _known_names() -> frozenset[str]:
    from pygments.lexers import get_all_lexers

    return frozenset(alias for lexer in get_all_lexers(plugins=False) for alias in lexer[1])


@lru_cache(maxsize=128)
def _lexer(name: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name

    # Checked first, because asking for an unknown name searches every installed package.
    name = _ALIASES.get(name, name)
    return get_lexer_by_name(name, stripnl=False) if name in _known_names() else None


@cache
def _style(token: object) -> str:
    name = str(token).removeprefix("Token.")
    return next((style for start, style in _STYLES.items() if name.startswith(start)), "")


def _coloured(lines: list[str], lexer: "Lexer") -> Iterator[Line]:
    line: Line = []
    for _, token, value in lexer.get_tokens_unprocessed("\n".join(lines) + "\n"):
        *whole, rest = value.split("\n")
        for piece in whole:
            yield [*line, (piece, _style(token))]
            line = []
        if rest:
            line.append((rest, _style(token)))


class Highlighted:
    """Lines of code. `language` is its name, or that of a file."""

    def __init__(self, lines: list[str], language: str) -> None:
        self._lines, self._language = lines, language
        self._done: list[Line] = []
        self._rest: Iterator[Line] | None = None

    def __getitem__(self, number: int) -> Line:
        if self._rest is None:
            name = self._language.replace("\\", "/").rpartition("/")[2].rpartition(".")[2].lower()
            lexer = _lexer(name) if name and max(map(len, self._lines)) <= _LONGEST_LINE else None
            self._rest = _coloured(self._lines, lexer) if lexer else iter(())
        while len(self._done) <= number:
            source, line = self._lines[len(self._done)], next(self._rest, [])
            # Whatever a lexer makes of a line, its text is never changed.
            self._done.append(
                line if "".join(text for text, _ in line) == source else [(source, "")]
            )
        return self._done[number]
