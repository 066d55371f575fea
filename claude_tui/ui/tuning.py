"""Settings of the process that suit a screen with busy worker threads."""

import gc
import sys
from importlib import import_module

_SWITCH_INTERVAL = 0.001  # seconds that a worker may keep the screen's thread waiting
_COLLECT_AFTER = 10_000, 10, 10  # each collection of a large catalog stalls the screen
_M_MMAP_THRESHOLD, _LARGE_BLOCK = -3, 256 * 1024


def tune_process() -> None:
    """Called after the first frame, which is quicker without the garbage collector."""
    sys.setswitchinterval(_SWITCH_INTERVAL)
    gc.freeze()  # all that was imported stays, and need not be looked at again
    gc.set_threshold(*_COLLECT_AFTER)
    gc.enable()
    if sys.platform == "linux":
        import ctypes

        # Else glibc keeps, for every thread, as much memory as its largest record took.
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)


def load_ahead() -> None:
    """Loading these is half of the wait for the first transcript, so it is done while idle."""
    from claude_tui.render.markdown import parser

    parser()
    for module in ("claude_tui.ui.transcript_pane", "pygments.lexers", "pygments.lexer"):
        import_module(module)
