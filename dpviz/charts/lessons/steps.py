"""The figures about a step: what is clipped, what it costs, and how climbers share its noise."""

from typing import Any

import numpy as np

from dpviz.arrays import Floats
from dpviz.charts import palette
from dpviz.charts.lessons.figure import ADA, ADA_SYMBOL, WITH_ADA, WITHOUT_ADA, Figure, bar, climbers, line, words
from dpviz.charts.scene import Axis, Beat, Key, Layer, Panel, Scene, View
from dpviz.charts.wording import counted, short_number
from dpviz.study.lessons import clipping, spending
from dpviz.study.lessons.town import town

_CENTRE = np.zeros((1, 2))
_RACE_REACH = 0.7  # km


def clipping_figure(clip: float, epsilon: float) -> Figure:
    step = clipping.one_step(clip, epsilon)
    near, far = (View(Axis("pull east", -reach, reach), Axis("pull north", -reach, reach)) for reach in (0.75, 1.3))
    ada = step.clipped[-1:]
    pulls = [
        near.paths(_spokes(step.clipped, step.whole), palette.ROWS, stroke=0.7, dash=[1, 3]),
        near.paths(_spokes(0 * step.clipped, step.clipped), palette.ROWS, stroke=0.8),
        near.marks(step.clipped, palette.ROWS, "circle", size=4),
        near.ellipses(_CENTRE, clip, "ink", stroke=0.9, width=1.5, dash=[5, 4]),
        _stroke(near, np.vstack([ada, step.whole[-1:]]), ADA, dash=[1, 4]),
        _stroke(near, np.vstack([_CENTRE, ada]), ADA, width=3),
        near.marks(ada, ADA, ADA_SYMBOL),
        words(near, step.whole[-1:], ["Ada"]),
    ]
    totals = [
        far.marks(step.totals_without, WITHOUT_ADA.color, WITHOUT_ADA.symbol, size=7, opacity=0.85),
        far.marks(step.totals_with, WITH_ADA.color, WITH_ADA.symbol, size=7, opacity=0.85),
        _stroke(far, np.vstack([_CENTRE, ada]), "ink", width=3),
    ]
    stamp = f"clipping {clip} {epsilon}"
    left = Scene(
        near,
        [Panel(f"{clipping.SHOWN_PULLS} patients pull on one climber", pulls)],
        stamp,
        "Pulls as spokes, cut off at a circle.",
        [Key("a pull", palette.ROWS, "line"), Key("clip bound", "ink", "dash")],
    )
    right = Scene(
        far,
        [Panel(f"Everyone’s total, with {2 * clipping.DRAWS} draws of noise", totals)],
        stamp,
        "Two clouds of noisy totals, with Ada and without.",
        [WITHOUT_ADA, WITH_ADA, Key("her pull", "ink", "line")],
    )
    whole, kept = (float(np.linalg.norm(pull[-1])) for pull in (step.whole, step.clipped))
    hers = f"is cut from {whole:.2f} to <b>{kept:.2f}</b>" if kept < whole else f"of <b>{whole:.2f}</b> is left whole"
    reading = (
        f"Ada’s pull {hers}, and noise of about <b>{step.noise_sd:.2f}</b> is added to cover it. "
        f"<b>{step.clipped_share:.0%}</b> of her neighbours have their pull cut."
    )
    return Figure([left, right], reading)


def budget_figure(steps: int) -> Figure:
    bought = spending.purchases(steps)
    view = View(Axis("budget spent so far (ε)", 0, 1), Axis("noise, counted in people", 0, 100))
    edges = np.cumsum([0, *(one.epsilon for one in bought)])
    bars: dict[bool, list[Floats]] = {True: [], False: []}
    for one, left, right in zip(bought, edges, edges[1:], strict=False):
        bars[one.is_step].append(bar(left, right, one.noise))
    first, last = bars[True][0], bars[True][-1]
    layers = [
        view.paths(bars[False], palette.ROWS, fill=0.2, stroke=0.6),
        view.paths(bars[True], palette.PRIVATE, fill=0.35, stroke=1, width=1.5),
        words(view, [outline[1:3].mean(axis=0) for outline in (first, last)], ["step 1", f"step {steps}"]),
    ]
    legend = [Key("a step", palette.PRIVATE, "square")]
    legend.append(Key("other questions: a head count, the starts, the village sizes", palette.ROWS, "square"))
    title = "Each bar is one question: its width is the price, its height the noise"
    scene = Scene(view, [Panel(title, layers)], f"budget {steps}", f"A budget cut into {steps} steps.", legend)
    price, noise = spending.typical_step(bought)
    reading = (
        f"With <b>{steps} steps</b>, a typical step gets ε = {short_number(price)}, and noise as strong as "
        f"<b>{noise:.0f} people</b> pulling together. The prices add up to ε = {edges[-1]:.2f}."
    )
    return Figure([scene], reading)


def sharing_figure(n_climbers: int, seconds: float) -> Figure:
    races = spending.races(n_climbers).within(seconds)
    east, north = (
        Axis(name, middle - _RACE_REACH, middle + _RACE_REACH)
        for name, middle in zip(town().dataset.columns, spending.SUMMIT, strict=True)
    )
    view = View(east, north)

    def panel(title: str, runs: list[Floats]) -> Panel:
        layers = [
            view.dots(town().sample, palette.ROWS, size=3, opacity=0.35),
            climbers(view, runs[0], palette.PRIVATE, "circle", range(1, 2), list(runs[0][-1])),
            view.marks(runs[0][-1], palette.PRIVATE, "circle", size=8, enter=2),
            view.marks(spending.SUMMIT, palette.TRUTH, palette.TRUTH_SYMBOL, size=30, enter=-1),
        ]
        return Panel(title, layers)

    panels = [
        panel("Separate noise for each climber", [race.separate for race in races]),
        panel("Shared noise", [race.shared for race in races]),
    ]
    beats = [
        Beat("Climbers start in a ring around the top of Westby’s hill.", 0.8),
        Beat("They take the same number of steps on both sides, for the same budget.", 4.0),
        Beat("Where the climbers ended, in one run.", 0.8),
    ]
    legend = [Key("a patient’s home", palette.ROWS, "circle"), Key("a climber’s path", palette.PRIVATE, "line")]
    legend.append(Key("true mode", palette.TRUTH, palette.TRUTH_SYMBOL))
    description = "Climbers’ paths with separate noise, beside those with shared noise."
    scene = Scene(view, panels, f"sharing {n_climbers}", description, legend, beats, "sharing")
    separate, shared = spending.typical_misses(races)
    reading = (
        f"With {counted(n_climbers, 'climber')}, each misses the top by <b>{separate:.0f} m</b> with separate noise "
        f"and by <b>{shared:.0f} m</b> with shared noise, on average over {counted(len(races), 'run')}."
    )
    return Figure([scene], reading, (len(races), spending.RACES))


def _spokes(starts: Floats, ends: Floats) -> list[Floats]:
    return list(np.stack([starts, ends], axis=1))


def _stroke(view: View, ends: Floats, color: str, **style: Any) -> Layer:
    return line(view, ends[:, 0], ends[:, 1], color, **style)
