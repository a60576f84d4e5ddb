"""The step of the default recipe's ascent, which the points of a branch take together."""

import numpy as np
from scipy.special import ndtr

from dpviz.arrays import Floats, Ints
from dpviz.kernels import gradient_gain, gradient_polynomial
from dpviz.modes.ascent import Reading
from dpviz.modes.regression.aims import Aim
from dpviz.modes.regression.slices import Slices
from dpviz.modes.regression.smoothing import QUICK, THOROUGH, Smoother, fit_smoother
from dpviz.privacy.budget import Pure

_SLOPE_ERROR = 0.2
_NOISE_THAT_MATTERS = 0.3  # of the sampling variance
_LONGEST_SHIFT = 2.0  # in bandwidths
_NODES = np.linspace(-4.5, 4.5, 37)


class BranchPace:
    """Turns each gradient into a height, weighs that against what is known, and smooths along the branch."""

    def __init__(self, slices: Slices, aims: list[Aim], step_size: float, steps: int) -> None:
        def gathered(name: str) -> Floats:
            return np.concatenate([getattr(aim, name) for aim in aims])

        self.heights, self._noise, self._doubt = gathered("heights"), gathered("noise"), gathered("doubt")
        self._sampling, self._levels, self._bends = gathered("sampling"), gathered("levels"), gathered("bends")
        self._widths = np.concatenate([aim.strand.own_widths(slices) for aim in aims])
        self._gaps = np.concatenate([slices.gaps[aim.strand.slices] for aim in aims])
        ends = np.cumsum([len(aim.heights) for aim in aims])
        self.members: list[Ints] = np.split(np.arange(ends[-1]), ends[:-1])
        self.smoothers: list[Smoother] = []
        self._step, self._step_size, self._steps_left = slices.cell[0], step_size, steps

    @property
    def unsteadiness(self) -> Floats:
        """The variance of each height around a noise-free run's, whose other knots and kernels weigh rows otherwise."""
        reweighing = self._sampling * self._noise / (self._noise + _NOISE_THAT_MATTERS * self._sampling)
        return self._noise + reweighing

    def move(self, reading: Reading) -> tuple[Floats, Floats]:
        (x, y), bandwidths = reading.query.points.T, reading.query.bandwidths[:, 1]
        slope, sampling = self._response(reading)
        longest = _LONGEST_SHIFT * np.maximum(bandwidths, self._widths)
        shift = np.clip(self._step_size * reading.gradient[:, 0] / slope, -longest, longest)
        fresh, miss = (self._step_size * reading.noise_sd / slope) ** 2, (_SLOPE_ERROR * (self.heights - y)) ** 2
        gain = (self._noise + self._doubt) / (self._noise + self._doubt + fresh + miss + 1e-300)
        self.heights = self.heights + gain * (y + shift - self._bends - self.heights)
        self._noise = (1 - gain) ** 2 * self._noise + gain**2 * fresh
        self._doubt = (1 - gain) ** 2 * self._doubt + gain**2 * (miss + (_SLOPE_ERROR * shift) ** 2)
        self._sampling = (1 - gain) * self._sampling + gain * sampling

        variances = self._sampling + self._noise
        self._steps_left -= 1
        family = QUICK if self._steps_left else THOROUGH  # an earlier curve only tells the next step where to look
        self.smoothers = [fit_smoother(x[m], self.heights[m], variances[m], self._step, family) for m in self.members]
        moves, moves_sd = np.zeros((2, len(x), 2))
        for members, smoother in zip(self.members, self.smoothers, strict=True):
            weights = smoother.weights(x[members])
            moves[members, 1] = weights @ self.heights[members] - y[members]
            moves_sd[members, 1] = np.sqrt(weights**2 @ (gain**2 * fresh)[members])
        return moves, moves_sd

    def _response(self, reading: Reading) -> tuple[Floats, Floats]:
        """For a Gaussian branch: how the clipped gradient grows with distance, and the variance of its mode."""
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
