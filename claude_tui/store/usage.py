"""The tokens that an assistant record reports."""

from collections.abc import Iterator
from typing import NamedTuple

from claude_tui.store.values import Json, count, mapping, mappings, name

_LOCAL_NOTICE = "<synthetic>"


class Usage(NamedTuple):
    """Ordered so that, of two reports of one response, the larger is the more complete."""

    output: int
    input: int  # without the cache
    cache_read: int
    cache_write: int
    cache_write_1h: int  # the part of cache_write that is kept for an hour
    searches: int
    model: str
    fast: bool
    us_only: bool

    @property
    def context(self) -> int:
        return self.input + self.cache_read + self.cache_write


def _usage(report: Json, model: str) -> Usage:
    get = report.get
    written = count(get("cache_creation_input_tokens"))
    for_an_hour = count(mapping(get("cache_creation")).get("ephemeral_1h_input_tokens"))
    return Usage(
        count(get("output_tokens")),
        count(get("input_tokens")),
        count(get("cache_read_input_tokens")),
        written,
        min(for_an_hour, written),  # a fork zeroes the total but not the split
        count(mapping(get("server_tool_use")).get("web_search_requests")),
        model or "(unnamed)",
        get("speed") == "fast",
        get("inference_geo") == "us",
    )


def usages_of(message: Json) -> Iterator[Usage]:
    """The response's own usage, then that of each advisor call, which the first leaves out."""
    report, model = message.get("usage"), name(message.get("model"))
    if type(report) is dict and model != _LOCAL_NOTICE:
        yield _usage(report, model)
        if iterations := report.get("iterations"):
            for step in mappings(iterations):
                if step.get("type") == "advisor_message":
                    yield _usage(step, name(step.get("model")) or model)
