"""Each style word in the terminal's own sixteen colours, as Rich spells them."""

TERMINAL_STYLES = {
    **{word: word for word in ("bold", "italic", "underline", "strike")},
    "accent": "cyan",
    "muted": "dim",
    "faint": "dim",
    "good": "green",
    "warn": "yellow",
    "bad": "red",
    "code": "cyan",
    "keyword": "magenta",
    "string": "green",
    "number": "cyan",
    "name": "blue",
    "comment": "dim italic",
    "hit": "bold underline",
    "cursor": "reverse",
    "resting": "bold underline",
    "selected": "reverse",
    "tab": "bold reverse",
}
