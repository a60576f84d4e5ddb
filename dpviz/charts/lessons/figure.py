"""What a lesson shows, and the few marks that all lessons' figures share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dpviz.arrays import Floats
from dpviz.charts import palette
from dpviz.charts.scene import Key, Layer, Scene, View

ADA, ADA_SYMBOL = palette.ACCENT, "triangle-up"
WITHOUT_ADA = Key("without Ada", palette.PRIVATE, palette.PRIVATE_SYMBOL)
WITH_ADA = Key("with Ada", ADA, ADA_SYMBOL)


@dataclass(frozen=True)
class Figure:
    scenes: list[Scene]  # side by side
    reading: str  # HTML: what the figure says now, in a sentence or two
    runs: tuple[int, int] = (1, 1)  # how many of its runs are made, and how many it wants

    @property
    def is_finished(self) -> bool:
        return self.runs[0] == self.runs[1]


def words(view: View, points: ArrayLike, texts: Sequence[str], **timing: int) -> Layer:
    """Text alone, centred just above each point."""
    return view.marks(points, "ink", "circle-open", size=0, opacity=0, labels=list(texts), **timing)


def line(view: View, x: ArrayLike, y: ArrayLike, color: str, **style: Any) -> Layer:
    """Either of `x` and `y` may be one number, for a level or upright line."""
    return view.paths([np.column_stack(np.broadcast_arrays(x, y))], color, **{"stroke": 1, "width": 2} | style)


def band(view: View, x: Floats, low: ArrayLike, high: ArrayLike, color: str, fill: float = 0.14) -> Layer:
    lower, upper = (np.column_stack(np.broadcast_arrays(x, edge)) for edge in (low, high))
    return view.paths([np.vstack([lower, upper[::-1]])], color, fill=fill)


def bar(left: float, right: float, height: float) -> Floats:
    return np.array([[left, 0], [left, height], [right, height], [right, 0]])


def strewn(positions: ArrayLike, low: float, high: float) -> Floats:
    """Points for a strip of dots: each gets a height of its own, which it keeps as more arrive."""
    along = np.asarray(positions, dtype=np.float64)
    return np.column_stack([along, np.random.default_rng(0).uniform(low, high, len(along))])


def climbers(view: View, paths: Floats, color: str, symbol: str, beats: range, targets: list[Any]) -> Layer:
    """(steps + 1, k, 2) paths that are walked during `beats`. Each then slides to its target, or fades if None."""
    return {
        "kind": "climb",
        "color": color,
        "symbol": symbol,
        "size": 8,
        "paths": view.positions(paths.swapaxes(0, 1), 4),
        "targets": [None if target is None else view.positions(target) for target in targets],
        "appear": [beats.start - 1] * paths.shape[1],
        "climb": [beats.start, beats.stop],
    }
