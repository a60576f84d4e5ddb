"""Mean shift with the slope known: the fitted bumps say how far off a gradient is, so one step can arrive."""

from functools import cache

import numpy as np

from dpviz.arrays import Floats
from dpviz.modes.ascent import Reading, secant
from dpviz.modes.auto.bumps import Bumps
from dpviz.privacy.pulls import lengths, pulls
from dpviz.privacy.queries import KernelSum
from dpviz.privacy.slabs import slabs

_NODES_A_SIDE = {1: (81, 41), 2: (23, 15), 3: (13, 9)}  # for a few bumps, and for many: the cost grows as k²
_FEW_BUMPS = 8
_CORE, _REACH = 0.7, 2.45  # nodes lie at _CORE · sinh(t) deviations, for t up to _REACH
_SLOPE_ERROR = 0.15
_LONGEST_STEP = 0.7  # in bandwidths


@cache
def normal_nodes(d: int, *, fine: bool = True) -> tuple[Floats, Floats, Floats]:
    """Points (d, q) that stand for a standard normal bump, with their weights and the gaps between them.

    They crowd towards the centre, so that a narrow kernel does not fall between them.
    """
    steps, step = np.linspace(-_REACH, _REACH, _NODES_A_SIDE[d][0 if fine else 1], retstep=True)
    grid = np.array(np.meshgrid(*[steps] * d)).reshape(d, -1)
    grid = grid[:, np.sum((_CORE * np.sinh(grid)) ** 2, axis=0) <= 18]
    nodes, gaps = _CORE * np.sinh(grid), _CORE * np.cosh(grid) * step
    weights = np.exp(-0.5 * np.sum(nodes**2, axis=0)) * gaps.prod(axis=0)
    return nodes, weights / weights.sum(), gaps


def clipped_pulls(query: KernelSum, points: Floats) -> Floats:
    """What the curator would add to the sum for a person at each of the (d, n) public `points`: (k, d, n)."""
    vectors, owners = pulls(query, points)
    vectors *= query.clip / np.maximum(lengths(query, vectors), query.clip)
    return vectors if owners is None else vectors * (owners == np.arange(len(query.points))[:, None])[:, None]


class NewtonPace:
    """Weighs each step against what is known already, starting from the histogram's own estimate."""

    def __init__(self, bumps: Bumps, doubt: Floats, step_size: float) -> None:
        """`doubt` is the covariance that the starts have from all but privacy noise."""
        self.noise, self.doubt = bumps.centre_noise, doubt
        self._bumps, self._step_size = bumps, step_size
        self._stiffness = np.ones(len(doubt))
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
        gain = prior @ np.linalg.pinv(prior + fresh, hermitian=True) * self._step_size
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
        nodes, weights, gaps = normal_nodes(d, fine=k <= _FEW_BUMPS)
        roots = np.linalg.cholesky(self._bumps.spreads)
        points = query.points[:, :, None] + roots @ nodes
        node_gaps = np.sqrt(roots**2 @ gaps**2)
        inside = weights * np.clip(0.5 + np.minimum(points, 1 - points) / node_gaps, 0, 1).prod(axis=1)
        inside /= inside.sum(axis=1, keepdims=True)
        scores = np.linalg.inv(roots).mT @ nodes
        scores -= scores @ inside[:, :, None]
        everywhere, people = np.hstack(list(points)), (inside * self._bumps.masses[:, None]).ravel()
        homes = np.repeat(np.arange(k), len(weights))
        total, on_own_point = np.zeros((k, d)), np.zeros_like(everywhere)
        for held, near, local in slabs(query, everywhere):
            vectors = clipped_pulls(local, np.ascontiguousarray(everywhere[:, held]))
            total[near] += vectors @ people[held]
            on_own_point[:, held] = np.einsum("kdn,kn->dn", vectors, (near[:, None] == homes[held]) * people[held])
        # Shared rows and a bandwidth of the user's own ask for the smoothed density's mode, bias included.
        return total * query.exclusive, np.einsum("dkq,keq->kde", on_own_point.reshape(d, k, -1), scores)

    def _stiffen(self, shift: Floats, variance: Floats) -> None:
        """Real peaks can be sharper than their bump. A move that was clear of the noise shows by how much."""
        if self._last is None:
            return
        slope, moved = secant(*self._last, shift)
        self._stiffness = np.where(moved > 50 * variance.sum(axis=1) + 1e-6, np.clip(slope, 0.5, 20), self._stiffness)
