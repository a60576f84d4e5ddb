"""Densities as layers: contours over two columns, a curve over one, and a histogram's own cells."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from contourpy import contour_generator

from dpviz.arrays import Floats
from dpviz.charts.scene import Axis, Layer, View
from dpviz.modes.density import Density

_CONTOUR_CELLS, _CURVE_POINTS, _IMAGE_CELLS = 72, 385, 128
_MOST_BARS = 60
_LEVELS = (0.04, 0.12, 0.25, 0.45, 0.7)  # of the peak; closer at the bottom, where small groups lie


@dataclass(frozen=True, eq=False)
class Relief:
    """A density in the one or two columns on show, smoothed on an even grid."""

    density: Density
    axes: list[Floats]
    heights: Floats

    @classmethod
    def of(cls, density: Density) -> "Relief":
        size = _CURVE_POINTS if len(density.knots) == 1 else _CONTOUR_CELLS
        axes = [np.linspace(knots[0], knots[-1], size) for knots in density.knots]
        return cls(density, axes, density.smooth(axes=axes).clip(0))

    @property
    def peak(self) -> float:
        return float(self.heights.max()) or 1.0

    def place(self, points: Floats) -> Floats:
        """Points in the columns on show, as (..., 2): a single column's are lifted onto the curve."""
        if len(self.axes) == 2:
            return points
        return np.concatenate([points, np.interp(points, self.axes[0], self.heights)], axis=-1)

    def layers(self, view: View, color: str, **timing: int) -> list[Layer]:
        if len(self.axes) == 1:
            curve = np.column_stack([self.axes[0], self.heights])
            area = np.vstack([[view.x.low, 0], curve, [view.x.high, 0]])
            return [view.paths([area], color, fill=0.1, **timing), view.paths([curve], color, stroke=0.7, **timing)]
        return [view.paths(rings, color, fill=0.045, stroke=0.4, width=0.8, **timing) for rings in self._contours]

    @cached_property
    def _contours(self) -> list[Any]:
        # Outlines of what noise alone could raise would bury the real ones.
        density = self.density
        noise = density.noise_sd
        for column, (knots, axis) in enumerate(zip(density.knots, self.axes, strict=True)):
            smoother = density.smoother(column, density.bandwidth[column], np.searchsorted(knots[:-1], axis[::8]))
            noise *= float(np.median(np.linalg.norm(smoother, axis=1)))
        levels = [share * self.peak for share in _LEVELS if share * self.peak > 3 * noise]
        return outlines(self.axes, self.heights, levels)

    def histogram(self, view: View, color: str, **timing: float) -> Layer:
        """The unsmoothed counts, noise and all."""
        density = self.density
        heights = (density.counts / density.volumes).clip(0)
        edges = [np.concatenate([k[:1], (k[1:] + k[:-1]) / 2, k[-1:]]) for k in density.knots]
        if len(edges) == 1:
            # A fine histogram is pooled into bars wide enough to see.
            bars = edges[0] if len(heights) <= _MOST_BARS else np.linspace(view.x.low, view.x.high, _MOST_BARS + 1)
            pooled = np.diff(np.interp(bars, edges[0], np.cumsum(np.r_[0, density.counts]))) / np.diff(bars)
            steps = np.column_stack([np.repeat(bars, 2), np.pad(np.repeat(pooled.clip(0), 2), 1)])
            return view.paths([steps], color, fill=0.3, **timing)
        centres = (np.arange(_IMAGE_CELLS) + 0.5) / _IMAGE_CELLS
        nearest = [np.searchsorted(axis[1:-1], axis[0] + centres * (axis[-1] - axis[0])) for axis in edges]
        return view.cells((heights[np.ix_(*nearest)] / (1.3 * self.peak)) ** 0.6, color, opacity=0.5, **timing)


def summed_onto(grid: Floats, columns: list[int]) -> Floats:
    """Sum a grid of up to three axes over all but `columns`, which come out in their order."""
    return np.asarray(np.einsum(f"{'xyz'[: grid.ndim]}->{''.join('xyz'[column] for column in columns)}", grid))


def marginal(density: Density, columns: list[int]) -> Density:
    """The density in some of its columns, in their order."""
    counts = summed_onto(density.counts, columns)
    noise_sd = density.noise_sd * np.sqrt(density.counts.size / counts.size)
    knots = tuple(density.knots[column] for column in columns)
    return replace(density, knots=knots, counts=counts, noise_sd=noise_sd, bandwidth=density.bandwidth[columns])


def density_axis(peak: float) -> Axis:
    """The upright axis for a single column. The rows are strewn in the strip below zero."""
    return Axis("density", -0.14 * peak, 1.2 * peak, "bare")


def outlines(axes: list[Floats], heights: Floats, levels: list[float]) -> list[Any]:
    """For each level, the closed outlines of the ground above it."""
    contours = contour_generator(axes[0], axes[1], heights.T, fill_type="ChunkCombinedOffset")
    filled: list[Any] = [contours.filled(level, np.inf) for level in levels]
    return [[] if points is None else np.split(points, starts[1:-1]) for (points,), (starts,) in filled]
