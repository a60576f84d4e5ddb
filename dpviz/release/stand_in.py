"""Stand-in data: made-up rows drawn from a noisy histogram, on which any amount of tuning is free."""

import numpy as np
from scipy.ndimage import binary_propagation, gaussian_filter

from dpviz import limits
from dpviz.arrays import Floats
from dpviz.data.dataset import Dataset
from dpviz.errors import InputError
from dpviz.modes.density import Density, outer
from dpviz.release.record import Release

_SCALES = (0.0, 0.7, 1.5, 3.0)  # of smoothing, in cells: sharp spikes stand out at the first, thin plains at the last
_FALSE_CROWDS = 1.0  # a bound on the cells, at each scale, where noise alone starts a crowd; a very loose one
_LIKELY = 2.2  # in deviations of the smoothed noise: a crowd reaches as far as this
_HEAP, _FEWEST_IN_A_HEAP = 6.0, 10  # two knots with this many times the people of their neighbours are one value


def crowd_in(density: Density, noisy_count: float) -> Floats:
    """The people at each knot. Rounding negative noise up to 0 would fill the empty space with false rows."""
    counts = density.counts
    crowd, unclaimed = np.zeros_like(counts), np.ones(counts.shape, dtype=bool)
    for scale in _SCALES:
        # What a finer scale has claimed is left out, or a spike would be smeared over its empty neighbours.
        smooth = gaussian_filter(counts * unclaimed, scale, mode="constant")
        weights = _smoothing_weights(scale, counts.ndim)
        noise = density.noise_sd * np.linalg.norm(weights)
        sure = smooth > density.noise_sd * _rarely_passed(weights, _FALSE_CROWDS / counts.size)
        claimed = unclaimed & (binary_propagation(sure, mask=smooth > _LIKELY * noise) if scale else sure)
        crowd[claimed] = np.maximum(counts if scale < 1 else smooth, 0)[claimed]
        unclaimed &= ~claimed
    if crowd.sum() < limits.SIMULATED_ROWS_RANGE[0]:
        raise InputError("There is too little data for stand-in data at this ε: nothing stood out from the noise.")
    # Cells were kept for being high, which inflates their total; but the count is noisy too.
    return crowd * float(np.clip(noisy_count / crowd.sum(), 0.8, 1.05))


def stand_in_dataset(release: Release) -> Dataset:
    """The same rows every time. The seed only places rows within cells, after all the privacy noise was added."""
    outcome, request = release.outcome, release.request
    if outcome is None or outcome.crowd is None:
        raise InputError(f"Release {release.id} holds no stand-in data.")
    people, axes = np.array(outcome.crowd.values), [np.array(axis) for axis in outcome.crowd.axes]
    rng = np.random.default_rng(0)
    n_rows = min(round(people.sum()), limits.SIMULATED_ROWS_RANGE[1])
    # Evenly spaced draws give each cell its share without a second layer of sampling noise.
    cells = np.searchsorted(np.cumsum(people) / people.sum(), (rng.permutation(n_rows) + 0.5) / n_rows)
    columns = []
    for axis, index in zip(axes, np.unravel_index(cells, [len(axis) for axis in axes]), strict=True):
        starts, ends = _cell_sides(axis, np.bincount(index, minlength=len(axis)).astype(np.float64))
        columns.append(rng.uniform(starts[index], ends[index]))
    low, high = np.array(outcome.bounds).T
    dates = tuple(column.name for column in request.columns if column.is_date)
    values = np.column_stack(columns).clip(low, high)
    return Dataset(stand_in_title(release.dataset), "stand-in", request.names, values, low, high, date_columns=dates)


def stand_in_title(dataset: str) -> str:
    return f"Stand-in for {dataset}"


def _cell_sides(knots: Floats, people: Floats) -> tuple[Floats, Floats]:
    """Where each knot's rows may lie. People heaped on one value are put back on one value, as real ties would be."""
    edges = np.concatenate([knots[:1], (knots[:-1] + knots[1:]) / 2, knots[-1:]])
    starts, ends = edges[:-1].copy(), edges[1:].copy()
    # One value is shared between the two knots around it, in the proportion that gives its position away.
    pairs, padded = people[:-1] + people[1:], np.pad(people, 1)
    for first in np.flatnonzero((pairs > _HEAP * (padded[:-3] + padded[3:])) & (pairs >= _FEWEST_IN_A_HEAP)):
        pair = slice(first, first + 2)
        starts[pair] = ends[pair] = np.average(knots[pair], weights=people[pair])
    return starts, ends


def _smoothing_weights(scale: float, n_columns: int) -> Floats:
    impulse = np.zeros(41)
    impulse[20] = 1
    line = gaussian_filter(impulse, scale)
    return outer([line[line > 0]] * n_columns).ravel()


def _rarely_passed(weights: Floats, chance: float) -> float:
    """Chernoff's bound for a weighted sum of Laplace draws of deviation 1, whose tail is longer than a Gaussian's."""
    scales = weights / np.sqrt(2)
    rates = np.geomspace(0.01, 0.99, 100) / scales.max()
    log_moments = -np.log1p(-np.square(np.outer(rates, scales))).sum(axis=1)
    return float(np.min((log_moments - np.log(chance)) / rates))
