"""Linking the conditional modes at neighbouring mesh points into chains."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from dpviz.arrays import Floats, Ints

_REACH = 1.3  # of the sum of two modes' widths: how far one may lie from where the other's slope points
_SLOPE_DOUBT = 0.35  # the share of the rise between two modes by which their slopes may mispredict it
_SKIP_COST = 0.25  # of each mesh point skipped; a link that costs 1 is not made


@dataclass(frozen=True, eq=False)
class SliceModes:
    """Conditional modes, in any order."""

    slices: Ints  # the index of each one's mesh point
    y: Floats
    slopes: Floats  # of the branch through each, as far as it is known
    widths: Floats  # the deviation of y around each


def link(mesh: Floats, modes: SliceModes, most_skipped: int = 0) -> list[Ints]:
    """Chains of indices into `modes`, each from left to right. Every mode is in exactly one.

    Where a branch splits, the nearer arm continues the chain and the other begins a new one.
    """
    chains: list[list[int]] = []
    every = np.arange(len(modes.slices))
    all_costs = _costs(mesh, modes, every[:, None], every)
    for index in np.unique(modes.slices):
        new = np.flatnonzero(modes.slices == index)
        unended = [chain for chain in chains if modes.slices[chain[-1]] >= index - 1 - most_skipped]
        costs = all_costs[[chain[-1] for chain in unended]][:, new]
        linked = {j: i for i, j in zip(*linear_sum_assignment(np.minimum(costs, 1)), strict=True) if costs[i, j] < 1}
        for j, mode in enumerate(new.tolist()):
            if j in linked:
                unended[linked[j]].append(mode)
            else:
                chains.append([mode])
    return [np.array(chain) for chain in chains]


def _costs(mesh: Floats, modes: SliceModes, old: Ints, new: Ints) -> Floats:
    skipped = modes.slices[new] - modes.slices[old] - 1
    rise = (modes.slopes[old] + modes.slopes[new]) / 2 * (mesh[modes.slices[new]] - mesh[modes.slices[old]])
    allowed = _REACH * (modes.widths[old] + modes.widths[new]) + _SLOPE_DOUBT * np.abs(rise)
    return np.asarray(((modes.y[new] - modes.y[old] - rise) / allowed) ** 2 + _SKIP_COST * skipped)
