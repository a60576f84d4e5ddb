"""The utility of each candidate in a selection: the weight near it. A row adds 0 to FULL to each."""

import numpy as np

from dpviz.arrays import Floats
from dpviz.privacy.partitions import grid_weights, tally
from dpviz.privacy.queries import Select
from dpviz.privacy.rows import FULL, Exact, Rows, lattice_under


def cell_centres(n_cells: int) -> Floats:
    return (np.arange(n_cells) + 0.5) / n_cells


def utilities(rows: Rows, query: Select) -> Exact:
    if query.among is not None:
        return tally(rows, query.among)
    shape = query.allowed.shape
    cells = rows.cells(lattice_under(0.25 / np.array(shape)))
    totals = grid_weights(cells, tuple(np.linspace(0, 1, n + 1) for n in shape))
    # A slice's draw must see that slice's rows alone, so nothing is spread along the sliced axis.
    spread_axes = range(int(query.sliced), len(shape))
    levels = 2 ** ((FULL.bit_length() - 1) // len(spread_axes))
    for axis in spread_axes:
        centres = cell_centres(shape[axis])
        nearness = np.nan_to_num(np.exp(-0.5 * ((centres[:, None] - centres) / query.bandwidth[axis]) ** 2))
        totals = np.moveaxis(np.moveaxis(totals, axis, -1) @ (nearness * levels).astype(np.int64), -1, axis)
    scaled: Exact = totals * (FULL // levels ** len(spread_axes))
    return scaled
