"""Keeps an index true in the background. Events are only hints; a slow rescan backs them."""

import os
import queue
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from claude_tui.index.index import Index
from claude_tui.index.transcript import Stamp
from claude_tui.store.layout import PROJECTS

_TICK = 0.5  # seconds between looks at the root and the config, which events do not cover
_POLL = 0.08  # seconds between looks at the newest transcripts, when there are no events
_POLLED_FILES = 16
_RESCAN, _RESCAN_UNWATCHED = 10.0, 1.0
_PUBLISH = 0.1
_CHECK = 1.0  # seconds between checks that files which grew were not rewritten as well
_RETRY = 1.0  # seconds until a failed read is first tried again
# Milliseconds between looks for events. An event takes two, and each look costs idle CPU.
_STEP, _STEP_WHEN_QUIET = 16, 40
_QUIET = 60.0  # seconds without an event
# Periodic work waits this many times as long as it took, which bounds its share of the CPU.
_RESCAN_REST, _RESCAN_REST_UNWATCHED, _PUBLISH_REST = 600, 40, 10
_CHECK_REST = 100


class News(NamedTuple):
    files: frozenset[int] = frozenset()  # transcripts that changed
    has_catalog: bool = False  # the index has a new catalog
    progress: float | None = None  # of bulk indexing, from 0 to 1
    is_current: bool = False  # everything that was seen has been read


class _Events(threading.Thread):
    """Turns file system events into relative paths, until it fails or is stopped."""

    def __init__(self, root: str, hints: "queue.SimpleQueue[set[str] | None]") -> None:
        super().__init__(name="events", daemon=True)
        self._root, self._hints = os.path.realpath(root), hints
        self.stop = threading.Event()
        self.has_lost_root = False

    def run(self) -> None:
        # The documented backend of `watchfiles.watch`, which cannot change its step.
        from watchfiles._rust_notify import RustNotify, WatchfilesRustInternalError

        try:
            with RustNotify([self._root], False, False, 0, True, False) as notifier:
                self._hints.put(None)  # for what happened before the watch
                step = _STEP_WHEN_QUIET
                while not self.stop.is_set():
                    batch = notifier.watch(30, step, int(_QUIET * 1000), self.stop)
                    if isinstance(batch, str):  # it timed out, or was stopped
                        step = _STEP_WHEN_QUIET
                    else:
                        step = _STEP
                        self._pass_on(batch)
        except (OSError, WatchfilesRustInternalError):
            self._hints.put(None)  # inotify is exhausted, or a name is not UTF-8: go on by polling

    def _pass_on(self, batch: set[tuple[int, str]]) -> None:
        from watchfiles import Change

        # The watch dies with its folder, and a new folder can get the same inode.
        self.has_lost_root |= (Change.deleted, self._root) in batch
        paths = {path[len(self._root) + 1 :].replace(os.sep, "/") for _, path in batch}
        self._hints.put(None if "" in paths else paths)


class Watcher:
    def __init__(
        self, index: Index, tell: Callable[[News], None], fail: Callable[[Exception], object]
    ) -> None:
        self._upkeep, self._tell, self._fail = index.upkeep, tell, fail
        self._hints: queue.SimpleQueue[set[str] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="sync", daemon=True)
        self._events: _Events | None = None
        self._stopped = False
        self._identity: tuple[object, object] = (None, None)
        self._deferred: set[str] = set()
        self._polled: list[str] = []
        self._rescan_at = self._publish_at = self._tick_at = self._check_at = 0.0
        self._is_dirty = self._is_busy = self._had_failed_reads = False

    def start(self) -> None:
        self._thread.start()

    def rescan(self) -> None:
        self._hints.put(None)

    def stop(self) -> None:
        self._stopped = True
        self.rescan()
        if self._thread.is_alive():
            self._thread.join(0.3)
        if self._events:
            self._events.stop.set()
            self._events.join(0.3)

    @property
    def is_polling(self) -> bool:
        return not (self._events and self._events.is_alive())

    def _run(self) -> None:
        try:
            while not self._stopped:
                self._turn()
        except Exception as error:
            if not self._stopped:
                self._fail(error)

    def _turn(self) -> None:
        hints = self._wait()
        if self._stopped:
            return
        upkeep = self._upkeep
        if time.monotonic() >= self._tick_at:
            self._tick()
        if hints is None or time.monotonic() >= self._rescan_at:
            self._rescan()
        elif urgent := [path for path in hints if path.startswith(PROJECTS)] or (
            self._polled if self.is_polling else []
        ):
            upkeep.look(urgent)
        # Side files can wait for the next catalog. So new folders are also looked at twice.
        self._deferred.update(
            path for path in hints or () if not path.endswith(".jsonl") or "/" not in path
        )
        if upkeep.may_have_rewrites and time.monotonic() >= self._check_at:
            self._find_rewrites()
        was_busy, self._is_busy = self._is_busy, upkeep.step()
        if upkeep.has_failed_reads and not self._had_failed_reads:
            self._rescan_at = min(self._rescan_at, time.monotonic() + _RETRY)
        self._had_failed_reads = upkeep.has_failed_reads
        changed = upkeep.take_changed()
        self._is_dirty |= bool(changed or self._deferred)
        if changed:
            self._tell(self._news(changed, False))
        if self._is_dirty and (time.monotonic() >= self._publish_at or was_busy > self._is_busy):
            self._publish()

    def _wait(self) -> set[str] | None:
        """The hinted paths, or None to look at everything."""
        due = min(
            self._tick_at, self._rescan_at, self._publish_at if self._is_dirty else self._tick_at
        )
        patience = min(due - time.monotonic(), _POLL if self.is_polling else _TICK)
        batches: list[set[str] | None] = []
        try:
            batches.append(self._hints.get(timeout=0 if self._is_busy else max(0, patience)))
            while True:
                batches.append(self._hints.get_nowait())
        except queue.Empty:
            return None if None in batches else set().union(*filter(None, batches))

    def _tick(self) -> None:
        store = self._upkeep.store
        config = _stamp(store.config_path)
        root = stamp.inode if (stamp := _stamp(store.root)) else None
        is_new = root != self._identity[0] or (self._events and self._events.has_lost_root)
        if is_new and not store.lone_file:
            self._watch(root is not None)
            self._rescan_at = 0
        self._is_dirty |= config != self._identity[1]
        self._identity, self._tick_at = (root, config), time.monotonic() + _TICK

    def _watch(self, exists: bool) -> None:
        if self._events:
            self._events.stop.set()
        self._events = _Events(str(self._upkeep.store.root), self._hints) if exists else None
        if self._events:
            self._events.start()

    def _rescan(self) -> None:
        began = time.thread_time()
        self._upkeep.look()
        cost = time.thread_time() - began
        if self.is_polling:
            pause = max(_RESCAN_UNWATCHED, cost * _RESCAN_REST_UNWATCHED)
        else:
            pause = max(_RESCAN, cost * _RESCAN_REST)
        self._rescan_at, self._is_dirty = time.monotonic() + pause, True

    def _find_rewrites(self) -> None:
        began = time.thread_time()
        self._upkeep.find_rewrites()
        cost = time.thread_time() - began
        self._check_at = time.monotonic() + max(_CHECK, cost * _CHECK_REST)

    def _publish(self) -> None:
        began = time.thread_time()
        deferred, self._deferred = self._deferred, set()
        if deferred:
            self._upkeep.look(deferred)
            self._is_busy = self._upkeep.step()
        catalog = self._upkeep.publish()
        if self.is_polling:
            recent = list(catalog.sessions.values())[:_POLLED_FILES]
            newest = [t for session in recent for t in session.transcripts if not t.kept]
            newest.sort(key=lambda transcript: transcript.file.mtime, reverse=True)
            self._polled = [transcript.path for transcript in newest[:_POLLED_FILES]]
        pause = max(_PUBLISH, (time.thread_time() - began) * _PUBLISH_REST)
        self._publish_at, self._is_dirty = time.monotonic() + pause, False
        self._tell(self._news(self._upkeep.take_changed(), True))

    def _news(self, files: frozenset[int], has_catalog: bool) -> News:
        done, total = self._upkeep.progress
        progress = done / total if self._is_busy and total else None
        return News(files, has_catalog, progress, has_catalog and not self._is_busy)


def _stamp(path: Path) -> Stamp | None:
    try:
        return Stamp.of(os.stat(path))
    except OSError:
        return None
