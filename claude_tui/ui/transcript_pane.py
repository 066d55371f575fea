"""The transcript viewer under its heading."""

from textual.widget import Widget

from claude_tui.index.catalog import Scope
from claude_tui.index.watcher import News
from claude_tui.progress import Progress
from claude_tui.render.figures import until
from claude_tui.render.heading import packed, session_facts
from claude_tui.render.links import Jump
from claude_tui.render.sheets.columns import cost_summary
from claude_tui.reports.usage import tokens_by, total_of
from claude_tui.ui.asker import Asker
from claude_tui.ui.bar import Bar, Button
from claude_tui.ui.host import Host
from claude_tui.ui.transcript_view import Spot, TranscriptView

_ONE_LINE_FROM = 150  # columns
_SETTLED = 0.1  # seconds on one session before its cost is worked out


class TranscriptPane(Widget):
    def __init__(self, host: Host) -> None:
        super().__init__(id="reading")
        self._host, self._heading = host, Bar("heading")
        self.view = TranscriptView(host, host.changed)
        self.asker = Asker(self)
        self._scope: Scope | None = None
        self._facts: list[str] = []
        self._cost = ""

    def mount_in(self, parent: Widget) -> None:
        """All at once, unlike `compose`, because a key typed ahead may already be on its way."""
        parent.mount(self)
        self.mount(self._heading, self.view)

    def open(self, scope: Scope, at: object) -> None:
        """Coming back to the same session with nowhere to go, the reader stays where they were."""
        if scope == self._scope and at is None:
            self.view.catch_up()
        else:
            self._scope, self._cost = scope, ""
            self.view.open(scope, at if isinstance(at, Jump | Spot) else None)
        self._describe()
        self.asker.cancel()
        self.asker.refresh_soon(self._price, _SETTLED)

    def take(self, news: News) -> None:
        self.view.catch_up()
        if news.has_catalog:
            self._describe()
            self.asker.refresh_soon(self._price)

    def restyle(self) -> None:
        self.view.restyle()
        self._describe()

    def mask_again(self) -> None:
        self.view.forget()
        self.view.redraw()
        self._describe()

    def _describe(self) -> None:
        view, session = self._host.view, self.view.session
        transcripts = view.catalog.transcripts_in(self._scope) if self._scope else []
        self._facts = (
            session_facts(view, session, transcripts[0]) if session and transcripts else []
        )
        if session and session.is_kept_in_part:
            self._facts.append("kept in part")
        if session and session.is_swept:
            self._facts.append("swept; this is the kept copy")
        elif session and view.catalog.is_expiring(session, view.clock.now()):
            self._facts.append(
                f"expires {until(view.catalog.expiry(session), view.clock)}".replace(
                    "expires due", "due"
                )
            )

    def _price(self) -> None:
        view, scope, session = self._host.view.pinned(), self._scope or Scope(), self.view.session
        own = session.facts.client_cost if session and not scope.transcript else 0

        def price(progress: Progress) -> str:
            total = total_of(tokens_by(view.index, scope, "model"))
            return cost_summary(total, own) if total.responses else ""

        def show(cost: str) -> None:
            self._cost = cost
            self.update_heading()

        self.asker.ask(price, show, quiet=True)

    def update_heading(self) -> None:
        view, reader, session = self._host.view, self.view, self.view.session
        width = (self.size.width or self.app.size.width) - 2
        marks = view.marks(session) if session else []
        title = [
            (" ", ""),
            *([*marks, (" ", "")] if marks and marks[0][1] else []),
            (view.title_of(self._scope or Scope()), "bold"),
        ]
        states = [f"tools {reader.tool_mode}"] * (reader.tool_mode != "brief")
        is_live = session is not None and view.catalog.is_live(session, view.clock.now())
        is_following = reader.is_following and is_live
        position = "following" if is_following else f"{reader.cursor + 1:,}/{reader.count:,}"
        states.append(reader.asker.status or position)
        below = packed([*self._facts, self._cost], width, 1 if width >= _ONE_LINE_FROM else 2)
        right = Button(
            [(" · ".join(states) + " ", "accent" if is_following else "muted")],
            reader.action_end,
        )
        self._heading.show(
            [Button(title)],
            [right] * bool(reader.count),
            [[(f" {line}", "muted")] for line in below],
        )

    def on_resize(self) -> None:
        self.update_heading()
