"""The last steps to the modes, where each start already sits on its bump and knows the bump's mass."""

import numpy as np

from dpviz.arrays import Floats
from dpviz.kernels import gradient_gain, gradient_polynomial
from dpviz.modes.ascent import Reading
from dpviz.modes.many_columns.patches import trusted

_DENSITY_DOUBT = 0.3  # how far the density that a bump's mass and radius foretell may be off
_STEP_ERROR = 0.2  # the share of a step's length by which it may miss even without noise
_LARGEST_SIZE = 2.0


class SettlingPace:
    """Mean shift that weighs each step against what is known already. Lengths are in bandwidths."""

    def __init__(self, density: Floats, radii: Floats, errors: Floats, step_size: float | None) -> None:
        self.errors = errors
        self._density, self._radii, self._step_size = density, radii, step_size

    def move(self, reading: Reading) -> tuple[Floats, Floats]:
        query = reading.query
        d = query.points.shape[1]
        doubt = (_DENSITY_DOUBT * self._density) ** 2 + 1e-300
        density = self._density + (reading.density - self._density) * doubt / (doubt + reading.density_sd**2)
        # A Gaussian kernel shifts only part of the way to the top of a Gaussian bump; this size goes all of it.
        shortfall = 1 + self._radii**2 / d
        size = self._step_size or np.minimum(shortfall, _LARGEST_SIZE)
        slope = gradient_polynomial(self._radii**2 / shortfall / 2, d, query.order) / gradient_gain(d, query.order)
        per_person = size / (np.maximum(slope, 1) * np.maximum(density, reading.noise_sd + 1e-30))
        step_sd = reading.noise_sd * per_person

        moves, errors = trusted(reading.gradient * per_person[:, None], d * step_sd**2, self.errors)
        moves /= np.maximum(np.linalg.norm(moves, axis=1, keepdims=True), 1)
        self.errors = errors + _STEP_ERROR**2 * np.sum(moves**2, axis=1)
        moves_sd = errors / (d * step_sd + 1e-300)
        return moves * query.bandwidths, moves_sd[:, None] * query.bandwidths
