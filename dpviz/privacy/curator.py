"""The curator: it holds the rows, charges the budget, and only then answers with noise."""

from math import sqrt

import numpy as np

from dpviz.arrays import Ints
from dpviz.privacy.box import Box
from dpviz.privacy.budget import Budget, Charge, Cost, Mechanism, Pure
from dpviz.privacy.noise import Noise
from dpviz.privacy.partitions import tally
from dpviz.privacy.pulls import clipped_total
from dpviz.privacy.queries import Answer, Count, Histogram, KernelSum, Query, Select
from dpviz.privacy.rows import FULL, UNIT, Exact, Rows
from dpviz.privacy.utilities import utilities

_ROUND_UP = 1 + 1e-12  # so that float error in a scale can only add noise
_LARGEST_SCALE = 2.0**56  # 128 scales still fit OpenDP's 64-bit integers
_CLIP_RANGE = (1e-100, 1e100)  # beyond it, the squares in a vector's length underflow or overflow


def selection_epsilon(cost: Cost) -> float:
    """The ε₀ of an exponential mechanism with this cost: it is ε₀-DP and ε₀²/8-zCDP."""
    return cost.epsilon if isinstance(cost, Pure) else sqrt(8 * cost.rho)


def noise_sd(cost: Cost) -> float:
    """The standard deviation of the noise that this cost buys, on a total that one person moves by 1."""
    return sqrt(2) / cost.epsilon if isinstance(cost, Pure) else 1 / sqrt(2 * cost.rho)


class Curator:
    def __init__(self, rows: Rows, budget: Budget, noise: Noise) -> None:
        self._rows, self._noise = rows, noise
        self.budget = budget
        self.n_columns = rows.n_columns
        self.is_simulation = noise.is_simulation
        self.loudness = noise.loudness
        self.asked: list[Query] = []
        self._last_utilities: tuple[object, Ints] | None = None

    @property
    def has_box(self) -> bool:
        return self._rows.box is not None

    @property
    def box(self) -> Box:
        if self._rows.box is None:
            raise ValueError("The rows have no bounds yet.")
        return self._rows.box

    def restrict(self, box: Box) -> None:
        """Give bounds to rows that came without. Later queries are in the unit cube of this box."""
        self._rows, self._last_utilities = self._rows.within(box), None

    def count(self, query: Count) -> Answer:
        self._pay(query)
        weights = self._rows.cells().weights
        return self._noisy(weights.sum(keepdims=True) * FULL, query.cost)

    @np.errstate(all="ignore")  # here and below, a warning would tell of one row
    def histogram(self, query: Histogram) -> Answer:
        self._pay(query)
        return self._noisy(tally(self._rows, query.partition), query.cost)

    @np.errstate(all="ignore")
    def clipped_sum(self, query: KernelSum) -> Answer:
        if not _CLIP_RANGE[0] <= query.clip <= _CLIP_RANGE[1]:
            raise ValueError("The clip bound must be from {:g} to {:g}.".format(*_CLIP_RANGE))
        self._pay(query)
        answer = self._noisy(clipped_total(self._rows, query), query.cost)
        return Answer(answer.values * query.clip, answer.noise_sd * query.clip)

    @np.errstate(all="ignore")
    def select(self, query: Select) -> Ints:
        """For each slice, the flat index of the drawn cell within it, or −1 where none is allowed."""
        self._pay(query, "exponential")
        n_slices = len(query.allowed) if query.sliced else 1
        scale = UNIT / selection_epsilon(query.cost) * _ROUND_UP
        scores = self._utilities(query).reshape(n_slices, -1)
        choices = [np.flatnonzero(allowed) for allowed in query.allowed.reshape(n_slices, -1)]
        return np.array(
            [c[self._noise.select(s[c], scale)] if len(c) else -1 for s, c in zip(scores, choices, strict=True)]
        )

    def _utilities(self, query: Select) -> Ints:
        """Successive draws differ only in the cells that they allow, so they share one pass over the rows."""
        key = query.allowed.shape, query.bandwidth.tolist(), query.sliced, query.among
        if self._last_utilities is None or self._last_utilities[0] != key:
            # The ceiling moves no utility by more than the person did, nor the other way.
            self._last_utilities = key, np.minimum(utilities(self._rows, query), 2**63 - 1).astype(np.int64)
        return self._last_utilities[1]

    def _pay(self, query: Query, mechanism: Mechanism | None = None) -> None:
        additive: Mechanism = "laplace" if isinstance(query.cost, Pure) else "gaussian"
        self.budget.charge(Charge(query.stage, mechanism or additive, query.cost))
        self.asked.append(query)

    def _noisy(self, totals: Exact, cost: Cost) -> Answer:
        pure = isinstance(cost, Pure)
        scale = UNIT * noise_sd(cost) / (sqrt(2) if pure else 1) * _ROUND_UP
        if scale > _LARGEST_SCALE and not self.is_simulation:
            raise ValueError("A query's share of ε is too small for exact noise. Raise epsilon or take fewer steps.")
        noise = (self._noise.laplace if pure else self._noise.gaussian)(scale, totals.size)
        if not self.is_simulation:  # add whole numbers without overflow, and round to floats only afterwards
            totals, noise = totals.astype(object), noise.astype(object)
        noisy = (totals + noise.reshape(totals.shape)).astype(np.float64)
        return Answer(noisy / UNIT, noise_sd(cost) * self.loudness)
