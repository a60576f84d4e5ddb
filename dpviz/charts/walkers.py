"""Points that climb a density picture, to show where its peaks draw from. They read the picture and never the rows."""

import numpy as np
from scipy.ndimage import map_coordinates
from scipy.spatial.distance import cdist

from dpviz.arrays import Floats
from dpviz.charts.climb import Canvas
from dpviz.charts.relief import Relief
from dpviz.charts.scene import Layer
from dpviz.charts.story import WALK

_GRID = {1: (14,), 2: (9, 9)}
_UPRIGHT_GRID = (16, 9)
_LOWEST_START = 0.02  # of the peak
_STEPS = 10


def walker_layer(canvas: Canvas, starts: Floats, *, upright: bool) -> Layer:
    """Walkers set out from an even grid, and fade unless they arrive at one of the run's `starts`.

    With `upright` they move in y alone.
    """
    relief, view = canvas.relief, canvas.view
    paths = _walk(relief, upright)
    ends, bandwidth = paths[:, -1], relief.density.bandwidth
    gaps = cdist(ends / bandwidth, starts[:, canvas.columns] / bandwidth)
    arrived = gaps.min(axis=1, initial=np.inf) < 2
    positions = view.positions(relief.place(paths), 4)
    return {
        "kind": "climb",
        "color": canvas.color,
        "symbol": canvas.symbol,
        "size": 6,
        "trail": 0.5,  # how much of a path stays once its walker has settled
        "paths": positions,
        "targets": [path[-1] if is_there else None for path, is_there in zip(positions, arrived, strict=True)],
        "appear": [WALK - 0.5] * len(paths),
        "climb": [WALK, WALK + 1],
    }


def _walk(relief: Relief, upright: bool) -> Floats:
    """Mean-shift paths on the picture's grid, as (walkers, steps + 1, columns) in the data's units."""
    heights, n_columns = relief.heights, len(relief.axes)
    low, cell = np.array([[axis[0], axis[1] - axis[0]] for axis in relief.axes]).T
    reach, last = (relief.density.bandwidth / cell)[:, None], np.array(heights.shape)[:, None] - 1
    shifts = np.reshape(np.gradient(heights), (n_columns, -1)) * reach**2 / (heights.ravel() + 1e-9 * relief.peak)
    fields = {axis: shifts[axis].reshape(heights.shape) for axis in range(int(upright), n_columns)}

    counts = _UPRIGHT_GRID if upright else _GRID[n_columns]
    at = np.reshape(np.meshgrid(*[(np.arange(n) + 0.5) / n for n in counts]), (n_columns, -1)) * last
    path = [at[:, map_coordinates(heights, at, order=1) > _LOWEST_START * relief.peak]]
    for step in range(_STEPS):
        shift = np.zeros_like(path[-1])
        for axis, field in fields.items():
            map_coordinates(field, path[-1], shift[axis], order=1)
        # Longer late steps finish a wide hill in time; the cap keeps them from leaping a narrow one.
        move = np.clip(shift * (0.6 + step / 8), -reach, reach)
        path.append(np.clip(path[-1] + move, 0, last))
    return np.asarray(low + np.transpose(path, (2, 0, 1)) * cell)
