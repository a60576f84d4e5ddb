"""Values heaped on round numbers look like a comb of modes. This finds the comb's period, so it can be smoothed."""

import numpy as np
from scipy.ndimage import maximum_filter1d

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
_LEAST_LIKENESS = 0.35  # between the teeth and their neighbours
_FAINTEST = 0.02  # a ripple under twice this share of the height cannot pass for a mode
_BUCKETS = 48
_SIGNAL_WANTED, _MOST_SHARE = 18.0, 0.25  # the n·ε that shows the ties, in units of 1 / √(their share of pairs)


def heap_periods(curator: Curator, density: Density, focus: Focus) -> Floats:
    """For each column, the spacing of the round numbers that it is heaped on, or 0.

    Evenly spaced bumps make a comb too, so a comb counts only if a further query shows exact ties to match.
    """
    periods = np.zeros(curator.n_columns)
    for column, knots in enumerate(density.knots):
        even = (focus.low[column] - 1e-12 <= knots) & (knots <= focus.high[column] + 1e-12)
        lines = np.moveaxis(density.counts, column, -1).reshape(-1, len(knots))[:, even]
        comb = _comb(lines, density.noise_sd)
        if comb is not None and _ties_confirm(curator, column, comb[1], lines.sum()):
            periods[column] = comb[0] * np.median(np.diff(knots[even]))
    return periods


def _comb(lines: Floats, noise_sd: float) -> tuple[float, float] | None:
    """The period, in knots, of sharp teeth along the `lines` of counts, and the share of pairs of people it ties."""
    everyone, length = lines.sum(), lines.shape[1]
    lines = lines[lines.sum(axis=1) > 2 * noise_sd * np.sqrt(length)]
    if everyone <= 0 or not len(lines) or length < 2 * _FEWEST_TEETH:
        return None
    lines = _without_towers(lines)
    chance_power = lines.sum() + noise_sd**2 * lines.size
    frequencies = np.fft.rfftfreq(16 * length)
    power = np.abs(np.fft.rfft(lines.sum(axis=0), 16 * length)) ** 2
    least_power = max(10 * chance_power, _FAINTEST**2 * power[0])
    is_clear = (power[1:-1] > power[:-2]) & (power[1:-1] > power[2:]) & (power[1:-1] > least_power)
    clear = 1 + np.flatnonzero(is_clear & (frequencies[1:-1] * length >= _FEWEST_TEETH))
    # Sharing rows between knots blunts the teeth by sinc², which is undone here.
    sharpness = power / power[0].clip(1e-300) / np.sinc(frequencies) ** 4
    # Round numbers have no width, so their second harmonic is as strong as the first; bumps' is not.
    overtone = np.interp(2 * frequencies[clear], frequencies, sharpness, right=np.inf)
    clear = clear[(overtone > 0.4 * sharpness[clear]) | (sharpness[clear] < 0.04)]
    if not len(clear):
        return None

    # Teeth repeat within each line, whereas bumps that merely line up in the column's total lie in different ones.
    periods = 1 / frequencies[clear, None]
    smoothing = np.exp(-2 * (np.pi * SMOOTHING * periods * frequencies) ** 2)
    line_power = np.sum(np.abs(np.fft.rfft(lines, 16 * length)) ** 2, axis=0)
    teeth = (line_power - chance_power) * (1 - smoothing) ** 2
    likeness = np.sum(teeth * np.cos(2 * np.pi * periods * frequencies), axis=1) / np.abs(teeth.sum(axis=1))
    if likeness.max() < _LEAST_LIKENESS:
        return None
    best = int(np.argmax(likeness >= max(_LEAST_LIKENESS, 0.75 * likeness.max())))  # the longest of the good ones
    period, heaped_pairs = float(periods[best, 0]), min(sharpness[clear[best]], 1.0)
    return period, heaped_pairs * period * np.mean(power * smoothing[best] ** 2) / power[0]


def _without_towers(lines: Floats) -> Floats:
    """Shrink the few teeth that dwarf the rest, such as 40 in hours worked, which would hide the comb."""
    totals = lines.sum(axis=0)
    nearby = maximum_filter1d(totals, 3)
    ceiling = max(2 * np.sort(totals[totals == nearby])[-int(_FEWEST_TEETH) :][0], 0.05 * totals.max())
    return np.asarray(lines * ceiling / np.maximum(nearby, ceiling))


def _ties_confirm(curator: Curator, column: int, tied_pairs: float, total: float) -> bool:
    wanted = _SIGNAL_WANTED / (total * np.sqrt(tied_pairs))
    cost = Pure(min(max(wanted, 0.01 * curator.budget.epsilon_left), _MOST_SHARE * curator.budget.epsilon_left))
    answer = curator.histogram(Histogram(SURVEY, cost, Ties(column, _BUCKETS)))
    unevenness = _BUCKETS * (np.var(answer.values, ddof=1) - answer.noise_sd**2) - total
    return bool(unevenness > 0.4 * tied_pairs * total**2)
