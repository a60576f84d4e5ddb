"""Privacy accounting. It sees costs and never data."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from math import exp, fsum, isfinite, log
from typing import Literal

import numpy as np

Mechanism = Literal["laplace", "gaussian", "exponential"]

# Shares that add up to 1 can exceed it by float rounding, so what is offered is a hair under what is left.
_MARGIN = 1 - 1e-12


class BudgetError(RuntimeError):
    """A query was refused because it could not be paid for."""


@dataclass(frozen=True)
class Pure:
    """A cost in pure ε-DP."""

    epsilon: float


@dataclass(frozen=True)
class Concentrated:
    """A cost in ρ-zCDP, paid from the allowance."""

    rho: float


Cost = Pure | Concentrated


@dataclass(frozen=True)
class Charge:
    stage: str
    mechanism: Mechanism
    cost: Cost


@dataclass(frozen=True)
class Spending:
    """The pure charges plus one zCDP allowance, which counts in full once it is set aside."""

    charges: tuple[Charge, ...] = ()
    allowance_epsilon: float = 0.0
    delta: float = 0.0

    @property
    def epsilon(self) -> float:
        return fsum([self.allowance_epsilon, *(c.cost.epsilon for c in self.charges if isinstance(c.cost, Pure))])

    @property
    def rho(self) -> float:
        return fsum(c.cost.rho for c in self.charges if isinstance(c.cost, Concentrated))

    def epsilon_by_stage(self) -> dict[str, float]:
        """For display: the allowance's ε is shared among its stages in proportion to their ρ."""
        stages: dict[str, float] = {}
        for charge in self.charges:
            cost = charge.cost
            epsilon = cost.epsilon if isinstance(cost, Pure) else self.allowance_epsilon * cost.rho / self.rho
            stages[charge.stage] = stages.get(charge.stage, 0.0) + epsilon
        return stages


@lru_cache(maxsize=1024)
def rho_allowed(epsilon: float, delta: float) -> float:
    """A ρ for which ρ-zCDP implies (ε, δ)-DP, by the Canonne-Kamath-Steinke bound.

    Every Rényi order α > 1 gives a valid ρ = (ε − ln(1 − 1/α) + ln(αδ) / (α − 1)) / α, so a grid errs on the safe side.
    """
    excess = np.geomspace(1e-6, 1e9, 2000)
    alpha = 1 + excess
    rho = (epsilon + np.log1p(1 / excess) + (log(delta) + np.log1p(excess)) / excess) / alpha
    return max(float(rho.max()), 0.0) * _MARGIN


def best_guess_chance(epsilon: float, delta: float = 0.0) -> float:
    """How often any guess between two equally likely neighbours can be right: (e^ε + δ) / (1 + e^ε)."""
    return (1 + delta * exp(-epsilon)) / (1 + exp(-epsilon))


class Budget:
    """Refuses any charge that would take the total past (ε, δ)."""

    def __init__(self, epsilon: float, delta: float = 0.0) -> None:
        if not (isfinite(epsilon) and epsilon > 0 and 0 <= delta < 1):
            raise BudgetError("A budget needs a finite ε above 0 and a δ from 0 to below 1.")
        self.epsilon, self.delta = epsilon, delta
        self.spending = Spending()
        self._allowance = self._held = 0.0

    @property
    def epsilon_left(self) -> float:
        return max(self.epsilon * _MARGIN - self.spending.epsilon - self._held, 0.0)

    @property
    def rho_left(self) -> float:
        return max(self._allowance * _MARGIN - self.spending.rho, 0.0)

    @contextmanager
    def holding(self, epsilon: float) -> Iterator[None]:
        """Leave `epsilon` out of what is said to be left, so that a recipe which spends the rest saves it."""
        self._held = epsilon
        try:
            yield
        finally:
            self._held = 0.0

    def set_aside(self, epsilon: float) -> float:
        """Turn `epsilon` and all of δ into the one zCDP allowance, and return the ρ that it offers."""
        if self.delta == 0 or self.spending.delta:
            raise BudgetError("A zCDP allowance needs δ above 0, and can be set aside only once.")
        self._commit(epsilon, Spending(self.spending.charges, epsilon, self.delta))
        self._allowance = rho_allowed(epsilon, self.delta)
        return self.rho_left

    def charge(self, charge: Charge) -> None:
        now, cost = self.spending, charge.cost
        amount = cost.epsilon if isinstance(cost, Pure) else cost.rho
        self._commit(amount, Spending((*now.charges, charge), now.allowance_epsilon, now.delta))

    def _commit(self, amount: float, after: Spending) -> None:
        if not amount > 0:
            raise BudgetError("A cost must be above 0.")
        if not (after.epsilon <= self.epsilon and after.rho <= self._allowance):
            raise BudgetError("The privacy budget is spent.")
        self.spending = after
