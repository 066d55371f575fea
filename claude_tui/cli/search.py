"""Commands that scan the store."""

import sys
from contextlib import closing
from itertools import islice

import click

from claude_tui.cli.call import SCOPED, Call, command
from claude_tui.cli.output import (
    ProgressLine,
    has_colour,
    json_line,
    print_json,
    print_lines,
    print_sheet,
    tell,
    write,
)
from claude_tui.errors import Refusal
from claude_tui.reports.problems import unread_files


@command(*SCOPED, "since", "reveal", "json")
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Stop after so many hits.")
def search(call: Call, words: tuple[str, ...], limit: int | None) -> None:
    """Find the records that hold all the words. Exits 0 with hits, 1 without, 2 on an error.

    Put "a phrase" in double quotes that the shell passes on. Filters: in:prompt, in:reply,
    in:thinking, in:tool, in:title, tool:NAME, type:TYPE, project:PATH, since:7d, is:error and
    not:WORD. A query that starts with a dash goes after --.
    """
    from claude_tui.search.query import filter_hints, parse_query
    from claude_tui.search.text import Search

    call.transcripts_only, count, session = True, 0, None
    query = parse_query(" ".join(words), call.clock)
    if query.is_empty:
        raise Refusal("The query is empty.")
    query = query._replace(since=max(query.since, call.since))
    finder = Search(call.index, call.scope, query, call.mask)
    if not call.json:
        from claude_tui.render.hits import printed_lines
    marked = query.terms if has_colour() else ()
    with closing(finder.hits()) as hits:
        for count, hit in enumerate(islice(hits, limit and min(limit, sys.maxsize)), 1):
            if call.json:
                row = {
                    "session": hit.session or None,
                    "file": hit.file,
                    "line": hit.line,
                    "text": hit.text,
                }
                write(
                    json_line(
                        row
                        | {"place": hit.place, "time": call.clock.iso(hit.time), "kept": hit.kept}
                    )
                )
            else:
                print_lines(printed_lines(call.view, hit, marked, hit.session != session))
            if hit.session != session or count < 20:
                write("", flush=True)
            session = hit.session
    for path, why in finder.problems:
        tell(f"{path} was not searched: {why}")
    if not count and not call.json and sys.stderr.isatty():
        tell(f"Nothing found in {finder.files:,} files.")
    for hint in () if count else filter_hints(" ".join(words), call.clock):
        tell(hint)
    if not count and (finder.problems or unread_files(call.index, call.scope)):
        sys.exit(2)
    call.end(count)


@command(*SCOPED, "reveal", "json")
def secrets(call: Call) -> None:
    """Find credentials, and every place that holds each. Exits 1 if there are none."""
    from claude_tui.render.sheets.secrets import Fates, audit_of, audit_sheet

    view = call.view
    with ProgressLine("Scanning") as view.progress:
        audit = audit_of(view, call.scope)
    if call.json:
        fates = Fates(view)
        for leak in audit.leaks:
            places = [
                {
                    "file": place.file,
                    "line": place.line,
                    "kept": place.kept,
                    "session": place.session or None,
                    "how": place.how,
                    "swept_from": call.clock.iso(fates.moment(place)),
                }
                for place in leak.places
            ]
            value = {"value": leak.value} if call.reveal else {}
            print_json({"kind": leak.kind, "masked": leak.masked, **value, "places": places})
        for path, why in audit.problems:
            tell(f"{path} was not covered: {why}")
    else:
        print_sheet(audit_sheet(view, call.scope, audit, whole=True))
    call.end(audit.leaks)
