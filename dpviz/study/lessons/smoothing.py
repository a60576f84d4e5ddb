"""The most common wait, found many times over with one bandwidth and kernel."""

from functools import cache

import numpy as np

from dpviz.arrays import Floats
from dpviz.data.catalogue import load
from dpviz.kernels import kernel
from dpviz.modes.result import ModeResult
from dpviz.modes.settings import Settings
from dpviz.study.lab import Lab
from dpviz.study.lessons.runs import Runs

RUNS = 30

_EPSILON = 0.02
_BINS = 320


@cache
def waits() -> Lab:
    return Lab(load("waits"))


def true_peak() -> float:
    modes = waits().dataset.true_modes
    assert modes is not None
    return float(modes[0, 0])


def settings_at(bandwidth: float, order: int) -> Settings:
    return Settings(_EPSILON, bandwidth=bandwidth, kernel_order=order, n_modes=1)


@cache
def answers(bandwidth: float, order: int) -> Runs[float]:
    def answer(seed: int) -> float:
        result = waits().private("modes", settings_at(bandwidth, order), seed)
        assert isinstance(result, ModeResult)
        return float(result.modes[0, 0])

    return Runs(answer, RUNS)


def bias_and_scatter(found: list[float]) -> tuple[float, float]:
    """How far the answers' average is from the truth, and their standard deviation."""
    return float(np.mean(found)) - true_peak(), float(np.std(found))


@cache
def hill(bandwidth: float, order: int) -> Floats:
    """The smoothed waits with no noise, as points (minutes, patients a minute)."""
    dataset = waits().dataset
    counts, edges = np.histogram(dataset.values, _BINS, (dataset.low[0], dataset.high[0]))
    minutes = (edges[1:] + edges[:-1]) / 2
    weights = kernel(((minutes[:, None] - minutes) / bandwidth) ** 2 / 2, 1, order)
    return np.column_stack([minutes, weights @ counts / (bandwidth * np.sqrt(2 * np.pi))])
