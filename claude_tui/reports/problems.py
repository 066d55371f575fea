"""What could not be read, and so is missing from every answer."""

from claude_tui.errors import reason
from claude_tui.index.catalog import Catalog, Problem, Scope
from claude_tui.index.index import Index
from claude_tui.index.transcript import Transcript
from claude_tui.store.layout import PROJECTS, PROMPT_LOG
from claude_tui.store.unreadable import COMPRESSED, NO_WHOLE_RECORD, why_unreadable

_MOST_NAMED = 5
_BEING_WRITTEN = 5  # seconds in which a new transcript's first line may still be unfinished


def unread_files(index: Index, scope: Scope) -> list[Problem]:
    """For one session only its own. A file that cannot be read may be any project's."""
    catalog = index.catalog
    suspects = catalog.derived(_suspects)
    own = [t for t in suspects if t.owner == scope.session] if scope.session else suspects
    found = [Problem(transcript.path, _cause(index, transcript)) for transcript in own]
    if not scope.session:
        found += catalog.derived(_other_problems)
        found.append(Problem(PROMPT_LOG, _prompt_log_cause(index)))
    return sorted(problem for problem in found if problem.reason)


def problem_lines(problems: list[Problem]) -> list[str]:
    lines = [f"{path} cannot be read: {why}" for path, why in problems[:_MOST_NAMED]]
    if len(problems) > _MOST_NAMED:
        more = len(problems) - _MOST_NAMED
        lines.append(f"{more:,} more cannot be read. `claude-tui check` lists them all.")
    return lines


def unaudited_warning(problems: list[Problem]) -> str:
    (path, why), more = problems[0], len(problems) - 1
    files = f"{path} ({why}) and {more:,} more" if more else f"{path} ({why})"
    return f"A secret may show if it is named only in a file that could not be read: {files}."


def _suspects(catalog: Catalog) -> list[Transcript]:
    return [t for t in catalog.transcripts.values() if t.problem or _has_no_records(t)]


def _has_no_records(transcript: Transcript) -> bool:
    """A few lines of a pretty-printed file are objects by chance, so they do not count."""
    facts, is_read = transcript.facts, transcript.revision and transcript.stamp.size > 0
    return (
        bool(is_read)
        and not facts.messages
        and (facts.damaged > facts.records or not facts.records)
    )


def _cause(index: Index, transcript: Transcript) -> str:
    if transcript.problem:
        return transcript.problem
    try:
        cause = why_unreadable(index.locate(transcript.path, transcript.kept))
    except OSError as error:
        return reason(error)
    is_new = index.clock.now() - transcript.file.mtime < _BEING_WRITTEN
    return "" if is_new and cause == NO_WHOLE_RECORD and not transcript.facts.damaged else cause


def _prompt_log_cause(index: Index) -> str:
    if index.store.lone_file or not index.catalog.tree.file(PROMPT_LOG):
        return ""
    try:
        cause = why_unreadable(index.locate(PROMPT_LOG))
    except OSError as error:
        return reason(error)
    return "" if cause == NO_WHOLE_RECORD else cause  # only its form was looked at, not its lines


def _other_problems(catalog: Catalog) -> list[Problem]:
    found = catalog.listing_problems()
    found.append(Problem(".claude.json", catalog.config.problem))
    if policy := catalog.policy:
        files = (policy.user, *policy.managed)
        found += (Problem(str(settings.path), settings.problem) for settings in files)
    for folder_name, folder in catalog.tree.folder(PROJECTS).folders.items():
        compressed = (name for name in folder.files if name.endswith(".jsonl.gz"))
        found += (Problem(f"{PROJECTS}/{folder_name}/{name}", COMPRESSED) for name in compressed)
    return found
