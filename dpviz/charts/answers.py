"""What each task found, as layers: modes, coloured basins or branches, with the truth where it is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from dpviz.arrays import Floats, Ints
from dpviz.charts import palette
from dpviz.charts.climb import Canvas, climb_layer
from dpviz.charts.relief import outlines
from dpviz.charts.scene import Key, Layer
from dpviz.charts.story import Story
from dpviz.charts.wording import position_text
from dpviz.modes.clustering import ClusterResult
from dpviz.modes.regression.result import BranchResult
from dpviz.modes.result import ModeResult, Result
from dpviz.study.outcome import Outcome

_BASIN_CELLS, _TRUTH_SLICES = 72, 32
_MANY_MODES = 12


@dataclass(frozen=True)
class ModeAnswer:
    outcome: Outcome
    story: Story
    ending = "The private modes. A ring shows how far noise may have moved one."

    def layers(self, canvas: Canvas, result: Result, other_draws: Sequence[Any] = ()) -> list[Layer]:
        assert isinstance(result, ModeResult)
        view, merge, truth = canvas.view, self.story.merge, self.outcome.lab.dataset.true_modes
        targets = np.vstack([result.modes, result.box.low])[result.fates]  # the added row is for DROPPED
        modes, size = canvas.place(result.modes), 13 if len(result.modes) <= _MANY_MODES else 9
        layers = [
            climb_layer(canvas, self.story, result, targets),
            view.ellipses(modes, canvas.radii(result.radii), canvas.color, fill=0.15, stroke=0.8, enter=merge),
            view.marks(modes, canvas.color, canvas.symbol, size=size, enter=merge, **self._labels(result)),
        ]
        if other_draws:
            cloud = canvas.place(np.concatenate([draw.modes for draw in other_draws]))
            layers.append(view.marks(cloud, "ink", "circle", size=4.5, opacity=0.75, enter=merge))
        if truth is not None:
            layers.insert(1, view.marks(canvas.place(truth), palette.TRUTH, palette.TRUTH_SYMBOL, size=28, enter=-1))
        return layers

    def _labels(self, result: ModeResult) -> dict[str, Any]:
        """A few modes in one column have room for their values."""
        if result.box.n_columns > 1 or len(result.modes) > _MANY_MODES / 2:
            return {}
        return {"labels": [position_text(mode, self.outcome.lab.dataset, 0) for mode in result.modes[:, 0]]}

    def legend(self, n_draws: int) -> list[Key]:
        truth = self.outcome.lab.dataset.true_modes
        return [
            Key("private mode", palette.PRIVATE, palette.PRIVATE_SYMBOL),
            Key("mode without privacy", palette.BASELINE, palette.BASELINE_SYMBOL),
            *[Key("true mode", palette.TRUTH, palette.TRUTH_SYMBOL)] * (truth is not None and len(truth) > 0),
            *[Key("other noise draws", "ink", "circle")] * (n_draws > 0),
        ]


class ClusterAnswer(ModeAnswer):
    ending = "Each point joins the mode that it would climb to."

    def layers(self, canvas: Canvas, result: Result, other_draws: Sequence[Any] = ()) -> list[Layer]:
        assert isinstance(result, ClusterResult)
        view, lab, end = canvas.view, self.outcome.lab, self.story.end
        colors = self._colors(result)
        labels = self.outcome.labels[result is self.outcome.baseline]
        layers = []
        if result.box.n_columns == len(canvas.columns):  # with columns out of sight, a basin has no one outline
            basins = zip(_basins(canvas, result), colors, strict=True)
            layers += [view.paths(rings, color, fill=0.16, stroke=0.7, enter=end) for rings, color in basins]
        if len(canvas.columns) == 2:
            size = 4 if len(labels) < 1000 else 2
            rows = [canvas.place(lab.sample[labels == cluster]) for cluster in range(len(colors))]
            layers += [view.dots(r, c, size=size, opacity=0.8, enter=end) for r, c in zip(rows, colors, strict=True)]
        return layers + super().layers(canvas, result, other_draws)

    def _colors(self, result: ClusterResult) -> list[str]:
        """A private cluster takes the colour of the baseline's nearest, unless a heavier one has taken it."""
        baseline = self.outcome.baseline
        assert isinstance(baseline, ModeResult)
        centres, widths = baseline.modes[np.lexsort(baseline.modes.T.round(0))], result.box.widths
        taken: list[int] = []
        for distances in cdist(result.modes / widths, centres / widths):
            nearest = int(distances.argmin()) if len(centres) else 0
            taken.append(nearest if nearest not in taken else max(*taken, len(centres) - 1) + 1)
        return [palette.CLUSTERS[number % len(palette.CLUSTERS)] for number in taken]


def _basins(canvas: Canvas, result: ClusterResult) -> list[list[Floats]]:
    view, n_columns = canvas.view, result.box.n_columns
    axes = [np.linspace(axis.low, axis.high, _BASIN_CELLS * (4 if n_columns == 1 else 1)) for axis in (view.x, view.y)]
    if n_columns == 1:
        axes[1] = axes[1][[0, -1]]
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    points = grid.reshape(-1, 2)[:, np.argsort(canvas.columns)]
    labels: Ints = result.labels(points).reshape(grid.shape[:2])
    # A little blur turns the grid's staircase into a curve.
    across, up = (np.exp(-0.5 * np.subtract.outer(*[np.arange(len(axis))] * 2) ** 2) for axis in axes)
    across, up = across / across.sum(axis=1, keepdims=True), up / up.sum(axis=0)
    return [outlines(axes, across @ (labels == cluster) @ up, [0.5])[0] for cluster in range(len(result.modes))]


@dataclass(frozen=True)
class BranchAnswer:
    outcome: Outcome
    story: Story
    ending = "Modes at neighbouring x are linked into branches."

    def layers(self, canvas: Canvas, result: Result, other_draws: Sequence[Any] = ()) -> list[Layer]:
        assert isinstance(result, BranchResult)
        view, merge, lab = canvas.view, self.story.merge, self.outcome.lab
        bands = [np.r_[np.c_[b.x, b.y - b.radii], np.c_[b.x, b.y + b.radii][::-1]] for b in result.branches]
        others = [line for draw in other_draws for line in _lines(draw)]
        layers = [
            climb_layer(canvas, self.story, result, result.trajectories[-1], size=6),
            *(view.paths([band], canvas.color, fill=0.2, enter=merge) for band in bands),
            view.paths(others, "ink", stroke=0.35, width=0.7, enter=merge),
            view.paths(_lines(result), canvas.color, stroke=1, width=3, enter=merge),
        ]
        if result is self.outcome.baseline:
            mean = lab.mean_fit(result.chosen.bandwidth)
            layers.append(view.paths([mean], palette.ACCENT, stroke=1, width=2.5, dash=[2, 5]))
        if truth := lab.dataset.true_branches:
            along = np.linspace(view.x.low, view.x.high, _TRUTH_SLICES)
            points = [(x, y) for x in along[1:-1] for y in truth(float(x))]
            layers.append(view.marks(points, palette.TRUTH, palette.TRUTH_SYMBOL, size=7, enter=-1))
        return layers

    def legend(self, n_draws: int) -> list[Key]:
        known = self.outcome.lab.dataset.true_branches is not None
        return [
            Key("private branch", palette.PRIVATE, "line"),
            Key("branch without privacy", palette.BASELINE, "line"),
            Key("ordinary mean fit", palette.ACCENT, "dash"),
            *[Key("true mode", palette.TRUTH, palette.TRUTH_SYMBOL)] * known,
            *[Key("other noise draws", "ink", "line")] * (n_draws > 0),
        ]


def _lines(result: BranchResult) -> list[Floats]:
    return [np.column_stack([branch.x, branch.y]) for branch in result.branches]
