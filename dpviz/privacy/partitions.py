"""Public partitions, and the exact weight that the rows put in each cell. A row's shares add up to FULL at most."""

from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np
from scipy.spatial.distance import cdist

from dpviz.arrays import Floats, Ints
from dpviz.privacy.rows import FULL, Cells, Exact, Rows
from dpviz.privacy.scramble import scrambled
from dpviz.privacy.territories import AroundSites, Borders, Shells, Territories, weights_around_sites


@dataclass(frozen=True, eq=False)
class Grid:
    """A row goes to the cell between `edges` that holds it, or to none."""

    edges: tuple[Floats, ...]  # rising, one array for each of `columns`
    columns: tuple[int, ...] | None = None  # None is all
    lattice: Floats | None = None
    regions: Ints | None = None  # for each cell, flat: the region that it is counted in, in place of itself


@dataclass(frozen=True, eq=False)
class Knots:
    """A row is shared among the knots around it, more to the nearer, which keeps its position in the counts."""

    knots: tuple[Floats, ...]  # rising, one array for each column
    lattice: Floats | None = None


@dataclass(frozen=True)
class Ties:
    """A row goes to a bucket that its exact value picks at random, so only tied values make the buckets uneven."""

    column: int | None  # None is the whole row
    buckets: int


@dataclass(frozen=True, eq=False)
class Nearest:
    """A row goes to the centre that is fewest `scale`s away."""

    centres: Floats  # (k, d)
    scale: Floats  # (d,)
    lattice: Floats | None = None


Partition = Grid | Knots | Ties | Nearest | AroundSites


def tally(rows: Rows, partition: Partition) -> Exact:
    match partition:
        case Grid():
            weights = grid_weights(rows.cells(partition.lattice, partition.columns), partition.edges)
            return (weights if partition.regions is None else _pooled(weights, partition.regions)) * FULL
        case Knots():
            return _knot_weights(rows.cells(partition.lattice), partition.knots)
        case Ties():
            columns = None if partition.column is None else (partition.column,)
            return _bucket_weights(rows.cells(columns=columns), partition.buckets) * FULL
        case Nearest():
            return _nearest_weights(rows.cells(partition.lattice), partition) * FULL
        case Territories() | Shells() | Borders():
            return weights_around_sites(rows, partition) * FULL


def grid_weights(cells: Cells, edges: tuple[Floats, ...]) -> Exact:
    shape = tuple(len(axis) - 1 for axis in edges)
    totals = np.zeros(prod(shape), dtype=cells.weights.dtype)
    for chunk in cells.chunks():
        inside = np.all([(axis[0] <= x) & (x <= axis[-1]) for x, axis in zip(chunk.points, edges, strict=True)], axis=0)
        index = np.ravel_multi_index([_interval(x, axis) for x, axis in zip(chunk.points, edges, strict=True)], shape)
        np.add.at(totals, index[inside], chunk.weights[inside])
    return totals.reshape(shape)


def _pooled(weights: Exact, regions: Ints) -> Exact:
    totals = np.zeros(regions.max() + 1, dtype=weights.dtype)
    np.add.at(totals, regions.reshape(weights.shape), weights)
    return totals


def _interval(values: Floats, edges: Floats) -> Ints:
    return np.searchsorted(edges[1:-1], values, side="right")


def _knot_weights(cells: Cells, knots: tuple[Floats, ...]) -> Exact:
    shape = tuple(len(axis) for axis in knots)
    totals = np.zeros(prod(shape), dtype=cells.weights.dtype)
    for chunk in cells.chunks():
        below = [_interval(x, axis) for x, axis in zip(chunk.points, knots, strict=True)]
        sides = []
        for x, axis, i in zip(chunk.points, knots, below, strict=True):
            upper = np.fmin(np.fmax((x - axis[i]) / np.diff(axis)[i], 0), 1)  # these turn NaN into 0
            sides.append((1 - upper, upper))
        first = np.ravel_multi_index(below, shape)
        for corner in product((0, 1), repeat=len(knots)):
            # Rounded down, so the whole-number shares cannot add up to more than FULL.
            share = np.asarray(prod((side[c] for side, c in zip(sides, corner, strict=True)), start=FULL))
            np.add.at(totals, first + np.ravel_multi_index(corner, shape), share.astype(np.int64) * chunk.weights)
    return totals.reshape(shape)


def _bucket_weights(cells: Cells, buckets: int) -> Exact:
    totals = np.zeros(buckets, dtype=cells.weights.dtype)
    for chunk in cells.chunks():
        np.add.at(totals, scrambled(chunk.points, buckets), chunk.weights)
    return totals


def _nearest_weights(cells: Cells, partition: Nearest) -> Exact:
    totals = np.zeros(len(partition.centres), dtype=cells.weights.dtype)
    for chunk in cells.chunks(2**13):
        # cdist treats each pair alone; a matrix product's rounding can depend on a row's position.
        distances = cdist(chunk.points.T / partition.scale, partition.centres / partition.scale, "sqeuclidean")
        np.add.at(totals, distances.argmin(axis=1), chunk.weights)
    return totals
