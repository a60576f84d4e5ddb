"""What a budget buys: the price of more steps, and of more climbers with separate or shared noise."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from dpviz.arrays import Floats
from dpviz.data.simulated_clinic import VILLAGES
from dpviz.modes.ascent import ascend
from dpviz.modes.costs import ASCENT, split
from dpviz.modes.mean_shift import DEFAULT_CLIP, MeanShiftPace
from dpviz.modes.settings import Settings
from dpviz.privacy.budget import Budget, Pure
from dpviz.privacy.curator import Curator, noise_sd
from dpviz.privacy.noise import SimulatedNoise
from dpviz.study.lessons.runs import Runs
from dpviz.study.lessons.town import pull_query, town

RACES = 12
SUMMIT = VILLAGES.centres[0]

_RACE_EPSILON, _RACE_STEPS, _RACE_BANDWIDTH = 0.4, 6, 1.2
_STARTING_CIRCLE = 0.6  # km from the summit


@dataclass(frozen=True)
class Purchase:
    is_step: bool
    epsilon: float
    noise: float  # its standard deviation, in the most that one person can add


def step_settings(steps: int) -> Settings:
    """With δ = 0 the charges simply add up."""
    return Settings(1.0, 0.0, "paper", bandwidth=1.0, steps=steps, n_starts=4, start_share=0.2)


@cache
def purchases(steps: int) -> list[Purchase]:
    """Every question that one whole run paid for, in order."""
    charges = town().private("modes", step_settings(steps), 0).spending.charges
    return [Purchase(c.stage == ASCENT, c.cost.epsilon, noise_sd(c.cost)) for c in charges if isinstance(c.cost, Pure)]


def typical_step(bought: list[Purchase]) -> tuple[float, float]:
    """The median price and noise of the steps."""
    price, noise = np.median([(one.epsilon, one.noise) for one in bought if one.is_step], axis=0)
    return float(price), float(noise)


@dataclass(frozen=True, eq=False)
class Race:
    """The same climbers on Westby's hill, twice. Paths are (steps + 1, k, 2)."""

    separate: Floats
    shared: Floats


def race_settings(climbers: int) -> Settings:
    return Settings(_RACE_EPSILON, recipe="paper", bandwidth=_RACE_BANDWIDTH, n_starts=climbers, suppression_radius=0.0)


@cache
def races(climbers: int) -> Runs[Race]:
    return Runs(lambda seed: Race(_climb(climbers, seed, False), _climb(climbers, seed, True)), RACES)


def typical_misses(run: list[Race]) -> tuple[float, float]:
    """How far a climber ends from the summit on average, in metres: with separate noise, and with shared."""
    ends = np.array([[race.separate[-1], race.shared[-1]] for race in run])
    separate, shared = 1000 * np.linalg.norm(ends - SUMMIT, axis=-1).mean(axis=(0, 2))
    return float(separate), float(shared)


def _climb(climbers: int, seed: int, share_noise: bool) -> Floats:
    lab, budget = town(), Budget(_RACE_EPSILON, Settings().delta)
    costs = split(budget, budget.epsilon_left, [1.0] * _RACE_STEPS, concentrated=True)
    angles = 2 * np.pi * (np.arange(climbers) / climbers + 0.1)
    starts = SUMMIT + _STARTING_CIRCLE * np.column_stack([np.cos(angles), np.sin(angles)])
    first = pull_query(starts, _RACE_BANDWIDTH, costs[0], DEFAULT_CLIP, snapped=True)
    curator = Curator(lab.rows, budget, SimulatedNoise(seed))
    climb = ascend(curator, first, costs, MeanShiftPace(climbers), share_noise=share_noise)
    return lab.box.from_unit(climb.trajectories)
