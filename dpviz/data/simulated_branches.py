"""Simulators for modal regression, each with its true branches."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dpviz.arrays import Floats
from dpviz.data.dataset import Dataset
from dpviz.data.entry import Entry, row_count
from dpviz.data.mixture import Mixture


@dataclass(frozen=True)
class _Curves:
    """Curves over parts of 0 ≤ x ≤ 1, all as densely peopled, with Gaussian scatter in y."""

    heights: Callable[[Floats], Floats]  # (n,) values of x to the (n, curves) values of y
    spans: tuple[tuple[float, float], ...]
    scatter: float
    y_bounds: tuple[float, float]

    def __call__(self, rng: np.random.Generator, n: int) -> Dataset:
        left, right = np.array(self.spans, dtype=np.float64).T
        noise, curves = Mixture.of(np.zeros((len(left), 1)), self.scatter, right - left).draw(n, rng)
        x = rng.uniform(left[curves], right[curves])
        y = self.heights(x)[np.arange(n), curves] + noise[:, 0]
        low, high = np.array([(0.0, 1.0), self.y_bounds]).T
        values = np.column_stack([x, y])
        return Dataset("", "simulated", ("x", "y"), values, low, high, true_classes=curves, true_branches=self.modes_at)

    def modes_at(self, x: float) -> Floats:
        present = self.heights(np.array([x]))[0, [left <= x <= right for left, right in self.spans]]
        return np.sort(Mixture.of(present[:, None], self.scatter).modes()[:, 0]) if len(present) else present


def _sines(x: Floats) -> Floats:
    wave = 0.6 * np.sin(2.5 * np.pi * x)
    return np.column_stack([wave - 0.8, wave + 0.8])


def _bands(x: Floats) -> Floats:
    return np.tile([1.0, 2.0, 3.0], (len(x), 1))


def _fork(x: Floats) -> Floats:
    opening = 2 * np.maximum(x - 0.3, 0)
    return np.column_stack([-opening, opening])


ENTRIES = (
    Entry(
        "sines",
        "Two sine branches",
        "Two parallel waves; their mean runs through the empty space between them.",
        ("regression",),
        _Curves(_sines, ((0, 1), (0, 1)), 0.16, (-2.5, 2.5)),
        (row_count(8000),),
    ),
    Entry(
        "bands",
        "Three overlapping bands",
        "Three levels that begin and end at different places, so the number of modes changes along x.",
        ("regression",),
        _Curves(_bands, ((0, 0.45), (0.3, 0.75), (0.6, 1)), 0.18, (0, 4)),
        (row_count(8000),),
    ),
    Entry(
        "fork",
        "A fork",
        "One branch that splits in two.",
        ("regression",),
        _Curves(_fork, ((0, 1), (0, 1)), 0.15, (-2, 2)),
        (row_count(8000),),
    ),
)
