"""Partitions around public centres, whose size does not grow with the number of columns. A row is in one cell."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from scipy.spatial.distance import cdist

from dpviz.arrays import Floats, Ints
from dpviz.privacy.rows import Cells, Exact, Rows
from dpviz.privacy.scramble import scrambled

_CHUNK_ROWS = 2**11
_samples: WeakKeyDictionary[Cells, tuple[int, Cells]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Sites:
    """A row belongs to the centre that is fewest `scale`s away. To save time, only one row in `one_in` counts."""

    centres: Floats  # (k, d)
    scale: Floats  # (d,)
    one_in: int = 1


@dataclass(frozen=True, eq=False)
class Territories:
    """A row goes to the cell that its site is part of."""

    sites: Sites
    cells: Ints  # (k,)


@dataclass(frozen=True, eq=False)
class Shells:
    """Each site's rows, cut by their distance from it: m + 1 cells for the first site, then those of the next."""

    sites: Sites
    edges: Floats  # (k, m), in units of the scale


@dataclass(frozen=True, eq=False)
class Borders:
    """A row near the border with the next nearest territory goes to the cell of that pair, any other to its own's.

    The cells are the lower triangle of a g × g table, row by row.
    """

    sites: Sites
    cells: Ints  # (k,): each site's territory
    widths: Floats  # (g, g): of the strip along each border, in units of the scale


AroundSites = Territories | Shells | Borders


def sample(rows: Rows, one_in: int) -> Cells:
    """The rows that their own values pick, so that no row's fate depends on another or on its position."""
    cells = rows.cells()
    if one_in == 1:
        return cells
    known = _samples.get(cells)
    if known is None or known[0] != one_in:
        picked = np.concatenate([scrambled(chunk.points, one_in) == 0 for chunk in cells.chunks(2**14)])[: len(cells)]
        known = _samples[cells] = one_in, cells.part(picked)
    return known[1]


def cell_of(partition: AroundSites, points: Floats) -> Ints:
    """The cell that holds each of the (d, n) `points`."""
    scale, everyone = partition.sites.scale, np.arange(points.shape[1])
    centres = partition.sites.centres / scale
    # cdist treats each pair alone; a matrix product's rounding can depend on a row's position.
    squares = cdist(np.divide(points.T, scale, order="C"), centres, "sqeuclidean")
    site: Ints = squares.argmin(axis=1)
    if isinstance(partition, Territories):
        return partition.cells[site]
    own = squares[everyone, site]
    if isinstance(partition, Shells):
        first = site * (partition.edges.shape[1] + 1)
        return np.asarray(sum((own > edge[site] for edge in partition.edges.T**2), start=first))
    home = partition.cells[site]
    squares[home[:, None] == partition.cells] = np.inf
    second = squares.argmin(axis=1)
    margins = partition.widths[np.ix_(partition.cells, partition.cells)] * cdist(centres, centres)
    other = np.where(squares[everyone, second] - own < margins[site, second], partition.cells[second], home)
    later = np.maximum(home, other)
    return np.asarray(later * (later + 1) // 2 + np.minimum(home, other))


def weights_around_sites(rows: Rows, partition: AroundSites) -> Exact:
    cells = sample(rows, partition.sites.one_in)
    totals = np.zeros(n_cells(partition), dtype=cells.weights.dtype)
    for chunk in cells.chunks(_CHUNK_ROWS):
        np.add.at(totals, cell_of(partition, chunk.points), chunk.weights)
    return totals


def n_cells(partition: AroundSites) -> int:
    k = len(partition.sites.centres)
    if isinstance(partition, Shells):
        g, fits = k * (partition.edges.shape[1] + 1), len(partition.edges) == k
    else:
        g, fits = int(partition.cells.max()) + 1, partition.cells.shape == (k,) and int(partition.cells.min()) >= 0
    if not fits:  # refused here, or only a row at the faulty site would make it fail
        raise ValueError("Each site needs its own cell or edges.")
    return int(g * (g + 1) // 2 if isinstance(partition, Borders) else g)
