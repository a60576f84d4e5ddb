"""The worker processes, one to a core, which all jobs share in turn."""

import os
from collections import deque
from functools import partial
from threading import Thread
from weakref import finalize

from dpviz.study.tuning.jobs import Job, changed
from dpviz.study.tuning.trials import Reading, Trial
from dpviz.study.tuning.worker import Worker

_MOST_WORKERS = 8
_TURN_SECONDS = 0.2  # about the longest that a new job waits, or that a stopped one runs on
_IDLE_SECONDS = 120.0  # then a worker ends, and with it its copy of the rows


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    def __init__(self, size: int, idle_seconds: float = _IDLE_SECONDS) -> None:
        self._size, self._idle_seconds = size, idle_seconds
        self._jobs: deque[Job] = deque()
        self._feeders = 0

    def submit(self, job: Job) -> None:
        """Start the job, or keep it going. Returns at once."""
        with changed:
            job.resume()
            if job.is_finished:
                return
            if job not in self._jobs:
                self._jobs.appendleft(job)
            while self._feeders < self._size:
                self._feeders += 1
                Thread(target=self._feed, name="dpviz worker", daemon=True).start()
            changed.notify_all()

    def withdraw(self, job: Job) -> None:
        """Stop the job, and keep no hold on it or its rows."""
        with changed:
            job.stop()
            self._jobs = deque(other for other in self._jobs if other is not job)

    def finish(self, job: Job) -> None:
        """Wait for the whole job, and raise its error if it has one."""
        try:
            with changed:
                while not job.is_finished and job.error is None:
                    self.submit(job)
                    changed.wait(_TURN_SECONDS)
        finally:
            job.stop()
        if job.error:
            raise job.error

    def _feed(self) -> None:
        feeder = _Feeder()
        while self._serve_one(feeder):
            pass
        feeder.close()

    def _serve_one(self, feeder: "_Feeder") -> bool:
        with changed:
            # Twice, because looking for a turn can let go of the last job on a logbook.
            turn = changed.wait_for(
                lambda: feeder.take_dropped() or self._next_turn() or feeder.take_dropped(), self._idle_seconds
            )
            if not turn:
                self._feeders -= 1
                return False
        if isinstance(turn, set):
            feeder.forget(turn)
            return True
        job, trials = turn
        if not job.work(trials, partial(feeder.read, job)):
            feeder.close()
        return True

    def _next_turn(self) -> tuple[Job, list[Trial]] | None:
        self._jobs = deque(job for job in self._jobs if job.is_running)
        for _ in range(len(self._jobs)):
            job = self._jobs[0]
            self._jobs.rotate(-1)
            if trials := job.claim():
                return job, trials
        return None


class _Feeder:
    """A worker that is started when it is needed, and so also after a crash."""

    def __init__(self) -> None:
        self._worker: Worker | None = None
        self._watched: set[str] = set()
        self._dropped: set[str] = set()  # keys of logbooks that nobody holds any more

    def read(self, job: Job, trials: list[Trial]) -> list[Reading]:
        self._worker = self._worker or Worker()
        if job.logbook.key not in self._watched:
            self._watched.add(job.logbook.key)
            finalize(job.logbook, self._note_dropped, job.logbook.key)
        return self._worker.read_for(_TURN_SECONDS, job.logbook.key, job.logbook.bench.source, trials)

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None

    def take_dropped(self) -> set[str]:
        dropped, self._dropped = self._dropped, set()
        return dropped

    def forget(self, keys: set[str]) -> None:
        self._watched -= keys
        try:
            if self._worker:
                self._worker.forget(keys)
        except ChildProcessError:
            self.close()

    def _note_dropped(self, key: str) -> None:
        with changed:
            self._dropped.add(key)
            changed.notify_all()


POOL = Pool(min(core_count(), _MOST_WORKERS))
