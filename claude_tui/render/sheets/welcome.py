"""What the screen says when there is no store."""

from claude_tui.index.catalog import Scope
from claude_tui.render.sheet import Sheet, blank, note, pairs
from claude_tui.render.view import View


def welcome_sheet(view: View, scope: Scope) -> Sheet:
    store = view.index.store
    why = "the default place" if store.chosen_by == "default" else f"named by {store.chosen_by}"
    sections = [
        note([("There is no store at ", ""), (str(store.root), "bold"), (f", {why}.", "")]),
        blank,
        note("If Claude Code makes one there, it will appear here at once."),
        blank,
        pairs(
            ("enter", "Look around a demo, on invented data"),
            ("--store DIR", "Start again on a store that lies elsewhere"),
            style="bold accent",
        ),
    ]
    return Sheet("No store yet", sections)
