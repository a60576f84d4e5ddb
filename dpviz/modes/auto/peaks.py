"""The peaks of a noisy histogram that stand out, at some scale, against both privacy noise and sampling noise."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import convolve1d

from dpviz.arrays import Floats, Ints
from dpviz.modes.auto.terrain import NO_PEAK, climb_grid, find_saddles, follow, ridge_sag
from dpviz.modes.density import Density, along_axes, outer

# Evidence is minus the log of a chance, less these bars. They are set so that flat, empty or one-bump data grows
# a false mode in about one run in a hundred.
_PRESENCE_BAR = 4.6
_PLACES_ON_A_SLOPE = 10  # in one column, a long gentle tail can ripple at any of its heights
_LEVEL_GROUND_POWER = 1.35
_READ_EVERY = 0.6  # bandwidths: a smooth landscape needs no more points than that
LEAST_DIP = 0.12  # of the peak's height; shallower ripples come from rounded values meeting the grid


@dataclass(frozen=True, eq=False)
class Landscape:
    """The smoothed histogram at one bandwidth. Cells are flat indices, and peaks are numbered from the highest."""

    bandwidth: Floats
    summits: Ints  # each peak's cell
    evidence: Floats  # for each peak: above 0, noise is unlikely to have made one like it anywhere
    elders: Ints  # for each peak: the higher one across its saddle, or NO_PEAK
    basins: Ints  # for each cell: the peak that it climbs to

    def territories(self, least_evidence: float) -> Ints:
        """For each cell, its peak once those with less evidence have joined their elders, or NO_PEAK."""
        heirs = np.where(self.evidence >= least_evidence, np.arange(len(self.summits)), self.elders)
        return follow(np.append(heirs, NO_PEAK))[self.basins]


@dataclass(frozen=True, eq=False)
class Peaks:
    cells: Ints  # (k,)
    bandwidths: Floats  # (k, d): the finest at which each stood out
    evidence: Floats  # (k,)


def landscape(density: Density, bandwidth: Floats, *, flat_has_a_top: bool = False) -> Landscape:
    """The highest peak has no saddle. It must stand out from the low ground instead, unless `flat_has_a_top`."""
    read, nearest_read = zip(*map(_thinned, density.knots, _READ_EVERY * bandwidth), strict=True)
    smoothers = [density.smoother(column, width, read[column]) for column, width in enumerate(bandwidth)]
    grid = along_axes(smoothers, density.counts)
    heights = grid.ravel()
    summits, basins = climb_grid(grid)
    # In one column a saddle is the lowest of many noisy values; with more, a path goes round the worst of them.
    has_detours = grid.ndim > 1
    noise_field = density.noise_sd**2 * outer([np.sum(matrix**2, axis=1) for matrix in smoothers])
    saddles, elders = find_saddles(grid, basins, len(summits), land=grid > np.sqrt(noise_field) * has_detours)
    order = np.argsort(heights)
    saddles[0] = NO_PEAK if flat_has_a_top else order[grid.size // 4]
    top = heights[summits]
    ground = np.where(saddles == NO_PEAK, 0, np.maximum(heights[saddles], 0) * ridge_sag(grid, summits, saddles))
    rise = top - ground

    # A row shared between two knots makes their counts vary less, and together.
    together = [convolve1d(matrix, [1 / 6, 2 / 3, 1 / 6], mode="nearest") * matrix for matrix in smoothers]
    sampling = np.maximum(along_axes(together, density.counts).ravel()[summits], 0)
    noise = noise_field.ravel()[summits]
    own_weight = outer([matrix.max(axis=1) for matrix in smoothers]).ravel()
    laplace_scale = own_weight[summits] * density.noise_sd / np.sqrt(2)
    # Were the peak only a ripple, the true height here would be a little over the saddle's.
    variance = noise + sampling * (1 - 0.6 * np.clip(rise, 0, np.abs(top)) / (np.abs(top) + 1e-300))
    dip_variance = variance * np.where(ground > 0, 1.25 if has_detours else 1.8, 1.0)

    # Noise makes peaks on level ground and not on slopes, so what counts is how much ground is at about this height.
    volumes = outer(
        [np.asarray(np.bincount(*parts), np.float64) for parts in zip(nearest_read, density.spacings, strict=True)]
    )
    chances = np.append(0, np.cumsum((own_weight * volumes.ravel())[order]))
    level = ground + np.where(has_detours & (rise > ground), 0, rise / 2)
    band = np.searchsorted(heights[order], level + np.array([[-1.0], [1.0]]) * np.sqrt(variance))
    level_ground = np.maximum(chances[band[1]] - chances[band[0]], 1)
    presence = surprise(top, noise + 0.3 * sampling, laplace_scale) - np.log(chances[-1]) - _PRESENCE_BAR
    dip = surprise(rise, dip_variance, laplace_scale)
    # Where the scale is so fine that whole slopes ripple, each of those ripples is one more chance.
    ripples = np.count_nonzero((presence > 0) & (dip < 1))
    # Shallow dips among such ripples may lie along a level ridge, which has no detours either.
    dip /= np.where(has_detours & (ripples > 0) & (rise < ground), 1.6, 1.0)
    places = level_ground + 3 * ripples
    dip -= (
        _LEVEL_GROUND_POWER * np.log(places)
        if has_detours
        else 2 * np.log(places + _PLACES_ON_A_SLOPE * (rise < ground))
    )
    evidence = np.minimum(presence, dip)
    evidence[rise <= LEAST_DIP * np.abs(top)] = -np.inf
    cells = np.arange(density.counts.size).reshape(density.counts.shape)[np.ix_(*read)].ravel()
    return Landscape(
        bandwidth, cells[summits], evidence, elders, basins.reshape(grid.shape)[np.ix_(*nearest_read)].ravel()
    )


def _thinned(knots: Floats, gap: float) -> tuple[Ints, Ints]:
    """One knot from each stretch of length `gap`, and for every knot which of those stands for it."""
    numbers = knots // gap
    stretch = np.append(0, np.cumsum(numbers[1:] > numbers[:-1]))
    sizes = np.bincount(stretch)
    return np.cumsum(sizes) - (sizes + 1) // 2, stretch


def standing_out(landscapes: list[Landscape], least_evidence: float) -> Peaks:
    """From fine to coarse, accept each convincing peak whose territory holds none accepted before."""
    cells, bandwidths, evidence = np.zeros(0, dtype=np.int64), [], np.zeros(0)
    for land in landscapes:
        is_free = np.append(land.evidence >= least_evidence, False)  # the added entry is for NO_PEAK
        is_free[land.territories(least_evidence)[cells]] = False
        new = np.flatnonzero(is_free)
        cells, evidence = np.append(cells, land.summits[new]), np.append(evidence, land.evidence[new])
        bandwidths += [land.bandwidth] * len(new)
    return Peaks(cells, np.reshape(bandwidths, (len(cells), len(landscapes[0].bandwidth))), evidence)


def at_least(landscapes: list[Landscape], n_peaks: int) -> Peaks:
    """Lower the bar for evidence until `n_peaks` clear it, or none are left."""
    evidence = np.concatenate([land.evidence for land in landscapes])
    bars = np.append(0.0, -np.sort(-evidence[np.isfinite(evidence) & (evidence < 0.0)]))
    peaks = standing_out(landscapes, 0.0)
    if len(peaks.cells) >= n_peaks:
        return peaks
    enough = bisect_left(bars, n_peaks, key=lambda bar: len(standing_out(landscapes, bar).cells))
    return standing_out(landscapes, bars[min(enough, len(bars) - 1)])


def surprise(rise: Floats, variance: Floats, laplace_scale: Floats) -> Floats:
    """Minus the log of the chance of `rise`: Gaussian near zero, then as heavy as its largest Laplace term."""
    variance, scale = variance + 1e-300, laplace_scale + 1e-150
    tilt = np.minimum(np.maximum(rise, 0) / variance, 1 / scale)
    return np.asarray(tilt * rise - tilt**2 * variance / 2)
