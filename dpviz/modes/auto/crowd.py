"""Reading off a histogram where its people are, for when the survey was too poor to find them."""

import numpy as np

from dpviz.arrays import Floats
from dpviz.modes.auto.survey import Focus
from dpviz.modes.density import Density

_AS_GOOD_AS_FULL = 0.87  # reaches half a cell past the knot
_CLEAR_COUNT, _LEAST_CROWD = 4.0, 100.0  # in noise deviations: of one count, and of all that are clear together
_NEARLY_EVERYONE, _STRAY_SHARE = 0.85, 0.015
_MARGIN = 0.15  # in cells


def crowd_in(density: Density) -> Focus | None:
    """The part of the box that holds nearly everyone, if they are in counts that stand clear of the noise."""
    clear = np.where(density.counts > _CLEAR_COUNT * density.noise_sd, density.counts, 0)
    if clear.sum() <= max(_NEARLY_EVERYONE * density.counts.sum(), _LEAST_CROWD * density.noise_sd):
        return None
    ends = []
    for column, knots in enumerate(density.knots):
        totals = np.moveaxis(clear, column, 0).reshape(len(knots), -1).sum(axis=1)
        outermost = np.searchsorted(np.cumsum(totals) / totals.sum(), (_STRAY_SHARE, 1 - _STRAY_SHARE))
        reach = reach_past_knot(totals[outermost] / totals.max()) + _MARGIN
        ends.append(np.interp(outermost + reach * [-1, 1], np.arange(len(knots)), knots))
    return Focus(*np.transpose(ends))


def reach_past_knot(fullness: Floats) -> Floats:
    """How many cells past a knot evenly spread people go, when it has this share of what their middle gives a knot."""
    fullness = np.minimum(fullness, _AS_GOOD_AS_FULL)
    return np.where(fullness < 0.5, np.sqrt(2 * fullness) - 1, 1 - np.sqrt(2 - 2 * fullness))
