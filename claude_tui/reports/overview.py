"""The store's transcripts in total."""

from typing import NamedTuple

from claude_tui.index.catalog import Scope
from claude_tui.index.index import Index
from claude_tui.reports.record_types import TypeTotal, type_totals
from claude_tui.reports.sizes import parts_of


class Overview(NamedTuple):
    """Of what lies in the store. Kept sessions that it has lost are only counted."""

    bytes: int
    files: int
    transcripts: int
    transcript_bytes: int
    records: int
    damaged_lines: int
    sessions: int
    kept_sessions: int
    kept_in_part_sessions: int
    types: list[TypeTotal]


def overview(index: Index, scope: Scope) -> Overview:
    catalog = index.catalog
    transcripts = [
        transcript for transcript in catalog.transcripts_in(scope) if not transcript.kept
    ]
    sessions = catalog.conversations(scope)
    size, files = catalog.tree.bytes, catalog.tree.count
    if not scope.is_store:
        entries = [entry for _, entry in parts_of(catalog, scope)]
        size, files = sum(entry.bytes for entry in entries), sum(entry.files for entry in entries)
    return Overview(
        size,
        files,
        len(transcripts),
        sum(transcript.file.counted for transcript in transcripts),
        sum(transcript.facts.records for transcript in transcripts),
        sum(transcript.facts.damaged for transcript in transcripts),
        sum(not session.is_swept for session in sessions),
        sum(session.is_kept for session in sessions),
        sum(session.is_kept_in_part for session in sessions),
        type_totals(index, [transcript.id for transcript in transcripts]),
    )
