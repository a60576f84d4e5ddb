"""Each row's vector in a clipped sum, and the exact total of the clipped vectors."""

import numpy as np

from dpviz.arrays import Floats, Ints
from dpviz.kernels import gradient_gain, gradient_polynomial
from dpviz.privacy.budget import Pure
from dpviz.privacy.queries import KernelSum
from dpviz.privacy.rows import FULL, Cells, Exact, Rows
from dpviz.privacy.slabs import slabs
from dpviz.privacy.territories import cell_of, n_cells, sample

_CHUNK_VALUES = 2**16  # keeps a chunk's temporaries in the processor's cache
_FARTHEST = 300.0  # a smaller weight would underflow, which is slow
_UNDER_ONE = 1 - 1e-9  # outweighs any float error in a vector's length

# With entries this coarse and this small, every product and sum in the mixing is exact in float64, so a row's
# vector cannot depend on where the row falls in a matrix product.
_MIXING_STEP, _MIXING_MOST, _VECTOR_STEP, _MOST_MIXED = 2.0**-18, 16.0, 2.0**-20, 2**10


def answer_shape(query: KernelSum) -> tuple[int, int]:
    k, d = query.points.shape
    return k, (d if query.axes is None else len(query.axes)) + (query.density_weight != 0)


def offsets(query: KernelSum, points: Floats) -> Floats:
    """u for each of the query's k points and each of the (d, n) `points`: (k, d, n)."""
    u = points - query.points[:, :, None]
    u /= query.bandwidths[:, :, None]
    if query.tilts is None:
        return u
    tilted = query.tilts[:, :, 0, None] * u[:, None, 0]
    for column in range(1, len(points)):
        tilted += query.tilts[:, :, column, None] * u[:, None, column]
    return tilted


def _own_offsets(query: KernelSum, points: Floats, owners: Ints) -> Floats:
    u = points - query.points.T.take(owners, axis=1)
    u /= query.bandwidths.T.take(owners, axis=1)
    return u[None]


def pulls(query: KernelSum, points: Floats) -> tuple[Floats, Ints | None]:
    """The unclipped vectors of the (d, n) `points`, as (k, width, n).

    Where a row pulls on one point only, they are (1, width, n), and come with the index of that point.
    """
    if query.owners is not None and (query.tilts is not None or len(query.points) != n_cells(query.owners)):
        raise ValueError("A query with owners takes one point for each of their cells, and no tilts.")
    owners = None if query.owners is None else cell_of(query.owners, points)
    u = offsets(query, points) if owners is None else _own_offsets(query, points, owners)
    s = _total(u * u) / 2
    if query.exclusive and owners is None:
        owners = np.argmin(s, axis=0)
        u, s = np.take_along_axis(u, owners[None, None], 0), np.take_along_axis(s, owners[None], 0)
    weight = np.exp(np.maximum(-s, -_FARTHEST))
    slope = weight
    if query.order != 2:  # scaled to the size of order 2, so that a clip bound means the same for each order
        slope = weight * gradient_polynomial(s, len(points), query.order) / gradient_gain(len(points), query.order)
    vectors = np.empty((len(u), answer_shape(query)[1], points.shape[1]))
    if query.folded:
        np.abs(u, out=u)
    has_density = int(query.density_weight != 0)
    if has_density:
        np.multiply(weight, query.density_weight, out=vectors[:, 0])
    np.multiply(u if query.axes is None else u[:, query.axes], slope[:, None], out=vectors[:, has_density:])
    return vectors if query.mixing is None else _mixed(query.mixing, vectors), owners


def lengths(query: KernelSum, vectors: Floats) -> Floats:
    """Each row's length, in the norm that the query's kind of noise calls for."""
    flat = vectors.reshape(1, len(vectors) * vectors.shape[1], vectors.shape[2])
    return (_total(np.abs(flat)) if isinstance(query.cost, Pure) else np.sqrt(_total(flat * flat))).ravel()


def clipped_total(rows: Rows, query: KernelSum) -> Exact:
    """The weighted sum of the clipped vectors, in units of clip / UNIT."""
    if not all(answer_shape(query)):
        raise ValueError("A clipped sum needs a point, and a density or a gradient there.")
    cells = rows.cells(query.lattice) if query.owners is None else sample(rows, query.owners.sites.one_in)
    totals = np.zeros(answer_shape(query), dtype=cells.weights.dtype)
    with np.errstate(all="ignore"):  # a warning would tell of one row
        for chunk in cells.chunks():
            for inside, near, local in slabs(query, chunk.points):
                totals[near] += _clipped_total(chunk.part(inside), local)
    return totals


def _clipped_total(cells: Cells, query: KernelSum) -> Exact:
    values_a_row = query.points.size if query.owners is None else query.points.shape[1]
    totals = np.zeros(answer_shape(query), dtype=cells.weights.dtype)
    for chunk in cells.chunks(max(_CHUNK_VALUES // values_a_row, 256)):
        vectors, owners = pulls(query, chunk.points)
        length = lengths(query, vectors)
        vectors *= FULL * _UNDER_ONE / np.maximum(length, query.clip)
        vectors[:, :, ~np.isfinite(length)] = 0
        # Rounded toward zero before weighting, so that rounding never lengthens a person's vector.
        fixed = vectors.astype(np.int64)
        if owners is None:
            totals += fixed @ chunk.weights
        else:
            for column, values in zip(totals.T, fixed[0], strict=True):
                np.add.at(column, owners, values * chunk.weights)
    return totals


def _total(values: Floats) -> Floats:
    """Add along axis 1 in order. NumPy's own sum changes its order when a chunk holds a single row."""
    if values.shape[-1] == 1:
        return np.cumsum(values, axis=1)[:, -1]
    return np.asarray(np.ascontiguousarray(values).sum(axis=1))


def _mixed(mixing: Floats, vectors: Floats) -> Floats:
    if len(mixing) > _MOST_MIXED:
        raise ValueError(f"At most {_MOST_MIXED} points can be mixed.")
    matrix = np.rint(np.clip(mixing, -_MIXING_MOST, _MIXING_MOST) / _MIXING_STEP) * (_MIXING_STEP * _VECTOR_STEP)
    flat = np.clip(vectors, -1, 1, out=vectors).reshape(len(vectors), -1)
    flat /= _VECTOR_STEP
    return np.asarray(matrix @ np.rint(flat, out=flat)).reshape(vectors.shape)
