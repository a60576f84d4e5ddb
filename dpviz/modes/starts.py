"""Starting points drawn with the exponential mechanism, each suppressing the grid around it."""

from collections.abc import Sequence

import numpy as np

from dpviz.arrays import Floats
from dpviz.modes.costs import STARTS
from dpviz.privacy.budget import Cost
from dpviz.privacy.curator import Curator
from dpviz.privacy.queries import Select
from dpviz.privacy.utilities import cell_centres

# The fewest and most grid cells along each side, by number of columns. Exact selection costs 3 µs a cell.
_SIDE_CELLS = {1: (64, 512), 2: (24, 64), 3: (10, 20)}


def draw_starts(curator: Curator, costs: Sequence[Cost], bandwidth: Floats, radius: float) -> Floats:
    """Draw one start for each cost, or fewer if the discs of `radius` bandwidths cover the grid first."""
    shape = np.clip(np.ceil(2 / bandwidth), *_SIDE_CELLS[len(bandwidth)]).astype(int)
    grid = np.stack(np.meshgrid(*map(cell_centres, shape), indexing="ij"), axis=-1)
    allowed = np.ones(shape, dtype=bool)
    starts = []
    for cost in costs:
        if not allowed.any():
            break
        drawn = curator.select(Select(STARTS, cost, allowed, bandwidth))[0]
        starts.append(grid[np.unravel_index(drawn, allowed.shape)])
        allowed = allowed & (np.linalg.norm((grid - starts[-1]) / bandwidth, axis=-1) > radius)
    return np.array(starts)
