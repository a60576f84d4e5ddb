"""A noisy histogram, and the smooth density that can be read off it for free."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from dpviz.arrays import Floats
from dpviz.privacy.box import Box


@dataclass(frozen=True, eq=False)
class Density:
    knots: tuple[Floats, ...]  # for each column, rising from its low bound to its high one; not evenly spaced
    counts: Floats  # the noisy number of people at each knot; may be negative
    noise_sd: float  # of each count
    bandwidth: Floats  # (d,): a smoothing that shows the modes and hides most of the noise

    @property
    def spacings(self) -> list[Floats]:
        """For each column, the length that each knot stands for."""
        return [np.convolve(np.diff(axis), [0.5, 0.5]) for axis in self.knots]

    @property
    def volumes(self) -> Floats:
        return outer(self.spacings)

    @property
    def points(self) -> Floats:
        """Every knot, as (d, cells), in the order of `counts.ravel()`."""
        return np.array(np.meshgrid(*self.knots, indexing="ij")).reshape(len(self.knots), -1)

    def smoothers(self, bandwidth: Floats, axes: Sequence[Floats] | None = None) -> list[Floats]:
        """For each column, the matrix from counts to density at `axes`, corrected for the kernel's loss at the edge."""
        matrices = []
        for knots, spacing, width in zip(self.knots, self.spacings, bandwidth, strict=True):
            weights = np.exp(-0.5 * np.minimum(((knots[:, None] - knots) / width) ** 2, 200))
            matrices.append(weights / (weights @ spacing)[:, None])
        if axes is None:
            return matrices
        return [_interpolated(*parts) for parts in zip(matrices, self.knots, axes, strict=True)]

    def smooth(self, bandwidth: Floats | None = None, axes: Sequence[Floats] | None = None) -> Floats:
        """People per unit of volume on the grid that `axes` span, by default the knots."""
        return along_axes(self.smoothers(self.bandwidth if bandwidth is None else bandwidth, axes), self.counts)

    def in_data_units(self, box: Box) -> "Density":
        knots = tuple(low + axis * width for axis, low, width in zip(self.knots, box.low, box.widths, strict=True))
        return replace(self, knots=knots, bandwidth=self.bandwidth * box.widths)


def along_axes(matrices: Sequence[Floats], values: Floats) -> Floats:
    """Multiply each axis of `values` by its own matrix."""
    for matrix in matrices:
        values = (values.reshape(len(values), -1).T @ matrix.T).reshape(*values.shape[1:], len(matrix))
    return values


def outer(vectors: Sequence[Floats]) -> Floats:
    return reduce(np.multiply.outer, vectors)


def _interpolated(matrix: Floats, knots: Floats, at: Floats) -> Floats:
    place = np.interp(at, knots, np.arange(len(knots)))
    return np.asarray(np.maximum(1 - np.abs(place[:, None] - np.arange(len(knots))), 0) @ matrix)
