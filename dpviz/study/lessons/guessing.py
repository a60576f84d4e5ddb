"""Private runs on the town with and without Ada, and what a guesser can make of them."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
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
    return _seen(play(_game(epsilon), seed), epsilon)


@cache
def sightings(epsilon: float) -> Runs[Sighting]:
    return Runs(lambda seed: sighting(epsilon, seed), ROUNDS)


@cache
def exact_sighting(epsilon: float, is_in: bool) -> Sighting:
    """The same method with its noise switched off, for which there are only two runs to make."""
    return _seen(_exact_round(epsilon, is_in), epsilon)


def nudge(epsilon: float) -> float:
    """How many metres east Ada moves the mode."""
    return exact_sighting(epsilon, True).position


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


def guess_from_position(epsilon: float, position: float) -> bool:
    """The best that the one number allows: whichever noise-free answer is nearer."""
    return position > nudge(epsilon) / 2


def overlap(epsilon: float, seen: list[Sighting]) -> float:
    """The share that the two cases have in common: the tails that reach past the point halfway between them."""
    cases = [[one for one in seen if one.is_in == is_in] for is_in in (False, True)]
    if not all(cases):
        return 1.0
    tails = [np.mean([guess_from_position(epsilon, one.position) != one.is_in for one in case]) for case in cases]
    return min(float(np.sum(tails)), 1.0)


def running_average(values: Floats) -> Floats:
    return np.asarray(np.cumsum(values) / np.arange(1, len(values) + 1))


def gap_after(seen: list[Sighting], releases: int) -> float:
    """How much further east the average of this many releases lies with Ada; 0 until both cases have come up."""
    without, with_ada = (positions(seen, is_in)[:releases] for is_in in (False, True))
    return float(with_ada.mean() - without.mean()) if len(without) and len(with_ada) else 0.0


def margin_of_error(epsilon: float, seen: list[Sighting], releases: ArrayLike) -> Floats:
    """Two standard errors of the average of this many releases."""
    noise = np.array([one.position - one.is_in * nudge(epsilon) for one in seen])
    return np.asarray(2 * np.sqrt(np.mean(noise**2) / np.asarray(releases)))


@cache
def _game(epsilon: float) -> Game:
    if epsilon != 1:  # every ε shares the same two sets of rows
        return replace(_game(1.0), settings=settings_at(epsilon))
    return Game.of(town().dataset.values, ADA_HOME, town().box, settings_at(epsilon))


@cache
def _exact_round(epsilon: float, is_in: bool) -> Round:
    return play(_game(epsilon), 0, is_in=is_in, noise_share=0.0)


def _seen(played: Round, epsilon: float) -> Sighting:
    return Sighting(played.is_in, 1000 * (_westby(played) - _westby(_exact_round(epsilon, False))), played.loss)


def _westby(played: Round) -> float:
    assert isinstance(played.result, ModeResult)
    modes = played.result.modes
    return float(modes[np.linalg.norm(modes - VILLAGES.centres[0], axis=1).argmin(), 0])
