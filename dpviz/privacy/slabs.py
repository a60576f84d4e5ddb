"""Public slabs of the first column, which spare a row the points of a clipped sum that are too far to feel it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dpviz.arrays import Floats, Ints
from dpviz.privacy.queries import KernelSum

_REACH = {2: 6.0, 4: 6.5, 6: 7.0, 8: 7.5}  # in bandwidths, by order; a pull from farther is negligible
_NO_MIXING = 2.0**-19  # a smaller entry of the mixing matrix rounds to zero
_POINTS_IN_A_SLAB, _MOST_SLABS = 6, 10
_NARROW = 0.2  # of the cube; with kernels that reach more of it, sorting the rows out saves nothing
_BINS = 128


def slabs(query: KernelSum, points: Floats) -> Iterator[tuple[Ints | slice, Ints, KernelSum]]:
    """For each slab: which of the (d, n) `points` count in it, which of the query's they move, and the query on those.

    The slabs and what reaches them follow from the query alone, so a row's vector still depends on no other row.
    """
    k, x, reach = len(query.points), query.points[:, 0], _reach(query)
    n_slabs = min(k // _POINTS_IN_A_SLAB, _MOST_SLABS)
    if query.owners is not None or not np.median(np.minimum(2 * reach, 1).prod(axis=1)) < _NARROW:
        yield slice(None), np.arange(k), query
        return
    edges = np.sort(x)[np.arange(1, n_slabs) * k // max(n_slabs, 1)]
    felt = _within_reach(query.points, reach, points)
    slab_of = np.sum(points[0, felt] >= edges[:, None], axis=0, dtype=np.int8)
    for slab, (low, high) in enumerate(zip([-np.inf, *edges], [*edges, np.inf], strict=True)):
        near = (x + reach[:, 0] >= low) & (x - reach[:, 0] <= high)
        if query.mixing is not None:
            near |= np.any(np.abs(query.mixing[:, near]) > _NO_MIXING, axis=1)
        if len(kept := np.flatnonzero(near)):
            yield felt[slab_of == slab], kept, about(query, kept)


def about(query: KernelSum, kept: Ints) -> KernelSum:
    """The query on some of its points."""
    return replace(
        query,
        points=query.points[kept],
        bandwidths=query.bandwidths[kept],
        tilts=None if query.tilts is None else query.tilts[kept],
        mixing=None if query.mixing is None else query.mixing[np.ix_(kept, kept)],
    )


def _reach(query: KernelSum) -> Floats:
    """How far each point's kernel reaches along each column."""
    reach = _REACH[query.order] * np.abs(query.bandwidths)
    if query.tilts is None:
        return reach
    _, stretches, directions = np.linalg.svd(np.nan_to_num(query.tilts))
    return np.asarray(reach * np.linalg.norm(directions / np.maximum(stretches, 1e-100)[:, :, None], axis=1))


def _within_reach(centres: Floats, reach: Floats, points: Floats) -> Ints:
    """The indices of the `points` in the box around some centre, and of a few more, at a cost that is linear in n."""
    bits = 1 << np.arange(len(centres), dtype=np.int64) % 63
    middles, shared = (np.arange(_BINS)[:, None] + 0.5) / _BINS, np.full(points.shape[1], -1)
    for values, at, radius in zip(points, centres.clip(0, 1).T, reach.T, strict=True):
        reaching = np.bitwise_or.reduce(bits * (np.abs(middles - at) <= radius + 0.5 / _BINS), axis=1)
        shared &= reaching.take(np.clip(values * _BINS, 0, _BINS - 1).astype(np.intp))
    return np.flatnonzero(shared)
