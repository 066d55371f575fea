"""The record types in a scope, and the fields that each has."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from claude_tui.index import queries
from claude_tui.index.catalog import Scope
from claude_tui.index.index import Index
from claude_tui.progress import Progress, unwatched
from claude_tui.reports.records import Listing
from claude_tui.store.record_types import NO_SUBTYPE, Kind
from claude_tui.store.values import JsonValue, jq_step

_DEEPEST_FIELD = 4
_MOST_FIELDS = 2000
_JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", type(None): "null"}


class TypeTotal(NamedTuple):
    kind: Kind
    records: int
    bytes: int
    subtypes: tuple["TypeTotal", ...] = ()

    @property
    def mean(self) -> int:
        return self.bytes // max(1, self.records)

    @property
    def breakdown(self) -> list["TypeTotal"]:
        """The subtypes, and the records that have none."""
        records = self.records - sum(part.records for part in self.subtypes)
        size = self.bytes - sum(part.bytes for part in self.subtypes)
        rest = TypeTotal(Kind(self.kind.type, NO_SUBTYPE), records, size)
        return [*self.subtypes, *[rest] * bool(records)]


class Field(NamedTuple):
    path: str  # as jq writes it
    types: tuple[str, ...]
    records: int  # that have it


class Shape(NamedTuple):
    records: int
    fields: list[Field]
    versions: list[tuple[str, int]]


def type_totals(index: Index, files: list[int]) -> list[TypeTotal]:
    """Most frequent first. Damaged lines are a type like any other."""
    by_type: dict[str, list[TypeTotal]] = defaultdict(list)
    for tally in sorted(index.ask(queries.tallies, files), key=lambda t: (-t.records, t.kind)):
        by_type[tally.kind.type].append(TypeTotal(tally.kind, tally.records, max(0, tally.bytes)))
    totals = [
        TypeTotal(
            Kind(name),
            sum(part.records for part in parts),
            sum(part.bytes for part in parts),
            tuple(part for part in parts if part.kind.subtype),
        )
        for name, parts in by_type.items()
    ]
    return sorted(totals, key=lambda total: (-total.records, total.kind))


def _fields(value: JsonValue, path: str, depth: int) -> Iterator[tuple[str, str]]:
    if path:
        yield path, _JSON_TYPES.get(type(value), "number")
    if depth < _DEEPEST_FIELD and isinstance(value, dict):
        for key, child in value.items():
            step = jq_step(key)
            # Keys that are paths or sentences are data, and would each make a field of their own.
            is_data = step[0] != "." and not key.replace("-", "").isalnum()
            yield from _fields(child, path + ("[]" if is_data and path else step), depth + 1)
    elif depth < _DEEPEST_FIELD and isinstance(value, list):
        for child in value:
            yield from _fields(child, f"{path}[]", depth + 1)


def shape(index: Index, scope: Scope, kind: str, progress: Progress = unwatched) -> Shape:
    """Reads every record of the type."""
    listing = Listing(index, scope, kind)
    present, versions = Counter[str](), Counter[str]()
    types: dict[str, set[str]] = defaultdict(set)
    for done, record in enumerate(listing.records()):
        progress(done, len(listing))
        found = set(_fields(record.value, "", 0))
        if len(types) >= _MOST_FIELDS:
            found = {field for field in found if field[0] in types}
        for path, json_type in found:
            types[path].add(json_type)
        present.update({path for path, _ in found})
        versions[record.version] += 1
    fields = [Field(path, tuple(sorted(types[path])), present[path]) for path in sorted(types)]
    named = sorted(
        (pair for pair in versions.items() if pair[0]), key=lambda p: version_order(p[0])
    )
    return Shape(len(listing), fields, named)


def version_order(version: str) -> list[tuple[int, str]]:
    return [(len(number), number) for number in version.split(".")]
