"""Starting points drawn with the exponential mechanism, each suppressing the candidates around it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from dpviz import limits
from dpviz.arrays import Floats
from dpviz.modes.costs import STARTS
from dpviz.modes.many_columns.frame import find_frame
from dpviz.modes.many_columns.probe import Probe, part_of
from dpviz.modes.many_columns.splitting import MOST_PATCHES, grow
from dpviz.privacy.budget import Cost
from dpviz.privacy.curator import Curator
from dpviz.privacy.queries import Count, Select
from dpviz.privacy.utilities import cell_centres

# The fewest and most grid cells along each side, by number of columns. Exact selection costs 3 µs a cell.
_SIDE_CELLS = {1: (64, 512), 2: (24, 64), 3: (10, 20)}

_COUNT_SHARE, _CANDIDATES_SHARE, _DRAWS_SHARE = 0.01, 0.79, 0.2  # where a grid is out of reach


def draw_starts(curator: Curator, costs: Sequence[Cost], bandwidth: Floats, radius: float) -> Floats:
    """Draw one start for each cost, or fewer if the discs of `radius` bandwidths cover the candidates first."""
    if len(bandwidth) > limits.MAX_GRID_COLUMNS:
        return _draw_from_patches(curator, costs, bandwidth, radius)
    shape = np.clip(np.ceil(2 / bandwidth), *_SIDE_CELLS[len(bandwidth)]).astype(int)
    grid = np.stack(np.meshgrid(*map(cell_centres, shape), indexing="ij"), axis=-1)
    return _draw(curator, Select(STARTS, costs[0], np.ones(shape, dtype=bool), bandwidth), costs, grid, radius)


def _draw_from_patches(curator: Curator, costs: Sequence[Cost], bandwidth: Floats, radius: float) -> Floats:
    """Most of the cost buys candidates that follow the data, since no grid can cover this many columns."""
    count = max(float(curator.count(Count(STARTS, part_of(costs, _COUNT_SHARE))).values[0]), 1.0)
    probe = Probe(curator, part_of(costs, _CANDIDATES_SHARE), bandwidth / bandwidth.max())
    whole = find_frame(probe, count, rescale=False)
    patches = grow(probe, whole, probe.share_left, max(MOST_PATCHES, len(costs)))
    draws = [part_of([cost], _DRAWS_SHARE) for cost in costs]
    first = Select(STARTS, draws[0], np.ones(len(patches), dtype=bool), bandwidth, among=probe.territories(patches))
    return _draw(curator, first, draws, patches.centres, radius)


def _draw(curator: Curator, first: Select, costs: Sequence[Cost], candidates: Floats, radius: float) -> Floats:
    allowed, starts = first.allowed, []
    candidates = candidates.reshape(allowed.size, -1)
    scaled = candidates / first.bandwidth
    for cost in costs:
        if not allowed.any():
            break
        drawn = curator.select(replace(first, cost=cost, allowed=allowed))[0]
        starts.append(candidates[drawn])
        allowed = allowed & (cdist(scaled[[drawn]], scaled).reshape(allowed.shape) > radius)
    return np.array(starts)
