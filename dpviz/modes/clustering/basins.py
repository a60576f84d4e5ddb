"""The basin of each mode on a noisy histogram: where hill climbing leads, with the noise's own ripples passed over."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_propagation, distance_transform_edt
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from dpviz.arrays import Flags, Floats, Ints
from dpviz.modes.auto.terrain import climb_grid
from dpviz.modes.density import Density, along_axes, outer

_SIDE_POINTS = {1: 1000, 2: 130, 3: 30}  # about how finely the borders are drawn
_WIDENINGS = (1.0, 1.7, 3.0)
_SOLID, _BEDROCK = 3.0, 5.0  # in noise deviations: ground counts from the first, if it touches some above the second
_FAINTEST = 1e-4  # of the highest ground; without noise, this is where the data is taken to end


@dataclass(frozen=True, eq=False)
class Terrain:
    """The density on a grid finer than its knots, each point smoothed as little as the noise allows."""

    axes: tuple[Floats, ...]
    heights: Floats
    sharp_heights: Floats  # 0 where it takes more than the least smoothing to see the ground
    solid: Flags  # where noise alone could not have raised the ground
    scale: Floats  # (d,)

    @classmethod
    def of(cls, density: Density) -> "Terrain":
        axes = tuple(_subdivided(knots, _SIDE_POINTS[len(density.knots)]) for knots in density.knots)
        heights = np.zeros([len(axis) for axis in axes])
        bedrock = np.zeros(heights.shape, dtype=bool)
        levels = []
        for widening in _WIDENINGS:
            smoothers = density.smoothers(widening * density.bandwidth, axes)
            smooth = along_axes(smoothers, density.counts)
            noise = density.noise_sd * np.sqrt(outer([np.sum(matrix**2, axis=1) for matrix in smoothers]))
            stands = smooth > np.maximum(_SOLID * noise, _FAINTEST * smooth.max(initial=0))
            heights = np.where((heights == 0) & stands, smooth, heights)
            levels.append(heights)
            bedrock |= stands & (smooth > _BEDROCK * noise)
        solid = binary_propagation(bedrock, mask=heights > 0) if bedrock.any() else heights > 0
        return cls(axes, heights * solid, levels[0] * solid, solid, density.bandwidth)

    def cells(self, points: Floats) -> Ints:
        """The flat index of the grid point nearest to each of the (n, d) `points`."""
        return nearest_cells(self.axes, points)


def nearest_cells(axes: tuple[Floats, ...], points: Floats) -> Ints:
    indices = [np.searchsorted((axis[1:] + axis[:-1]) / 2, x) for axis, x in zip(axes, points.T, strict=True)]
    return np.asarray(np.ravel_multi_index(indices, [len(axis) for axis in axes]))


def find_hills(terrain: Terrain, modes: Floats) -> tuple[Ints, Ints]:
    """The hill of each grid point, flat, and of each mode. Modes that climb to one summit share a hill."""
    summits, peaks = climb_grid(terrain.heights)
    at_modes = terrain.cells(modes)
    solid = terrain.solid.ravel()
    tops, mode_hills = np.unique(np.where(solid[at_modes], summits[peaks[at_modes]], at_modes), return_inverse=True)
    # A summit with no mode is a ripple or a shoulder, and goes to the hill that it can reach over the highest ground.
    sources = dijkstra(_paths(terrain), directed=False, indices=tops, min_only=True, return_predecessors=True)[2]
    hills = np.searchsorted(tops, sources[summits])[peaks]
    hills[tops] = np.arange(len(tops))

    # Where there is only noise to climb, a point follows the nearest solid ground.
    empty = ~solid
    empty[tops] = False
    steps = [np.median(np.diff(axis)) / width for axis, width in zip(terrain.axes, terrain.scale, strict=True)]
    nearest = distance_transform_edt(empty.reshape(terrain.heights.shape), steps, False, return_indices=True)
    return hills.reshape(terrain.heights.shape)[tuple(nearest)].ravel(), mode_hills


def _subdivided(knots: Floats, about: int) -> Floats:
    parts = max(round(about / len(knots)), 1)
    return np.interp(np.arange((len(knots) - 1) * parts + 1) / parts, np.arange(len(knots)), knots)


def _paths(terrain: Terrain) -> coo_array:
    """Steps between neighbouring grid points, which cost far more on low ground than on high."""
    heights = terrain.heights
    lowest = heights.min(where=terrain.solid, initial=heights.max() + 1e-300)
    slowness = (lowest / np.maximum(heights, lowest / 2)).ravel() ** 2
    cells = np.arange(heights.size).reshape(heights.shape)
    here = np.concatenate([np.delete(cells, -1, axis).ravel() for axis in range(cells.ndim)])
    there = np.concatenate([np.delete(cells, 0, axis).ravel() for axis in range(cells.ndim)])
    return coo_array((slowness[here] + slowness[there], (here, there)), shape=(heights.size, heights.size))
