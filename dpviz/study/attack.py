"""The guessing game behind ε: from one run, tell whether one person was in the data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr

from dpviz.arrays import Floats
from dpviz.errors import InputError
from dpviz.modes.result import Result
from dpviz.modes.settings import Settings, Task
from dpviz.modes.tasks import run_task
from dpviz.privacy.box import Box
from dpviz.privacy.budget import Budget, Mechanism
from dpviz.privacy.noise import Seed, noise_for
from dpviz.privacy.rows import Rows
from dpviz.study.eavesdropping import OverheardCurator

_LUCK = 0.95


@dataclass(frozen=True, eq=False)
class Game:
    """Two data sets that differ by one person. The attacker knows both."""

    worlds: tuple[Rows, Rows]  # without the person, and with
    person: Floats  # (m, d): their rows
    settings: Settings
    task: Task = "modes"

    @classmethod
    def of(
        cls, others: ArrayLike, person: ArrayLike, box: Box | None, settings: Settings, task: Task = "modes"
    ) -> "Game":
        """`others` is (n, d), one row each. `person` is one row, or (m, d) for someone who owns m."""
        crowd, own = np.asarray(others, dtype=np.float64), np.atleast_2d(np.asarray(person, dtype=np.float64))
        ids = np.minimum(np.arange(len(crowd) + len(own)), len(crowd)) if len(own) > 1 else None
        return cls((Rows(crowd, box), Rows(np.concatenate([crowd, own]), box, groups=ids)), own, settings, task)


@dataclass(frozen=True, eq=False)
class Round:
    is_in: bool
    result: Result | None  # None if the run refused, which is an output like any other
    losses: dict[Mechanism, float]

    @property
    def loss(self) -> float:
        """The log of how much likelier the run's noisy answers are with the person than without."""
        return sum(self.losses.values())

    @property
    def guess(self) -> bool:
        """The likelier of the two, which no other way of guessing from these answers beats."""
        return self.loss > 0


def play(game: Game, seed: Seed | None, *, is_in: bool | None = None, noise_share: float = 1.0) -> Round:
    """Run once, on the data set that a coin picks unless `is_in` does. No seed means secure noise.

    A `noise_share` of 0 is the non-private method, and 0.1 a faulty one that claims ten times the noise it adds.
    """
    rng = np.random.default_rng(seed)
    coin = bool(rng.integers(2))
    is_in = coin if is_in is None else is_in
    budget = Budget(game.settings.epsilon, game.settings.delta)
    curator = OverheardCurator(game.worlds, is_in, budget, noise_for(None if seed is None else rng), noise_share)
    try:
        return Round(is_in, run_task(game.task, curator, game.settings), curator.loss)
    except InputError:
        if not curator.asked:  # the settings are at fault, not the noise
            raise
        return Round(is_in, None, curator.loss)


def running_score(right: Sequence[bool]) -> Floats:
    """The share of right guesses after each round."""
    return np.asarray(np.cumsum(right) / np.arange(1, len(right) + 1))


def luck_band(chance: float, rounds: int) -> tuple[Floats, Floats]:
    """After each round, the lowest and highest score that 95 in 100 players with this `chance` stay between."""
    played = np.arange(1, rounds + 1)
    at_most = bdtr(np.minimum(np.arange(rounds + 1)[:, None], played), played, chance)
    low, high = (np.sum(at_most < tail, axis=0) / played for tail in ((1 - _LUCK) / 2, (1 + _LUCK) / 2))
    return low, high
