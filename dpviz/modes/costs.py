"""Sharing out the budget, from public values alone."""

from collections.abc import Sequence

import numpy as np

from dpviz.modes.result import Chosen
from dpviz.privacy.budget import Budget, Concentrated, Cost, Pure, rho_allowed
from dpviz.privacy.curator import Curator
from dpviz.privacy.queries import Count

# The names under which spending is reported.
COUNT, STARTS, HISTOGRAM, ASCENT, SIZES = "count", "starts", "histogram", "ascent", "sizes"
SURVEY = "survey"
BOUNDS = "bounds"

_COUNT_SHARE = 0.02


def noisy_count(curator: Curator) -> float:
    """Buy a rough number of people, on which the defaults depend. It is at least 1."""
    answer = curator.count(Count(COUNT, Pure(_COUNT_SHARE * curator.budget.epsilon_left)))
    return max(float(answer.values[0]), 1.0)


def gaussian_is_quieter(epsilon: float, delta: float, n_queries: int, width: int) -> bool:
    """Whether Gaussian noise beats Laplace for `n_queries` clipped sums of vectors with `width` busy entries."""
    if delta == 0:
        return False
    l1_over_l2_squared = 1 + (width - 1) * 2 / np.pi  # for a vector that points in a random direction
    return bool(4 * n_queries * l1_over_l2_squared * rho_allowed(epsilon, delta) > epsilon**2)


def split(budget: Budget, epsilon: float, weights: Sequence[float], *, concentrated: bool) -> list[Cost]:
    """Divide `epsilon` in proportion to `weights`, as pure costs or as shares of the zCDP allowance."""
    shares = np.asarray(weights) / np.sum(weights)
    if concentrated:
        rho = budget.set_aside(epsilon)
        return [Concentrated(float(rho * share)) for share in shares]
    return [Pure(float(epsilon * share)) for share in shares]


def split_starts_and_steps(budget: Budget, epsilon: float, chosen: Chosen) -> tuple[list[Cost], list[Cost]]:
    """The paper's split: one cost for each draw of a start, and one for each step."""
    late_is_dearer = np.linspace(1, 2, chosen.steps)  # the early steps only need to find the right hill
    weights = [
        *np.full(chosen.n_starts, chosen.start_share / chosen.n_starts),
        *(1 - chosen.start_share) * late_is_dearer / late_is_dearer.sum(),
    ]
    costs = split(budget, epsilon, weights, concentrated=budget.delta > 0)
    return costs[: chosen.n_starts], costs[chosen.n_starts :]
