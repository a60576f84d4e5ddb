import numpy as np
import pytest
from scipy import ndimage

from dpviz.modes.auto.survey import lay_knots
from dpviz.modes.auto.terrain import NO_PEAK, climb_grid, find_saddles


def slow_saddle_height(grid, summit):
    """Lower the water until the summit's island holds higher ground."""
    for level in np.sort(grid[(grid > 0) & (grid < grid.flat[summit])])[::-1]:
        islands = ndimage.label(grid >= level, np.ones((3,) * grid.ndim))[0]
        if grid[islands == islands.flat[summit]].max() > grid.flat[summit]:
            return level
    return None


@pytest.mark.parametrize("shape", [(60,), (13, 17), (6, 7, 8)])
def test_peaks_and_saddles_match_a_slow_flood(shape):
    grid = np.random.default_rng(0).normal(0.3, 1, shape)
    summits, basins = climb_grid(grid)
    saddles, _ = find_saddles(grid, basins, len(summits), grid > 0)
    assert sorted(summits) == np.flatnonzero(grid == ndimage.maximum_filter(grid, 3)).tolist()
    heights = [None if cell == NO_PEAK else grid.flat[cell] for cell in saddles]
    assert heights == [slow_saddle_height(grid, summit) for summit in summits]


@pytest.mark.parametrize(("low", "high"), [(0, 1), (0.001, 0.9995), (0.4, 0.6), (0.7, 0.7 + 1e-6), (0.99, 1)])
def test_knots_rise_from_edge_to_edge_and_stay_few(low, high):
    knots = lay_knots(low, high, 20)
    assert (knots[0], knots[-1]) == (0, 1)
    assert np.all(np.diff(knots) > 0)
    assert len(knots) <= 36
