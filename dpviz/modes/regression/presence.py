"""Whether the histogram bears a strand out: as a whole, slice by slice, and at its very ends."""

import numpy as np

from dpviz.arrays import Flags
from dpviz.modes.auto.crowd import reach_past_knot
from dpviz.modes.auto.peaks import surprise
from dpviz.modes.regression.slices import Slices
from dpviz.modes.regression.strands import Probe, Strand, nearby

_BREAK_COST = 2.0  # the log odds against a branch beginning or ending at any one slice
_PLAIN_TO_SEE = 3.0  # in noise deviations


def evidence(probe: Probe, piece: Strand) -> float:
    """Minus the log of the chance that flat data would bend as sharply along this piece of the probed strand."""
    density, stretch = probe.slices.density, piece.slices - probe.strand.slices[0]
    bending, kernel, counts = probe.bending[stretch], probe.kernel[stretch], probe.counts[stretch]
    # Flat data must come to zero even where the box cuts the kernel short.
    contrast = bending - kernel * (bending @ density.spacings[1] / (kernel @ density.spacings[1]))[:, None]
    # Chance is judged on the people spread out evenly, as they would be without a branch.
    wide = np.sqrt(kernel)
    level = np.sum(wide * counts) / np.sum(wide * density.spacings[1])
    variance = np.sum(contrast**2 * (max(level, 0) * density.spacings[1] + density.noise_sd**2))
    return float(surprise(np.sum(contrast * counts), variance, np.abs(contrast).max() * density.noise_sd / np.sqrt(2)))


def present(probe: Probe, known: Flags) -> Flags:
    """The slices in which the histogram more likely shows the branch than nothing, with few breaks between them."""
    lengths, seen = probe.slices.lengths[probe.strand.slices], probe.curvature
    background = np.maximum(probe.density - np.maximum(seen, 0) / probe.sharpness, 0)
    close = nearby(len(seen), 1.5) * known
    noise = probe.slices.density.noise_sd**2 * np.vecdot(probe.bending, probe.bending)
    if_absent = noise + 0.5 * (close @ background) / close.sum(axis=1) + 1
    typical = np.sum(seen[known] * np.abs(seen[known])) / (np.abs(seen[known]) @ lengths[known] + 1e-300) * lengths
    level = close @ seen / (close @ lengths) * lengths
    level = np.maximum(level, np.minimum(0.6 * np.abs(typical), _PLAIN_TO_SEE * np.sqrt(if_absent)))
    level = np.where(seen > _PLAIN_TO_SEE * np.sqrt(if_absent), seen, level)  # however much fuller its neighbours are
    if_present = if_absent + 0.5 * level
    odds = 0.5 * (seen**2 / if_absent - (seen - level) ** 2 / if_present - np.log(if_present / if_absent))
    odds = np.where(seen > 0, odds, np.minimum(odds, -0.5 * level**2 / if_present))
    # A slice with its full share of people can look flat by chance; one such must not break a branch.
    peopled = probe.density > 0.6 * lengths * (close @ probe.density) / (close @ lengths)
    odds = np.where(peopled & known, np.maximum(odds, -0.9 * _BREAK_COST), odds)
    at_edge = np.isin(probe.strand.slices[[0, -1]], (0, len(probe.slices.mesh) - 1))
    return _likeliest_run(odds.tolist(), *np.where(at_edge, 0, _BREAK_COST))


def _likeliest_run(odds: list[float], entry_cost: float, exit_cost: float) -> Flags:
    """Viterbi's algorithm for two states. A lead is how far the best path that is on beats the best that is off."""
    leads = [odds[0] - entry_cost]
    for gain in odds[1:]:
        leads.append(min(max(leads[-1], -_BREAK_COST), _BREAK_COST) + gain)
    states = [leads[-1] > exit_cost]
    for lead in leads[-2::-1]:
        states.append(lead > (-_BREAK_COST if states[-1] else _BREAK_COST))
    return np.array(states[::-1])


def extent(slices: Slices, strand: Strand) -> tuple[float, float]:
    """Where the branch begins and ends, judged by how full its outermost slices are."""
    knots = slices.density.knots[0]
    levels = np.maximum(strand.people, 1e-9) / slices.lengths[strand.slices]
    fullness = np.array([inward[0] / inward[1:4].mean() if len(inward) > 1 else 1 for inward in (levels, levels[::-1])])
    outermost = strand.slices[[0, -1]]
    reach = reach_past_knot(fullness)
    begin, end = np.interp(outermost + reach * [-1, 1], np.arange(len(knots)), knots)
    return float(begin), float(end)
