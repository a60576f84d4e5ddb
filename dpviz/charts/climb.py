"""How a run got to its answer, as layers: selection chances, suppression discs and trajectories."""

from dataclasses import dataclass

import numpy as np

from dpviz.arrays import Floats
from dpviz.charts.relief import Relief, summed_onto
from dpviz.charts.scene import Layer, View
from dpviz.charts.story import SURVEY, Story
from dpviz.modes.result import DROPPED, Result

_MOST_DRAWN_STEPS = 40
_FLAT = 0.012  # the half-height of a one-column ellipse, as a share of the axis


@dataclass(frozen=True, eq=False)
class Canvas:
    """One panel's way of showing the data's columns."""

    view: View
    columns: list[int]
    relief: Relief
    color: str
    symbol: str

    def place(self, points: Floats) -> Floats:
        return self.relief.place(points[..., self.columns])

    def radii(self, radii: Floats) -> Floats:
        shown = radii[..., self.columns]
        if len(self.columns) == 2:
            return shown
        return np.concatenate([shown, np.full_like(shown, _FLAT * self.view.widths[1])], axis=-1)


def chance_layers(canvas: Canvas, story: Story, chances: list[Floats]) -> list[Layer]:
    """One picture for each beat of drawing, which gives way to the next."""
    layers = []
    first_in_beat = dict(reversed(list(zip(story.draw_beats(len(chances)), chances, strict=True))))
    for beat, grid in first_in_beat.items():
        shown = summed_onto(grid, canvas.columns).reshape(grid.shape[canvas.columns[0]], -1)
        shades = (shown / max(shown.max(), 1e-300)) ** 0.25  # so that long odds still show beside the favourite
        enter = SURVEY if beat == story.draws.start else beat - 1
        layers.append(canvas.view.cells(shades, canvas.color, opacity=0.55, enter=enter, leave=beat))
    return layers


def disc_layers(canvas: Canvas, story: Story, result: Result) -> list[Layer]:
    if not result.chosen.suppression_radius:
        return []
    starts = canvas.place(result.starts)
    radii = canvas.radii(result.chosen.suppression_radius * result.chosen.bandwidth)
    beats = np.array(story.draw_beats(len(starts)))
    style = {"stroke": 0.35, "fill": 0.03, "dash": [3, 3], "leave": story.steps.start}
    return [canvas.view.ellipses(starts[beats == b], radii, "ink", enter=b, **style) for b in story.draws]


def climb_layer(canvas: Canvas, story: Story, result: Result, targets: Floats, size: float = 9) -> Layer:
    """Starts appear, climb and then slide to their `targets`, which are (k, d), or fade if they were dropped.

    A baseline with more or fewer steps than the story is paced to arrive together with it.
    """
    view, n_steps = canvas.view, len(result.step_noise)
    drawn = np.linspace(0, n_steps, min(n_steps, _MOST_DRAWN_STEPS) + 1).round().astype(int)
    ends = view.positions(canvas.place(targets))
    layer = {
        "kind": "climb",
        "color": canvas.color,
        "symbol": canvas.symbol,
        "size": size,
        "paths": view.positions(canvas.place(result.trajectories[drawn]).swapaxes(0, 1), 4),
        "targets": [None if fate == DROPPED else end for fate, end in zip(result.fates, ends, strict=True)],
        "appear": story.draw_beats(len(ends)),
        "climb": [story.steps.start, story.steps.stop],
    }
    if result.step_noise.any():  # two standard deviations
        layer["noise"] = view.lengths(canvas.radii(2 * result.step_noise[drawn[1:] - 1]).swapaxes(0, 1))
    return layer
