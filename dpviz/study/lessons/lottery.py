"""The paper's private starts on the town, and how little one person changes their chances."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.spatial.distance import cdist

from dpviz.arrays import Floats
from dpviz.data.catalogue import load
from dpviz.data.simulated_clinic import VILLAGES
from dpviz.modes.result import Result
from dpviz.modes.settings import Settings
from dpviz.study.lab import Lab
from dpviz.study.lessons.town import town
from dpviz.study.replay import selection_chances

STARTS = 6

_IN_A_VILLAGE = 2.0  # km from its centre


@dataclass(frozen=True, eq=False)
class Lottery:
    result: Result
    chances: list[Floats]  # for each draw, every square's
    villages_reached: int
    largest_change: float  # that Ada makes to any square's chance in any draw, as a share of that chance


def settings_at(radius: float, epsilon: float) -> Settings:
    """With a bandwidth of 1 km, the radius is in km too."""
    return Settings(epsilon, 0.0, "paper", bandwidth=1.0, n_starts=STARTS, suppression_radius=radius, start_share=0.7)


@cache
def lottery(radius: float, epsilon: float, seed: int = 0) -> Lottery:
    result = town().private("modes", settings_at(radius, epsilon), seed)
    chances = selection_chances(town(), result)
    without, with_ada = np.array(chances), np.array(selection_chances(_town_with_ada(), result))
    is_open = without > 0
    reached = cdist(VILLAGES.centres, result.starts).min(axis=1) < _IN_A_VILLAGE
    return Lottery(result, chances, int(reached.sum()), float(np.abs(with_ada[is_open] / without[is_open] - 1).max()))


@cache
def _town_with_ada() -> Lab:
    return Lab(load("lakeside-ada"))
