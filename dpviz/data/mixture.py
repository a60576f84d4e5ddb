"""A mixture of bumps that can be sampled, and whose modes can be worked out."""

from dataclasses import dataclass
from math import lgamma, log, pi

import numpy as np
from numpy.typing import ArrayLike

from dpviz.arrays import Floats, Ints

_MAX_STEPS = 2000  # reached only where two bumps are on the point of fusing
_SAME_PEAK = 0.1  # in standard deviations


@dataclass(frozen=True, eq=False)
class Mixture:
    """Within a bump the columns are independent: Gaussian, or Student's t where `freedom` is given."""

    centres: Floats  # (m, d)
    scales: Floats  # (m, 1)
    weights: Floats  # (m,)
    freedom: Floats | None  # (m, 1)

    @classmethod
    def of(
        cls, centres: ArrayLike, scales: ArrayLike = 1.0, weights: ArrayLike = 1.0, freedom: ArrayLike | None = None
    ) -> "Mixture":
        """All but `centres` may be one number for every bump."""
        points = np.asarray(centres, dtype=np.float64)
        ones = np.ones(len(points))
        shares = ones * np.asarray(weights)
        tails = None if freedom is None else (ones * np.asarray(freedom))[:, None]
        return cls(points, (ones * np.asarray(scales))[:, None], shares / shares.sum(), tails)

    def draw(self, n: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
        """Rows and the bump of each. Separate streams keep the first rows the same when n grows."""
        picker, scatter = rng.spawn(2)
        bumps = picker.choice(len(self.weights), size=n, p=self.weights)
        shape = (n, self.centres.shape[1])
        noise = scatter.normal(size=shape) if self.freedom is None else scatter.standard_t(self.freedom[bumps], shape)
        return self.centres[bumps] + self.scales[bumps] * noise, bumps

    def modes(self) -> Floats:
        """The density's peaks. Neighbours pull a peak off its centre, and close bumps share one."""
        points = self.centres
        for _ in range(_MAX_STEPS):
            points, before = self._climb(points), points
            if np.abs(points - before).max() < 1e-10:
                break
        together = np.linalg.norm(points[:, None] - points, axis=2) < _SAME_PEAK * self.scales.min()
        first = together.argmax(axis=1)
        return np.array([points[first == peak].mean(axis=0) for peak in np.unique(first)])

    def _climb(self, points: Floats) -> Floats:
        """One step of the fixed-point iteration that sets the density's gradient to zero."""
        squares = ((points[:, None] - self.centres) / self.scales) ** 2
        if self.freedom is None:
            log_density, stiffness = -squares / 2, np.ones_like(squares)
        else:
            constants = [[lgamma((v + 1) / 2) - lgamma(v / 2) - log(v * pi) / 2] for v in self.freedom.flat]
            log_density = constants - (self.freedom + 1) / 2 * np.log1p(squares / self.freedom)
            stiffness = (self.freedom + 1) / (self.freedom + squares)
        heights = self.weights * np.exp((log_density - np.log(self.scales)).sum(axis=2))
        pulls = heights[:, :, None] * stiffness / self.scales**2
        climbed: Floats = (pulls * self.centres).sum(axis=1) / pulls.sum(axis=1)
        return climbed
