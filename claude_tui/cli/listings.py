"""Commands that list what a store holds."""

import click

from claude_tui.cli.call import SCOPED, Call, command
from claude_tui.cli.output import (
    print_json,
    print_sections,
    print_sheet,
    problems_json,
    tell,
    write,
)
from claude_tui.render.sanitise import one_line
from claude_tui.reports.problems import unread_files
from claude_tui.store.record_types import DAMAGED


@command(*SCOPED, "json")
def report(call: Call) -> None:
    """What fills the store, how fast it grows, and what will go."""
    if not call.json:
        from claude_tui.render.sheets.storage import storage_sheet

        print_sheet(storage_sheet(call.view, call.scope, whole=True))
        return
    from claude_tui.reports.growth import growth
    from claude_tui.reports.overview import overview
    from claude_tui.reports.prompt_log import reconcile
    from claude_tui.reports.sizes import parts_of, shares, top_entries

    index, scope, catalog = call.index, call.scope, call.index.catalog
    found, log = overview(index, scope), reconcile(index, scope)
    if scope.is_store:
        entries = [(entry.path, entry.bytes, entry.files) for entry in top_entries(catalog)]
    else:
        entries = [share[:3] for share in shares(parts_of(catalog, scope))]
    print_json(
        {
            "store": str(index.store.root),
            "bytes": found.bytes,
            "files": found.files,
            "launches": catalog.config.launches,
            "retention_days": catalog.policy and catalog.policy.days,
            "entries": [
                {"name": name, "bytes": size, "files": files} for name, size, files in entries
            ],
            "transcripts": {
                "files": found.transcripts,
                "bytes": found.transcript_bytes,
                "records": found.records,
                "damaged_lines": found.damaged_lines,
                "sessions": found.sessions,
                "types": {t.kind.type: t.records for t in found.types if t.kind.type != DAMAGED},
            },
            "kept_sessions": found.kept_sessions,
            "kept_in_part_sessions": found.kept_in_part_sessions,
            "growth": {"bytes_per_day": round(growth(index, scope).bytes_per_day)},
            "prompt_log": {
                "prompts": log.prompts,
                "sessions": log.sessions,
                "transcripts_without_prompt": len(log.unlogged),
                "sessions_without_transcript": len(log.gone),
            },
            "problems": problems_json(unread_files(index, scope)),
        }
    )


@command("since", "json")
def projects(call: Call) -> None:
    """The projects, by their real paths."""
    found = [p for p in call.index.catalog.projects.values() if p.updated >= call.since]
    if call.json:
        rows = (
            {
                "path": project.key if project.has_path else None,
                "folder": project.folders[0],
                "sessions": len(project.sessions),
                "bytes": project.bytes,
                "updated": call.clock.iso(project.updated),
                "verified": project.is_verified,
                "gone": project.is_gone,
                "repository": project.repository or None,
            }
            for project in found
        )
        print_json(*rows)
    else:
        from claude_tui.render.sheets.sessions import project_table

        print_sections([project_table(call.view, found, lambda project: None)])
    call.end(found or not call.is_filtered)


@command(*SCOPED, "since", "reveal", "json")
def sessions(call: Call) -> None:
    """The sessions, newest first."""
    from claude_tui.render.titles import title_line

    index, clock, catalog, mask = call.index, call.clock, call.index.catalog, call.mask
    found = [s for s in catalog.conversations(call.scope) if s.updated >= call.since]
    if call.json:
        rows = (
            {
                "id": session.id,
                "title": title_line(index.title(session), mask),
                "project": session.project,
                "file": session.main.path,
                "prompts": session.facts.prompts,
                "records": session.records,
                "bytes": session.bytes,
                "updated": clock.iso(session.updated),
                "expires": clock.iso(catalog.expiry(session)),
                "live": catalog.is_live(session, clock.now()),
                "kept": session.is_kept,
                "kept_in_part": session.is_kept_in_part,
                "swept": session.is_swept,
                "transcripts": len(session.transcripts),
            }
            for session in found
        )
        print_json(*rows)
    else:
        from claude_tui.render.sheets.sessions import session_table

        table = session_table(call.view, call.scope, found)
        print_sections(
            [table._replace(columns=[table.columns[-1]._replace(spare=0), *table.columns[:-1]])]
        )
    call.end(found or not call.is_filtered)


@command(*SCOPED, "since", "reveal", "json")
def prompts(call: Call) -> None:
    """The prompt log, newest first. It outlives the transcripts."""
    call.transcripts_only = True
    view = call.view
    found = [prompt for prompt in view.index.prompts_in(call.scope) if prompt.time >= call.since]
    if call.json:
        rows = (
            {
                "time": call.clock.iso(prompt.time),
                "project": prompt.project,
                "session": prompt.session or None,
                "text": view.mask(prompt.text),
                "pastes": [view.mask(text) for text in view.index.pastes(prompt)],
                "has_transcript": view.catalog.session_logged(prompt) is not None,
            }
            for prompt in found
        )
        print_json(*rows)
    else:
        from claude_tui.render.sheets.prompts import prompt_table

        print_sections([prompt_table(view, call.scope, found)])
    call.end(found or not call.is_filtered)


@command(*SCOPED, "json")
def check(call: Call) -> None:
    """Name damaged lines, unreadable files, and folders from no known path. Exits 1 if any."""
    from claude_tui.reports.coverage import faults

    found = faults(call.index, call.scope)
    if call.json:
        print_json({"problems": problems_json(found)})
    else:
        write("".join(one_line(f"{path}: {why}") + "\n" for path, why in found))
    if found:
        click.get_current_context().exit(1)
    tell("The store is in order.")
