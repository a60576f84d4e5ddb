"""The data on which the rivals in rivals.csv were measured, and the error that they were scored by."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist, pdist

from dpviz.arrays import Floats
from dpviz.data.dataset import Dataset


def _equal_bumps(centres: Floats, spread: Floats, reach: float) -> Dataset:
    """Rows take turns among the bumps, so that all weigh the same."""
    classes = np.resize(np.arange(len(centres)), len(spread))
    side = np.full(centres.shape[1], reach)
    return Dataset("", "simulated", (), centres[classes] + spread, -side, side, centres, classes)


def _two_columns(x: Floats, y: Floats, y_range: tuple[float, float], branches) -> Dataset:
    low, high = np.array([(0, 1), y_range], dtype=float).T
    return Dataset("", "simulated", (), np.column_stack([x, y]), low, high, true_branches=branches)


def draw(case: str, n: int, seed: int) -> Dataset:
    rng = np.random.default_rng(seed)
    if case == "corners":
        return _equal_bumps(6.0 * np.array(list(np.ndindex(2, 2))) - 3, rng.standard_normal((n, 2)), 7)
    if case == "five_t":
        cross = np.vstack([np.zeros(2), np.kron(np.eye(2), [[6], [-6]])])
        widths, freedom = (np.resize(v, n)[:, None] for v in ([0.1, 0.9, 1.3, 1, 0.4], [15, 6, 10, 8, 20]))
        return _equal_bumps(cross, widths * rng.standard_t(freedom, (n, 2)), 11)
    if case.startswith("blobs"):
        d = int(case.removeprefix("blobs"))
        tries = iter(lambda: rng.uniform(-7, 7, (6, d)).tolist(), None)
        return _equal_bumps(np.array(next(c for c in tries if pdist(c).min() > 6)), rng.standard_normal((n, d)), 11)
    if case == "sine":
        x = rng.random(n)
        y = rng.normal(np.sin(3 * np.pi * x) / 2 + np.resize([0, 1.5], n), 0.15)
        return _two_columns(x, y, (-1.5, 3), lambda at: np.sin(3 * np.pi * at) / 2 + np.array([0, 1.5]))
    bands = np.array([(0, 0.5, 3), (0.4, 0.7, 2), (0.6, 1, 1)])  # from, to, height
    start, end, height = np.resize(bands, (n, 3)).T
    covering = lambda at: bands[(bands[:, 0] <= at) & (at <= bands[:, 1]), 2]  # noqa: E731
    return _two_columns(rng.uniform(start, end), rng.normal(height, 0.2), (0, 4), covering)


def ospa(truth: Floats, found: Floats, cutoff: float) -> tuple[float, bool]:
    """The squared OSPA distance, in which an unmatched mode costs cutoff², and whether all modes match one to one."""
    size = max(len(truth), len(found))
    costs = np.full((size, size), cutoff**2)
    costs[: len(truth), : len(found)] = cdist(truth, found, "sqeuclidean").clip(max=cutoff**2)
    matched = costs[linear_sum_assignment(costs)]
    return float(matched.mean()), bool(np.all(matched < cutoff**2))
