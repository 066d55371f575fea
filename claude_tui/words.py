"""Small pieces of English that every layer needs."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def is_same_phrase(typed: str, phrase: str) -> bool:
    """Letter case and spacing do not matter."""
    return typed.lower().split() == phrase.lower().split()
