"""One step under a magnifying glass: each patient's pull on one climber, clipped, added up and made noisy."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from dpviz.arrays import Floats
from dpviz.data.simulated_clinic import ADA_HOME, VILLAGES
from dpviz.modes.settings import Settings
from dpviz.privacy.budget import Budget, Concentrated, rho_allowed
from dpviz.privacy.curator import Curator, noise_sd
from dpviz.privacy.noise import Noise, SimulatedNoise
from dpviz.privacy.pulls import lengths, pulls
from dpviz.privacy.queries import KernelSum
from dpviz.privacy.rows import Rows
from dpviz.study.lab import SilentNoise
from dpviz.study.lessons.town import pull_query, town

SHOWN_PULLS, DRAWS = 60, 60

_BANDWIDTH = 1.5
_NEARBY = 3.0  # km; from further off, a pull is too faint to draw


@dataclass(frozen=True, eq=False)
class Step:
    """Pulls are (n, 2) and Ada's is the last. Totals are measured from the exact total without her."""

    whole: Floats
    clipped: Floats
    clipped_share: float  # of the patients nearby
    noise_sd: float
    totals_without: Floats  # (DRAWS, 2)
    totals_with: Floats


def settings_at(clip: float, epsilon: float) -> Settings:
    return Settings(epsilon, recipe="paper", bandwidth=_BANDWIDTH, clip=clip)


@cache
def one_step(clip: float, epsilon: float) -> Step:
    """The whole budget goes to this step. Its noise is Gaussian, for which the limit on a pull is a circle."""
    box, delta, climber = town().box, Settings().delta, VILLAGES.centres[:1]
    cost = Concentrated(0.999 * rho_allowed(epsilon, delta))
    query = replace(pull_query(climber, _BANDWIDTH, cost, clip), density_weight=0.0)
    homes = town().dataset.values
    nearby = np.vstack([homes[np.linalg.norm(homes - climber, axis=1) < _NEARBY], ADA_HOME])
    without, with_ada = Rows(nearby[:-1], box), Rows(nearby, box)

    def total(rows: Rows, noise: Noise) -> Floats:
        budget = Budget(epsilon, delta)
        budget.set_aside(epsilon)
        return np.asarray(Curator(rows, budget, noise).clipped_sum(query).values[0])

    whole, length = _pulls(query, nearby)
    clipped = whole * np.minimum(1, clip / length)[:, None]
    exact = total(without, SilentNoise(0))
    noise = SimulatedNoise(0)
    noisy = [np.array([total(rows, noise) for _ in range(DRAWS)]) - exact for rows in (without, with_ada)]
    shown = slice(-SHOWN_PULLS, None)
    return Step(whole[shown], clipped[shown], float(np.mean(length > clip)), clip * noise_sd(cost), *noisy)


def _pulls(query: KernelSum, homes: Floats) -> tuple[Floats, Floats]:
    vectors, _ = pulls(query, town().box.to_unit(homes).T)
    return vectors[0].T, lengths(query, vectors)
