"""The peaks in y of each slice that stand out, at some scale, against both privacy noise and sampling noise."""

import numpy as np

from dpviz.arrays import Flags, Floats, Ints
from dpviz.modes.auto.peaks import LEAST_DIP, surprise
from dpviz.modes.regression.linking import SliceModes
from dpviz.modes.regression.slices import Slices

# Kernels in cells along (x, y), from fine to coarse. The long ones find faint branches, and the tall ones wide ones.
_SCALES = np.array([(0.5, 0.55), (1.1, 0.65), (1.1, 1.5), (2.4, 0.8), (2.4, 2.2), (5.5, 1.2), (5.5, 4.0)])
_LEAST_SURPRISE = 3.8  # low enough for noise to pass now and then; whole branches are tested later
_LEAST_SIDE = 0.3  # of the rise, which each side of a slice must show, or a branch would be smeared past its end
_LEAST_UNSMOOTHED = 0.6  # of a peak's deviation, once the kernel's own is taken out
_TERRITORY = 2.0  # in deviations of a peak


def find_crests(slices: Slices, bandwidth: Floats | None) -> SliceModes:
    """From fine, or from `bandwidth`, to coarse, accept each peak whose territory holds none accepted before."""
    finest = slices.least_width if bandwidth is None else np.maximum(slices.least_width, bandwidth)
    found = np.zeros((4, 0))  # each crest's slice, y, slope and deviation
    for scale in np.unique(np.maximum(_SCALES * slices.cell, finest), axis=0):
        heights, rows, summits, supported = _convincing_peaks(slices, scale)
        # Measuring is the dear part, and at most scales every peak is one that is known already.
        if (supported & ~_taken(found, rows, slices.density.knots[1][summits], found[3] / 2)).any():
            new = _caps(slices, heights, rows, summits)[:, supported]
            new = new[:, ~_taken(found, new[0], new[1], new[3, :, None])]
            new[3] = np.sqrt(np.maximum(new[3] ** 2 - scale[1] ** 2, (_LEAST_UNSMOOTHED * new[3]) ** 2))
            found = np.hstack([found, new])
    return SliceModes(found[0].astype(np.int64), *found[1:])


def _taken(found: Floats, rows: Floats | Ints, y: Floats, deviations: Floats) -> Flags:
    near = np.abs(y[:, None] - found[1]) < _TERRITORY * deviations
    return np.asarray(np.any(near & (rows[:, None] == found[0]), axis=1))


def _convincing_peaks(slices: Slices, scale: Floats) -> tuple[Floats, Ints, Ints, Flags]:
    """The smoothed histogram, each peak's slice and knot, and whether it has people on both sides along x."""
    density = slices.density
    along, across = density.smoothers(scale)
    by_slice = density.counts @ across.T
    heights = along @ by_slice
    rows, summits, saddles = _peaks_and_saddles(heights)
    ground = np.maximum(heights[rows, saddles], 0)
    rise = heights[rows, summits] - ground

    contrast = across[summits] - (ground > 0)[:, None] * across[saddles]
    squares = along**2
    variances = np.maximum(squares @ density.counts, 0) + density.noise_sd**2 * squares.sum(axis=1, keepdims=True)
    laplace_scale = along.max(axis=1)[rows] * contrast.max(axis=1) * density.noise_sd / np.sqrt(2)
    convincing = surprise(rise, np.sum(contrast**2 * variances[rows], axis=1), laplace_scale) > _LEAST_SURPRISE
    convincing &= rise > LEAST_DIP * heights[rows, summits]

    supported = np.ones(len(rows), dtype=bool)
    for side in np.tril(along), np.triu(along):
        seen = side @ by_slice / (side @ slices.lengths)[:, None]
        supported &= seen[rows, summits] - np.minimum(seen[rows, saddles], ground) > _LEAST_SIDE * rise
    return heights, rows[convincing], summits[convincing], supported[convincing]


def _peaks_and_saddles(heights: Floats) -> tuple[Ints, Ints, Ints]:
    """Each row's peaks, with the lowest point on the easiest way to a higher one; for the highest, the low ground."""
    padded = np.full((len(heights), heights.shape[1] + 2), -np.inf)
    padded[:, 1:-1] = heights
    rows, summits = np.nonzero((heights > padded[:, :-2]) & (heights >= padded[:, 2:]) & (heights > 0))
    profiles, knots, each = heights[rows], np.arange(heights.shape[1]), np.arange(len(rows))
    is_left = knots < summits[:, None]
    higher = profiles - heights[rows, summits, None] > np.where(is_left, -1e-300, 0)
    left = np.where(higher & is_left, knots, -1).max(axis=1)
    right = np.where(higher & ~is_left, knots, len(knots)).min(axis=1)
    left_pass = np.where(is_left & (knots > left[:, None]), profiles, np.inf).argmin(axis=1)
    right_pass = np.where(~is_left & (knots < right[:, None]), profiles, np.inf).argmin(axis=1)
    has_left, has_right = left >= 0, right < len(knots)
    go_left = has_left & (~has_right | (profiles[each, left_pass] > profiles[each, right_pass]))
    low_ground = np.argpartition(heights, len(knots) // 6, axis=1)[rows, len(knots) // 6]
    return rows, summits, np.where(go_left, left_pass, np.where(has_right, right_pass, low_ground))


def _caps(slices: Slices, heights: Floats, rows: Ints, summits: Ints) -> Floats:
    """The slice, y, slope and deviation of each peak, as (4, peaks). Noise disturbs its cap less than its very top."""
    y, spacings = slices.density.knots[1], slices.density.spacings[1]
    profiles, knots = heights[rows], np.arange(len(y))
    # Between two peaks of one slice, each owns the knots on its side of the lowest.
    has_next = np.append(rows[1:] == rows[:-1], False)[: len(rows)]
    between = (knots >= summits[:, None]) & (knots <= np.roll(summits, -1)[:, None])
    last = np.where(has_next, np.where(between, profiles, np.inf).argmin(axis=1), len(y))
    first = np.where(np.roll(has_next, 1), np.roll(last, 1), -1)
    owned = (knots >= first[:, None]) & (knots <= last[:, None])
    foot = np.maximum(np.where(owned, profiles, np.inf).min(axis=1), 0)
    excess = profiles - (0.6 * foot + 0.4 * heights[rows, summits])[:, None]
    outside = ~owned | (excess < 0)
    stretch = np.cumsum(outside, axis=1)
    cap = ~outside & (stretch == stretch[np.arange(len(rows)), summits, None])

    weights = cap * np.maximum(excess, 1e-300) * spacings
    rate_x, rate_y = np.array(np.gradient(heights, slices.mesh, y))[:, rows] * cap
    slopes = -np.sum(rate_x * rate_y, axis=1) / (np.sum(rate_y**2, axis=1) + 1e-300)
    steepest = cap @ spacings / slices.gaps[rows]
    deviations = cap @ spacings / 2.7  # a Gaussian is above 0.4 of its height for that many deviations
    return np.array([rows, weights @ y / weights.sum(axis=1), np.clip(slopes, -steepest, steepest), deviations])
