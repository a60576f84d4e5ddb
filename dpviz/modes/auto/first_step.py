"""Where the default recipe's ascent starts, and with which kernels."""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from dpviz.arrays import Floats
from dpviz.modes.auto.bumps import FIT_WINDOW, Bumps, smoothed_share
from dpviz.modes.auto.peaks import Peaks
from dpviz.modes.auto.plan import Plan
from dpviz.modes.costs import ASCENT
from dpviz.modes.density import Density, gaussian_weights
from dpviz.modes.finish import merge
from dpviz.modes.lattice import lattice_for
from dpviz.privacy.budget import Cost
from dpviz.privacy.queries import KernelSum

_FREE_STEPS, _ARRIVED = 40, 0.003
_SPIKE = 0.6  # in cells: a bump this narrow may be one tied value, which a coarse lattice would move


def with_own_kernels(bumps: Bumps, plan: Plan, order: int, cost: Cost, count: float) -> KernelSum:
    """Give each mode a kernel of its bump's shape, and start where that kernel should find the top."""
    deviations = bumps.deviations
    values, vectors = np.linalg.eigh(bumps.blurred / (deviations[:, :, None] * deviations[:, None]))
    to_top = bumps.skews * np.maximum(smoothed_share(FIT_WINDOW) - plan.lean, 0)[:, None]
    starts = np.clip(bumps.centres + np.clip(to_top, -deviations, deviations), 0, 1)
    query = _query(bumps, plan, order, cost, count, deviations * plan.windows[:, None])
    return replace(query, points=starts, tilts=(vectors / np.sqrt(values)[:, None]) @ vectors.mT, exclusive=True)


def with_given_kernel(
    bumps: Bumps, plan: Plan, order: int, cost: Cost, count: float, bandwidth: Floats, starts: Floats
) -> KernelSum:
    return replace(_query(bumps, plan, order, cost, count, np.tile(bandwidth, (len(starts), 1))), points=starts)


def tops_on_histogram(density: Density, peaks: Peaks, cell: Floats) -> tuple[Peaks, Floats]:
    """Mean shift on the histogram is free. Run it with `density.bandwidth`, and keep one peak for each top reached."""
    knots = density.points
    tops, width = knots[:, peaks.cells].T, np.maximum(density.bandwidth, _SPIKE * cell)
    for _ in range(_FREE_STEPS):
        mass, moments = np.split(_kernel_moments(density, tops, width), [1], axis=1)
        shift = (moments - mass * tops) / (mass.clip(0) + density.noise_sd + 1e-9)
        before, tops = tops, np.clip(tops + np.clip(1.5 * shift, -width, width), 0, 1)
        if np.all(np.abs(tops - before) < _ARRIVED * width):
            break
    kept = np.unique(merge(tops, width, mass[:, 0], np.ones(len(tops), dtype=bool)), return_index=True)[1]
    nearest = cdist(tops[kept] / width, knots.T / width).argmin(axis=1)
    return Peaks(nearest, peaks.bandwidths[kept], peaks.evidence[kept]), tops[kept]


def _kernel_moments(density: Density, tops: Floats, width: Floats) -> Floats:
    """For each top, the sum under its kernel of the counts and of each coordinate, taken one column at a time."""
    sums = density.counts[None, ..., None]
    for knots, at, one_width in zip(density.knots, tops.T, width, strict=True):
        weights = gaussian_weights(at, knots, one_width)[:, None]
        lines = sums.reshape(len(sums), len(knots), -1, sums.shape[-1])
        plain = (weights @ lines.reshape(*lines.shape[:2], -1)).reshape(len(tops), -1, lines.shape[-1])
        sums = np.concatenate([plain, ((weights * knots) @ lines[..., 0]).mT], axis=2)
    return np.asarray(sums[:, 0])


def _query(bumps: Bumps, plan: Plan, order: int, cost: Cost, count: float, bandwidths: Floats) -> KernelSum:
    fineness = np.where(bumps.deviations < _SPIKE * bumps.cells, 32, 6)
    lattice = lattice_for((np.minimum(bandwidths, bumps.deviations) / fineness).min(axis=0), count)
    return KernelSum(ASCENT, cost, bumps.centres, bandwidths, plan.clip, order, lattice=lattice)
