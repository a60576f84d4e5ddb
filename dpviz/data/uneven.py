"""Random mixtures with the faults of real data, on which the default recipe is developed and measured."""

from dataclasses import dataclass

import numpy as np

from dpviz.arrays import Floats
from dpviz.data.dataset import Dataset

MOST_BUMPS = 15
_MOST_LOOSENESS = 4.0  # a side of the box over the data's own range
_HEAPED, _ON_EDGE = 0.3, 0.3  # the share of mixtures with each fault


@dataclass(frozen=True)
class Unevenness:
    widths: float  # the widest bump over the narrowest, at most
    stretch: float  # a bump's longest axis over its shortest
    weights: float  # the heaviest bump over the lightest
    gap: tuple[float, float]  # between neighbours, in units of their two deviations along the line that joins them


DISTINCT = Unevenness(widths=3.0, stretch=2.5, weights=4.0, gap=(3.25, 4.5))
CROWDED = Unevenness(widths=4.0, stretch=2.5, weights=6.0, gap=(2.5, 3.5))


def uneven_mixture(
    n: int, n_columns: int, seed: int, n_bumps: int | None = None, unevenness: Unevenness = DISTINCT
) -> Dataset:
    """Tilted Gaussian bumps of unequal weight and width, off centre in a loose box, on very different scales.

    Some mixtures have a column heaped on round numbers, and some have a mode on the edge of the box.
    """
    rng = np.random.default_rng(seed)
    n_bumps = n_bumps or int(rng.integers(1, MOST_BUMPS + 1))
    shapes = np.array([_shape(n_columns, unevenness, rng) for _ in range(n_bumps)])
    centres = _place(shapes, unevenness.gap, rng)
    weights = unevenness.weights ** rng.uniform(size=n_bumps)
    deviations = np.linalg.norm(shapes, axis=2)
    low, high = (centres - 3.5 * deviations).min(axis=0), (centres + 3.5 * deviations).max(axis=0)
    slack = (high - low) * (_MOST_LOOSENESS ** rng.uniform(size=n_columns) - 1)
    below = rng.uniform(size=n_columns)
    low, high = low - below * slack, high + (1 - below) * slack
    if rng.uniform() < _ON_EDGE:
        low[0] = centres[:, 0].min()
    scale = 10 ** rng.uniform(-3, 4, n_columns)
    origin = rng.uniform(-100, 100, n_columns)
    heaped, heap_step, heaped_share = rng.uniform() < _HEAPED, rng.uniform(0.3, 0.8), rng.choice([0.4, 1.0])

    classes = rng.choice(n_bumps, size=n, p=weights / weights.sum())
    values = rng.normal(size=(n, n_columns))
    for bump, (centre, shape) in enumerate(zip(centres, shapes, strict=True)):
        values[classes == bump] = centre + values[classes == bump] @ shape.T
    values, centres, low, high = ((array + origin) * scale for array in (values, centres, low, high))
    if heaped:
        step = _round_number(heap_step * np.median(deviations[:, -1]) * scale[-1])
        rounded = rng.uniform(size=n) < heaped_share
        values[rounded, -1] = np.round(values[rounded, -1] / step) * step
    columns = tuple(f"x{column + 1}" for column in range(n_columns))
    return Dataset("Uneven mixture", "simulated", columns, values, low, high, centres, classes)


def _shape(n_columns: int, unevenness: Unevenness, rng: np.random.Generator) -> Floats:
    """A matrix that turns standard normal rows into one bump."""
    rotation = np.linalg.qr(rng.normal(size=(n_columns, n_columns)))[0]
    width = unevenness.widths ** rng.uniform(-0.5, 0.5)
    return np.asarray(rotation * width * unevenness.stretch ** rng.uniform(-0.5, 0.5, n_columns))


def _place(shapes: Floats, gaps: tuple[float, float], rng: np.random.Generator) -> Floats:
    """Put each bump next to an earlier one, and no nearer to any other."""
    centres = np.zeros((1, shapes.shape[1]))
    while len(centres) < len(shapes):
        earlier, shape = shapes[: len(centres)], shapes[len(centres)]
        neighbour = rng.integers(len(centres))
        direction = rng.normal(size=centres.shape)
        direction /= np.linalg.norm(direction, axis=1, keepdims=True)
        gap = rng.uniform(*gaps) * _joint_deviation(direction, earlier, shape)[neighbour]
        centre = centres[neighbour] + gap * direction[neighbour]
        distances = np.linalg.norm(centre - centres, axis=1)
        if np.all(distances >= gaps[0] * _joint_deviation((centre - centres) / distances[:, None], earlier, shape)):
            centres = np.vstack([centres, centre])
    return centres


def _joint_deviation(directions: Floats, earlier: Floats, shape: Floats) -> Floats:
    theirs = np.linalg.norm(np.einsum("kd,kde->ke", directions, earlier), axis=1)
    return np.asarray(theirs + np.linalg.norm(directions @ shape, axis=1))


def _round_number(near: float) -> float:
    candidates = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(near))
    return float(candidates[np.argmin(np.abs(np.log(candidates / near)))])
