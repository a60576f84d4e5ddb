"""Buying the noisy histogram on which the default recipe makes all its choices."""

from dataclasses import dataclass

import numpy as np

from dpviz.arrays import Floats
from dpviz.modes.auto.heaps import SMOOTHING, heap_periods
from dpviz.modes.auto.survey import Focus, lay_knots
from dpviz.modes.costs import HISTOGRAM
from dpviz.modes.density import Density
from dpviz.modes.lattice import lattice_for
from dpviz.privacy.budget import Pure
from dpviz.privacy.curator import Curator
from dpviz.privacy.partitions import Knots
from dpviz.privacy.queries import Histogram

# Cells along each side of the focus, by number of columns, at these values of n·ε. Finer cells part close bumps, but
# each brings its own noise and takes 12 µs to draw it.
_SIGNALS = (50, 250, 1500, 10_000, 60_000, 600_000)
_SIDE_CELLS = {1: (16, 36, 100, 200, 300, 500), 2: (8, 14, 35, 54, 66, 84), 3: (5, 8, 18, 25, 29, 32)}
_AS_GOOD_AS_EXACT = 4.0  # past this ε, chance in the rows limits the detail


@dataclass(frozen=True, eq=False)
class Picture:
    density: Density
    cell: Floats  # (d,): the gap between knots within the focus
    least_width: Floats  # (d,): a kernel narrower than this would take heaps on round numbers for modes


def buy_histogram(curator: Curator, focus: Focus, count: float, epsilon: float) -> Picture:
    side = round(
        np.interp(np.log(count * min(epsilon, _AS_GOOD_AS_EXACT)), np.log(_SIGNALS), _SIDE_CELLS[curator.n_columns])
    )
    knots = tuple(lay_knots(low, high, side) for low, high in zip(focus.low, focus.high, strict=True))
    cell = focus.lengths / side
    lattice = lattice_for(cell / 2.5, count)
    answer = curator.histogram(Histogram(HISTOGRAM, Pure(epsilon), Knots(knots, lattice)))
    density = Density(knots, answer.values, answer.noise_sd, cell)
    return Picture(density, cell, SMOOTHING * heap_periods(curator, density, focus))
