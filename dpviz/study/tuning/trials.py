"""One simulated run and its score: the unit of work that every question is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from time import monotonic

import numpy as np

from dpviz import limits
from dpviz.data.catalogue import CATALOGUE
from dpviz.data.dataset import Dataset
from dpviz.modes.clustering import ClusterResult
from dpviz.modes.result import Chosen, Result
from dpviz.modes.settings import Settings, Task
from dpviz.modes.tasks import curator_for, run_task
from dpviz.study.diagnosis import succeeded
from dpviz.study.lab import Lab, SilentNoise, without_privacy
from dpviz.study.outcome import score_against, score_against_truth
from dpviz.study.scores import Score, agreement

_REMEMBERED_SAMPLES, _REMEMBERED_RESULTS = 3, 96


@dataclass(frozen=True, eq=False)
class Source:
    """A data set, and the simulator that can draw more like it, if there is one."""

    dataset: Dataset
    simulator: str | None = None  # its key in the catalogue; `dataset` is then its draw number 0
    parameters: tuple[tuple[str, float], ...] = ()

    @classmethod
    def simulated(cls, key: str, parameters: tuple[tuple[str, float], ...]) -> "Source":
        return cls(CATALOGUE[key].load(0, **dict(parameters)), key, parameters)

    @property
    def n(self) -> int:
        return len(self.dataset.values)

    @property
    def has_truth(self) -> bool:
        return self.simulator is not None

    def sample(self, n: int, draw: int) -> Dataset:
        """`n` fresh rows from a simulator, or `n` of the real ones."""
        if self.simulator:
            return CATALOGUE[self.simulator].load(draw, **dict(self.parameters) | {"n": n})
        chosen = np.random.default_rng(draw).choice(self.n, n, replace=False)
        return replace(self.dataset, values=self.dataset.values[chosen], true_classes=None)

    def __reduce__(self) -> tuple[Callable[..., "Source"], tuple[object, ...]]:
        """A worker draws a simulator's rows for itself: that is quicker, and their truth may be any function."""
        if self.simulator:
            return Source.simulated, (self.simulator, tuple((dict(self.parameters) | {"n": self.n}).items()))
        return Source, (self.dataset,)


@dataclass(frozen=True, slots=True)
class Run:
    settings: Settings
    seed: int | None  # of the noise; None is no noise
    n: int | None = None  # None is the data set as it stands
    draw: int = 0  # which sample of n rows

    @classmethod
    def baseline(cls, settings: Settings, n: int | None = None, draw: int = 0) -> "Run":
        return cls(without_privacy(settings), None, n, draw)


@dataclass(frozen=True, slots=True)
class Trial:
    task: Task
    run: Run
    against: Run | None  # None is the truth


@dataclass(frozen=True, eq=False, slots=True)
class Reading:
    error: float
    column_errors: tuple[float, ...]  # the same error, along each column alone
    succeeded: bool
    matched: int
    missed: int
    spurious: int
    agreement: float  # of the clusters with the true classes or the reference's; NaN for other tasks
    chosen: Chosen


Readings = Mapping[Trial, Reading]


class Bench:
    """Runs trials on one source. They share its snapped cells, its samples and the results that they compare with."""

    def __init__(self, source: Source, lab: Lab | None = None) -> None:
        self.source, self.lab = source, lab or Lab(source.dataset)
        # The caches hold no reference to the bench, so an upload's rows are freed the moment it is dropped.
        sample = lru_cache(_REMEMBERED_SAMPLES)(lambda n, draw: Lab(source.sample(n, draw)))
        self.result = lru_cache(_REMEMBERED_RESULTS)(partial(_result, source, self.lab, sample))

    def read(self, trial: Trial) -> Reading:
        result = self.result(trial.task, trial.run)
        reference = self.result(trial.task, trial.against) if trial.against else None
        score = score_against(result, reference) if reference else score_against_truth(result, self.lab.dataset)
        assert score is not None
        return Reading(
            score.error,
            _column_errors(score, result),
            succeeded(score, trial.task),
            score.matched,
            score.missed,
            score.spurious,
            self._agreement(result, reference),
            result.chosen,
        )

    def read_for(self, seconds: float, trials: Sequence[Trial]) -> list[Reading]:
        """As many of the first trials as fit in the time, and at least one."""
        deadline, readings = monotonic() + seconds, []
        for trial in trials:
            readings.append(self.read(trial))
            if monotonic() >= deadline:
                break
        return readings

    def _agreement(self, result: Result, reference: Result | None) -> float:
        if not isinstance(result, ClusterResult):
            return np.nan
        rows, classes = self.lab.sample, self.lab.dataset.true_classes
        if isinstance(reference, ClusterResult):
            return agreement(result.labels(rows), reference.labels(rows))
        return np.nan if classes is None else agreement(result.labels(rows), classes[self.lab.sample_indices])


def _result(source: Source, lab: Lab, sample: Callable[[int, int], Lab], task: Task, run: Run) -> Result:
    settings = run.settings
    if run.n is not None and run.n >= source.n and not source.simulator:
        # More real rows cannot be had, but against k times the rows the noise counts as it would at k times ε.
        settings = replace(settings, epsilon=min(settings.epsilon * run.n / source.n, limits.EPSILON_RANGE[1]))
    elif run.n is not None:
        lab = sample(run.n, run.draw)
    if run.seed is None:
        return run_task(task, curator_for(lab.rows, settings, SilentNoise(0)), settings)
    return lab.private(task, settings, run.seed)


def _column_errors(score: Score, result: Result) -> tuple[float, ...]:
    widths = result.box.widths[-score.offsets.shape[1] :]  # branches are off in y alone
    penalties = score.penalty * widths / np.sqrt(np.mean(widths**2))
    unmatched = max(score.missed, score.spurious)
    squares = np.sum(score.offsets**2, axis=0) + unmatched * penalties**2
    return tuple(np.sqrt(squares / max(score.matched + unmatched, 1)).tolist())
