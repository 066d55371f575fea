"""The one place that reaches into Textual's private parts."""

from rich.text import Text
from textual.app import App
from textual.worker import WorkerFailed

from claude_tui.crash import crash_report


class DiscreetApp(App[bool]):
    def _handle_exception(self, error: Exception) -> None:
        """Textual would print the message and the local variables, which hold store text."""
        super()._handle_exception(error)
        cause = error.error if isinstance(error, WorkerFailed) else error
        self._exit_renderables[:] = [Text(crash_report(cause))]

    def _fatal_error(self) -> None:
        self._close_messages_no_wait()

    def crash(self, error: Exception) -> None:
        self._handle_exception(error)
