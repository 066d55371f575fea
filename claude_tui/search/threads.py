"""A map on two threads. `concurrent.futures` takes as long to load as a small search to run."""

import threading
from collections.abc import Callable, Generator, Sequence
from queue import SimpleQueue
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")
_THREADS = 2
_AHEAD = 32  # tasks, so that a reader who has stopped reading holds few results


def ahead_in_threads(
    run: Callable[[Task], Result], tasks: Sequence[Task]
) -> Generator[Result, None, None]:
    """The results in order. Closing the iterator stops the threads."""
    waiting: SimpleQueue[int | None] = SimpleQueue()
    finished: SimpleQueue[tuple[int, Result | Exception]] = SimpleQueue()
    is_stopped = False

    def work() -> None:
        while (number := waiting.get()) is not None and not is_stopped:
            try:
                finished.put((number, run(tasks[number])))
            except Exception as error:  # raised again below, or the reader would wait for ever
                finished.put((number, error))

    for number in range(min(len(tasks), _AHEAD)):
        waiting.put(number)
    for _ in range(_THREADS):
        threading.Thread(target=work, name="scanner", daemon=True).start()
    ready: dict[int, Result | Exception] = {}
    try:
        for number in range(len(tasks)):
            while number not in ready:
                ready.update([finished.get()])
            if isinstance(result := ready.pop(number), Exception):
                raise result
            if number + _AHEAD < len(tasks):
                waiting.put(number + _AHEAD)
            yield result
    finally:
        is_stopped = True
        for _ in range(_THREADS):
            waiting.put(None)
