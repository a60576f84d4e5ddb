"""Mean shift with the slope known: the fitted bumps say how far off a gradient is, so one step can arrive."""

from functools import cache

import numpy as np

from dpviz.arrays import Floats
from dpviz.modes.ascent import Reading
from dpviz.modes.auto.bumps import Bumps
from dpviz.privacy.pulls import lengths, pulls
from dpviz.privacy.queries import KernelSum

_NODE_GAP = {1: 0.1, 2: 0.45, 3: 0.8}  # in deviations
_SLOPE_ERROR = 0.15
_LONGEST_STEP = 0.7  # in bandwidths


@cache
def normal_nodes(d: int) -> tuple[Floats, Floats]:
    """Points (d, q) and weights (q,) that stand for a standard normal bump."""
    axis = np.arange(-int(4 / _NODE_GAP[d]), int(4 / _NODE_GAP[d]) + 1) * _NODE_GAP[d]
    nodes = np.array(np.meshgrid(*[axis] * d)).reshape(d, -1)
    nodes = nodes[:, np.sum(nodes**2, axis=0) <= 16]
    weights = np.exp(-0.5 * np.sum(nodes**2, axis=0))
    return nodes, weights / weights.sum()


def clipped_pulls(query: KernelSum, points: Floats) -> Floats:
    """What the curator would add to the sum for a person at each of the (d, n) public `points`: (k, d, n)."""
    vectors, owners = pulls(query, points)
    vectors *= query.clip / np.maximum(lengths(query, vectors), query.clip)
    return vectors if owners is None else vectors * (owners == np.arange(len(query.points))[:, None])[:, None]


class NewtonPace:
    """Weighs each step against what is known already, starting from the histogram's own estimate."""

    def __init__(self, bumps: Bumps, noise: Floats, doubt: Floats, step_size: float) -> None:
        """`noise` and `doubt` are the covariances that the starts have from privacy noise and from all else."""
        self.noise, self.doubt = noise, doubt
        self._bumps, self._step_size = bumps, step_size
        self._stiffness = np.ones(len(noise))
        self._last: tuple[Floats, Floats] | None = None  # the shift that was read, and the move made

    def move(self, reading: Reading) -> tuple[Floats, Floats]:
        expected, slope = self._model(reading.query)
        inverse = np.linalg.pinv(slope)
        shift = np.einsum("kde,ke->kd", inverse, reading.gradient - expected)
        fresh = inverse @ inverse.mT * reading.noise_sd[:, None, None] ** 2
        bandwidths = reading.query.bandwidths
        self._stiffen(shift / bandwidths, np.einsum("kii->ki", fresh) / bandwidths**2)
        step, fresh = shift / self._stiffness[:, None], fresh / self._stiffness[:, None, None] ** 2

        prior = self.noise + self.doubt
        gain = np.linalg.solve(prior + fresh, prior).mT * self._step_size
        move = np.einsum("kde,ke->kd", gain, step)
        cap = _LONGEST_STEP / np.maximum(np.linalg.norm(move / bandwidths, axis=1), _LONGEST_STEP)
        move, gain = move * cap[:, None], gain * cap[:, None, None]

        rest, added = np.eye(move.shape[1]) - gain, gain @ fresh @ gain.mT
        miss = _SLOPE_ERROR**2 * (move[:, :, None] * move[:, None] + 0.1 * prior)
        self.noise, self.doubt = rest @ self.noise @ rest.mT + added, rest @ self.doubt @ rest.mT + miss
        self._last = shift / bandwidths, move / bandwidths
        return move, np.sqrt(np.einsum("kii->ki", added))

    def _model(self, query: KernelSum) -> tuple[Floats, Floats]:
        """The answer if each bump's mode were at its point, and how that answer grows as the bump moves away."""
        k, d = query.points.shape
        nodes, weights = normal_nodes(d)
        roots = np.linalg.cholesky(self._bumps.spreads)
        points = query.points[:, :, None] + roots @ nodes
        node_gaps = _NODE_GAP[d] * np.linalg.norm(roots, axis=2, keepdims=True)
        inside = weights * np.clip(0.5 + np.minimum(points, 1 - points) / node_gaps, 0, 1).prod(axis=1)
        inside /= inside.sum(axis=1, keepdims=True)
        scores = np.linalg.inv(roots).mT @ nodes
        scores -= scores @ inside[:, :, None]
        vectors = clipped_pulls(query, np.hstack(list(points))).reshape(k, d, k, -1)
        vectors *= inside * self._bumps.masses[:, None]
        # Shared rows and a bandwidth of the user's own ask for the smoothed density's mode, bias included.
        expected = vectors.sum(axis=(2, 3)) if query.exclusive else np.zeros((k, d))
        return expected, np.einsum("kdkq,keq->kde", vectors, scores)

    def _stiffen(self, shift: Floats, variance: Floats) -> None:
        """Real peaks can be sharper than their bump. Where the last move was clear of the noise, it shows by how much."""
        if self._last is None:
            return
        last_shift, last_move = self._last
        moved = np.sum(last_move**2, axis=1)
        slope = np.sum((last_shift - shift) * last_move, axis=1) / np.maximum(moved, 1e-300)
        self._stiffness = np.where(moved > 50 * variance.sum(axis=1) + 1e-6, np.clip(slope, 0.5, 20), self._stiffness)
