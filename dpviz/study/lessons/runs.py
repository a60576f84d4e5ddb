"""Many seeded runs of one experiment, made a few at a time so that a figure can fill in as they come."""

from collections.abc import Callable
from math import inf
from threading import Lock
from time import monotonic
from typing import Generic, TypeVar

Run = TypeVar("Run")


class Runs(Generic[Run]):
    """Run number i is `make(i)`. Visitors may share one: each run is made once."""

    def __init__(self, make: Callable[[int], Run], total: int) -> None:
        self.total = total
        self._make = make
        self._made: list[Run] = []
        self._lock = Lock()

    def within(self, seconds: float = inf) -> list[Run]:
        """The runs so far, after about `seconds` more of work. Unless all are made, that adds at least one."""
        deadline = monotonic() + seconds
        while True:
            with self._lock:
                if len(self._made) < self.total:
                    self._made.append(self._make(len(self._made)))
                if len(self._made) == self.total or monotonic() >= deadline:
                    return list(self._made)
