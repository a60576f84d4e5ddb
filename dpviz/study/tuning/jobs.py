"""A question's progress through its trials, and the record of every trial that has been run on a data set."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import islice
from threading import Condition
from time import monotonic
from typing import Protocol
from uuid import uuid4

from dpviz.study.tuning.trials import Bench, Reading, Readings, Trial

_MOST_READINGS = 20_000
_BATCH = 20
_PATIENCE_SECONDS = 5.0

# Guards every job and logbook, and is notified whenever one changes. No trial runs while it is held.
changed = Condition()


class Study(Protocol):
    def wanted(self, readings: Readings) -> Sequence[Trial]:
        """Its trials, the most telling first. It is asked again once all are read, and may then want more."""


class Logbook:
    """Keep one for each data set, and no trial is run twice, whichever question or visitor wants it."""

    def __init__(self, bench: Bench) -> None:
        self.bench, self.key = bench, uuid4().hex
        self.readings: dict[Trial, Reading] = {}
        self.claimed: set[Trial] = set()


class Job:
    """Works through a study for as long as somebody keeps calling `resume`, so that a closed tab costs nothing."""

    def __init__(self, logbook: Logbook, study: Study) -> None:
        self.logbook, self.study = logbook, study
        self.error: Exception | None = None
        self._until = 0.0
        with changed:
            if len(logbook.readings) > _MOST_READINGS:  # older jobs keep the record that they began with
                logbook.readings, logbook.claimed = {}, set()
            self.readings, self._claimed = logbook.readings, logbook.claimed
            self._plan()

    @property
    def is_finished(self) -> bool:
        with changed:
            while self._queue and self._queue[0] in self.readings:
                self._queue.popleft()
                if not self._queue:
                    self._plan()
            return not self._queue

    @property
    def is_running(self) -> bool:
        return monotonic() < self._until and not self.is_finished

    @property
    def progress(self) -> tuple[int, int]:
        """The trials that are read, and all that are wanted so far."""
        with changed:
            return self._size - sum(trial not in self.readings for trial in self._queue), self._size

    def resume(self) -> None:
        self._until, self.error = monotonic() + _PATIENCE_SECONDS, None

    def stop(self) -> None:
        """Whatever has been read is kept."""
        self._until = 0.0

    def claim(self) -> list[Trial]:
        """The next few trials that nobody is running. Pass them to `work`."""
        with changed:
            free = (t for t in self._queue if t not in self.readings and t not in self._claimed)
            trials = list(islice(free, _BATCH))
            self._claimed.update(trials)
            return trials

    def work(self, trials: list[Trial], read: Callable[[list[Trial]], list[Reading]]) -> bool:
        """`read` may leave the last trials for later. If it raises, the job stops with that error and this is False."""
        readings = []
        try:
            readings = read(trials)
        except Exception as error:
            self.error = error
            self.stop()
        finally:
            with changed:
                self.readings.update(zip(trials, readings, strict=False))
                self._claimed.difference_update(trials)
                changed.notify_all()
        return bool(readings)

    def work_here(self, seconds: float) -> None:
        """Run a few trials in the calling thread."""
        if not self.is_finished and (trials := self.claim()):
            self.work(trials, lambda claimed: self.logbook.bench.read_for(seconds, claimed))

    def _plan(self) -> None:
        wanted = dict.fromkeys(self.study.wanted(self.readings))
        self._size = len(wanted)
        self._queue = deque(trial for trial in wanted if trial not in self.readings)
