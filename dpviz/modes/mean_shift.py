"""The mean-shift step, noisy gradient over noisy density, with the guards that noise calls for."""

import numpy as np

from dpviz.arrays import Flags, Floats
from dpviz.kernels import gradient_gain, gradient_polynomial
from dpviz.modes.ascent import Reading, secant

DEFAULT_CLIP = 0.45
DENSITY_WEIGHT = 0.45  # the density needs less precision than the gradient, so it takes less of the clip bound

_DENSITY_FLOOR = 3.0  # in noise deviations
_LONGEST_STEP = 1.0  # in bandwidths, like all lengths here
_STEP_ERROR = 0.3  # the share of a step's length by which it may miss even without noise
_SETTLED_SHIFT = 0.1


class MeanShiftPace:
    """Takes whole steps while a point is far from its mode, and averages them once noise is all that moves it.

    Each point keeps the variance of its position, and a step counts in proportion to that, as in a Kalman filter.
    With no `step_size`, each point also learns its own from how much its last step shortened the next.
    """

    def __init__(self, n_points: int, step_size: float | None = None) -> None:
        self.variance = np.ones(n_points)
        self.density = np.zeros(n_points)  # an average over the steps taken near the present position
        self.density_variance = np.zeros(n_points)
        self.settled: Flags = np.zeros(n_points, dtype=bool)
        self._fixed_size = step_size
        self._size = np.zeros(n_points)
        self._last: tuple[Floats, Floats] | None = None  # shift and move

    def move(self, reading: Reading) -> tuple[Floats, Floats]:
        query = reading.query
        d, n_axes = query.points.shape[1], reading.gradient.shape[1]
        divisor = np.maximum(reading.density, _DENSITY_FLOOR * reading.density_sd + 1e-9) / gradient_gain(
            d, query.order
        )
        shift, shift_sd = reading.gradient / divisor[:, None], reading.noise_sd / divisor
        steepest = float(gradient_polynomial(np.zeros(1), d, query.order)[0])
        self._choose_size(shift, shift_sd, steepest)

        step, noise = shift * self._size[:, None], (shift_sd * self._size) ** 2
        length = np.linalg.norm(step, axis=1)
        prior = np.maximum(self.variance, length**2 / n_axes - 3 * noise)
        trust = prior / (prior + noise + 1e-300)
        scale = trust * _LONGEST_STEP / np.maximum(length * trust, _LONGEST_STEP)
        move = step * scale[:, None]

        self._average_density(
            reading, keep=0.0 if self._last is None else np.exp(-4 * np.sum(self._last[1] ** 2, axis=1))
        )
        self.variance = trust * noise + (_STEP_ERROR * length * scale) ** 2 / n_axes
        self.settled = length < _SETTLED_SHIFT + (2 + np.sqrt(n_axes)) * np.sqrt(noise)
        self._last = shift, move

        moves, moves_sd = np.zeros((2, *query.points.shape))
        axes = slice(None) if query.axes is None else list(query.axes)
        moves[:, axes], moves_sd[:, axes] = move, (np.sqrt(noise) * scale)[:, None]
        return moves * query.bandwidths, moves_sd * query.bandwidths

    def _choose_size(self, shift: Floats, shift_sd: Floats, steepest: float) -> None:
        # On a spike the shift is `steepest` times the way to the mode, so a size of 1 / steepest never overshoots.
        if self._fixed_size is not None or self._last is None:
            self._size[:] = (self._fixed_size or 1.2) / np.sqrt(steepest)
            return
        slope, moved = secant(*self._last, shift)
        ideal = np.clip(1 / np.maximum(slope, 1e-9), 1 / steepest, 1.9)
        self._size = np.where(np.sqrt(moved) > 5 * shift_sd * self._size + 1e-4, ideal, self._size)

    def _average_density(self, reading: Reading, keep: float | Floats) -> None:
        fresh = reading.density_sd**2
        old = keep * fresh / np.maximum(fresh + self.density_variance, 1e-300)
        self.density = old * self.density + (1 - old) * reading.density
        self.density_variance = old**2 * self.density_variance + (1 - old) ** 2 * fresh
