"""A cheap look at where in the box the people are, so that the histogram's knots can be put there."""

from dataclasses import dataclass

import numpy as np

from dpviz.arrays import Floats
from dpviz.modes.costs import SURVEY
from dpviz.privacy.budget import Pure
from dpviz.privacy.curator import Curator
from dpviz.privacy.partitions import Grid
from dpviz.privacy.queries import Histogram
from dpviz.privacy.rows import lattice_under

_BINS = 16
_MOST_ROUNDS = 5
_ZOOM_UNDER = 0.4  # look again when the people fill less than this share of the last range

# One look costs this much of the signal n·ε, within these shares of the budget.
_SIGNAL_WANTED, _SIGNAL_NEEDED = 120.0, 35.0
_SHARE = (0.005, 0.035)
_MOST_SHARE = 0.25  # for all looks together

_EMPTY_SHARE = 0.001  # a bin with less than this share of the people is as good as empty
_MOST_TRIMMED = 0.03  # of the people, so that a faint look does not cut off a whole bump
_SLOWEST_GROWTH = 1.25
_WIDEST_GAP = 0.08


@dataclass(frozen=True, eq=False)
class Focus:
    """For each column, the part of the unit interval that holds nearly everyone."""

    low: Floats
    high: Floats

    @property
    def lengths(self) -> Floats:
        return self.high - self.low


def survey(curator: Curator, count: float) -> Focus:
    """Zoom in on each column while its people fill little of the range. A small budget buys no look at all."""
    budget = curator.budget
    low, high = np.zeros(curator.n_columns), np.ones(curator.n_columns)
    epsilon = float(np.clip(_SIGNAL_WANTED / count, *np.multiply(_SHARE, budget.epsilon_left)))
    reserve = (1 - _MOST_SHARE) * budget.epsilon_left
    loose = list(range(curator.n_columns)) if count * epsilon >= _SIGNAL_NEEDED else []
    for _ in range(_MOST_ROUNDS):
        for column in loose.copy():
            if budget.epsilon_left - epsilon < reserve:
                return Focus(low, high)
            length = high[column] - low[column]
            edges = np.linspace(low[column], high[column], _BINS + 1)
            partition = Grid((edges,), (column,), lattice_under(np.array([length / _BINS / 16])))
            answer = curator.histogram(Histogram(SURVEY, Pure(epsilon), partition))
            first, last = _occupied(answer.values, answer.noise_sd)
            margin = 0.5 * length / _BINS
            low[column], high[column] = max(edges[first] - margin, 0), min(edges[last] + margin, 1)
            if high[column] - low[column] > _ZOOM_UNDER * length:
                loose.remove(column)
    return Focus(low, high)


def _occupied(counts: Floats, noise_sd: float) -> tuple[int, int]:
    """The edges of the run of bins that most exceeds what empty bins would show, or of all if none clearly does."""
    running = np.append(0, np.cumsum(counts - 0.6 * noise_sd - _EMPTY_SHARE * max(counts.sum(), 0)))
    excess = np.triu(running - running[:, None])
    if excess.max() <= 6 * noise_sd:
        return 0, len(counts)
    # A lucky empty bin would stretch the best run, so take the shortest that is within noise of it.
    firsts, lasts = np.nonzero(excess >= excess.max() - min(2 * noise_sd, _MOST_TRIMMED * excess.max()))
    shortest = np.lexsort((-excess[firsts, lasts], lasts - firsts))[0]
    return int(firsts[shortest]), int(lasts[shortest])


def lay_knots(low: float, high: float, n_cells: int) -> Floats:
    """Even knots from `low` to `high`, then ever wider gaps out to 0 and 1, so that nobody is left out."""
    step = (high - low) / n_cells
    most = max(n_cells // 4, 2)
    below, above = low - _widening(low, step, most)[::-1], high + _widening(1 - high, step, most)
    knots = np.concatenate([below, np.linspace(low, high, n_cells + 1), above])
    knots[0], knots[-1] = 0.0, 1.0
    # A small far group is placed only as well as the gap that it falls in, so the widest gaps are divided.
    parts = np.ceil(np.diff(knots) / max(_WIDEST_GAP, 4 / n_cells)).astype(int)
    return np.asarray(np.interp(np.arange(parts.sum() + 1), np.append(0, np.cumsum(parts)), knots))


def _widening(distance: float, step: float, most: int) -> Floats:
    """At most `most` offsets that end at `distance`, with gaps that start near `step` and grow."""
    if distance < step / 2:
        return np.zeros(0)
    growth = _SLOWEST_GROWTH
    while (offsets := step * np.cumsum(growth ** np.arange(1, most + 1)))[-1] < distance:
        growth *= 1.05
    last = int(np.argmin(np.abs(np.log(offsets / distance))))
    return np.asarray(offsets[: last + 1] * distance / offsets[last])
