"""Says why a file that opens holds nothing that can be read."""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE

from claude_tui.store.files import open_raw, open_regular

COMPRESSED = "It is compressed with gzip"
UTF_16 = "It is in UTF-16, not UTF-8"
NO_WHOLE_RECORD = "No line of it is a whole JSON record"
_HEAD = 1 << 16
_GZIP = b"\x1f\x8b"
_UTF_16_MARKS = BOM_UTF16_LE, BOM_UTF16_BE


def is_utf_16(path: str) -> bool:
    """As PowerShell writes text. Raises OSError."""
    with open_raw(path) as file:
        return file.read(2) in _UTF_16_MARKS


def why_unreadable(path: str) -> str:
    """From the file's first bytes. Empty if it is only blank. Raises OSError."""
    with open_regular(path) as file:
        head = file.read(_HEAD)
    start = head.removeprefix(BOM_UTF8).strip()
    if not start:
        return ""
    if head.startswith(_GZIP):
        return COMPRESSED
    if head.startswith(_UTF_16_MARKS) or head[:4] in (b'{\0"\0', b'\0{\0"'):
        return UTF_16
    if start.startswith(b"["):
        return "It is a JSON array, not one record a line"
    if start.partition(b"\n")[0].strip() == b"{":
        return "Its records are spread over several lines"
    if b"}\r" in head and b"\n" not in head:
        return "Its lines end in CR alone"
    return NO_WHOLE_RECORD
