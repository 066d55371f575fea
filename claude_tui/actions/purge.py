"""Runs the client's own purge, after making sure that it takes no more than our plan shows."""

import os
import re
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

from claude_tui.actions.client import Client, config_dir, find_client
from claude_tui.actions.guards import (
    Overruled,
    overruling_warnings,
    refuse_if_changed,
    refuse_links,
    refuse_live,
)
from claude_tui.actions.plan import Outcome, Plan, Step, require_store
from claude_tui.actions.removal import ERASE, FOR_GOOD, remove
from claude_tui.actions.session_files import copies_elsewhere, session_files
from claude_tui.errors import Refusal, reason
from claude_tui.index.catalog import Session
from claude_tui.index.index import Index
from claude_tui.progress import Cancelled, Progress
from claude_tui.reports.coverage import paths_by_folder
from claude_tui.reports.unkept import unkept_warnings
from claude_tui.store import layout
from claude_tui.store.folder_names import folder_name, gives, is_windows_path, is_within
from claude_tui.store.tree import Folder
from claude_tui.store.worktrees import git_root
from claude_tui.words import counted

_PATIENCE = 300  # seconds
_PURGED_ENTRIES = (layout.PROJECTS, layout.CHECKPOINTS, layout.DEBUG, "tasks")
_SHARED_LEFTOVERS = {
    "backups": "copies of .claude.json, one of them made by the purge itself",
    "shell-snapshots": "shell snapshots, which name no project",
}


class Collision(Refusal):
    """The client's purge would take more than the project. Its sessions can be deleted instead."""

    def __init__(self, cause: str, project: str) -> None:
        super().__init__(f"{cause} Nothing was changed. Use delete for this project's sessions.")
        self.project = project


class _Target(NamedTuple):
    path: str  # empty for all projects
    folders: list[str]
    sessions: list[Session]
    overruled: Overruled

    def covers(self, path: str) -> bool:
        return not self.path or is_within(path, self.path)


def _project_path(index: Index, given: str) -> str:
    known = {key for key, project in index.catalog.projects.items() if project.has_path}
    known.update(index.known_paths.paths)
    absolute = given if is_windows_path(given) else os.path.abspath(os.path.expanduser(given))
    real = absolute if index.store.machine or is_windows_path(given) else os.path.realpath(absolute)
    if real in known:
        return real
    if absolute in known:
        raise Refusal(f"{absolute} now leads to {real}, which the client would purge in its place.")
    raise Refusal(f"{absolute} is no project of this store. `claude-tui projects` lists them.")


def _target(index: Index, path: str, overruled: Overruled) -> _Target:
    catalog, known = index.catalog, paths_by_folder(index)
    target = _Target(path, [], [], overruled)
    target.sessions.extend(s for s in catalog.sessions.values() if target.covers(s.project))
    # The client also takes a folder whose name starts alike, if a session there began inside.
    begun_inside = {
        t.address.folder
        for t in catalog.transcripts.values()
        if t.address.folder.startswith(folder_name(path))
        and any(map(target.covers, t.facts.directories[:1]))
    }
    for folder, paths in known.items():
        if (
            not path
            or gives(path, folder)
            or folder in begun_inside
            or any(map(target.covers, paths))
        ):
            target.folders.append(folder)
    in_store = [s for s in catalog.sessions.values() if s.store_bytes or not s.is_swept]
    affected = [
        s
        for s in in_store
        if any(t.address.folder in target.folders for t in s.transcripts if not t.kept)
    ]
    refuse_live(index, [*affected, *target.sessions], overruled)
    for session in affected:
        if not target.covers(session.project) and session.main.file.size:
            cause = f"Session {session.id} of {session.project} lies in the same folder"
            raise Collision(f"{cause}, and the client's purge can delete it too.", path)
    for folder in target.folders:
        others = [other for other in known[folder] if not target.covers(other)]
        if others and catalog.tree.folder(f"{layout.PROJECTS}/{folder}/{layout.MEMORY}").count:
            raise Collision(
                f"The folder {folder} and its memory are shared with {others[0]}.", path
            )
    return target


def _steps(index: Index, target: _Target) -> Iterator[Step]:
    catalog, tree = index.catalog, index.catalog.tree
    for name in target.folders:
        path = f"{layout.PROJECTS}/{name}"
        sessions = sum(
            not s.is_stray and not s.is_swept and s.main.address.folder == name
            for s in target.sessions
        )
        memory = tree.folder(f"{path}/{layout.MEMORY}").count
        note = counted(sessions, "session") + (
            f", and {counted(memory, 'file')} of memory" if memory else ""
        )
        yield Step(ERASE, path, tree.folder(path).bytes, note)
    if not target.path:
        yield from (
            Step(ERASE, e, tree.folder(e).bytes) for e in _PURGED_ENTRIES[1:] if e in tree.folders
        )
    for holding in (
        session_files(catalog, target.sessions, False, {}).to_remove if target.path else ()
    ):
        if not holding.folder and holding.path.partition("/")[0] in _PURGED_ENTRIES:
            yield Step(ERASE, holding.path, holding.bytes, holding.kind)
    if logged := sum(target.covers(prompt.project) for prompt in index.prompt_log().prompts):
        yield Step("filter", layout.PROMPT_LOG, note=counted(logged, "logged prompt"))
    yield from _config_steps(index, target)


def _config_steps(index: Index, target: _Target) -> Iterator[Step]:
    entries = index.catalog.config.projects.keys()
    keys = entries & {target.path, git_root(index.store, target.path)} if target.path else entries
    for key in sorted(keys):
        whose = "the repository root's entry" if target.path not in ("", key) else "the entry"
        yield Step("edit", ".claude.json", note=f"{whose} {key}: trust, allowed tools, MCP servers")


def _leftovers(index: Index, target: _Target) -> list[Step]:
    """What belongs to the target alone, and the client's purge leaves."""
    catalog, prompts = index.catalog, index.prompt_log().prompts
    pastes = [
        {p.file for x in prompts if target.covers(x.project) == own for p in x.pastes}
        for own in (True, False)
    ]
    steps = [
        Step(ERASE, path, file.size, "paste")
        for path, file in catalog.tree.walk(layout.PASTES)
        if not target.path or path in pastes[0] - pastes[1]
    ]
    elsewhere = {
        s.id: copies_elsewhere(catalog, s, s.project) for s in target.sessions if target.path
    }
    for kept in (False, True):
        for holding in session_files(catalog, target.sessions, kept, elsewhere).to_remove:
            if kept or holding.path.partition("/")[0] not in _PURGED_ENTRIES:
                note = "kept copy" if kept else holding.kind
                steps.append(Step(ERASE, holding.path, holding.bytes, note, kept))
    if not target.path:
        steps += (Step(ERASE, p, file.size, "plans") for p, file in catalog.tree.walk(layout.PLANS))
    return list({(step.path, step.kept): step for step in steps}.values())


def _call(client: Client, target: _Target, flag: str) -> str:
    # The newer `claude purge` is unknown to older clients, which would take it for a prompt.
    command = [client.program, "project", "purge", target.path or "--all", flag]
    try:
        done = subprocess.run(
            command,
            env=client.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE,
        )
    except OSError as error:
        raise Refusal(f"{client.program} could not be started: {reason(error)}.") from None
    except subprocess.TimeoutExpired:
        raise Refusal(f"claude's purge did not end within {_PATIENCE} seconds.") from None
    if done.returncode:
        said = (done.stderr or done.stdout).decode("utf-8", "replace").strip()[-500:]
        raise Refusal(f"claude's purge ended with code {done.returncode}: {said}")
    return done.stdout.decode("utf-8", "replace")


def _run_client(index: Index, target: _Target, progress: Progress) -> None:
    """Raises Cancelled if it is stopped in time. Once the purge has begun, it runs to its end."""
    client = find_client(index.store)
    refuse_if_changed(index, target.sessions, target.overruled)
    planned = {session.id for session in target.sessions}
    if any(s.id not in planned for s in _target(index, target.path, target.overruled).sessions):
        raise Refusal("The project has a new session since the plan. Nothing was changed.")
    named = re.findall(
        r"(?m)^ *dir: .*[/\\]projects[/\\]([^/\\\r\n]+)\r?$", _call(client, target, "--dry-run")
    )
    if surprise := sorted(set(named) - set(target.folders)):
        raise Collision(f"The client would also delete the folder {surprise[0]}.", target.path)
    progress(0, 0)
    _call(client, target, "--yes")


def _was_left(index: Index, target: _Target, step: Step, before: Folder) -> bool:
    """Whether the client has left in place what this step was to take."""
    if step.verb == ERASE:
        return any(index.catalog.tree.file(path) for path, _ in before.walk(step.path))
    if step.path == layout.PROMPT_LOG:
        return any(target.covers(prompt.project) for prompt in index.prompt_log().prompts)
    return step in _config_steps(index, target)


def _execute(
    index: Index, target: _Target, steps: list[Step], leftovers: list[Step], progress: Progress
) -> Outcome:
    before = index.catalog.tree
    try:
        _run_client(index, target, progress)
    except Cancelled:
        return Outcome(was_stopped=True)
    index.sync()
    tree = index.catalog.tree
    was_left = {step: _was_left(index, target, step, before) for step in steps}
    done = [step for step in steps if not was_left[step]]
    failed = [(step, "The client left it in place") for step in steps if was_left[step]]
    if _has_transcripts(index, target):
        return Outcome(done, failed)  # the sessions are still there, and need their side files
    notes = [
        f"Survives: {entry}/ holds {what}."
        for entry, what in _SHARED_LEFTOVERS.items()
        if tree.folder(entry).count
    ]
    left = [step for step in leftovers if os.path.lexists(index.locate(step.path, step.kept))]
    return Outcome(done, failed, notes, _plan_leftovers(index, target, left) if left else None)


def _has_transcripts(index: Index, target: _Target) -> bool:
    """Whether any of the target's sessions lies in its folders."""
    own = (transcript for session in target.sessions for transcript in session.transcripts)
    return any(index.catalog.tree.file(t.path) for t in own if t.address.folder in target.folders)


def _plan_leftovers(index: Index, target: _Target, steps: list[Step]) -> Plan:
    refuse_links(index, steps)

    def execute(progress: Progress) -> Outcome:
        index.sync()
        if _has_transcripts(index, target):
            raise Refusal("A session has come back since the purge. Nothing more was removed.")
        return remove(index, steps, progress)

    return Plan(
        action="leftovers",
        title="Remove what survived the purge",
        steps=steps,
        execute=execute,
        warnings=[FOR_GOOD],
        phrase=f"delete {counted(len(steps), 'item')}",
    )


def _phrase(target: _Target) -> str:
    """With the project's name, if that can be typed on any keyboard."""
    if not target.path:
        return f"purge all {len(target.sessions)}"
    name = re.split(r"[/\\]", target.path)[-1]
    return f"purge {name if re.fullmatch(r'[!-~]{1,40}', name) else len(target.sessions)}"


def plan_purge(
    index: Index, given: str | None, with_leftovers: bool = False, overruled: Overruled = ()
) -> Plan:
    """For the project at a path, or for all with None."""
    require_store(index)
    if not index.store.machine:
        config_dir(index.store)
    target = _target(index, "" if given is None else _project_path(index, given), overruled)
    steps, leftovers = list(_steps(index, target)), _leftovers(index, target)
    refuse_links(index, [step for step in steps if step.verb == ERASE])
    nested = sorted({s.project for s in target.sessions if target.path} - {target.path})
    warnings = [f"The project {path} lies inside it, and goes too." for path in nested]
    warnings.append("The client's purge puts nothing in the trash. This cannot be undone.")
    if not with_leftovers:
        warnings += unkept_warnings(index, target.sessions)
    warnings += overruling_warnings(index, target.sessions)
    kinds = "" if with_leftovers else ", ".join(sorted({step.note for step in leftovers}))
    notes = [f"The client leaves these, which can be removed afterwards: {kinds}."] if kinds else []
    try:
        obstacle = find_client(index.store) and ""
    except Refusal as refusal:
        obstacle = str(refusal)

    def execute(progress: Progress) -> Outcome:
        outcome = _execute(index, target, steps, leftovers, progress)
        if not (with_leftovers and outcome.sequel):
            return outcome
        rest = outcome.sequel.execute(progress)
        return rest._replace(
            done=[*outcome.done, *rest.done],
            failed=[*outcome.failed, *rest.failed],
            notes=outcome.notes,
        )

    return Plan(
        action="purge",
        title=f"Purge {target.path or 'all projects'}",
        steps=[*steps, *leftovers] if with_leftovers else steps,
        execute=execute,
        notes=notes,
        warnings=warnings,
        obstacle=obstacle,
        sessions=target.sessions,
        phrase=_phrase(target),
    )
