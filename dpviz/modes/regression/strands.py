"""A branch as the noisy histogram shows it: a height, a slope and a width in each of a run of slices."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from dpviz.arrays import Flags, Floats, Ints
from dpviz.modes.regression.slices import Slices
from dpviz.modes.regression.smoothing import QUICK, fit_smoother

WINDOW = 1.5  # a kernel of this many deviations is nearly the best against both kinds of noise

_NARROWEST_WINDOW = 0.7
_NO_NEIGHBOUR = 1e6  # a distance beyond any kernel's reach, which unlike infinity is safe to multiply by 0
_NEIGHBOUR_DISTANCE = 3.3  # in deviations of the smoothed branch; a nearer neighbour would pull it off its mode
_NEAREST_NEIGHBOUR = 4.5  # in bandwidths, however wide the branch seems
_WIDTH_SIGNAL = 14.0  # a width is pooled over enough slices to hold this many deviations of noise
_LEAST_SHARPNESS, _FASTEST_WIDENING, _LEAST_OWN_WIDTH = 0.15, 1.3, 0.3


@dataclass(frozen=True, eq=False)
class Strand:
    slices: Ints  # consecutive
    y: Floats
    slopes: Floats
    widths: Floats  # the deviation of y around the branch, the histogram's blur included
    people: Floats  # noisy, in each slice

    def part(self, kept: Flags | Ints) -> "Strand":
        return Strand(*(getattr(self, field.name)[kept] for field in fields(self)))

    def runs(self, kept: Flags) -> list["Strand"]:
        """The unbroken stretches of the `kept` slices."""
        indices = np.flatnonzero(kept)
        return [self.part(run) for run in np.split(indices, 1 + np.flatnonzero(np.diff(indices) > 1)) if len(run)]

    def own_widths(self, slices: Slices) -> Floats:
        """The widths without the histogram's blur."""
        unblurred = self.widths**2 - slices.blur(self.slices, self.y, self.slopes)
        return np.sqrt(np.maximum(unblurred, (_LEAST_OWN_WIDTH * self.widths) ** 2))


def joined(strands: Sequence[Strand]) -> Strand:
    """All the strands' slices, end to end."""
    nothing = Strand(np.zeros(0, dtype=np.int64), *np.zeros((4, 0)))
    return Strand(*(np.concatenate([getattr(s, f.name) for s in (nothing, *strands)]) for f in fields(Strand)))


def with_others(strands: Sequence[Strand]) -> list[tuple[Strand, Strand]]:
    """Each strand, with all the rest joined."""
    everyone, owners = joined(strands), np.repeat(np.arange(len(strands)), [len(strand.y) for strand in strands])
    return [(strand, everyone.part(owners != number)) for number, strand in enumerate(strands)]


def room_around(strand: Strand, others: Strand) -> Floats:
    """In each slice, the distance to the nearest of `others`."""
    distances = np.abs(strand.y[:, None] - others.y)
    return np.asarray(np.min(distances, axis=1, where=strand.slices[:, None] == others.slices, initial=_NO_NEIGHBOUR))


def fitting_bandwidths(widths: Floats, room: Floats, window: float = WINDOW) -> Floats:
    clear_of_neighbours = np.sqrt(np.maximum((room / _NEIGHBOUR_DISTANCE) ** 2 - widths**2, 0))
    narrowest = np.minimum(_NARROWEST_WINDOW * widths, room / _NEAREST_NEIGHBOUR)
    return np.minimum(np.maximum(clear_of_neighbours, narrowest), window * widths)


class Probe:
    """What a Gaussian kernel in y, held on a strand, reads in each of its slices."""

    def __init__(self, slices: Slices, strand: Strand, bandwidths: Floats) -> None:
        self.slices, self.strand = slices, strand
        self.bandwidths = np.maximum(bandwidths, slices.narrowest_kernel(strand.y))
        self.counts, noise_sd = slices.counts[strand.slices], slices.density.noise_sd
        u = (slices.density.knots[1] - strand.y[:, None]) / self.bandwidths[:, None]
        self.kernel = kernel = np.exp(-0.5 * np.minimum(u**2, 200))
        self.bending = (1 - u**2) * kernel
        self.density, self.curvature = np.vecdot(kernel, self.counts), np.vecdot(self.bending, self.counts)

        density_variance = noise_sd**2 * np.vecdot(kernel, kernel) + np.maximum(self.density, 1)
        reach = len(kernel) * density_variance.sum() * (_WIDTH_SIGNAL / max(self.density.sum(), 1)) ** 2 / 3.5
        self.pooling = nearby(len(kernel), max(reach, 1.0))
        pooled = np.maximum(self.pooling @ self.density, 1e-9)
        # For a Gaussian branch this is h² / (h² + width²), whatever its height.
        self.sharpness = np.clip(self.pooling @ self.curvature / pooled, _LEAST_SHARPNESS, 0.97)

        lengths, close = slices.lengths[strand.slices], nearby(len(kernel), 0.8)
        expected = np.maximum(close @ self.density / (close @ lengths) * lengths, 0.7 * self.density)
        self.expected_density = np.maximum(expected, np.sqrt(density_variance))
        # How far a person at each knot moves the mode, by one step of Newton's method.
        self.influence = u * kernel * (self.bandwidths / (self.sharpness * self.expected_density))[:, None]
        self.shifts = np.clip(np.vecdot(self.influence, self.counts), -1.5 * self.bandwidths, 1.5 * self.bandwidths)
        self.noise_variances = noise_sd**2 * np.vecdot(self.influence, self.influence)
        spread = (1 - self.sharpness) / (2 - self.sharpness) ** 1.5 / self.sharpness**2
        self.sampling_variances = self.bandwidths**2 * spread / self.expected_density

    def stepped(self) -> Strand:
        """The strand moved onto the crest that the probe found, and smoothed."""
        slices, strand = self.slices, self.strand
        x, heights = slices.mesh[strand.slices], strand.y + self.shifts
        smoother = fit_smoother(x, heights, self.noise_variances + self.sampling_variances, slices.cell[0], QUICK)
        y = np.clip(smoother.weights(x) @ heights, 0, 1)
        slopes = np.gradient(y, x) if len(x) > 1 else np.zeros(1)

        blur = slices.blur(strand.slices, y, slopes)
        weights = self.pooling * self.expected_density
        weights /= weights.sum(axis=1, keepdims=True)
        seen = (weights @ self.bandwidths) ** 2 * (1 / self.sharpness - 1)
        widths = np.minimum(
            np.sqrt(np.maximum(seen - weights @ blur, 0) + blur), _FASTEST_WIDENING * (weights @ strand.widths)
        )
        widths = np.maximum(widths, np.sqrt(blur))
        return Strand(strand.slices, y, slopes, widths, self.people(widths))

    def people(self, widths: Floats) -> Floats:
        """How many each slice holds, if the branch is a Gaussian of these widths."""
        return np.asarray(self.density * np.hypot(1, widths / self.bandwidths))


def nearby(n_slices: int, reach: float) -> Floats:
    """For each of a run of slices, Gaussian weights on all of them."""
    index = np.arange(n_slices)
    return np.asarray(np.exp(-0.5 * np.minimum(((index[:, None] - index) / reach) ** 2, 200)))
