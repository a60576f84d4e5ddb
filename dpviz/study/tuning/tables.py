"""Readings as arrays in the shape of their trials, with NaN for those that are still to come."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dpviz.arrays import Floats
from dpviz.study.tuning.trials import Readings, Trial

Trials = NDArray[Any]  # of Trial; the last axis counts the runs
Record = dict[str, Any]


def trial_array(shape: tuple[int, ...], make: Callable[..., Trial]) -> Trials:
    trials = np.empty(shape, dtype=object)
    for index in np.ndindex(shape):
        trials[index] = make(*index)
    return trials


def measured(trials: Trials, readings: Readings, name: str = "error") -> Floats:
    values = [getattr(readings.get(trial), name, np.nan) for trial in trials.flat]
    return np.array(values, dtype=np.float64).reshape(trials.shape)


def quantile(values: Floats, share: float = 0.5) -> Floats:
    """Over the runs that are in. NumPy's nanquantile loops in Python, and warns where there are none."""
    ordered, count = np.sort(values, axis=-1), np.isfinite(values).sum(axis=-1, keepdims=True)
    rank = share * np.maximum(count - 1, 0)
    below, above = (np.take_along_axis(ordered, side(rank).astype(np.intp), -1) for side in (np.floor, np.ceil))
    return np.asarray(below + rank % 1 * (above - below))[..., 0]


def mean(values: Floats) -> Floats:
    count = np.isfinite(values).sum(axis=-1)
    return np.asarray(np.nansum(values, axis=-1) / np.where(count, count, np.nan))


def coarse_to_fine(trials: Trials) -> list[Trial]:
    """The first run of every third cell, then of the cells between, then the second run of all, and so on."""
    cells = list(np.ndindex(trials.shape[:-1]))
    first = sorted(cells, key=lambda cell: any(i % 3 for i, size in zip(cell, trials.shape, strict=False) if size > 4))
    later = product(range(1, trials.shape[-1]), cells)
    return [trials[*cell, 0] for cell in first] + [trials[*cell, run] for run, cell in later]


def records(trials: Trials, readings: Readings, labels: Callable[..., Record]) -> list[Record]:
    """One for each trial that is read. `labels` gets the index of its cell."""
    rows = []
    for index, trial in np.ndenumerate(trials):
        if reading := readings.get(trial):
            row = labels(*index[:-1]) | {"seed": trial.run.seed, "error": reading.error}
            row |= {name: getattr(reading, name) for name in ("succeeded", "missed", "spurious")}
            rows.append(row | ({"agreement": reading.agreement} if trial.task == "clusters" else {}))
    return rows
