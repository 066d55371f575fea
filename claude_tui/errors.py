"""The one error that is meant for the user's eyes."""


class Refusal(Exception):
    """The program will not or cannot do what was asked. The message names the cause."""

    command_hint = ""  # what to do about it on the command line. The screen has buttons for that


def reason(error: OSError) -> str:
    """An operating system error in its own words, without the number."""
    return error.strerror or str(error)
