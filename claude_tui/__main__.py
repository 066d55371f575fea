"""The process around a command. It frees no memory that its end will free anyway."""

import atexit
import gc
import os


def start() -> None:
    gc.disable()  # a command is short and makes no cycles. The browser turns it on again
    status = 1
    # As the first handler it runs last: after threads are joined, before modules are taken apart.
    # Python's own ending would also abort if a scan's helper were still in the Rust library.
    atexit.register(lambda: os._exit(status))
    from claude_tui.cli.main import run

    status = run()


if __name__ == "__main__":
    start()
