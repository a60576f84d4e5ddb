"""Where the default recipe's ascent starts, and with which kernels."""

from dataclasses import replace

import numpy as np

from dpviz.arrays import Floats
from dpviz.modes.auto.bumps import FIT_WINDOW, Bumps, smoothed_share
from dpviz.modes.auto.plan import Plan
from dpviz.modes.costs import ASCENT
from dpviz.modes.density import Density
from dpviz.modes.lattice import lattice_for
from dpviz.privacy.budget import Cost
from dpviz.privacy.queries import KernelSum

_FREE_STEPS = 12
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
    bumps: Bumps, plan: Plan, order: int, cost: Cost, count: float, density: Density, summits: Floats
) -> KernelSum:
    """Give every mode `density.bandwidth`, and start where mean shift on the histogram, which is free, ends."""
    knots, counts = density.points, density.counts.ravel()
    starts, widths = summits, np.maximum(density.bandwidth, _SPIKE * bumps.cells)
    for _ in range(_FREE_STEPS):
        offsets = knots - starts[:, :, None]
        weights = np.exp(-0.5 * np.sum((offsets / widths[:, :, None]) ** 2, axis=1)) * counts
        shift = np.einsum(
            "kdn,kn->kd", offsets, weights / (weights.sum(axis=1).clip(0) + density.noise_sd + 1e-9)[:, None]
        )
        starts = np.clip(starts + np.clip(1.3 * shift, -widths, widths), 0, 1)
    return replace(_query(bumps, plan, order, cost, count, np.tile(density.bandwidth, (len(starts), 1))), points=starts)


def _query(bumps: Bumps, plan: Plan, order: int, cost: Cost, count: float, bandwidths: Floats) -> KernelSum:
    fineness = np.where(bumps.deviations < _SPIKE * bumps.cells, 64, 6)
    lattice = lattice_for((np.minimum(bandwidths, bumps.deviations) / fineness).min(axis=0), count)
    return KernelSum(ASCENT, cost, bumps.centres, bandwidths, plan.clip, order, lattice=lattice)
