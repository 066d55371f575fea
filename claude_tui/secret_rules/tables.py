"""Finds the secrets in a column of CSV, Markdown or SQL whose heading is a telling name."""

from collections.abc import Iterator

from claude_tui.secret_rules.names import Strength, strength_of
from claude_tui.secret_rules.patterns import compiled
from claude_tui.secret_rules.randomness import is_random
from claude_tui.secret_rules.rule import line_before
from claude_tui.secret_rules.secret import ASSIGNED, Secret
from claude_tui.secret_rules.values import secret_at
from claude_tui.secret_rules.verdict import Setting, is_secret

_REST_OF_HEADINGS = r"""[\w" |,-]{0,200} \r?\n"""
_CSV_HEADINGS = r"""(?:^|\s) [\w"-]+ (?: ,[\w"][\w" -]* )+ \r?\n"""
_HEADING = r"""(?:^|[\s"]) [A-Za-z_-]+ ["\s]* \Z"""
_ROW = r"[^\n]{1,400} (?:\n|\Z)"
_REST_OF_INSERT = r"""[\w"`, ]{0,120} \) \s{0,20} (?i:values) \s{0,20} \( \s{0,20}"""
_SQL_VALUE = r"(?: '[^'\n]{0,100}' | [^,'\s][^,'\n]{0,40} )"
_PATIENCE = 300  # after so many characters without a secret, a column is read no further


def find_in_column(text: str, name_end: int, strength: Strength) -> Iterator[Secret]:
    """Nothing, unless the name that ends at this position is a heading."""
    rest = compiled(_REST_OF_HEADINGS).match(text, name_end)
    if not rest:
        return
    lead = line_before(text, name_end)
    separator = _separator_of(lead + rest[0])
    if not separator:
        return
    headings = (lead + rest[0]).split(separator)
    column = lead.count(separator)
    if not _is_heading(headings[column]):
        return
    last_found = name_end
    for start, cell in _cells(text, rest.end(), separator, column, len(headings)):
        if start > last_found + _PATIENCE or _is_heading(cell):
            return
        value = cell.strip().strip('"`')
        if " " not in value and is_secret(value, strength, Setting.BARE):
            last_found = start + cell.index(value)
            yield Secret(ASSIGNED, last_found, last_found + len(value), value)


def find_in_insert(text: str, name_end: int, strength: Strength) -> Iterator[Secret]:
    """As in `INSERT INTO users (name, password) VALUES ('bot', '…')`."""
    rest = compiled(_REST_OF_INSERT).match(text, name_end)
    if not rest:
        return
    column = line_before(text, name_end).rpartition("(")[2].count(",")
    earlier = compiled(rf"(?:{_SQL_VALUE},\s{{0,20}}){{{column}}} (?=')").match(text, rest.end())
    if earlier and (secret := secret_at(text, earlier.end(), ASSIGNED, strength)):
        yield secret


def _separator_of(headings: str) -> str:
    if headings.count("|") >= 2:
        return "|"
    if "," in headings and compiled(_CSV_HEADINGS).search(headings):
        return ","
    return ""


def _is_heading(cell: str) -> bool:
    return bool(compiled(_HEADING).search(cell) and strength_of(cell)) and not is_random(cell)


def _cells(
    text: str, position: int, separator: str, column: int, width: int
) -> Iterator[tuple[int, str]]:
    """The cells of a column with their positions, for as long as the rows have that width."""
    while row := compiled(_ROW).match(text, position):
        cells = row[0].split(separator)
        if len(cells) != width:
            return
        yield position + sum(len(cell) + 1 for cell in cells[:column]), cells[column]
        position = row.end()
