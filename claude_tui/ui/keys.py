"""How keys are declared and named. The footer, the help and the docs all read the same bindings."""

from collections.abc import Iterable, Iterator

from textual.binding import Binding, BindingType

_NAMES = {
    "up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "esc", "pageup": "pgup",
    "pagedown": "pgdn", "question_mark": "?", "slash": "/", "left_square_bracket": "[",
    "right_square_bracket": "]", "plus": "+", "minus": "-", "equals_sign": "=",
}  # fmt: skip


def key(keys: str, action: str, description: str, hint: str = "") -> Binding:
    """`hint` is its word in the footer.

    Priority makes Textual run each key before it looks at the next, so that keys typed ahead go
    where the earlier ones led.
    """
    display = " ".join(_NAMES.get(name, name) for name in keys.split(","))
    return Binding(keys, action, description, bool(hint), display, priority=True, tooltip=hint)


def first_name(binding: Binding) -> str:
    return (binding.key_display or binding.key).split(" ")[0]


def described(bindings: Iterable[BindingType]) -> Iterator[tuple[str, str]]:
    """(keys, what they do). A binding without a description joins the one before it."""
    keys, description = "", ""
    for binding in (binding for binding in bindings if isinstance(binding, Binding)):
        if binding.description and keys:
            yield keys, description
        if binding.description:
            keys, description = binding.key_display or binding.key, binding.description
        else:
            keys = (
                f"{keys[0]} to {binding.key}"
                if binding.key.isdigit()
                else f"{keys} · {binding.key_display}"
            )
    yield keys, description
