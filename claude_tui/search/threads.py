"""A map on two threads. `concurrent.futures` takes as long to load as a small search to run."""

import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")
_AHEAD = 32  # tasks, so that a reader who has stopped reading holds few results


def map_with_helper(
    run: Callable[[Task], Result], tasks: Sequence[Task]
) -> Generator[Result, None, None]:
    """The results in order. Closing the iterator stops the helper.

    The reader takes tasks too, instead of waiting: a third thread that wakes for each result
    keeps the other two from the GIL.
    """
    waiting: SimpleQueue[int] = SimpleQueue()
    finished: SimpleQueue[tuple[int, Result | Exception]] = SimpleQueue()
    is_stopped = False

    def do(number: int) -> None:
        try:
            finished.put((number, run(tasks[number])))
        except Exception as error:  # raised again below, or the reader would wait for ever
            finished.put((number, error))

    def help_out() -> None:
        for number in iter(waiting.get, -1):
            if not is_stopped:
                do(number)

    for number in range(min(len(tasks), _AHEAD)):
        waiting.put(number)
    threading.Thread(target=help_out, name="scanner", daemon=True).start()
    ready: dict[int, Result | Exception] = {}
    try:
        for number in range(len(tasks)):
            while number not in ready:
                if finished.empty():
                    with suppress(Empty):
                        do(waiting.get_nowait())
                ready.update([finished.get()])
            if isinstance(result := ready.pop(number), Exception):
                raise result
            if number + _AHEAD < len(tasks):
                waiting.put(number + _AHEAD)
            yield result
    finally:
        is_stopped = True
        waiting.put(-1)
