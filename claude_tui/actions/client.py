"""Starting `claude`: on the store being browsed, or not at all."""

import os
import shutil
from typing import NamedTuple

from claude_tui.errors import Refusal
from claude_tui.store.location import CONFIG_NAME, CONFIG_VARIABLE, Store


class Client(NamedTuple):
    program: str
    environment: dict[str, str]


def config_dir(store: Store) -> str:
    """What the client's variable must be for this store; empty if it must be unset."""
    if store.machine:
        raise Refusal("The demo never starts claude.")
    # On macOS the login is filed under the variable's exact text, so it is never tidied. But a
    # relative path would name another folder from the session's directory.
    if os.path.isabs(store.config_variable):
        return store.config_variable
    if store.config_variable:
        return str(store.root)
    if not store.lone_file and store.is_default:
        return ""
    if not store.lone_file and (store.root / CONFIG_NAME).exists():
        return str(store.root)
    raise Refusal(
        f"claude cannot be started on {store.root}: that is not the default store, and it has no "
        f"{CONFIG_NAME} of its own. The client would work on another store."
    )


def find_client(store: Store) -> Client:
    environment = {key: value for key, value in os.environ.items() if key != CONFIG_VARIABLE}
    if folder := config_dir(store):
        environment[CONFIG_VARIABLE] = folder
    if not (program := shutil.which("claude")):
        raise Refusal("The program claude is not on the PATH.")
    return Client(os.path.abspath(program), environment)
