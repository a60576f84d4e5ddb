"""The strongest simple rival: a smoothed Laplace histogram that is told n, the number of modes and a bandwidth."""

import numpy as np
from scipy import ndimage

from dpviz.arrays import Floats
from dpviz.data.dataset import Dataset
from dpviz.modes.density import Density

_MOST_CELLS = {1: 512, 2: 64, 3: 32}


def told_histogram(data: Dataset, epsilon: float, bandwidth: Floats, seed: int) -> Floats:
    n, d = data.values.shape
    side = int(np.clip(2 * (n * epsilon / 10) ** (1 / d), 8, _MOST_CELLS[d]))
    cell = (data.high - data.low) / side
    exact, edges = np.histogramdd(data.values, side, np.column_stack([data.low, data.high]))
    noisy = np.random.default_rng(seed).laplace(exact, 1 / epsilon)
    centres = Density(tuple(e[:-1] + c / 2 for e, c in zip(edges, cell, strict=True)), noisy, 0, bandwidth).points.T

    heights = ndimage.gaussian_filter(noisy, bandwidth / cell, mode="constant")
    peaks = np.flatnonzero(heights >= ndimage.maximum_filter(heights, size=3))
    tallest = centres[sorted(peaks, key=heights.ravel().__getitem__, reverse=True)[: len(data.true_modes)]]
    for mode in tallest:
        for _ in range(20):
            pull = noisy.ravel() * np.exp(-np.sum(((centres - mode) / bandwidth) ** 2, axis=1) / 2)
            mode[:] = (pull @ centres / max(pull.sum(), 1e-9)).clip(data.low, data.high)
    return tallest
