"""A Line API widget that knows only its visible lines, with a scrollbar in its last column."""

from collections.abc import Callable

from textual import events
from textual.geometry import Region, Size
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget

from claude_tui.render.lines import Line, restyled, text_of, width_of
from claude_tui.ui.palette import palette_of

_WHEEL_LINES = 3
MARGINS = 3  # a gutter, a space and the scrollbar


class Viewport(Widget, can_focus=True):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._frame: list[Line] = []
        self._framed = Size(0, 0)
        self._is_dragging = False
        self._when_sized: Callable[[], None] | None = None

    def frame(self) -> list[Line]:
        """The visible lines, each beginning with its gutter."""
        raise NotImplementedError

    def extent(self) -> tuple[float, float] | None:
        """Where the visible part lies in the whole, from 0 to 1, and how much of it it is."""
        raise NotImplementedError

    def nudge(self, lines: int) -> None:
        raise NotImplementedError

    def seek(self, fraction: float) -> None:
        raise NotImplementedError

    def clicked(self, x: int, y: int, is_double: bool) -> None:
        raise NotImplementedError

    @property
    def room(self) -> Size:
        """For the content. Until it is laid out, a plausible guess."""
        width, height = (
            self.size if self.size.area else self._framed if self._framed.area else (80, 20)
        )
        return Size(max(4, width - MARGINS), max(1, height))

    @property
    def is_active(self) -> bool:
        return self.is_attached and self.screen.focused is self

    @property
    def visible_text(self) -> str:
        return "\n".join(text_of(line).rstrip() for line in self._frame)

    def once_sized(self, place: Callable[[], None]) -> None:
        """Scroll now if the size is known, and else as soon as it is."""
        self._when_sized = place
        self.redraw()

    def redraw(self) -> None:
        """Repaints only the lines that have changed."""
        if not self.size.area:
            self._frame = []
            return
        before = self._frame
        self._reframe()
        changed = [y for y, line in enumerate(self._frame) if y >= len(before) or line != before[y]]
        if changed:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def _reframe(self) -> None:
        self._framed = width, height = self.size
        if place := self._when_sized:
            self._when_sized = None
            place()
        lines, extent, thumb = self.frame(), self.extent(), range(0)
        if extent:
            length = max(1, min(height - 1, round(extent[1] * height)))
            start = round(extent[0] * (height - length))
            thumb = range(start, start + length)
        self._frame = []
        for y in range(height):
            line = lines[y] if y < len(lines) else []
            track = ("┃", "muted") if y in thumb else ("│" if extent else " ", "faint")
            self._frame.append([*line, (" " * (width - 1 - width_of(line)), ""), track])

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._framed != self.size or not self._frame:
            self._reframe()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        line = self._frame[y] if y < len(self._frame) else []
        if self.text_selection and (span := self.text_selection.get_span(y)):
            end = len(text_of(line)) - 1
            line = restyled(
                line, max(1, span[0]), end if span[1] < 0 else min(span[1], end), "selected"
            )
        strip = palette_of(self.app).paint(line, self.rich_style, self.size.width)
        return strip.apply_offsets(0, y) if self.allow_select else strip

    def get_selection(self, selection: Selection) -> tuple[str, str] | None:
        spans = ((text_of(line)[:-1], selection.get_span(y)) for y, line in enumerate(self._frame))
        parts = (
            text[max(1, span[0]) : None if span[1] < 0 else span[1]] for text, span in spans if span
        )
        return "\n".join(part.rstrip() for part in parts), "\n"

    def on_focus(self) -> None:
        self.redraw()

    def on_blur(self) -> None:
        self.redraw()

    def _on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.nudge(_WHEEL_LINES)

    def _on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.nudge(-_WHEEL_LINES)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.x == self.size.width - 1 and self.extent():
            self._is_dragging = True
            self.capture_mouse()
            self._drag(event.y)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._is_dragging:
            self._drag(event.y)

    def on_mouse_up(self, event: events.MouseUp) -> None:
        if self._is_dragging:
            self._is_dragging = False
            self.release_mouse()

    def _drag(self, y: int) -> None:
        self.screen.clear_selection()
        self.seek(min(1, max(0, y / max(1, self.size.height - 1))))

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()  # a double click would select all the text
        if event.x < self.size.width - 1 and not self.screen.get_selected_text():
            self.clicked(event.x - 1, event.y, event.chain == 2)
