"""Values heaped on round numbers look like a comb of modes. This finds the comb's period, so it can be smoothed."""

import numpy as np

from dpviz.arrays import Floats
from dpviz.modes.auto.survey import Focus
from dpviz.modes.costs import SURVEY
from dpviz.modes.density import Density
from dpviz.privacy.budget import Pure
from dpviz.privacy.curator import Curator
from dpviz.privacy.partitions import Ties
from dpviz.privacy.queries import Histogram

SMOOTHING = 0.55  # of the period, which leaves a ripple of half a percent

_FEWEST_TEETH = 4.5  # across the focus
_LEAST_LIKENESS = 0.5  # between the teeth and their neighbours
_BUCKETS = 16
_SIGNAL_WANTED, _MOST_SHARE = 12.0, 0.25  # the n·ε that shows the ties, in units of 1 / √(their share of pairs)


def heap_periods(curator: Curator, density: Density, focus: Focus) -> Floats:
    """For each column, the spacing of the round numbers that it is heaped on, or 0.

    Evenly spaced bumps make a comb too, so a comb counts only if a further query shows exact ties to match.
    """
    periods = np.zeros(curator.n_columns)
    for column, knots in enumerate(density.knots):
        even = (focus.low[column] - 1e-12 <= knots) & (knots <= focus.high[column] + 1e-12)
        by_knot = np.moveaxis(density.counts, column, 0).reshape(len(knots), -1)
        counts = by_knot.sum(axis=1)[even]
        comb = _comb(counts, density.noise_sd**2 * by_knot.shape[1])
        if comb is not None and _ties_confirm(curator, column, comb[1], counts.sum()):
            periods[column] = comb[0] * np.median(np.diff(knots[even]))
    return periods


def _comb(counts: Floats, noise_variance: float) -> tuple[float, float] | None:
    """The longest period, in knots, of sharp teeth in `counts`, and the share of pairs of people it would tie."""
    total = counts.sum()
    if total <= 0 or len(counts) < 2 * _FEWEST_TEETH:
        return None
    size = 16 * len(counts)
    frequencies, power = np.fft.rfftfreq(size), np.abs(np.fft.rfft(counts, size)) ** 2
    chance_power = total + noise_variance * len(counts)
    is_line = (power[1:-1] > power[:-2]) & (power[1:-1] > power[2:]) & (power[1:-1] > 10 * chance_power)
    for line in 1 + np.flatnonzero(is_line & (frequencies[1:-1] * len(counts) >= _FEWEST_TEETH)):
        period = 1 / frequencies[line]
        smoothing = np.exp(-2 * (np.pi * SMOOTHING * period * frequencies) ** 2)
        teeth = (power - chance_power) * (1 - smoothing) ** 2
        if teeth @ np.cos(2 * np.pi * period * frequencies) > _LEAST_LIKENESS * teeth.sum() > 0:
            # Sharing rows between knots blunts the teeth by sinc², which is undone here.
            heaped_share_squared = min(power[line] / total**2 / np.sinc(1 / period) ** 4, 1.0)
            return period, heaped_share_squared * period * np.mean(power * smoothing**2) / total**2
    return None


def _ties_confirm(curator: Curator, column: int, tied_pairs: float, total: float) -> bool:
    wanted = _SIGNAL_WANTED / (total * np.sqrt(tied_pairs))
    cost = Pure(min(max(wanted, 0.01 * curator.budget.epsilon_left), _MOST_SHARE * curator.budget.epsilon_left))
    answer = curator.histogram(Histogram(SURVEY, cost, Ties(column, _BUCKETS)))
    unevenness = _BUCKETS * (np.var(answer.values, ddof=1) - answer.noise_sd**2) - total
    return bool(unevenness > 0.3 * tied_pairs * total**2)
