"""Commands that print what is in transcripts."""

from pathlib import Path

import click

from claude_tui.cli.call import SCOPED, Call, command, complete_session
from claude_tui.cli.output import (
    ProgressLine,
    json_line,
    print_json,
    print_sections,
    print_sheet,
    tell,
    write,
)
from claude_tui.errors import Refusal
from claude_tui.render.sanitise import clean_json
from claude_tui.reports.problems import unread_files
from claude_tui.store.digest import BROKEN

_FORMATS = {".md": "markdown", ".html": "html", ".htm": "html"}


@command("reveal")
@click.argument("session", shell_complete=complete_session)
@click.option(
    "--format",
    type=click.Choice(["text", "markdown", "html"]),
    help="By default text, or as FILE's name implies.",
)
@click.option(
    "--output",
    "-o",
    type=click.Path(),
    metavar="FILE",
    help="Write to a file that only you can read.",
)
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def show(call: Call, session: str, format: str | None, output: str | None, force: bool) -> None:
    """Export a session, or a transcript file, with its subagents. Secrets are masked."""
    from claude_tui.actions.export import Exists, write_export
    from claude_tui.masking import Masker
    from claude_tui.render.export import export, masking_note

    file = call.use_file(session)
    found = call.index.catalog.session_of(file) if file else call.session(session)
    if not found:
        raise Refusal(f"{session} cannot be read as a transcript.")
    for path, why in unread_files(call.index, found.scope):
        if path == found.main.path:
            raise Refusal(f"{session} cannot be shown: {why}.")
    mask = Masker(call.reveal)
    pieces = export(
        call.view, found, format or _FORMATS.get(Path(output or "").suffix, "text"), mask
    )
    try:
        if output:
            write_export(call.index, Path(output), pieces, force)
        for piece in pieces:
            write(piece)
    except Exists as refusal:
        raise Refusal(f"{refusal} Use --force to replace it.") from None
    if output or mask.count:
        tell(masking_note(mask))


@command(*SCOPED, "since", "json")
@click.option("--type", "kind", metavar="TYPE", help="Only this type, or type/subtype.")
def records(call: Call, kind: str | None) -> None:
    """The records themselves, one a line, for jq. They are raw: nothing is masked."""
    from claude_tui.reports.records import Listing

    call.transcripts_only, found = True, 0
    for transcript, rows, matching in Listing(call.index, call.scope, kind or "").by_file():
        if not kind:
            matching = [row for row in matching if not rows.flags[row] & BROKEN]
        if call.since:
            matching = list(filter(rows.is_since(call.since), matching))
        for row, source in call.index.sources(transcript, rows, matching):
            found += 1
            if rows.flags[row] & BROKEN:
                where = {"file": transcript.path, "line": rows.lines[row] + 1}
                write(json_line({"type": kind, **where, "text": source}))
            else:
                write(clean_json(source) + "\n")
    call.end(found or not (kind or call.is_filtered))


@command(*SCOPED, "json")
@click.argument("kind", metavar="[TYPE]", required=False)
def types(call: Call, kind: str | None) -> None:
    """The record types with their counts and sizes. With TYPE, the fields of that type."""
    from claude_tui.render.sheets.records import fields_sheet, masked_shape, type_table
    from claude_tui.reports.record_types import TypeTotal, type_totals

    def as_json(total: TypeTotal) -> dict[str, object]:
        row: dict[str, object] = {
            "type": str(total.kind),
            "records": total.records,
            "bytes": total.bytes,
        }
        return row if total.kind.subtype else row | {"subtypes": list(map(as_json, total.subtypes))}

    call.transcripts_only = True
    totals = type_totals(call.index, call.index.catalog.file_ids(call.scope))
    every = [total for main in totals for total in (main, *main.subtypes)]
    if kind and not any(total.kind.is_named(kind) for total in every):
        raise Refusal(f"No record here has the type '{kind}'. `claude-tui types` lists them.")
    with ProgressLine("Reading") as call.view.progress:
        found = masked_shape(call.view, call.scope, kind) if kind and call.json else None
        sheet = fields_sheet(call.view, call.scope, kind) if kind and not call.json else None
    if found:
        print_json(
            *(
                {"field": f.path, "types": f.types, "records": f.records, "of": found.records}
                for f in found.fields
            )
        )
    elif sheet:
        print_sheet(sheet)
    elif call.json:
        print_json(*map(as_json, totals))
    else:
        print_sections([type_table(call.view, totals, with_subtypes=True)])
