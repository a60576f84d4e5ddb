"""A Gaussian bump fitted around each peak of the noisy histogram, which tells the ascent its width, tilt and slope."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, ndtr

from dpviz.arrays import Floats, Ints
from dpviz.modes.auto.peaks import Peaks
from dpviz.modes.density import Density

FIT_WINDOW = 1.5  # in deviations of the bump; a wider one would let tails and neighbours steer the fit

_SKEW_WINDOW = 0.7
_SKEW_BY_CHANCE = 0.003
_ROUNDS, _SETTLED = 12, 0.02  # the fit stops when no bump changes by this share of its width
_NARROWEST = 0.2  # in cells: the histogram cannot tell narrower bumps apart
_RESOLVED = 0.9  # in cells: on a narrower bump the grid would pass for skew
_REACH = 3.7  # in deviations: farther counts add more noise than people to a size


@dataclass(frozen=True, eq=False)
class Bumps:
    centres: Floats  # (k, d)
    spreads: Floats  # (k, d, d): covariances, with the histogram's blur taken out
    blurred: Floats  # (k, d, d): as the histogram shows them
    masses: Floats  # (k,): people in the fitted bump, within the box
    sizes: Floats  # (k,): people counted around it, whatever its shape
    centre_noise: Floats  # (k, d, d): the covariance that privacy noise gave each centre
    skews: Floats  # (k, d): from the bump's mean to its mode; zero unless it is clear
    cells: Floats  # (k, d): the gap between knots at each bump

    @property
    def deviations(self) -> Floats:
        """(k, d): each bump's width along each column, as the histogram shows it."""
        return _deviations(self.blurred)


def smoothed_share(window: float | Floats) -> float | Floats:
    """A kernel of `window` deviations keeps this share of a bump's variance, and this share of its skew as bias."""
    return window**2 / (1 + window**2)


def fit_bumps(density: Density, peaks: Peaks, least_width: Floats) -> Bumps:
    """Match each bump to the counts in a window around it, sharing each count among the bumps as EM does."""
    all_points, all_counts = density.points, density.counts.ravel()
    d = len(all_points)
    summits = all_points[:, peaks.cells].T
    cells = np.array(
        [
            np.interp(at, axis[1:] - np.diff(axis) / 2, np.diff(axis))
            for at, axis in zip(summits.T, density.knots, strict=True)
        ]
    ).T
    blur = _diagonal(cells**2 / 6)
    floor = np.sqrt(cells**2 / 6 + np.maximum(_NARROWEST * cells, least_width) ** 2)
    kept = smoothed_share(FIT_WINDOW)

    centres, blurred = summits, _diagonal(np.maximum(peaks.bandwidths, 0.7 * cells) ** 2)
    masses, inside = np.ones(len(summits)), np.ones(len(summits))
    for _ in range(_ROUNDS):
        patches = _patches(density, centres, blurred)
        points, counts = all_points.take(patches, axis=1).swapaxes(0, 1), all_counts.take(patches)
        offsets, squares, profiles = _standardise(points, centres, blurred, masses / inside)
        shares = profiles / np.bincount(patches.ravel(), profiles.ravel()).take(patches)
        weights = shares * np.exp(squares * (-0.5 / FIT_WINDOW**2))
        moment_noise = density.noise_sd * np.linalg.norm(weights, axis=1)
        weights *= counts
        seen = np.maximum(weights.sum(axis=1), moment_noise + 1e-9)
        weighted = offsets * (weights / seen[:, None])[:, None]
        mean = weighted.sum(axis=2)
        scatter = weighted @ offsets.mT - mean[:, :, None] * mean[:, None]
        inside, edge_mean, edge_scatter = _cut_by_box(centres, kept * _certain_spread(blurred, cells))
        before, widths = centres, _deviations(blurred)
        leash = 1.5 * np.maximum(peaks.bandwidths, widths)
        shift, scatter = _uncut(mean - edge_mean, scatter - edge_scatter, kept * blurred, edge_mean, edge_scatter)
        centres = np.clip(np.clip(centres + shift / kept, summits - leash, summits + leash), 0, 1)
        doubt = 2 / seen + 3 * (moment_noise / seen) ** 2
        blurred = _tamed(scatter / kept, floor, doubt)
        masses = seen / kept ** (d / 2)
        if np.all(np.abs(centres - before) + np.abs(_deviations(blurred) - widths) < _SETTLED * widths):
            break

    patches = _patches(density, centres, blurred)
    points, counts = all_points.take(patches, axis=1).swapaxes(0, 1), all_counts.take(patches)
    offsets, squares, profiles = _standardise(points, centres, blurred, masses / inside)
    fitted = np.bincount(patches.ravel(), profiles.ravel(), len(all_counts))
    shares = profiles / fitted.take(patches)
    influence = _influence(squares, shares, masses, FIT_WINDOW, d)
    contrast = _influence(squares, shares, masses, _SKEW_WINDOW, d) - influence
    residuals = counts - (fitted * density.volumes.ravel()).take(patches)
    skews = _clear_skews(offsets * contrast[:, None], residuals, np.maximum(counts, 0) + density.noise_sd**2)

    crowded = all_counts > 4 * density.noise_sd
    sizes = np.vecdot(shares * ((squares < _REACH**2) | crowded.take(patches)), counts)
    beyond = crowded & (fitted == 0)
    claims = _standardise(all_points[:, beyond], centres, blurred, masses / inside)[2]
    sizes += claims @ (all_counts[beyond] / claims.sum(axis=0))
    resolved = np.linalg.eigvalsh(blurred / (cells[:, :, None] * cells[:, None]))[:, 0] > _RESOLVED**2
    return Bumps(
        centres=centres,
        spreads=blurred - blur,
        blurred=blurred,
        masses=masses,
        sizes=sizes,
        centre_noise=density.noise_sd**2 * (offsets * influence[:, None] ** 2) @ offsets.mT,
        skews=skews * resolved[:, None],
        cells=cells,
    )


def _patches(density: Density, centres: Floats, covariances: Floats) -> Ints:
    """For each bump, the flat indices of a box of knots that covers it. All boxes are as large as the largest."""
    patches = np.zeros((len(centres), 1), dtype=np.int64)
    for axis, at, reach in zip(density.knots, centres.T, _REACH * _deviations(covariances).T, strict=True):
        first, last = np.searchsorted(axis, [at - reach, at + reach])
        side = min(int((last - first).max()) + 2, len(axis))
        along = np.clip((first + last - side) // 2, 0, len(axis) - side)[:, None] + np.arange(side)
        patches = (patches[:, :, None] * len(axis) + along[:, None]).reshape(len(centres), -1)
    return patches


def _standardise(points: Floats, centres: Floats, covariances: Floats, masses: Floats) -> tuple[Floats, ...]:
    """For each bump and knot: the offset, its square in deviations, and the bump's density."""
    offsets = points - centres[:, :, None]
    roots = np.linalg.cholesky(covariances)
    standard = np.linalg.inv(roots) @ offsets
    squares = np.minimum(np.einsum("kdn,kdn->kn", standard, standard), 400)  # farther would underflow, slowly
    volumes = np.einsum("kii->ki", roots).prod(axis=1) * (2 * np.pi) ** (centres.shape[1] / 2)
    return offsets, squares, np.exp(-0.5 * squares) * (masses / volumes)[:, None]


def _influence(squares: Floats, shares: Floats, masses: Floats, window: float, d: int) -> Floats:
    """How far one person at each knot moves the mode that a kernel of `window` deviations finds, per unit offset."""
    slope = masses * smoothed_share(window) ** (d / 2 + 1)
    return np.asarray(shares * np.exp(squares * (-0.5 / window**2)) / slope[:, None])


def _clear_skews(contrast: Floats, residuals: Floats, variances: Floats) -> Floats:
    """A narrow and a wide kernel find the same point on a symmetric bump; the gap between them measures skew."""
    gap = np.matvec(contrast, residuals)
    # Rounded values beat against the grid and leave large ragged residuals, which must not pass for skew.
    variances = variances + np.maximum(residuals**2 - 4 * variances, 0)
    covariance = (contrast * variances[:, None]) @ contrast.mT
    squared = np.einsum("kd,kde,ke->k", gap, np.linalg.pinv(covariance, hermitian=True), gap)
    d = gap.shape[1]
    belief = np.where(squared > chdtri(d, _SKEW_BY_CHANCE), 1 - d / np.maximum(squared, d), 0)
    return np.asarray(gap * belief[:, None] / (smoothed_share(FIT_WINDOW) - smoothed_share(_SKEW_WINDOW)))


def _certain_spread(blurred: Floats, cells: Floats) -> Floats:
    """The width that the grid cannot explain. A spike between two knots looks wide, but nothing of it is cut off."""
    beyond_blur = np.clip(4 * (_deviations(blurred) / cells) ** 2 - 1.2, 0.02, 1)
    return np.asarray((blurred - _diagonal(cells**2 / 6)) * beyond_blur[:, :, None] * beyond_blur[:, None])


def _cut_by_box(centres: Floats, covariances: Floats) -> tuple[Floats, Floats, Floats]:
    """The share of each Gaussian inside the unit cube, and how the cut changes its mean and covariance."""
    inside, mean, cut = np.ones(len(centres)), np.zeros_like(centres), covariances
    for column in range(centres.shape[1]):
        deviation = np.sqrt(cut[:, column, column])
        ends = np.clip((np.array([[0.0], [1.0]]) - centres[:, column] - mean[:, column]) / deviation, -40, 40)
        share = np.maximum(ndtr(ends[1]) - ndtr(ends[0]), 0.05)
        heights = np.exp(-0.5 * ends**2) / np.sqrt(2 * np.pi) / share
        shift = heights[0] - heights[1]
        shrink = np.clip(shift**2 + ends[1] * heights[1] - ends[0] * heights[0], 0, 0.9)
        along = cut[:, column] / deviation[:, None]
        inside, mean = inside * share, mean + along * shift[:, None]
        cut = cut - along[:, :, None] * along[:, None] * shrink[:, None, None]
    return inside, mean, cut - covariances


def _uncut(
    mean: Floats, scatter: Floats, whole: Floats, edge_mean: Floats, edge_scatter: Floats
) -> tuple[Floats, Floats]:
    """A cut Gaussian's moments respond weakly to its own, so magnify their misfit, as Newton's method would."""
    stretch = whole @ np.linalg.inv(whole + edge_scatter)
    growth = stretch @ (scatter - whole) @ stretch.mT
    return np.matvec(stretch, mean) - np.matvec(growth @ np.linalg.inv(whole), edge_mean), whole + growth


def _tamed(covariances: Floats, floor: Floats, doubt: Floats) -> Floats:
    """Keep each covariance between `floor` and the box, and rounder the more `doubt` there is about its shape."""
    units = floor[:, :, None] * floor[:, None]
    values, vectors = np.linalg.eigh(covariances / units)
    logs = np.log(np.clip(values, 1, np.maximum(0.1 / floor.min(axis=1, keepdims=True) ** 2, 1)))
    rounding = (doubt / (doubt + 0.1))[:, None]
    values = np.exp((1 - rounding) * logs + rounding * logs.mean(axis=1, keepdims=True))
    return np.asarray((vectors * values[:, None]) @ vectors.mT * units)


def _deviations(covariances: Floats) -> Floats:
    return np.sqrt(np.diagonal(covariances, axis1=1, axis2=2))


def _diagonal(values: Floats) -> Floats:
    return values[:, :, None] * np.eye(values.shape[1])
