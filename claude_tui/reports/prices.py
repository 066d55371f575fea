"""List prices, from genai-prices. It is slow to load, so its rates are kept in the index."""

import os
import re
from datetime import UTC, datetime
from functools import cached_property
from importlib.util import find_spec

import orjson

from claude_tui.clock import DAY
from claude_tui.index.ledger import Remember
from claude_tui.store.usage import Usage

# Raise this whenever the rules in this module change, so that old totals are priced again.
_RULES_VERSION = 1
_UNITS = ("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok")
_OF_INPUT = (1, 1, 0.1, 1.25, 2)  # for a unit that a model's entry lacks
_PER_SEARCH = 0.01
_REGIONAL = 1.1
_EARLY_FAST_MODELS, _EARLY_FAST = ("claude-opus-4-6", "claude-opus-4-7"), 6
_BEDROCK = re.compile(r"(?:([a-z-]+)\.)?anthropic\.(.+?)(?:-v\d+)?(?::\d+)?")

# Each tier: the context above which it applies, then USD per token for each of _UNITS.
Tiers = list[list[float]]


class ListPrices:
    def __init__(self) -> None:
        self._tiers: dict[tuple[str, int, bool], Tiers] = {}

    @cached_property
    def basis(self) -> str:
        spec = find_spec("genai_prices")
        data = os.stat(os.path.join(os.path.dirname((spec and spec.origin) or ""), "data.py"))
        return f"{_RULES_VERSION} {data.st_size} {data.st_mtime_ns}"

    def cost(self, usage: Usage, time: int, remember: Remember) -> float | None:
        key = usage.model, time // DAY, usage.fast
        if (tiers := self._tiers.get(key)) is None:
            stored = remember(repr(key), lambda: orjson.dumps(_look_up(*key)))
            tiers = self._tiers[key] = orjson.loads(stored)
        for above, input, output, read, write, write_1h in tiers:
            if usage.context > above:
                cost = usage.input * input + usage.output * output + usage.cache_read * read
                cost += (usage.cache_write - usage.cache_write_1h) * write
                cost += usage.cache_write_1h * write_1h
                return cost * (_REGIONAL if usage.us_only else 1) + usage.searches * _PER_SEARCH
        return None


def _candidates(model: str) -> list[tuple[str, str | None, float]]:
    """(id, provider, factor) to try in turn."""
    model = model.removesuffix("[1m]").rpartition("inference-profile/")[2]
    if bedrock := _BEDROCK.fullmatch(model):
        surcharge = 1 if bedrock[1] == "global" else _REGIONAL
        return [(model, "aws", 1), (bedrock[2], "anthropic", surcharge)]
    # Vertex ids take Anthropic's prices, because the library's own for them are below list.
    return [(model, "anthropic", 1), (model.replace("@", "-"), "anthropic", 1), (model, None, 1)]


def _look_up(model: str, day: int, fast: bool) -> Tiers:
    """Highest tier first. Empty for a model without a price."""
    import genai_prices

    for reference, provider, factor in _candidates(model):
        try:
            found = genai_prices.calc_price(
                genai_prices.Usage(input_tokens=1),
                reference,
                provider_id=provider,
                genai_request_timestamp=datetime.fromtimestamp(day * DAY + DAY / 2, UTC),
                price_context={"speed": "fast"} if fast else None,
            )
        except LookupError:
            continue
        if fast and any(early in model for early in _EARLY_FAST_MODELS):
            factor *= _EARLY_FAST  # the library prices these as standard
        prices = [getattr(found.model_price, unit) for unit in _UNITS]
        return _tiers(prices, factor) if prices[0] is not None else []
    return []


def _tiers(prices: list[object], factor: float) -> Tiers:
    from genai_prices.types import TieredPrices

    def rate(price: object, context: int) -> float:
        if isinstance(price, TieredPrices):
            price = [price.base, *(tier.price for tier in price.tiers if context > tier.start)][-1]
        return float(str(price)) * factor / 1e6

    tiered = (price for price in prices if isinstance(price, TieredPrices))
    return [
        [above]
        + [
            rate(prices[0], above + 1) * share if price is None else rate(price, above + 1)
            for price, share in zip(prices, _OF_INPUT, strict=True)
        ]
        for above in sorted({-1, *(t.start for price in tiered for t in price.tiers)}, reverse=True)
    ]
