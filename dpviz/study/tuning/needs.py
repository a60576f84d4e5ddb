"""The smallest ε, or the fewest rows, at which nine runs in ten reach a stated error."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import bdtr

from dpviz import limits
from dpviz.modes.settings import Settings, Task
from dpviz.study.tuning.dials import round_numbers
from dpviz.study.tuning.tables import Record
from dpviz.study.tuning.trials import Bench, Reading, Readings, Run, Source, Trial

Resource = Literal["epsilon", "n"]

PROMISE = 0.9  # the share of runs that reach the target, and also the confidence that it is at least that
CHECK_RUNS = 100
# A value that falls short of the promise has this few misses less than one time in ten.
MOST_MISSES = int(np.sum(bdtr(np.arange(CHECK_RUNS), CHECK_RUNS, 1 - PROMISE) < 1 - PROMISE)) - 1

_RUNGS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
_SCOUT_STRIDE, _SCOUT_RUNS, _SCOUT_MISSES = 4, 10, 2
_ROUND_RUNS, _PILOT_RUNS = 30, 3
_MOST_EPSILON = 100
_MOST_REAL_GROWTH = 100  # times the rows that there are


@dataclass
class Search:
    """How far the search has come."""

    trials: dict[int, list[Trial]] = field(default_factory=dict)  # by rung
    rung: int | None = None  # the lowest that has passed
    is_settled: bool = False


class _UnreadError(Exception):
    """The search cannot go on until the trials that it has listed are read."""


@dataclass(frozen=True)
class Need:
    """Scouts a ladder of round values with a few runs each, then bisects it with a strict check."""

    task: Task
    settings: Settings
    resource: Resource
    ladder: tuple[float, ...]
    target: float
    column: int | None  # the one along which the error counts, or None for the distance in all
    has_truth: bool

    @classmethod
    def of(
        cls,
        source: Source,
        task: Task,
        settings: Settings,
        resource: Resource,
        target: float,
        column: int | None = None,
    ) -> "Need":
        n = max(source.n, 1)
        if resource == "epsilon":
            ladder = round_numbers(np.clip(10 / n, limits.EPSILON_RANGE[0], 0.1), _MOST_EPSILON, _RUNGS)
        else:
            most = limits.SIMULATED_ROWS_RANGE[1] if source.simulator else _MOST_REAL_GROWTH * n
            ladder = tuple(map(int, round_numbers(20, most, _RUNGS)))
        return cls(task, settings, resource, ladder, target, column, source.has_truth)

    def wanted(self, readings: Readings) -> list[Trial]:
        rungs = self.search(readings).trials.values()
        return [trials[run] for run in range(CHECK_RUNS) for trials in rungs if run < len(trials)]

    def search(self, readings: Readings) -> Search:
        search = Search()
        try:
            self._climb(search, readings)
        except _UnreadError:
            return search
        return replace(search, is_settled=True)

    def error(self, reading: Reading) -> float:
        return reading.error if self.column is None else reading.column_errors[self.column]

    def reached(self, reading: Reading) -> bool:
        """The error is capped, so without the second test a generous target would be met by finding nothing."""
        return self.error(reading) <= self.target and bool(reading.matched or reading.succeeded)

    def records(self, readings: Readings) -> list[Record]:
        return [
            {self.resource: self.ladder[rung], "seed": t.run.seed, "error": self.error(r), "reached": self.reached(r)}
            for rung, trials in sorted(self.search(readings).trials.items())
            for t in trials
            if (r := readings.get(t))
        ]

    def _climb(self, search: Search, readings: Readings) -> None:
        def misses(rung: int, runs: int) -> int:
            if len(search.trials.get(rung, ())) < runs:
                search.trials[rung] = self.trials_at(rung)[:runs]
            trials = search.trials[rung][:runs]
            if any(trial not in readings for trial in trials):
                raise _UnreadError
            return sum(not self.reached(readings[trial]) for trial in trials)

        def passes(rung: int) -> bool:
            sizes = (*range(_SCOUT_RUNS, CHECK_RUNS, _ROUND_RUNS), CHECK_RUNS)
            return all(misses(rung, runs) <= MOST_MISSES for runs in sizes)

        # Many rows are slow to draw, so they are scouted only if fewer will not do.
        scouted = list(range(len(self.ladder) - 1, -1, -_SCOUT_STRIDE))[::-1]
        eager = scouted if self.resource == "epsilon" else scouted[: len(scouted) * 2 // 3]
        search.trials.update({rung: self.trials_at(rung)[:_SCOUT_RUNS] for rung in eager})
        failed = -1
        for rung in scouted:
            if misses(rung, _SCOUT_RUNS) <= _SCOUT_MISSES and passes(rung):
                search.rung = rung
                break
            failed = rung
        while search.rung is not None and search.rung - failed > 1:
            middle = (search.rung + failed) // 2
            search.rung, failed = (middle, failed) if passes(middle) else (search.rung, middle)

    def trials_at(self, rung: int) -> list[Trial]:
        if rung not in self._made:
            value, against = self.ladder[rung], None if self.has_truth else Run.baseline(self.settings)
            if self.resource == "n":
                runs = [Run(self.settings, seed, int(value), seed) for seed in range(CHECK_RUNS)]
            else:
                settings = replace(self.settings, epsilon=value)
                runs = [Run(settings, seed) for seed in range(CHECK_RUNS)]
            self._made[rung] = [Trial(self.task, run, against) for run in runs]
        return self._made[rung]

    @cached_property
    def _made(self) -> dict[int, list[Trial]]:
        return {}


def fair_target(bench: Bench, task: Task, settings: Settings, column: int | None) -> float:
    """A round error to begin with, a little over what these settings get now, and under that of a failed run."""
    need = Need(task, settings, "epsilon", (settings.epsilon,), 0.0, column, bench.source.has_truth)
    error = float(np.median([need.error(bench.read(trial)) for trial in need.trials_at(0)[:_PILOT_RUNS]]))
    width = bench.lab.box.widths[-1 if column is None else column]
    return float(f"{np.clip(2 * error, 1e-4 * width, 0.03 * width):.1g}")
