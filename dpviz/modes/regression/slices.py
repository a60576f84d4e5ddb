"""The noisy histogram, read as one slice of y for each mesh point."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dpviz.arrays import Floats, Ints
from dpviz.modes.auto.crowd import crowd_in
from dpviz.modes.auto.heaps import SMOOTHING, heap_periods
from dpviz.modes.auto.survey import Focus, lay_knots
from dpviz.modes.costs import HISTOGRAM
from dpviz.modes.density import Density
from dpviz.privacy.budget import Pure
from dpviz.privacy.curator import Curator
from dpviz.privacy.partitions import Knots
from dpviz.privacy.queries import Histogram
from dpviz.privacy.rows import lattice_under

KNOT_BLUR = 6**-0.5  # in cells: the deviation that sharing a row between two knots adds to its position

# Cells across the focus at these values of n·ε. Branches are long and thin, so y gets more of them than x.
_SIGNALS = (60, 400, 1500, 6000, 100_000)
_CELLS = ((4, 11, 19, 28, 44), (11, 22, 32, 44, 64))
_MOST_SLICES = 56
_NARROWEST_KERNEL = 0.75  # in cells; a narrower one would be drawn to the knots

_SURVEY_SIGNALS, _SURVEY_MARGINS = (1000, 10_000), (0.4, 0.05)
_CROWDED = 0.22  # of the focus: in so few cells, branches do not show


@dataclass(frozen=True, eq=False)
class Slices:
    density: Density
    cell: Floats  # (2,): the gap between knots within the focus
    least_width: Floats  # (2,): a narrower kernel would see the gaps between round numbers

    @cached_property
    def mesh(self) -> Floats:
        """The centre of the range of x that each knot draws its people from."""
        return np.convolve(np.pad(self.density.knots[0], 1, mode="edge"), np.full(3, 1 / 3), "valid")

    @cached_property
    def lengths(self) -> Floats:
        """The length of x that each slice stands for."""
        return self.density.spacings[0]

    @cached_property
    def gaps(self) -> Floats:
        """The distance from each slice to its neighbours."""
        return np.asarray(np.gradient(self.density.knots[0]))

    @cached_property
    def counts(self) -> Floats:
        """The noisy counts, spread along x where that is needed to join up its round numbers."""
        if not self.least_width[0]:
            return self.density.counts
        along, _ = self.density.smoothers(np.full(2, self.least_width[0]))
        return np.asarray(self.lengths[:, None] * along @ self.density.counts)

    def cell_heights(self, y: Floats) -> Floats:
        knots = self.density.knots[1]
        return np.asarray(np.interp(y, (knots[1:] + knots[:-1]) / 2, knots[1:] - knots[:-1]))

    def narrowest_kernel(self, y: Floats) -> Floats:
        return np.asarray(np.maximum(_NARROWEST_KERNEL * self.cell_heights(y), self.least_width[1]))

    def blur(self, indices: Ints, y: Floats, slopes: Floats) -> Floats:
        """The variance that the knots add to a branch's spread in y."""
        return KNOT_BLUR**2 * (self.cell_heights(y) ** 2 + (slopes * self.gaps[indices]) ** 2)


def buy_slices(curator: Curator, focus: Focus, count: float, share: float, bandwidth: Floats | None) -> Slices:
    """Spend `share` of the budget on a histogram, and that share again if it shows that the focus was far too wide."""
    focus = _widened(focus, count * curator.budget.epsilon_left)
    density, cell = _buy(curator, focus, count, share, bandwidth)
    closer = crowd_in(density)
    if closer is not None and np.any(closer.lengths < _CROWDED * focus.lengths):
        focus = closer
        density, cell = _buy(curator, focus, count, share, bandwidth)
    return Slices(density, cell, SMOOTHING * heap_periods(curator, density, focus))


def _widened(focus: Focus, signal: float) -> Focus:
    """A cheap survey overlooks a faint branch beside a heavy one, so the focus in y leaves room for it."""
    margins = focus.lengths * [0.05, np.interp(np.log(signal), np.log(_SURVEY_SIGNALS), _SURVEY_MARGINS)]
    return Focus(np.maximum(focus.low - margins, 0), np.minimum(focus.high + margins, 1))


def _buy(
    curator: Curator, focus: Focus, count: float, share: float, bandwidth: Floats | None
) -> tuple[Density, Floats]:
    epsilon = share * curator.budget.epsilon_left
    signal = np.log(count / max(curator.loudness / epsilon, 0.5))  # past ε = 2, chance in the rows limits the detail
    sides = np.array([np.interp(signal, np.log(_SIGNALS), cells) for cells in _CELLS])
    if bandwidth is not None:
        sides[0] = np.clip(KNOT_BLUR * focus.lengths[0] / bandwidth[0], sides[0], _MOST_SLICES)
    sides = np.rint(sides)
    knots = tuple(map(lay_knots, focus.low, focus.high, sides.astype(int)))
    cell = focus.lengths / sides
    answer = curator.histogram(Histogram(HISTOGRAM, Pure(epsilon), Knots(knots, lattice_under(cell / 3))))
    return Density(knots, answer.values, answer.noise_sd, 0.8 * cell if bandwidth is None else bandwidth), cell
