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
    heights, (here, there) = grid.ravel(), _borders(np.where(land, basins.reshape(grid.shape), NO_PEAK))
    passes = np.where(heights[here] < heights[there], here, there)
    order = np.argsort(-heights[passes])
    sides = basins[here[order]], basins[there[order]]
    pairs = np.array([np.minimum(*sides), np.maximum(*sides)])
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


def _borders(basins: Ints) -> tuple[Ints, Ints]:
    """Each pair of cells of two different basins that touch, corners included, once."""
    shape, inner = [side + 2 for side in basins.shape], (slice(1, -1),) * basins.ndim
    padded, cells = np.full((2, *shape), NO_PEAK, dtype=np.int32)
    padded[inner], cells[inner] = basins, np.arange(basins.size).reshape(basins.shape)
    directions = np.array([step for step in product((-1, 0, 1), repeat=basins.ndim) if step > (0,) * basins.ndim])
    steps, flat = directions @ padded.strides // padded.itemsize, padded.ravel()
    held = flat != NO_PEAK
    firsts = [np.flatnonzero((flat[:-step] != flat[step:]) & held[:-step] & held[step:]) for step in steps]
    here = np.concatenate(firsts)
    return cells.take(here).astype(np.intp), cells.take(here + np.repeat(steps, list(map(len, firsts)))).astype(np.intp)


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
