"""What was asked for: words, phrases and filters."""

import re
from typing import NamedTuple

from claude_tui.clock import Clock
from claude_tui.errors import Refusal
from claude_tui.search.folding import fold
from claude_tui.store.parts import Role

LONGEST = 2000
PLACES = {
    "prompt": (Role.PROMPT, Role.COMMAND, Role.SHELL),
    "reply": (Role.REPLY,),
    "thinking": (Role.THINKING,),
    "tool": (Role.CALL, Role.RESULT),
    "title": (Role.TITLE,),
}
_FILTER_VALUES = {
    "in": ", ".join(PLACES),
    "is": "error",
    "since": "a span such as 7d, or a date such as 2026-03-01",
}
# A quote only closes a phrase at the end of a word, so that a phrase can hold quotes.
_TOKEN = re.compile(r'(?:(in|is|tool|type|project|since|not):(?!//))?(?:"(.+?)"(?!\S)|(\S+))', re.S)


class Query(NamedTuple):
    """Terms, tools and projects are folded. Of several filters of one kind, any will do."""

    terms: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    roles: tuple[Role, ...] = ()
    tools: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()
    since: float = 0
    only_errors: bool = False

    @property
    def is_empty(self) -> bool:
        return self == Query()


def _with_filter(query: Query, name: str, value: str, clock: Clock) -> Query | None:
    match name:
        case "in" if value in PLACES:
            return query._replace(roles=query.roles + PLACES[value])
        case "is" if value == "error":
            return query._replace(only_errors=True)
        case "tool":
            return query._replace(tools=(*query.tools, fold(value)))
        case "type":
            return query._replace(kinds=(*query.kinds, value))
        case "project":
            return query._replace(projects=(*query.projects, fold(value.rstrip("/\\") or value)))
        case "not":
            return query._replace(excluded=(*query.excluded, fold(value)))
        case "since":
            try:
                return query._replace(since=clock.parse(value))
            except Refusal:
                return None
    return None


def parse_query(text: str, clock: Clock) -> Query:
    """Whatever is not a valid filter is text to look for."""
    if len(text) > LONGEST:
        raise Refusal(f"A query can have at most {LONGEST:,} characters.")
    query = Query()
    for token in _TOKEN.finditer(re.sub("[\ud800-\udfff]", "\ufffd", text)):
        name, value = token[1], token[2] or token[3]
        filtered = _with_filter(query, name, value, clock) if name else None
        query = filtered or query._replace(terms=(*query.terms, fold(token[0] if name else value)))
    return query


def filter_hints(text: str, clock: Clock) -> list[str]:
    """For when nothing is found: each word that may be a mistyped filter."""
    return [
        f"{token[0]} was searched as text. As a filter, {token[1]}: takes {takes}."
        for token in _TOKEN.finditer(text)
        if (takes := _FILTER_VALUES.get(token[1]))
        and not _with_filter(Query(), token[1], token[2] or token[3], clock)
    ]
