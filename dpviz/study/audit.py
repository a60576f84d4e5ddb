"""The empirical audit: learn a test on some runs, score it on fresh ones, and turn the score into a bound on ε."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from dpviz.arrays import Floats
from dpviz.study.attack import Game, play
from dpviz.study.clues import LIKELIHOOD, clues

CONFIDENCE = 0.99

Sightings = Sequence[dict[str, float]]  # the clues of each of several runs


@dataclass(frozen=True)
class Rule:
    """Raises an alarm when a clue is past a threshold, which should happen more in one of the two data sets."""

    clue: str
    sign: int
    threshold: float
    points_to_person: bool

    def alarms(self, runs: Sightings) -> int:
        return int(np.sum(self.sign * _column(runs, self.clue) > self.threshold))


@dataclass(frozen=True)
class Finding:
    claimed: float  # ε
    delta: float
    rule: Rule
    runs: int  # fresh ones, on each data set
    true_alarms: int
    false_alarms: int

    @property
    def shown(self) -> float:
        """With CONFIDENCE, the real ε is at least this."""
        return max(float(epsilon_bound(self.true_alarms, self.false_alarms, self.runs, self.delta)), 0.0)

    @property
    def is_violation(self) -> bool:
        return self.shown > self.claimed


def epsilon_bound(
    true_alarms: ArrayLike, false_alarms: ArrayLike, runs: int, delta: float, confidence: float = CONFIDENCE
) -> Floats:
    """(ε, δ)-DP keeps true rate ≤ e^ε · false rate + δ; each rate is taken at its Clopper-Pearson limit."""

    def lowest_rate(count: ArrayLike) -> Floats:
        count = np.asarray(count)
        limit = betaincinv(np.maximum(count, 1), runs - count + 1, (1 - confidence) / 2)
        return np.asarray(np.where(count > 0, limit, 0.0))

    highest_false_rate = 1 - lowest_rate(runs - np.asarray(false_alarms))
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(np.maximum(lowest_rate(true_alarms) - delta, 0) / highest_false_rate))


def audit(game: Game, runs: int, seed: int | None = None, noise_share: float = 1.0) -> Finding:
    """Score `runs` runs on each data set, after learning from half as many others. No seed means secure noise."""
    seeds = np.random.SeedSequence(seed)

    def watch(count: int) -> list[Sightings]:
        return [
            [
                clues(play(game, None if seed is None else own, is_in=is_in, noise_share=noise_share), game.person)
                for own in seeds.spawn(count)
            ]
            for is_in in (False, True)
        ]

    settings = game.settings
    rule = learn(watch((runs + 1) // 2), settings.delta)
    alarms = [rule.alarms(fresh) for fresh in watch(runs)]
    true_alarms, false_alarms = alarms[::-1] if rule.points_to_person else alarms
    return Finding(settings.epsilon, settings.delta, rule, runs, true_alarms, false_alarms)


def learn(worlds: Sequence[Sightings], delta: float) -> Rule:
    """The rule that shows the largest ε on equally many runs without the person and with."""
    names = list(dict.fromkeys(name for runs in worlds for run in runs for name in run))
    n_runs = len(worlds[0])
    counts = np.arange(n_runs + 1)
    # Among so many clues some look good by luck, so all but the likeliest winner must clear a higher bar.
    usual, wary = (epsilon_bound(counts[:, None], counts, n_runs, delta, c) for c in (0.9, 1 - 0.1 / len(names)))
    best, rule = -np.inf, Rule(LIKELIHOOD, 1, 0.0, True)
    for name, sign in product(names, (1, -1)):
        values = [np.sort(sign * _column(runs, name)) for runs in worlds]
        levels = np.unique(values)
        thresholds = levels[:-1] / 2 + levels[1:] / 2
        alarms = [n_runs - np.searchsorted(world, thresholds, side="right") for world in values]
        # A likelihood ratio can only point one way.
        for to_person in (sign > 0,) if name.startswith(LIKELIHOOD) else (True, False):
            shown = (usual if name == LIKELIHOOD else wary)[alarms[to_person], alarms[not to_person]]
            if shown.max(initial=-np.inf) > best:
                best, rule = shown.max(), Rule(name, sign, float(thresholds[shown.argmax()]), to_person)
    return rule


def _column(runs: Sightings, clue: str) -> Floats:
    return np.nan_to_num([run.get(clue, 0.0) for run in runs])
