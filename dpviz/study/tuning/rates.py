"""How fast the error falls as rows are added, beside the rates that the paper proves."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dpviz import limits
from dpviz.arrays import Floats, Ints
from dpviz.errors import InputError
from dpviz.kernels import KERNEL_ORDERS
from dpviz.modes.settings import Settings, Task
from dpviz.study.tuning.dials import as_bandwidth, plain_bandwidth, round_numbers
from dpviz.study.tuning.tables import Record, Trials, mean, measured, records, trial_array
from dpviz.study.tuning.trials import Bench, Readings, Run, Trial

_MOST_VALUES = 600_000  # rows times columns
_LARGEST_SUBSAMPLE = 0.3  # a larger one shares so many rows with the whole that its error shrinks for that reason
_SIZES, _FEWEST_SIZES = 7, 3


def sampling_slope(order: int, d: int) -> float:
    """The exponent of n in the error while sampling dominates. A kernel of this order uses smoothness β = order + 1."""
    return -order / (d + 2 * (order + 1))


def privacy_slope(order: int, d: int) -> float:
    """The exponent of n·ε in the error while privacy noise dominates."""
    return -order / (d + order + 1)


@dataclass(frozen=True)
class Slope:
    """log error = intercept + slope · log n, from `first` to `last` rows."""

    slope: float
    margin: float  # two standard errors
    intercept: float
    first: int
    last: int


@dataclass(frozen=True)
class Rates:
    task: Task
    settings: Settings
    sizes: tuple[int, ...]
    runs: int
    d: int
    has_truth: bool
    anchor: tuple[int, tuple[float, ...]] | None  # an n and its bandwidth, to shrink at the theory's pace

    @classmethod
    def of(cls, bench: Bench, task: Task, settings: Settings, runs: int, by_theory: bool = False) -> "Rates":
        source, d = bench.source, len(bench.source.dataset.columns)
        if source.simulator:
            sizes = round_numbers(300, min(_MOST_VALUES / d, limits.SIMULATED_ROWS_RANGE[1]), (1, 3))
        else:
            sizes = round_numbers(50, _LARGEST_SUBSAMPLE * source.n)
        if len(sizes) < _FEWEST_SIZES:
            raise InputError("These rows are too few to show a rate. Choose larger or simulated data in Explore.")
        anchor = (source.n, tuple(plain_bandwidth(bench, task, settings).tolist())) if by_theory else None
        return cls(task, settings, tuple(map(int, sizes[-_SIZES:])), runs, d, source.has_truth, anchor)

    @cached_property
    def trials(self) -> Trials:
        """By kernel order, size and run."""
        shape = len(KERNEL_ORDERS), len(self.sizes)
        cells = {(k, i): self._settings(KERNEL_ORDERS[k], self.sizes[i]) for k, i in np.ndindex(shape)}

        def trial(k: int, i: int, seed: int) -> Trial:
            against = None if self.has_truth else Run.baseline(replace(self.settings, kernel_order=KERNEL_ORDERS[k]))
            return Trial(self.task, Run(cells[k, i], seed, self.sizes[i], seed), against)

        return trial_array((*shape, self.runs), trial)

    def wanted(self, readings: Readings) -> list[Trial]:
        return list(self.trials.T.flat)  # the orders come together, and so share one sample

    def slopes(self, readings: Readings) -> dict[int, Slope | None]:
        """Fitted to the runs that found the right modes, at the sizes where most did: the rates are about those."""
        errors, found = measured(self.trials, readings), measured(self.trials, readings, "succeeded")
        usable = (found == 1) & (mean(found) > 0.5)[..., None] & (errors > 0)
        sizes = np.broadcast_to(np.array(self.sizes)[:, None], errors.shape[1:])
        return {order: fit_slope(sizes[usable[k]], errors[k][usable[k]]) for k, order in enumerate(KERNEL_ORDERS)}

    def records(self, readings: Readings) -> list[Record]:
        return records(self.trials, readings, lambda k, i: {"kernel_order": KERNEL_ORDERS[k], "n": self.sizes[i]})

    def _settings(self, order: int, n: int) -> Settings:
        if self.anchor is None:
            return replace(self.settings, kernel_order=order)
        rows, lengths = self.anchor
        bandwidth = as_bandwidth(np.array(lengths) * (n / rows) ** (sampling_slope(order, self.d) / order))
        return replace(self.settings, kernel_order=order, bandwidth=bandwidth)


def fit_slope(sizes: Ints, errors: Floats) -> Slope | None:
    if len(np.unique(sizes)) < _FEWEST_SIZES:
        return None
    (slope, intercept), covariance = np.polyfit(np.log(sizes), np.log(errors), 1, cov=True)
    return Slope(slope, 2 * np.sqrt(covariance[0, 0]), intercept, int(sizes.min()), int(sizes.max()))
