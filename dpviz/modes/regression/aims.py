"""Choosing the kernel for each branch, and saying how far the histogram can be trusted about its mode."""

from dataclasses import dataclass

import numpy as np

from dpviz.arrays import Floats
from dpviz.modes.regression.slices import KNOT_BLUR, Slices
from dpviz.modes.regression.strands import WINDOW, Probe, Strand, fitting_bandwidths, room_around
from dpviz.modes.regression.tracing import Rules, probe_of

_WINDOWS = np.array([0.35, 0.5, 0.7, 1.0, WINDOW])
_SKEW_WINDOW, _CLEAR_SKEW = 0.7, 3.0  # the second in standard errors
_FREEDOM = 8.0  # about how many independent heights a branch's people are shared among
_GRID_ERROR = 0.05  # in cells: how far the knots alone can put a thin branch off


@dataclass(frozen=True, eq=False)
class Aim:
    """What the histogram says of one branch's mode in each of its slices."""

    strand: Strand
    bandwidths: Floats  # in y, for the ascent
    heights: Floats  # not yet smoothed
    noise: Floats  # their variance from privacy noise
    doubt: Floats  # and from the histogram's being no more than a picture of the rows
    sampling: Floats  # and from chance in the rows
    levels: Floats  # people for each unit of x
    bends: Floats  # how far a slice's mode is off the branch, because the branch curves within it


def aim_at(slices: Slices, strand: Strand, others: Strand, rules: Rules, order: int) -> Aim:
    room, probe = room_around(strand, others), probe_of(slices, strand, others, rules)
    skew = _clear_skew(probe, room) if rules.bandwidth is None else 0.0
    window = _best_window(skew, strand.people.sum(), order)
    if window < WINDOW:
        bandwidths = fitting_bandwidths(strand.widths, room, window)
        for _ in range(2):
            probe = Probe(slices, probe.stepped(), bandwidths)

    fitted = probe.stepped()
    x, gaps, cells = slices.mesh[strand.slices], slices.gaps[strand.slices], slices.cell_heights(fitted.y)
    fitting = np.maximum(fitting_bandwidths(strand.own_widths(slices), room, window), slices.least_width[1])
    bandwidths = fitting if rules.bandwidth is None else np.full(len(x), rules.bandwidth)
    bends = np.gradient(fitted.slopes, x) * (KNOT_BLUR * gaps) ** 2 / 2 if len(x) > 2 else np.zeros(len(x))
    levels = probe.expected_density / np.sqrt(probe.sharpness) / slices.lengths[strand.slices]

    unevenness = np.abs(np.gradient(np.log(levels))) if len(x) > 1 else np.ones(1)
    from_knots = _GRID_ERROR * cells * np.minimum(0.5 * cells / fitted.widths, 1) ** 2
    from_neighbour = room * np.exp(-0.5 * room**2 / (probe.bandwidths**2 + fitted.widths**2))
    from_lopsided_slice = 0.3 * fitted.slopes * gaps * np.minimum(unevenness, 1.5)
    from_skew = skew * fitted.widths * (0.3 if order > 2 else 0.15)
    other_kernel = probe.sampling_variances * (0.2 + np.log(probe.bandwidths / bandwidths) ** 2 + (order > 2))
    doubt = other_kernel + from_knots**2 + from_neighbour**2 + from_lopsided_slice**2 + from_skew**2
    heights = probe.strand.y + probe.shifts - bends
    return Aim(fitted, bandwidths, heights, probe.noise_variances, doubt, probe.sampling_variances, levels, bends)


def _best_window(skew: float, people: float, order: int) -> float:
    """The kernel that is best for a symmetric branch finds the mean of a skewed one, which needs a narrower kernel."""
    kept = _WINDOWS**2 / (1 + _WINDOWS**2)
    variances = _FREEDOM / max(people, 1) / (kept * (2 - kept)) ** 1.5
    return float(_WINDOWS[np.argmin(variances + (skew * kept ** (order / 2)) ** 2)])


def _clear_skew(wide: Probe, room: Floats) -> float:
    """From the branch's mean to its mode, in widths: the gap between what a narrow and a wide kernel find."""
    widths = wide.strand.widths
    narrow = Probe(wide.slices, wide.strand, fitting_bandwidths(widths, room, _SKEW_WINDOW))
    contrast = (narrow.influence - wide.influence) / widths[:, None]
    leverage = narrow.sharpness - wide.sharpness
    variances = np.vecdot(contrast**2, np.maximum(wide.counts, 0) + wide.slices.density.noise_sd**2) + 1e-12
    information = leverage**2 @ (1 / variances) + 1e-12
    skew = float((leverage / variances) @ np.vecdot(contrast, wide.counts) / information)
    return min(abs(skew), 1.0) if skew**2 * information > _CLEAR_SKEW**2 else 0.0
