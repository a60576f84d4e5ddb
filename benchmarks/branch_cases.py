"""Branches of known shape that are hard for modal regression in different ways."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dpviz.arrays import Floats
from dpviz.data.dataset import Dataset
from dpviz.data.mixture import Mixture

Draw = Callable[[np.random.Generator, int], Floats]


@dataclass(frozen=True)
class Curve:
    height: Callable[[Floats], Floats | float]
    scatter: float = 0.15
    weight: float = 1.0
    span: tuple[float, float] = (0.0, 1.0)


@dataclass(frozen=True)
class Case:
    curves: tuple[Curve, ...]
    y_bounds: tuple[float, float]
    x_bounds: tuple[float, float] = (0.0, 1.0)
    positions: Draw = lambda rng, n: rng.uniform(size=n)  # as shares of each curve's span
    errors: Draw = lambda rng, n: rng.normal(size=n)  # whose mode is 0

    def draw(self, n: int, seed: int) -> Dataset:
        rng, weights = np.random.default_rng(seed), np.array([curve.weight for curve in self.curves])
        parts = []
        for curve, size in zip(self.curves, np.rint(n * weights / weights.sum()).astype(int), strict=True):
            x = curve.span[0] + self.positions(rng, size) * (curve.span[1] - curve.span[0])
            parts.append(np.column_stack([x, curve.height(x) + curve.scatter * self.errors(rng, size)]))
        low, high = np.array([self.x_bounds, self.y_bounds], dtype=np.float64).T
        return Dataset("", "simulated", ("x", "y"), np.concatenate(parts), low, high, true_branches=self.modes_at)

    def modes_at(self, x: float) -> Floats:
        present = [curve for curve in self.curves if curve.span[0] <= x <= curve.span[1]]
        if not present:
            return np.zeros(0)
        centres = np.array([[curve.height(np.float64(x))] for curve in present], dtype=np.float64)
        scatters = np.array([curve.scatter for curve in present])
        levels = np.array([curve.weight / (curve.span[1] - curve.span[0]) for curve in present])
        return np.sort(Mixture.of(centres, scatters, levels).modes()[:, 0])


def _wave(offset: float, frequency: float = 6.0) -> Callable[[Floats], Floats]:
    return lambda x: offset + 0.5 * np.sin(frequency * x)


def _level(y: float, span: tuple[float, float]) -> Curve:
    return Curve(lambda x: y, 0.2, span=span)


CASES = {
    "two waves": Case((Curve(_wave(0, 3 * np.pi)), Curve(_wave(1.5, 3 * np.pi))), (-1.5, 3)),
    "three levels": Case((_level(3, (0, 0.5)), _level(2, (0.4, 0.7)), _level(1, (0.6, 1))), (0, 4)),
    "crossing": Case((Curve(lambda x: 2 * x - 1, 0.12), Curve(lambda x: 1 - 2 * x, 0.12)), (-1.5, 1.5)),
    "steep": Case(tuple(Curve(lambda x, c=c: c + np.tanh(12 * x - 6), 0.1) for c in (0, 1.5)), (-2, 3)),
    "nine to one": Case((Curve(_wave(0), weight=9), Curve(lambda x: 2 + 0.3 * x)), (-2, 4)),
    "thin and wide": Case((Curve(lambda x: 0.0, 0.08), Curve(lambda x: 3 + x, 0.7)), (-1, 7)),
    "five waves": Case(tuple(Curve(_wave(c, 4), 0.12) for c in range(5)), (-1, 5)),
    "gap in x": Case((Curve(lambda x: x, span=(0, 0.4)), Curve(lambda x: x, span=(0.6, 1))), (-1, 2)),
    "x in tenths": Case(
        (Curve(lambda x: x), Curve(lambda x: 2.5 - x / 2)),
        (-1, 3.5),
        positions=lambda rng, n: rng.integers(0, 11, n) / 10,
    ),
    "skewed": Case((Curve(_wave(0), 0.3),), (-2, 4), errors=lambda rng, n: rng.gumbel(size=n)),
    "loose box": Case((Curve(_wave(0)), Curve(lambda x: 1.5)), (-40, 15), x_bounds=(-3, 9)),
}
