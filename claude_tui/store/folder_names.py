"""The client's rule for naming a project's folder. It loses information, so it is never undone."""

import re
import struct
from functools import lru_cache

_LIMIT = 200
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


@lru_cache(maxsize=4096)
def folder_name(path: str) -> str:
    # The client works on UTF-16 code units, so a character beyond them gives two dashes.
    name = re.sub(r"[^A-Za-z0-9]", lambda char: "--" if char[0] > "\uffff" else "-", path)
    return name if len(name) <= _LIMIT else f"{name[:_LIMIT]}-{_hash(path)}"


def _hash(path: str) -> str:
    value = 0
    for (unit,) in struct.iter_unpack("<H", path.encode("utf-16-le", "surrogatepass")):
        value = (31 * value + unit) % 2**32
    value, digits = min(value, 2**32 - value), ""
    while value:
        value, digit = divmod(value, len(_DIGITS))
        digits = _DIGITS[digit] + digits
    return digits or "0"


def is_windows_path(path: str) -> bool:
    return path[1:2] == ":" and path[:1].isalpha()


def gives(path: str, folder: str) -> bool:
    """Whether a session started in `path` is filed under `folder`."""
    name = folder_name(path)
    if len(name) > _LIMIT and len(folder) > _LIMIT:  # older runtimes hashed differently
        name, folder = name[:_LIMIT], folder[:_LIMIT]
    return name == folder or (is_windows_path(path) and name.lower() == folder.lower())


def lookup_key(folder: str) -> str:
    """The same for all folder names that `gives` may take as equal."""
    return folder[:_LIMIT].lower()


def native(path: str) -> str:
    """As records spell it: the config writes Windows paths with forward slashes."""
    return path.replace("/", "\\") if is_windows_path(path) else path


def is_within(path: str, parent: str) -> bool:
    separator = "\\" if is_windows_path(parent) else "/"
    return path == parent or path.startswith(parent.rstrip(separator) + separator)
