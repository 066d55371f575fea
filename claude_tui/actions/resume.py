"""Back to work: `claude --resume` in the session's own directory."""

import os
import shlex
import signal
import subprocess
from typing import NamedTuple

from claude_tui.actions.client import config_dir, find_client
from claude_tui.errors import Refusal, reason
from claude_tui.index.catalog import Session
from claude_tui.index.index import Index
from claude_tui.store.layout import is_session_id
from claude_tui.store.location import CONFIG_VARIABLE


class Resumption(NamedTuple):
    directory: str
    arguments: tuple[str, ...]


def resumption(index: Index, session: Session) -> Resumption:
    if not is_session_id(session.id):
        raise Refusal(f"'{session.id}' is not a session id, so claude cannot resume it.")
    if session.is_stray:
        raise Refusal(f"{session.main.path} holds no conversation to resume.")
    if not index.catalog.projects[session.project].has_path:
        raise Refusal(f"The directory of session {session.id} is not known.")
    return Resumption(session.project, ("--resume", session.id))


def shell_command(index: Index, session: Session) -> str:
    """For the user to paste."""
    directory, arguments = resumption(index, session)
    folder = "" if index.store.machine else config_dir(index.store)
    variable = f"{CONFIG_VARIABLE}={shlex.quote(folder)} " if folder else ""
    return f"cd {shlex.quote(directory)} && {variable}claude {shlex.join(arguments)}"


def check_resume(index: Index, session: Session) -> Resumption:
    """Refuses what cannot work, before anything is restored or started."""
    found = resumption(index, session)
    config_dir(index.store)
    if not index.store.has_directory(found.directory):
        raise Refusal(f"The session's directory is gone: {found.directory}")
    find_client(index.store)
    return found


def resume(index: Index, session: Session) -> int:
    """Runs the client on this terminal, and gives its exit code."""
    directory, arguments = check_resume(index, session)
    program, environment = find_client(index.store)
    # Ctrl+C is the client's. A handler, unlike SIG_IGN, is not inherited.
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        environment["PWD"] = os.path.abspath(directory)
        return subprocess.call([program, *arguments], cwd=directory, env=environment)
    except OSError as error:
        raise Refusal(f"{program} could not be started: {reason(error)}.") from None
    finally:
        signal.signal(signal.SIGINT, previous)
