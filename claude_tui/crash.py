"""What is printed when the program itself fails."""

import traceback


def crash_report(error: BaseException) -> str:
    """The kind of error and the code it came from. Its message may quote the store, so not that."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    return (
        f"{frames}claude-tui stopped on a fault of its own: {type(error).__name__}.\n"
        "The lines above hold no text from your store, so they are safe to put in a bug report."
    )
