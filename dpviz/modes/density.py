"""A noisy histogram, and the smooth density that can be read off it for free."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from dpviz.arrays import Floats, Ints
from dpviz.privacy.box import Box


@dataclass(frozen=True, eq=False)
class Density:
    knots: tuple[Floats, ...]  # for each column, rising from its low bound to its high one; not evenly spaced
    counts: Floats  # the noisy number of people at each knot; may be negative
    noise_sd: float  # of each count
    bandwidth: Floats  # (d,): a smoothing that shows the modes and hides most of the noise

    @cached_property
    def spacings(self) -> list[Floats]:
        """For each column, the length that each knot stands for."""
        return [np.convolve(np.diff(axis), [0.5, 0.5]) for axis in self.knots]

    @property
    def volumes(self) -> Floats:
        return outer(self.spacings)

    @cached_property
    def points(self) -> Floats:
        """Every knot, as (d, cells), in the order of `counts.ravel()`."""
        return np.array(np.meshgrid(*self.knots, indexing="ij")).reshape(len(self.knots), -1)

    def smoothers(self, bandwidth: Floats, axes: Sequence[Floats] | None = None) -> list[Floats]:
        """For each column, the matrix from counts to density at `axes`, corrected for the kernel's loss at the edge."""
        matrices = [self.smoother(column, width) for column, width in enumerate(bandwidth)]
        if axes is None:
            return matrices
        return [_interpolated(*parts) for parts in zip(matrices, self.knots, axes, strict=True)]

    def smoother(self, column: int, width: float, read: Ints | slice = slice(None)) -> Floats:
        """One of the `smoothers`, at the knots that are `read`."""
        weights = gaussian_weights(self.knots[column][read], self.knots[column], width)
        weights /= (weights @ self.spacings[column])[:, None]
        return weights

    def smooth(self, bandwidth: Floats | None = None, axes: Sequence[Floats] | None = None) -> Floats:
        """People per unit of volume on the grid that `axes` span, by default the knots."""
        return along_axes(self.smoothers(self.bandwidth if bandwidth is None else bandwidth, axes), self.counts)

    def in_data_units(self, box: Box) -> "Density":
        knots = tuple(low + axis * width for axis, low, width in zip(self.knots, box.low, box.widths, strict=True))
        return replace(self, knots=knots, bandwidth=self.bandwidth * box.widths)


def gaussian_weights(at: Floats, knots: Floats, width: float) -> Floats:
    """The kernel between each of `at` and each of `knots`. It stops falling short of underflow, which is slow."""
    return np.asarray(np.exp(np.maximum(np.square(at[:, None] - knots) * (-0.5 / width**2), -100)))


def along_axes(matrices: Sequence[Floats], values: Floats) -> Floats:
    """Multiply each axis of `values` by its own matrix."""
    for matrix in matrices:
        values = (values.reshape(len(values), -1).T @ matrix.T).reshape(*values.shape[1:], len(matrix))
    return values


def outer(vectors: Sequence[Floats]) -> Floats:
    return reduce(np.multiply.outer, vectors)


def _interpolated(matrix: Floats, knots: Floats, at: Floats) -> Floats:
    place = np.interp(at, knots, np.arange(len(knots)))
    below = np.minimum(place.astype(np.intp), len(knots) - 2)
    return np.asarray(matrix[below] + (place - below)[:, None] * (matrix[below + 1] - matrix[below]))
