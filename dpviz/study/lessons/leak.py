"""What exact modes give away: one person's home, to anybody who knows the other homes."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from dpviz.arrays import Floats
from dpviz.modes.mean_shift import DENSITY_WEIGHT
from dpviz.privacy.budget import Pure
from dpviz.privacy.pulls import pulls
from dpviz.study.lessons.town import pull_query, town

BANDWIDTH = 1.0

_MOST_STEPS, _ARRIVED = 300, 1e-14
_SAME_MODE = 0.5  # km


@dataclass(frozen=True, eq=False)
class Leak:
    ada: Floats
    modes: Floats  # as published, with Ada in the data
    is_own_mode: bool  # whether the last of them is there for her alone
    largest_move: float  # of the other modes, because of her
    deduced: Floats  # her home, as worked out from what was published

    @property
    def miss(self) -> float:
        return float(np.linalg.norm(self.deduced - self.ada))


@lru_cache(maxsize=256)
def leak(east: float, north: float) -> Leak:
    """Publish the modes and their heights with Ada at this home. As is usual, a climber starts at her home too."""
    ada, before = np.array([east, north]), _modes_without_ada()
    homes = np.vstack([town().dataset.values, ada])
    ends = _climb(homes, np.vstack([before, ada]))
    is_own_mode = bool(np.linalg.norm(ends[:-1] - ends[-1], axis=1).min() > _SAME_MODE)
    modes = ends if is_own_mode else ends[:-1]
    largest_move = float(np.linalg.norm(ends[:-1] - before, axis=1).max())
    return Leak(ada, modes, is_own_mode, largest_move, deduce_home(modes, _crowd(homes, modes)[0]))


def deduce_home(modes: Floats, heights: Floats) -> Floats:
    """Find the one person whom the town's list lacks, from published values alone.

    At a mode all pulls cancel, so hers is the opposite of everyone else's; her weight is the height left over.
    """
    known_heights, known_pulls = _crowd(town().dataset.values, modes)
    left_over = heights - known_heights
    nearest = int(left_over.argmax())
    return np.asarray(modes[nearest] - BANDWIDTH * known_pulls[nearest] / left_over[nearest])


def _crowd(homes: Floats, points: Floats) -> tuple[Floats, Floats]:
    """The height and the total pull at each point. In floats: a curator's rounding would blur the faintest traces."""
    query = pull_query(points, BANDWIDTH, Pure(1.0), clip=1.0)
    totals = pulls(query, np.ascontiguousarray(town().box.to_unit(homes).T))[0].sum(axis=2)
    return totals[:, 0] / DENSITY_WEIGHT, totals[:, 1:]


def _climb(homes: Floats, starts: Floats) -> Floats:
    points, moving = starts.copy(), np.arange(len(starts))
    for _ in range(_MOST_STEPS):
        heights, pull = _crowd(homes, points[moving])
        shift = BANDWIDTH * pull / heights[:, None]
        points[moving] += shift
        moving = moving[np.abs(shift).max(axis=1) > _ARRIVED]
        if not len(moving):
            break
    return points


@cache
def _modes_without_ada() -> Floats:
    dataset = town().dataset
    assert dataset.true_modes is not None
    return _climb(dataset.values, dataset.true_modes)
