"""The ascent of the default recipe: kernels that lean along each branch, and steps shared among its points."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from dpviz.arrays import Floats, Ints
from dpviz.kernels import gradient_gain, gradient_polynomial
from dpviz.modes.ascent import Reading
from dpviz.modes.regression.slices import KNOT_BLUR, Slices
from dpviz.modes.regression.smoothing import THOROUGH, Smoother, fit_smoother
from dpviz.modes.regression.strands import WINDOW, Probe, Strand, fitting_bandwidths, room_around
from dpviz.modes.regression.tracing import Rules, probe_of
from dpviz.privacy.budget import Pure

_WINDOWS = np.array([0.35, 0.5, 0.7, 1.0, WINDOW])
_SKEW_WINDOW, _CLEAR_SKEW = 0.7, 3.0  # the second in standard errors
_FREEDOM = 4.0  # about how many independent heights a branch's people are shared among
_GRID_ERROR = 0.05  # in cells: how far the knots alone can put a thin branch off
_SLOPE_ERROR = 0.2
_LONGEST_STEP = 1.0  # in bandwidths
_NODES = np.linspace(-4.5, 4.5, 37)


@dataclass(frozen=True, eq=False)
class Aim:
    """What the histogram says of one branch's mode in each of its slices."""

    strand: Strand
    bandwidths: Floats  # in y, for the ascent
    heights: Floats  # not yet smoothed
    noise: Floats  # their variance from privacy noise
    doubt: Floats  # and from the histogram's being no more than a picture of the rows
    levels: Floats  # people for each unit of x
    bends: Floats  # how far a slice's mode is off the branch, because the branch curves within it


def aim(slices: Slices, strand: Strand, everyone: Strand, rules: Rules, order: int) -> Aim:
    room, probe = room_around(strand, everyone), probe_of(slices, strand, everyone, rules)
    skew = _clear_skew(probe, room) if rules.bandwidth is None else 0.0
    # The kernel that is best for a symmetric branch finds the mean of a skewed one, so that takes a narrower kernel.
    kept = _WINDOWS**2 / (1 + _WINDOWS**2)
    variances = _FREEDOM / max(strand.people.sum(), 1) / (kept * (2 - kept)) ** 1.5
    window = _WINDOWS[np.argmin(2 * variances + (skew * kept ** (order / 2)) ** 2)]
    if window < WINDOW:
        bandwidths = fitting_bandwidths(strand.widths, room, window)
        for _ in range(2):
            probe = Probe(slices, probe.stepped(), bandwidths)

    fitted = probe.stepped()
    x, gaps, cells = slices.mesh[strand.slices], slices.gaps[strand.slices], slices.cell_heights(fitted.y)
    own = np.maximum(strand.own_widths(slices), slices.least_width[1] / window)
    bandwidths = fitting_bandwidths(own, room, window) if rules.bandwidth is None else np.full(len(x), rules.bandwidth)
    bandwidths = np.maximum(bandwidths, slices.least_width[1] * (rules.bandwidth is None))
    bends = np.gradient(fitted.slopes, x) * (KNOT_BLUR * gaps) ** 2 / 2 if len(x) > 2 else np.zeros(len(x))
    levels = probe.expected_density / np.sqrt(probe.sharpness) / slices.lengths[strand.slices]

    unevenness = np.abs(np.gradient(np.log(levels))) if len(x) > 1 else np.ones(1)
    biases = (
        _GRID_ERROR * cells * np.minimum(0.5 * cells / fitted.widths, 1) ** 2,
        room * np.exp(-0.5 * room**2 / (probe.bandwidths**2 + fitted.widths**2)),
        0.3 * fitted.slopes * gaps * np.minimum(unevenness, 1.5),
        skew * fitted.widths * (0.3 if order > 2 else 0.15),
    )
    other_kernel = probe.sampling_variances * (0.2 + np.log(probe.bandwidths / bandwidths) ** 2 + (order > 2))
    doubt = other_kernel + np.sum(np.square(biases), axis=0)
    return Aim(fitted, bandwidths, probe.strand.y + probe.shifts - bends, probe.noise_variances, doubt, levels, bends)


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


class BranchPace:
    """Turns each gradient into a height, weighs that against what is known, and smooths along the branch."""

    def __init__(self, slices: Slices, aims: list[Aim], step_size: float) -> None:
        def gathered(name: str) -> Floats:
            return np.concatenate([getattr(aim, name) for aim in aims])

        self.heights, self.noise, self._doubt = gathered("heights"), gathered("noise"), gathered("doubt")
        self._levels, self._bends = gathered("levels"), gathered("bends")
        self._widths = np.concatenate([aim.strand.own_widths(slices) for aim in aims])
        self._gaps = np.concatenate([slices.gaps[aim.strand.slices] for aim in aims])
        ends = np.cumsum([len(aim.heights) for aim in aims])
        self.members: list[Ints] = np.split(np.arange(ends[-1]), ends[:-1])
        self.smoothers: list[Smoother] = []
        self._step, self._step_size = slices.cell[0], step_size

    def move(self, reading: Reading) -> tuple[Floats, Floats]:
        (x, y), bandwidths = reading.query.points.T, reading.query.bandwidths[:, 1]
        slope, sampling = self._response(reading)
        longest = _LONGEST_STEP * np.maximum(bandwidths, self._widths)
        shift = np.clip(self._step_size * reading.gradient[:, 0] / slope, -2 * longest, 2 * longest)
        fresh, miss = (self._step_size * reading.noise_sd / slope) ** 2, (_SLOPE_ERROR * (self.heights - y)) ** 2
        gain = (self.noise + self._doubt) / (self.noise + self._doubt + fresh + miss + 1e-300)
        self.heights = self.heights + gain * (y + shift - self._bends - self.heights)
        self.noise = (1 - gain) ** 2 * self.noise + gain**2 * fresh
        self._doubt = (1 - gain) ** 2 * self._doubt + gain**2 * (miss + (_SLOPE_ERROR * shift) ** 2)

        variances = sampling + self.noise
        self.smoothers = [fit_smoother(x[m], self.heights[m], variances[m], self._step, THOROUGH) for m in self.members]
        moves, moves_sd = np.zeros((2, len(x), 2))
        for members, smoother in zip(self.members, self.smoothers, strict=True):
            weights = smoother.weights(x[members])
            moves[members, 1] = weights @ self.heights[members] - y[members]
            moves_sd[members, 1] = np.sqrt(weights**2 @ (gain**2 * fresh)[members])
        return moves, moves_sd

    def _response(self, reading: Reading) -> tuple[Floats, Floats]:
        """For a Gaussian branch: how the clipped gradient grows with distance, and the variance of the mode it finds."""
        query, widths = reading.query, self._widths[:, None]
        x, (along, across) = query.points[:, 0], query.bandwidths.T
        # The nodes span the narrower of the branch and the kernel, which would otherwise fall between them.
        span = np.minimum(widths, 1.3 * across[:, None])
        offsets = _NODES * span
        shares = np.exp(-0.5 * (offsets / widths) ** 2) * span / widths * (_NODES[1] - _NODES[0]) / np.sqrt(2 * np.pi)
        s = 0.5 * (offsets / across[:, None]) ** 2
        pulls = offsets / across[:, None] * gradient_polynomial(s, 1, query.order) * np.exp(-s)
        reach = np.sqrt(2 * np.pi) * along * (ndtr((1 - x) / along) - ndtr(-x / along))
        overlap = np.maximum(reach / self._gaps, 1) ** (1 if isinstance(query.cost, Pure) else 0.5)
        most = (query.clip / overlap)[:, None]
        pulls = np.clip(pulls / gradient_gain(2, query.order), -most, most)
        slope = np.maximum(np.vecdot(pulls * offsets / widths**2, shares), 1e-12)
        return slope * self._levels * reach, np.vecdot(pulls**2, shares) / (slope**2 * self._levels * self._gaps)
