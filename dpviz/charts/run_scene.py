"""One outcome as a scene: the private run on the left, the baseline on the right."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar
from weakref import WeakKeyDictionary
from zlib import crc32

import numpy as np

from dpviz.charts import palette
from dpviz.charts.answers import BranchAnswer, ClusterAnswer, ModeAnswer
from dpviz.charts.climb import Canvas, chance_layers, disc_layers
from dpviz.charts.relief import Relief, density_axis, marginal
from dpviz.charts.scene import Axis, Key, Layer, Panel, Scene, View
from dpviz.charts.story import SURVEY, story_of
from dpviz.charts.walkers import walker_layer
from dpviz.charts.wording import headline
from dpviz.modes.result import Result
from dpviz.study.lab import Lab
from dpviz.study.outcome import Outcome
from dpviz.study.replay import selection_chances

_ANSWERS: dict[str, type[ModeAnswer | BranchAnswer]] = {
    "modes": ModeAnswer,
    "clusters": ClusterAnswer,
    "regression": BranchAnswer,
}
# Most slider moves leave the baseline as it was. Weak keys, so that nothing of an upload outlives its session.
_DRAWN: WeakKeyDictionary[Lab, dict[str, tuple[object, Any]]] = WeakKeyDictionary()
_Part = TypeVar("_Part")


def run_scene(outcome: Outcome, columns: Sequence[int] = (0, 1), other_draws: Sequence[Result] = ()) -> Scene:
    """Show `columns` of the data, or its only one. `other_draws` are runs with other noise, to overlay."""
    lab, private, baseline = outcome.lab, outcome.private, outcome.baseline
    dataset = lab.dataset
    shown = list(columns) if len(dataset.columns) > 1 else [0]
    smoothing = (baseline.density or baseline.chosen).bandwidth
    exact = _remembered(lab, "relief", (baseline, shown), lambda: Relief.of(lab.exact_density(shown, smoothing)))
    noisy = private.density and Relief.of(marginal(private.density, shown))
    view = View(Axis.of(dataset, shown[0]), Axis.of(dataset, shown[1]) if shown[1:] else density_axis(exact.peak))
    left = Canvas(view, shown, noisy or exact, palette.PRIVATE, palette.PRIVATE_SYMBOL)
    right = Canvas(view, shown, exact, palette.BASELINE, palette.BASELINE_SYMBOL)
    answer_type = _ANSWERS[outcome.task]
    walks = noisy is not None and len(shown) == len(dataset.columns)  # a peak in two columns of three may be none
    story = story_of(private, answer_type.ending, with_walk=walks)
    answer = answer_type(outcome, story)
    rows = rows_layer(lab, view, shown)

    if noisy:
        remains = 0 if outcome.task == "clusters" else 0.45  # basins take its place
        survey = [noisy.histogram(view, left.color, enter=SURVEY, leave=story.steps.start, remains=remains)]
        survey += noisy.layers(view, left.color, enter=SURVEY)
    else:
        survey = exact.layers(view, palette.ROWS) + chance_layers(left, story, selection_chances(lab, private))
        survey += disc_layers(left, story, private) if outcome.task != "regression" else []

    def found(canvas: Canvas, result: Result, draws: Sequence[Result] = ()) -> list[Layer]:
        walkers = [walker_layer(canvas, result.starts, upright=outcome.task == "regression")] if walks else []
        return walkers + answer.layers(canvas, result, draws)

    def baseline_layers() -> list[Layer]:
        return [*exact.layers(view, right.color), rows, *found(right, baseline)]

    left_layers = [rows, *survey, *found(left, private, other_draws)]
    right_layers = list(_remembered(lab, "layers", (baseline, shown, story.draws, story.steps), baseline_layers))

    sampled = f"{len(lab.sample):,} of {lab.n_inside:,} rows" if len(lab.sample) < lab.n_inside else "rows"
    told = (dataset.title, dataset.columns, outcome.task, outcome.settings.recipe, outcome.seed)
    return Scene(
        view,
        [Panel(f"Private, ε = {outcome.settings.epsilon:g}", left_layers), Panel("Without privacy", right_layers)],
        stamp=_digest(told, outcome.settings, shown, lab.n_inside, lab.sample[:1].tolist(), view),
        description=f"The private run beside the one without privacy. {headline(outcome)}",
        legend=[Key(sampled, palette.ROWS, "circle"), *answer.legend(len(other_draws))],
        beats=story.beats,
        story=_digest(told),
        savable=dataset.origin != "upload",
    )


def rows_layer(lab: Lab, view: View, columns: list[int]) -> Layer:
    """The lab's sample. A single column's rows are strewn in a strip under the density."""
    points = lab.sample[:, columns]
    if len(columns) == 1:
        points = np.column_stack([points, view.y.low * np.random.default_rng(0).uniform(0.15, 0.95, len(points))])
    few = len(points) < 1000
    return view.dots(points, palette.ROWS, size=4 if few else 2, opacity=0.6 if few else 0.45)


def _remembered(lab: Lab, name: str, inputs: object, make: Callable[[], _Part]) -> _Part:
    """The part called `name`, made afresh only if `inputs` differ from the last time."""
    parts = _DRAWN.setdefault(lab, {})
    last = parts.get(name)
    if last is None or last[0] != inputs:
        last = parts[name] = inputs, make()
    part: _Part = last[1]
    return part


def _digest(*parts: object) -> str:
    return f"{crc32(repr(parts).encode()):08x}"
