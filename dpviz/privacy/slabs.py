"""Public slabs of the first column, which spare a row the points of a clipped sum that are too far to feel it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dpviz.arrays import Floats, Ints
from dpviz.privacy.queries import KernelSum

_REACH = 6.0  # in bandwidths; beyond it a Gaussian kernel's pull is under the fixed point's step
_POINTS_IN_A_SLAB, _MOST_SLABS = 6, 10


def slabs(query: KernelSum, points: Floats) -> Iterator[tuple[Ints | slice, Ints, KernelSum]]:
    """For each slab: which of the (d, n) `points` lie in it, which of the query's reach it, and the query on those.

    The slabs and what reaches them follow from the query alone, so a row's vector still depends on no other row.
    """
    k, x = len(query.points), query.points[:, 0]
    n_slabs = min(k // _POINTS_IN_A_SLAB, _MOST_SLABS)
    if n_slabs < 2 or query.mixing is not None or query.owners is not None:
        yield slice(None), np.arange(k), query
        return
    edges = np.sort(x)[np.arange(1, n_slabs) * k // n_slabs]
    reach, slab_of = _reach(query), sum(points[0] >= edge for edge in edges)
    for slab, (low, high) in enumerate(zip([-np.inf, *edges], [*edges, np.inf], strict=True)):
        near = np.flatnonzero((x + reach >= low) & (x - reach <= high))
        if len(near):
            yield np.flatnonzero(slab_of == slab), near, about(query, near)


def about(query: KernelSum, kept: Ints) -> KernelSum:
    """The query on some of its points."""
    tilts = None if query.tilts is None else query.tilts[kept]
    return replace(query, points=query.points[kept], bandwidths=query.bandwidths[kept], tilts=tilts)


def _reach(query: KernelSum) -> Floats:
    """How far each point's kernel reaches along the first column."""
    reach = _REACH * np.abs(query.bandwidths[:, 0])
    if query.tilts is None:
        return reach
    return np.asarray(reach * np.linalg.norm(np.linalg.pinv(np.nan_to_num(query.tilts))[:, 0], axis=1))
