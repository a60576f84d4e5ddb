"""The noisy ascent: one clipped sum a step, for all starts together. Every recipe and the baseline climb here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from scipy.spatial.distance import cdist

from dpviz.arrays import Floats
from dpviz.privacy.budget import Cost
from dpviz.privacy.curator import Curator
from dpviz.privacy.queries import KernelSum
from dpviz.privacy.slabs import about

_RIDGE = 0.05  # keeps Σ invertible when starts meet
_FINE_SHARE, _FEWEST_FINE_STEPS = 0.3, 5
_MET = 0.25  # in bandwidths
_FOLLOWING = 0.6  # about the share of the way to its mode that one step takes a point


@dataclass(frozen=True, eq=False)
class Reading:
    """One step's answer for each of k points, with the whitening undone."""

    query: KernelSum
    density: Floats  # (k,): people, weighted by the plain Gaussian kernel; zeros if it was not asked for
    gradient: Floats  # (k, gradient columns)
    noise_sd: Floats  # (k,): of each gradient entry

    @property
    def density_sd(self) -> Floats:
        return self.noise_sd / self.query.density_weight


class Pace(Protocol):
    """The rule that turns readings into moves. It may remember earlier steps."""

    def move(self, reading: Reading) -> tuple[Floats, Floats]:
        """Return each point's move and the standard deviation that noise gave it, both (k, d)."""


@dataclass(frozen=True, eq=False)
class Climb:
    trajectories: Floats  # (T + 1, k, d)
    step_noise: Floats  # (T, k, d)

    @classmethod
    def of_nobody(cls, steps: int, n_columns: int) -> "Climb":
        return cls(np.zeros((steps + 1, 0, n_columns)), np.zeros((steps, 0, n_columns)))


def ascend(
    curator: Curator,
    first: KernelSum,
    costs: Sequence[Cost],
    pace: Pace,
    *,
    share_noise: bool,
    rough_lattice: Floats | None = None,
) -> Climb:
    """Climb from `first.points` with its kernel, one step for each cost.

    With `share_noise`, the sum is whitened across the points, so points that meet share one draw and one cost.
    A `rough_lattice` speeds up the early steps, which only need to find the right hill.
    """
    path, noise = [first.points], []
    for step, cost in enumerate(costs, start=1):
        is_rough = rough_lattice is not None and len(costs) - step >= max(_FINE_SHARE * len(costs), _FEWEST_FINE_STEPS)
        query = replace(first, cost=cost, points=path[-1], lattice=rough_lattice if is_rough else first.lattice)
        move, move_sd = pace.move(_read_together(curator, query) if share_noise else _read(curator, query))
        path.append(np.clip(path[-1] + move, 0, 1))
        noise.append(move_sd)
    return Climb(np.array(path), np.array(noise))


def secant(last_shift: Floats, last_move: Floats, shift: Floats) -> tuple[Floats, Floats]:
    """For each point, how much its shift fell per unit of its last move, and that move's squared length."""
    moved = np.sum(last_move**2, axis=1)
    return np.sum((last_shift - shift) * last_move, axis=1) / np.maximum(moved, 1e-300), moved


def _square_roots(points: Floats) -> tuple[Floats, Floats]:
    """Σ^(−1/2) and Σ^(1/2), for Σ the kernel between the points."""
    values, vectors = np.linalg.eigh(np.exp(-0.5 * cdist(points, points, "sqeuclidean")))
    roots = np.sqrt((np.maximum(values, 0) + _RIDGE) / (1 + _RIDGE))
    return (vectors / roots) @ vectors.T, (vectors * roots) @ vectors.T


def _read(curator: Curator, query: KernelSum, colouring: Floats | None = None) -> Reading:
    answer = curator.clipped_sum(query)
    values = answer.values if colouring is None else colouring @ answer.values
    noise_sd = np.full(len(values), answer.noise_sd)  # Σ has a unit diagonal, so colouring keeps this
    if query.density_weight == 0:
        return Reading(query, np.zeros(len(values)), values, noise_sd)
    return Reading(query, values[:, 0] / query.density_weight, values[:, 1:], noise_sd)


def _read_together(curator: Curator, query: KernelSum) -> Reading:
    """Read through the whitening. Points that have met are asked about once, which saves most of the work."""
    points = query.points / query.bandwidths.mean(axis=0)
    met = cdist(points, points) < _MET if query.axes is None else np.eye(len(points), dtype=bool)
    leaders, followed = np.unique(met.argmax(axis=1), return_inverse=True)
    whitening, colouring = _square_roots(points[leaders])
    led = _read(curator, replace(about(query, leaders), mixing=whitening), colouring)
    gradient = led.gradient[followed]
    if query.axes is None:  # a follower is also drawn to its leader, or the gap between them would never close
        gradient += _FOLLOWING * np.maximum(led.density[followed, None], 0) * (points[leaders][followed] - points)
    return Reading(query, led.density[followed], gradient, led.noise_sd[followed])
