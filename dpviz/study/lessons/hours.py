"""Real people's working weeks: their average, their modes, and how many are near any one number."""

from functools import cache

import numpy as np

from dpviz.arrays import Floats, Ints
from dpviz.data.catalogue import load
from dpviz.modes.result import ModeResult
from dpviz.modes.settings import Settings
from dpviz.study.lab import Lab

SETTINGS = Settings(bandwidth=5.0, n_modes=2)
NEAR = 2  # hours either way


@cache
def _survey() -> Lab:
    return Lab(load("work-hours"))


def weeks() -> Floats:
    return _survey().dataset.values[:, 0]


def average_week() -> float:
    return float(weeks().mean())


@cache
def women_by_hours() -> Ints:
    return np.bincount(np.rint(weeks()).astype(np.int64))


def share_near(hours: float) -> float:
    return float(np.mean(np.abs(weeks() - hours) <= NEAR))


def modal_weeks() -> Floats:
    """The two highest modes, by mean shift without privacy."""
    result = _survey().baseline("modes", SETTINGS)
    assert isinstance(result, ModeResult)
    return np.sort(result.modes[:, 0])
