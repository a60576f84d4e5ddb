"""The settings that can be swept, and the values worth trying on a given data set."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dpviz import limits
from dpviz.arrays import Floats
from dpviz.errors import InputError
from dpviz.kernels import KERNEL_ORDERS
from dpviz.modes.settings import Settings, Task
from dpviz.study.tuning.trials import Bench, Run, Source

NAMES = ("epsilon", "bandwidth", "kernel_order", "clip", "steps", "n", "start_share")
RESOURCES = ("epsilon", "n")  # more is always better, so they are given rather than tuned
AUTOMATIC = ("bandwidth", "clip", "steps", "start_share")

_SIZE = 10
_FIXED = {
    "kernel_order": KERNEL_ORDERS,
    "clip": (0.05, 0.1, 0.15, 0.2, 0.3, 0.45, 0.7, 1.0, 2.0, 4.0),
    "steps": (1, 2, 3, 4, 6, 8, 12, 16, 24, 32),
    "start_share": (0.05, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.85, 0.95),
    "recipe": ("auto", "paper"),
}
_BANDWIDTH_FACTORS = np.geomspace(1 / 4, 3.5, _SIZE)
_HOPELESS_SIGNAL = 25  # an n·ε at which nothing is found, where a sweep of ε should begin
_USUAL_MOST_ROWS = 100_000


@dataclass(frozen=True)
class Dial:
    name: str  # "n", or a field of Settings
    values: tuple[Any, ...]

    def position(self, value: float | Floats) -> float:
        """Where a value falls, counted in steps of the dial, and at most half a step beyond its ends."""
        logs = np.array([np.mean(np.log(stop)) for stop in self.values])
        order, here = np.argsort(logs), float(np.mean(np.log(value)))
        beyond = 0.45 * (int(here > logs.max() + 1e-9) - int(here < logs.min() - 1e-9))
        return float(np.interp(here, logs[order], order)) + beyond

    def nearest(self, value: float | Floats) -> int:
        return round(self.position(value))


def dial_for(name: str, bench: Bench, task: Task, settings: Settings) -> Dial:
    """The values ignore all settings but the recipe, so that trying one of them leaves the sweep as it was."""
    if name == "epsilon":
        lowest = np.clip(_HOPELESS_SIGNAL / max(bench.source.n, 1), limits.EPSILON_RANGE[0], 0.05)
        return Dial(name, round_numbers(lowest, 100)[:_SIZE])
    if name == "n":
        return Dial(name, _row_counts(bench.source))
    if name == "bandwidth":
        natural = plain_bandwidth(bench, task, Settings(recipe=settings.recipe))
        return Dial(name, tuple(as_bandwidth(factor * natural) for factor in _BANDWIDTH_FACTORS))
    if name not in _FIXED:
        raise InputError(f"Give the values of {name!r} to sweep; dpviz picks them only for {', '.join(NAMES)}.")
    return Dial(name, _FIXED[name])


def plain_bandwidth(bench: Bench, task: Task, settings: Settings) -> Floats:
    """The user's bandwidth, or the recipe's choice where no noise can mislead it."""
    return bench.result(task, Run.baseline(settings)).chosen.bandwidth


def round_numbers(low: float, high: float, digits: tuple[float, ...] = (1, 2, 5)) -> tuple[float, ...]:
    numbers = (float(f"{digit}e{power}") for power in range(-3, 10) for digit in digits)
    return tuple(number for number in numbers if low <= number <= high)


def as_bandwidth(lengths: Floats) -> float | tuple[float, ...]:
    """Two significant digits, and one number where the columns nearly agree."""
    if lengths.max() < 1.15 * lengths.min():
        return float(f"{lengths.mean():.2g}")
    return tuple(float(f"{length:.2g}") for length in lengths)


def _row_counts(source: Source) -> tuple[int, ...]:
    most = max(source.n, _USUAL_MOST_ROWS) if source.simulator else source.n
    return (*map(int, round_numbers(20, 0.8 * most)), most)[-_SIZE:]
