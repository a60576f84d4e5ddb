"""Private runs on the town with and without Ada, and what a guesser can make of them."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import ndtr

from dpviz.arrays import Floats
from dpviz.data.simulated_clinic import ADA_HOME, VILLAGES
from dpviz.modes.result import ModeResult
from dpviz.modes.settings import Settings
from dpviz.study.attack import Game, Round, play
from dpviz.study.lessons.runs import Runs
from dpviz.study.lessons.town import town

ROUNDS = 200

_CURVE_POINTS = 301


@dataclass(frozen=True)
class Sighting:
    """One run, as the lessons show it."""

    is_in: bool
    position: float  # of Westby's mode, in metres east of where it lies without Ada and without noise
    loss: float  # the automatic attacker's log odds that she is in, from all the run's noisy answers

    @property
    def attacker_is_right(self) -> bool:
        return (self.loss > 0) == self.is_in


def settings_at(epsilon: float) -> Settings:
    """One well-funded step with a fixed kernel, so that Ada's mark on the answer is as plain as it gets."""
    return Settings(epsilon, delta=0.0, bandwidth=1.0, clip=0.2, steps=1, start_share=0.25)


def sighting(epsilon: float, seed: int) -> Sighting:
    return _seen(play(_game(epsilon), seed))


@cache
def sightings(epsilon: float) -> Runs[Sighting]:
    return Runs(lambda seed: sighting(epsilon, seed), ROUNDS)


@cache
def exact_sighting(is_in: bool) -> Sighting:
    """Without noise there are only two runs to make."""
    return _seen(_exact_round(is_in))


def positions(seen: list[Sighting], is_in: bool) -> Floats:
    return np.array([one.position for one in seen if one.is_in == is_in])


def likelihoods(seen: list[Sighting], reach: float) -> tuple[Floats, Floats, Floats]:
    """Positions from −reach to reach, and how often each comes up without Ada and with, scaled to a peak of 1."""
    edges = np.linspace(-reach, reach, _CURVE_POINTS + 1)
    groups = [positions(seen, is_in) for is_in in (False, True)]
    offsets = np.concatenate([group - np.median(group) for group in groups if len(group)])
    width = max(0.7 * float(np.median(np.abs(offsets))), reach / 100)
    without, with_ada = (np.diff(ndtr((edges[:, None] - g) / width).sum(axis=1)) / max(len(g), 1) for g in groups)
    peak = max(without.max(), with_ada.max(), 1e-9)
    return (edges[1:] + edges[:-1]) / 2, without / peak, with_ada / peak


def overlap(seen: list[Sighting]) -> float:
    """The share of runs that the two cases have in common, from the widest gap between their distributions."""
    without, with_ada = (np.sort(positions(seen, is_in)) for is_in in (False, True))
    if not len(without) or not len(with_ada):
        return 1.0
    cuts = np.concatenate([without, with_ada])
    below = [np.searchsorted(group, cuts, side="right") / len(group) for group in (without, with_ada)]
    return 1 - float(np.abs(below[0] - below[1]).max())


def guess_from_position(position: float) -> bool:
    """The best that the one number allows: whichever noise-free answer is nearer."""
    return position > exact_sighting(True).position / 2


def running_average(seen: list[Sighting], is_in: bool, releases: int) -> tuple[Floats, Floats]:
    """After each of the first `releases` runs of one case: their average, and two standard errors of it."""
    values = positions(seen, is_in)
    count = np.arange(1, len(values[:releases]) + 1)
    return np.cumsum(values[:releases]) / count, 2 * (values.std() if len(values) else 0.0) / np.sqrt(count)


@cache
def _game(epsilon: float) -> Game:
    if epsilon != 1:  # every ε shares the same two sets of rows
        return replace(_game(1.0), settings=settings_at(epsilon))
    return Game.of(town().dataset.values, ADA_HOME, town().box, settings_at(epsilon))


@cache
def _exact_round(is_in: bool) -> Round:
    return play(_game(1.0), 0, is_in=is_in, noise_share=0.0)


def _seen(played: Round) -> Sighting:
    return Sighting(played.is_in, 1000 * (_westby(played) - _westby(_exact_round(False))), played.loss)


def _westby(played: Round) -> float:
    assert isinstance(played.result, ModeResult)
    modes = played.result.modes
    return float(modes[np.linalg.norm(modes - VILLAGES.centres[0], axis=1).argmin(), 0])
