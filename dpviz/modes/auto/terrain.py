"""Peaks, basins and saddles of heights on a grid. Cells are flat indices."""

from itertools import product

import numpy as np

from dpviz.arrays import Flags, Floats, Ints

NO_PEAK = -1

_THIN = 2.55  # a ridge is thin where three cells across it hold less than this many times the middle one


def climb_grid(grid: Floats) -> tuple[Ints, Ints]:
    """The cells of a grid's peaks, highest first, and for each cell the number of the peak that it climbs to."""
    # Height and cell share one integer, so a running maximum over the neighbours also says which is highest.
    levels = np.rint(grid / (np.abs(grid).max() or 1) * 2**40).astype(np.int64)
    keys = levels * grid.size + np.arange(grid.size).reshape(grid.shape)
    best = keys
    for _ in range(grid.ndim):
        wider = best.copy()
        np.maximum(wider[1:], best[:-1], out=wider[1:])
        np.maximum(wider[:-1], best[1:], out=wider[:-1])
        best = np.moveaxis(wider, 0, -1)
    summits = np.flatnonzero(best == keys)
    summits = summits[np.argsort(-keys.ravel()[summits])]
    numbers = np.zeros(grid.size, dtype=np.int64)
    numbers[summits] = np.arange(len(summits))
    return summits, numbers[follow(best.ravel() % grid.size)]


def follow(pointers: Ints) -> Ints:
    """Where each chain of pointers ends."""
    while not np.array_equal(further := pointers[pointers], pointers):
        pointers = further
    return pointers


def find_saddles(grid: Floats, basins: Ints, n_peaks: int, land: Flags) -> tuple[Ints, Ints]:
    """Flood the `land` from the top down. Each peak gets the cell where it first meets a higher one, and that peak."""
    heights, (here, there) = grid.ravel(), _touching(land)
    border = basins[here] != basins[there]
    here, there = here[border], there[border]
    passes = np.where(heights[here] < heights[there], here, there)
    order = np.argsort(-heights[passes])
    pairs = np.sort([basins[here[order]], basins[there[order]]], axis=0)
    highest = np.sort(np.unique(pairs[0] * n_peaks + pairs[1], return_index=True)[1])

    saddles, elders, leaders = [NO_PEAK] * n_peaks, [NO_PEAK] * n_peaks, list(range(n_peaks))
    for one, other, cell in zip(*pairs[:, highest].tolist(), passes[order[highest]].tolist(), strict=True):
        elder, younger = sorted((_leader(leaders, one), _leader(leaders, other)))
        if elder != younger:
            saddles[younger], elders[younger], leaders[younger] = cell, elder, elder
    return np.array(saddles), np.array(elders)


def _leader(leaders: list[int], peak: int) -> int:
    while leaders[peak] != peak:
        peak = leaders[peak]
    return peak


def _touching(land: Flags) -> tuple[Ints, Ints]:
    """Each pair of cells of `land` that touch, corners included, once."""
    padded = np.full([side + 2 for side in land.shape], -1)
    padded[(slice(1, -1),) * land.ndim][land] = cells = np.flatnonzero(land)
    steps = np.array([step for step in product((-1, 0, 1), repeat=land.ndim) if step > (0,) * land.ndim])
    beside = padded.ravel()[np.flatnonzero(padded >= 0) + (steps @ padded.strides)[:, None] // padded.itemsize]
    return np.broadcast_to(cells, beside.shape)[beside >= 0], beside[beside >= 0]


def ridge_sag(grid: Floats, summits: Ints, saddles: Ints) -> Floats:
    """The factor by which the grid understates each saddle against its peak.

    A ridge thinner than a cell looks tall where it crosses a knot and low where it passes between two.
    What lies across it does not change, so that is compared instead.
    """
    heights, sag = np.maximum(grid.ravel(), 0), np.ones(len(summits))
    cells = np.array([summits, saddles]) % grid.size
    middle = heights[cells] + 1e-9 * heights.max() + 1e-300
    for axis, place in enumerate(np.unravel_index(cells, grid.shape)):
        stride = int(np.prod(grid.shape[axis + 1 :]))
        sides = heights[[cells - stride * (place > 0), cells + stride * (place < grid.shape[axis] - 1)]] / middle
        at_summit, at_saddle = 1 + sides.sum(axis=0)
        across = (at_saddle < _THIN) & (sides[:, 1].max(axis=0) < 1.2)
        sag *= np.where(across, np.maximum(at_saddle / at_summit, 1), 1)
    return sag
