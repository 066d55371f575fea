"""The themes, and the colour of each style word in them."""

from functools import lru_cache

from rich.segment import Segment
from rich.style import Style
from textual.app import App
from textual.color import Color
from textual.strip import Strip
from textual.theme import Theme

from claude_tui.render.lines import Line
from claude_tui.render.terminal_colours import TERMINAL_STYLES

THEMES = (
    Theme(
        "night",
        primary="#7aa7e8",
        secondary="#6cb8b0",
        accent="#b796e0",
        warning="#e2b04f",
        error="#ef7078",
        success="#8fc573",
        foreground="#d7dae0",
        background="#16181d",
        surface="#1e2128",
        panel="#282c35",
    ),
    Theme(
        "day",
        primary="#1f5fbf",
        secondary="#0b7570",
        accent="#8040b8",
        warning="#946200",
        error="#c22a36",
        success="#2d7a2d",
        foreground="#24272e",
        background="#fcfcfa",
        surface="#f0f0ec",
        panel="#e2e3e0",
        dark=False,
    ),
)
_ATTRIBUTES = ("bold", "italic", "underline", "strike")
_LEAST_CONTRAST = 0.35  # of brightness, between text and background


def _theme_styles(variables: dict[str, str]) -> dict[str, str]:
    text, ground = Color.parse(variables["foreground"]), Color.parse(variables["background"])

    def readable(name: str) -> Color:
        colour = Color.parse(variables[name])
        is_faint = abs(colour.brightness - ground.brightness) < _LEAST_CONTRAST
        return colour.blend(text, 0.4) if is_faint else colour

    def tint(colour: Color, share: float) -> str:
        return ground.blend(colour, share).hex6

    accent, good, warn, bad = map(readable, ("primary", "success", "warning", "error"))
    colours = {"accent": accent, "name": accent, "good": good, "string": good, "warn": warn}
    colours |= {"bad": bad, "keyword": readable("accent")}
    colours |= dict.fromkeys(("code", "number"), readable("secondary"))
    return {
        **{word: word for word in _ATTRIBUTES},
        **{word: colour.hex6 for word, colour in colours.items()},
        "soft": tint(text, 0.85),
        "muted": tint(text, 0.64),
        "comment": f"italic {tint(text, 0.6)}",
        "faint": tint(text, 0.27),
        "prompt": f"on {tint(accent, 0.12)}",
        "added": f"on {tint(good, 0.17)}",
        "removed": f"on {tint(bad, 0.17)}",
        "cursor": f"on {tint(accent, 0.27)}",
        "resting": f"on {tint(text, 0.11)}",
        "selected": f"on {tint(accent, 0.4)}",
        "hit": f"bold {ground.hex6} on {accent.hex6}",
        "tab": f"bold {ground.hex6} on {accent.hex6}",
    }


class Palette:
    def __init__(self, app: App[bool]) -> None:
        self._words = (
            TERMINAL_STYLES if app.current_theme.ansi else _theme_styles(app.theme_variables)
        )
        self._style = lru_cache(maxsize=1024)(self._compose)

    def _compose(self, words: str, base: Style) -> Style:
        # A hit stays visible on the cursor's row.
        ordered = sorted(words.split(), key=lambda word: word == "hit")
        return Style.chain(base, *(Style.parse(self._words.get(word, "none")) for word in ordered))

    def paint(self, line: Line, base: Style, width: int) -> Strip:
        segments = [Segment(text, self._style(words, base)) for text, words in line if text]
        return Strip(segments).adjust_cell_length(width, base)


def palette_of(app: App[bool]) -> Palette:
    return _for_theme(app, app.theme, app.theme_variables["background"])


@lru_cache(maxsize=1)
def _for_theme(app: App[bool], theme: str, background: str) -> Palette:
    return Palette(app)
