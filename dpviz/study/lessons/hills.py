"""The average home, and mean shift without privacy from all over the map."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from dpviz.arrays import Floats, Ints
from dpviz.modes.ascent import ascend
from dpviz.modes.finish import group_means, merge
from dpviz.modes.mean_shift import MeanShiftPace
from dpviz.privacy.budget import Budget, Pure
from dpviz.privacy.curator import Curator
from dpviz.privacy.utilities import cell_centres
from dpviz.study.lab import SilentNoise
from dpviz.study.lessons.town import pull_query, town

_CLIMBERS = (8, 4)  # across and up the map
_STEPS = 20
_CLOSE = 1.0  # km
_FAINTEST = 0.5  # in people: a climber who is out of everyone's sight has found nothing


@dataclass(frozen=True, eq=False)
class Hills:
    paths: Floats  # (steps + 1, k, 2)
    fates: Ints  # (k,): each climber's mode, or DROPPED
    modes: Floats  # (m, 2), highest first


def average_home() -> Floats:
    return np.asarray(town().dataset.values.mean(axis=0))


def homes_near(point: Floats) -> int:
    """How many patients live within 1 km."""
    return int(np.sum(np.linalg.norm(town().dataset.values - point, axis=1) < _CLOSE))


@cache
def climb_everywhere(bandwidth: float) -> Hills:
    lab = town()
    starts = lab.box.from_unit(np.stack(np.meshgrid(*map(cell_centres, _CLIMBERS)), axis=-1).reshape(-1, 2))
    first = pull_query(starts, bandwidth, Pure(1.0), clip=len(starts), snapped=True)  # too long to clip anyone
    curator, pace = Curator(lab.rows, Budget(_STEPS), SilentNoise(0)), MeanShiftPace(len(starts))
    paths = lab.box.from_unit(ascend(curator, first, [first.cost] * _STEPS, pace, share_noise=False).trajectories)
    fates = merge(paths[-1], np.full(2, bandwidth), pace.density, pace.settled & (pace.density > _FAINTEST))
    return Hills(paths, fates, group_means(fates, paths[-1], np.ones(len(starts))))
