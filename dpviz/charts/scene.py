"""What the stage draws: panels of layers on shared axes, and a story told in beats.

A layer is a dictionary for web/layers.js, made by one of a View's methods from points in the data's units.
A colour is "#rrggbb", or "ink" for the page's text colour. `fill`, `stroke` and `opacity` run from 0 to 1.
A layer is always on stage unless it has `enter` or `leave`, the beat in which it fades in or out;
`remains` is how much of it stays after leaving.
Layers that are always on stage are drawn first, and otherwise the order is the list's.
"""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dpviz.arrays import Floats
from dpviz.charts.escaping import plotly_text
from dpviz.data.dataset import Dataset
from dpviz.data.dates import MILLISECONDS_A_DAY

Layer = dict[str, Any]

_DECIMALS = 5  # of the unit square: under a pixel even when zoomed a hundredfold


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    kind: str = "number"  # or "date", in days since 1970, or "bare", without ticks

    @classmethod
    def of(cls, dataset: Dataset, column: int) -> "Axis":
        name = dataset.columns[column]
        kind = "date" if name in dataset.date_columns else "number"
        return cls(name, float(dataset.low[column]), float(dataset.high[column]), kind)

    def payload(self) -> dict[str, Any]:
        unit = MILLISECONDS_A_DAY if self.kind == "date" else 1
        # A bare axis may change its range without counting as a new axis, which would reset the zoom.
        low, high = (0, 1) if self.kind == "bare" else (self.low * unit, self.high * unit)
        return {"title": plotly_text(self.title), "low": low, "high": high, "kind": self.kind}


@dataclass(frozen=True)
class View:
    """Two axes, and the layers that can be drawn on them. Points are (n, 2)."""

    x: Axis
    y: Axis

    @property
    def low(self) -> Floats:
        return np.array([self.x.low, self.y.low])

    @property
    def widths(self) -> Floats:
        return np.array([self.x.high - self.x.low, self.y.high - self.y.low])

    def from_unit(self, point: Sequence[float]) -> list[float]:
        return [float(value) for value in self.low + np.clip(point, 0, 1) * self.widths]

    def positions(self, points: ArrayLike, decimals: int = _DECIMALS) -> Any:
        return ((np.asarray(points) - self.low) / self.widths).round(decimals).tolist()

    def lengths(self, radii: ArrayLike) -> Any:
        return np.nan_to_num(np.asarray(radii) / self.widths, nan=0.0).clip(0, 4).round(_DECIMALS).tolist()

    def dots(self, points: Floats, color: str, *, size: float = 2, opacity: float = 0.5, **timing: int) -> Layer:
        """Many plain points. Those outside the axes are left out."""
        unit = (points - self.low) / self.widths
        packed = np.rint(65535 * unit[np.all((unit >= 0) & (unit <= 1), axis=1)]).astype("<u2")
        return {"kind": "dots", "points": _base64(packed), "color": color, "size": size, "opacity": opacity, **timing}

    def marks(
        self, points: ArrayLike, color: str, symbol: str, *, size: float = 12, opacity: float = 1, **more: Any
    ) -> Layer:
        """Symbols: circle, circle-open, diamond, square, triangle-up, cross-thin or x-thin. `labels` go above them."""
        style = {"color": color, "symbol": symbol, "size": size, "opacity": opacity}
        return {"kind": "marks", "points": self.positions(np.reshape(points, (-1, 2))), **style, **more}

    def ellipses(self, points: Floats, radii: ArrayLike, color: str, **style: Any) -> Layer:
        """Takes the style of `paths`."""
        sizes = self.lengths(np.broadcast_to(np.asarray(radii), points.shape))
        return {"kind": "ellipses", "points": self.positions(points), "radii": sizes, "color": color, **style}

    def paths(self, paths: Iterable[Floats], color: str, **style: Any) -> Layer:
        """Lines or outlines, with `stroke`, `fill`, `width` and `dash`. An outline inside another is a hole."""
        paths = [np.reshape(path, (-1, 2)) for path in paths]
        packed = ((np.concatenate([np.zeros((0, 2)), *paths]) - self.low) / self.widths).astype("<f4")
        return {"kind": "paths", "points": _base64(packed), "lengths": list(map(len, paths)), "color": color, **style}

    def cells(self, shades: Floats, color: str, *, opacity: float = 1, **timing: float) -> Layer:
        """An even grid of shades from 0 to 1, indexed [x, y], that covers the axes."""
        image = np.rint(255 * shades.clip(0, 1)).astype(np.uint8).T[::-1]
        grid = {"values": _base64(image), "shape": shades.shape}
        return {"kind": "cells", **grid, "color": color, "opacity": opacity, **timing}


@dataclass(frozen=True)
class Beat:
    caption: str
    seconds: float


@dataclass(frozen=True)
class Key:
    """An entry of the legend. Its symbol may also be "line" or "dash"."""

    name: str
    color: str
    symbol: str


@dataclass(frozen=True)
class Panel:
    title: str
    layers: list[Layer]


@dataclass(frozen=True)
class Scene:
    view: View
    panels: list[Panel]
    stamp: str  # a new stamp is a new result, which raises the stage's data-dpviz-painted
    description: str  # for those who cannot see the picture
    legend: list[Key] = field(default_factory=list)
    beats: list[Beat] = field(default_factory=list)  # with none, the stage has no play controls
    story: str = ""  # a new story plays from its first beat; otherwise a new result shows at once
    savable: bool = False  # whether to offer a PNG

    def payload(self) -> dict[str, Any]:
        """The argument of `show` in web/stage.js."""
        return {
            "x": self.view.x.payload(),
            "y": self.view.y.payload(),
            "panels": [vars(panel) for panel in self.panels],
            "legend": [vars(key) | {"name": plotly_text(key.name)} for key in self.legend],
            "beats": [vars(beat) for beat in self.beats],
            **{name: getattr(self, name) for name in ("stamp", "description", "story", "savable")},
        }


def _base64(values: np.ndarray[Any, Any]) -> str:
    return b64encode(values.tobytes()).decode()
