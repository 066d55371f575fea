"""Reads many transcripts at once, in worker processes."""

from collections import deque
from concurrent.futures import Future

from claude_tui.index.reader import Batch, Job, read_all
from claude_tui.index.workers import Workers
from claude_tui.progress import Cancelled

_TASK_BYTES, _TASK_JOBS = 6_000_000, 200


class BulkReader:
    def __init__(self) -> None:
        self._workers = Workers()
        self._running: deque[tuple[list[Job], Future[list[Batch]]]] = deque()

    def exchange(self, waiting: deque[Job]) -> list[tuple[Job, Batch]]:
        """Take jobs from the queue, and give the next results in the order they were taken."""
        while waiting and len(self._running) < self._workers.backlog:
            jobs = _take_task(waiting)
            self._running.append((jobs, self._workers.submit(read_all, jobs)))
        results: list[tuple[Job, Batch]] = []
        for _ in range(min(self._workers.count, len(self._running))):
            jobs, future = self._running.popleft()
            try:
                results += zip(jobs, future.result(), strict=True)
            except Cancelled:
                results += ((job, Batch(problem="Stopped")) for job in jobs)
        return results

    def close(self) -> None:
        self._workers.close()


def _take_task(waiting: deque[Job]) -> list[Job]:
    jobs: list[Job] = []
    size = 0
    while waiting and size < _TASK_BYTES and len(jobs) < _TASK_JOBS:
        jobs.append(waiting.popleft())
        size += jobs[-1].stop - jobs[-1].start
    return jobs
