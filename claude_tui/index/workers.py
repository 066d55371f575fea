"""Worker processes for bulk reading.

They are plain subprocesses: `multiprocessing` would import the screen again in each, and needs a
helper process that cannot start inside a Textual app.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from claude_tui.index.reader import Batch, Job, read

_MOST_WORKERS = 6
_TASK_BYTES, _TASK_JOBS = 6_000_000, 200
_TASKS_AHEAD = 4  # for each worker
# -P: the current directory is some project's, and its modules must not replace ours.
_COMMAND = (sys.executable, "-P", "-S", "-m", "claude_tui.index.worker")


def _usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Workers:
    def __init__(self) -> None:
        self._size = min(_usable_cores(), _MOST_WORKERS)
        self._threads = ThreadPoolExecutor(self._size, "reader")
        self._own = threading.local()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._running: deque[tuple[list[Job], Future[list[Batch]]]] = deque()
        self._starting = threading.Lock()
        self._closed = False

    def exchange(self, waiting: deque[Job]) -> list[tuple[Job, Batch]]:
        """Take jobs from the queue, and give the next results in the order they were taken."""
        while waiting and len(self._running) < self._size * _TASKS_AHEAD:
            jobs: list[Job] = []
            size = 0
            while waiting and size < _TASK_BYTES and len(jobs) < _TASK_JOBS:
                jobs.append(waiting.popleft())
                size += jobs[-1].stop - jobs[-1].start
            self._running.append((jobs, self._threads.submit(self._run, jobs)))
        results: list[tuple[Job, Batch]] = []
        for _ in range(self._size):
            if self._running:
                jobs, future = self._running.popleft()
                results += zip(jobs, future.result(), strict=True)
        return results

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

    def _run(self, jobs: list[Job]) -> list[Batch]:
        try:
            process = self._process()
            assert process.stdin and process.stdout
            pickle.dump(jobs, process.stdin)
            process.stdin.flush()
            batches: list[Batch] = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            # A worker that is killed or cannot start makes the work slower, not wrong.
            return [Batch(problem="Stopped") if self._closed else read(job) for job in jobs]
        return batches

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
