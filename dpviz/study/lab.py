"""One data set made ready for many simulated runs, private and not."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial

import numpy as np

from dpviz import limits
from dpviz.arrays import Floats, Ints
from dpviz.data.dataset import Dataset
from dpviz.modes.density import Density
from dpviz.modes.result import Result
from dpviz.modes.settings import Settings, Task
from dpviz.modes.tasks import curator_for, run_task
from dpviz.privacy.box import Box
from dpviz.privacy.noise import Seed, SimulatedNoise
from dpviz.privacy.rows import Rows

BASELINE_EPSILON = 100.0  # no noise is drawn; this only tells the recipes not to economise
SAMPLE_ROWS = 4000

_PICTURE_KNOTS = {1: 769, 2: 193}


class SilentNoise(SimulatedNoise):
    """No noise and so no privacy: sums are exact, and a selection takes its best candidate."""

    loudness = 0.0


def run_baseline(rows: Rows, task: Task, settings: Settings) -> Result:
    """The same recipe with exact, unclipped answers. The settings that only concern privacy have no effect on it."""
    exact = without_privacy(settings)
    return run_task(task, curator_for(rows, exact, SilentNoise(0)), exact)


class Lab:
    """Keep one for each data set: it remembers snapped cells and baselines. Threads may share it."""

    def __init__(self, dataset: Dataset, remembered_baselines: int = 32) -> None:
        truth = dataset.true_branches  # found by search, and asked for at the same x in every run
        self.dataset = replace(dataset, true_branches=lru_cache(512)(truth)) if truth else dataset
        self.box = Box.of((dataset.low, dataset.high), len(dataset.columns))
        self.rows = Rows(dataset.values, self.box)
        # The caches hold no reference to the lab, so its rows are freed the moment it is dropped.
        self._baseline = lru_cache(remembered_baselines)(partial(run_baseline, self.rows))
        self._counts = lru_cache(4)(partial(_counts_at_knots, self.rows))

    def private(self, task: Task, settings: Settings, seed: Seed) -> Result:
        """What the estimator with these settings and `random_state=seed` finds."""
        return run_task(task, curator_for(self.rows, settings, SimulatedNoise(seed)), settings)

    def baseline(self, task: Task, settings: Settings) -> Result:
        return self._baseline(task, without_privacy(settings))

    @property
    def n_inside(self) -> int:
        """The number of rows within the bounds; the others count for nothing."""
        return len(self.rows.cells())

    @cached_property
    def sample_indices(self) -> Ints:
        """The rows within the bounds, or SAMPLE_ROWS of them at random."""
        values = self.dataset.values
        inside = np.flatnonzero(np.all((self.box.low <= values) & (values <= self.box.high), axis=1))
        return np.random.default_rng(0).choice(inside, min(len(inside), SAMPLE_ROWS), replace=False)

    @cached_property
    def sample(self) -> Floats:
        return self.dataset.values[self.sample_indices]

    def exact_density(self, columns: Sequence[int], bandwidth: Floats) -> Density:
        """All the rows' density in one or two columns. `bandwidth` has an entry for every column of the data."""
        shown = list(columns)
        knots = tuple(np.linspace(self.box.low[j], self.box.high[j], _PICTURE_KNOTS[len(shown)]) for j in shown)
        return Density(knots, self._counts(tuple(shown)), 0.0, bandwidth[shown])

    def mean_fit(self, bandwidth: Floats) -> Floats:
        """For regression: the ordinary kernel mean of y, as points (x, y) wherever there are rows."""
        density = self.exact_density([0, 1], bandwidth)
        along = density.knots[0]
        weights = density.smoothers(bandwidth)[0] @ density.counts
        mass = weights.sum(axis=1)
        has_rows = mass > 0.05 * mass.max()
        return np.column_stack([along[has_rows], weights[has_rows] @ density.knots[1] / mass[has_rows]])


def without_privacy(settings: Settings) -> Settings:
    return replace(
        settings, epsilon=BASELINE_EPSILON, delta=Settings().delta, clip=limits.CLIP_RANGE[1], start_share="auto"
    )


def _counts_at_knots(rows: Rows, columns: tuple[int, ...]) -> Floats:
    shape = (_PICTURE_KNOTS[len(columns)],) * len(columns)
    nearest = np.rint(rows.cells(columns=columns).points * (shape[0] - 1)).astype(np.intp)
    counts = np.bincount(np.ravel_multi_index(tuple(nearest), shape), minlength=np.prod(shape))
    return counts.reshape(shape).astype(np.float64)
