"""Worker processes for work that threads cannot share, because it runs in Python.

They are plain subprocesses: `multiprocessing` would import the screen again in each, and needs a
helper process that cannot start inside a Textual app.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from typing import TypeVar

from claude_tui.progress import Cancelled

Task = TypeVar("Task")
Result = TypeVar("Result")
_MOST_WORKERS = 6
_TASKS_AHEAD = 4  # for each worker
# -P: the current directory is some project's, and its modules must not replace ours.
_COMMAND = (sys.executable, "-P", "-S", "-m", "claude_tui.index.worker")


def _usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Workers:
    def __init__(self) -> None:
        self.count = min(_usable_cores(), _MOST_WORKERS)
        self.backlog = self.count * _TASKS_AHEAD  # enough tasks that no worker waits for one
        self._threads = ThreadPoolExecutor(self.count, "worker")
        self._own = threading.local()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._starting = threading.Lock()
        self._closed = False

    def submit(self, run: Callable[[Task], Result], task: Task) -> Future[Result]:
        """`run` is a module's function. The future raises Cancelled if `close` comes first."""
        return self._threads.submit(self._run, run, task)

    def _process(self) -> subprocess.Popen[bytes]:
        with self._starting:
            if self._closed:
                raise BrokenPipeError
            if not hasattr(self._own, "process"):
                environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
                pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
                self._own.process = subprocess.Popen(
                    _COMMAND, stdin=pipe, stdout=pipe, stderr=nowhere, env=environment
                )
                self._processes.append(self._own.process)
        process: subprocess.Popen[bytes] = self._own.process
        return process

    def _run(self, run: Callable[[Task], Result], task: Task) -> Result:
        try:
            process = self._process()
            assert process.stdin and process.stdout
            pickle.dump((run, task), process.stdin)
            process.stdin.flush()
            result: Result = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            if self._closed:
                raise Cancelled from None
            return run(task)  # a worker that is killed or cannot start makes it slower, not wrong
        return result

    def close(self) -> None:
        with self._starting:
            self._closed = True
        for process in self._processes:
            process.kill()
        self._threads.shutdown()
        for process in self._processes:
            with suppress(OSError):
                process.communicate()
        self._processes.clear()


def map_in_workers(
    run: Callable[[Task], Result], tasks: Iterable[Task]
) -> Generator[Result, None, None]:
    """The results in order. Closing the iterator ends the workers."""
    running: deque[Future[Result]] = deque()
    with closing(Workers()) as workers:
        for task in tasks:
            running.append(workers.submit(run, task))
            if len(running) >= workers.backlog:
                yield running.popleft().result()
        for future in running:
            yield future.result()
