"""The figures that are drawn on the map of the town."""

from dataclasses import replace
from functools import cache

import numpy as np

from dpviz.charts import palette
from dpviz.charts.lessons.figure import ADA, ADA_SYMBOL, Figure, climbers, words
from dpviz.charts.scene import Axis, Beat, Key, Layer, Panel, Scene, View
from dpviz.charts.wording import counted, short_number
from dpviz.data.simulated_clinic import PATIENTS, VILLAGE_NAMES, VILLAGES
from dpviz.modes.result import DROPPED
from dpviz.study.lessons import hills, leak, lottery, vanishing
from dpviz.study.lessons.town import town

_WATER = "#56b4e9"
_NAME_PLACES = [(4.2, 0.1), (15.0, 0.0), (8.1, 7.2), (17.3, 6.3)]
_LOOKING = [10]  # the climber whose bandwidth is drawn
_DOORSTEP = 0.001  # km
_HOME = Key("a patient’s home", palette.ROWS, "circle")
_EXACT_MODE = Key("mode", palette.BASELINE, palette.BASELINE_SYMBOL)


def hills_figure(bandwidth: float) -> Figure:
    view, found, average = _view(), hills.climb_everywhere(bandwidth), hills.average_home()
    targets = [None if fate == DROPPED else found.modes[fate] for fate in found.fates]
    layers = [
        *_ground(),
        climbers(view, found.paths, palette.BASELINE, palette.BASELINE_SYMBOL, range(2, 3), targets),
        view.ellipses(found.paths[0, _LOOKING], bandwidth, "ink", stroke=0.7, fill=0.04, dash=[3, 4], enter=1),
        view.marks(found.modes, palette.BASELINE, palette.BASELINE_SYMBOL, size=16, enter=3),
        view.marks(average, "ink", "x-thin", size=14, enter=-1),
        words(view, average - np.array([0, 0.9]), ["the average home"], enter=-1),
    ]
    beats = [
        Beat("Each dot is one patient’s home.", 0.8),
        Beat("Climbers are dropped all over the map.", 1.0),
        Beat("Each climber steps toward the homes that it can see, again and again.", 4.5),
        Beat("They stop where no step leads higher. Those hilltops are the modes.", 1.0),
    ]
    legend = [_HOME, Key("a climber’s path", palette.BASELINE, "line"), _EXACT_MODE]
    legend.append(Key("what one climber sees best", "ink", "dash"))
    modes = counted(len(found.modes), "mode")
    scene = Scene(view, [Panel("", layers)], f"hills {bandwidth}", f"A map with {modes}.", legend, beats, "hills")
    reading = (
        f"The climbers found <b>{modes}</b>. Within 1 km of {'the highest' if len(found.modes) > 1 else 'it'} live "
        f"<b>{counted(hills.homes_near(found.modes[0]), 'patient')}</b>; "
        f"within 1 km of the average, <b>{hills.homes_near(average) or 'none'}</b>."
    )
    return Figure([scene], reading)


def leak_figure(east: float, north: float) -> Figure:
    view, found = _view(), leak.leak(east, north)
    layers = [
        *_ground(),
        view.marks(found.modes, palette.BASELINE, palette.BASELINE_SYMBOL, size=20),
        view.marks(found.deduced, "ink", "circle-open", size=36, labels=["found her"] * (found.miss < _DOORSTEP)),
        view.marks(found.ada, ADA, ADA_SYMBOL, size=11),
    ]
    legend = [_HOME, Key("Ada’s home", ADA, ADA_SYMBOL), Key("published mode", palette.BASELINE, "diamond")]
    legend.append(Key("where the attacker says she lives", "ink", "circle-open"))
    miss = "less than a metre" if found.miss < _DOORSTEP else _length(found.miss)
    reading = (
        "Ada lives so far out that she is <b>a mode of her own</b>. The clinic has as good as published her address."
        if found.is_own_mode
        else f"Ada moves the nearest mode by only <b>{_length(found.largest_move)}</b>. "
        f"From that, the attacker works out her home, and is off by <b>{miss}</b>."
    )
    title = "Click anywhere to move Ada’s home"
    scene = Scene(view, [Panel(title, layers)], f"leak {east} {north}", "A map on which Ada’s home is ringed.", legend)
    return Figure([scene], reading)


def lottery_figure(radius: float, epsilon: float) -> Figure:
    view, drawn = _view(), lottery.lottery(radius, epsilon)
    starts, layers = drawn.result.starts, list(_ground(named=False))
    shades = [(chances / chances.max()) ** 0.25 for chances in drawn.chances]  # so that long odds still show
    layers += [view.cells(s, palette.PRIVATE, opacity=0.65, enter=i, leave=i + 1) for i, s in enumerate(shades)]
    layers.append(view.cells(shades[0], palette.PRIVATE, opacity=0.65, enter=len(starts) + 1))
    for beat, start in enumerate(starts[:, None], 1):
        layers.append(view.ellipses(start, radius, "ink", stroke=0.4, dash=[3, 4], enter=beat))
        layers.append(view.marks(start, "ink", "circle", size=10, labels=[str(beat)], enter=beat))
    closing = " The ground around it is closed to later draws." * (radius > 0)
    beats = [
        Beat("Every square holds lottery tickets: the more homes near it, the more tickets.", 1.6),
        *(Beat(f"Start {number} is drawn.{closing}", 1.1) for number in range(1, len(starts) + 1)),
        Beat("The starts, over the chances that each square had in the first draw.", 0.8),
    ]
    legend = [_HOME, Key("likelier to be drawn", palette.PRIVATE, "square"), Key("a start", "ink", "circle")]
    legend += [Key("closed to later draws", "ink", "dash")] * (radius > 0)
    reached = f"{drawn.villages_reached} of the {len(VILLAGE_NAMES)}"
    description = f"A map with starts in {reached} places where patients live."
    scene = Scene(view, [Panel("", layers)], f"lottery {radius} {epsilon}", description, legend, beats, "lottery")
    reading = (
        f"The {len(starts)} starts reach <b>{reached}</b> places where patients live. "
        f"With Ada added, no square’s chance would grow or shrink by more than <b>{drawn.largest_change:.1%}</b>."
    )
    return Figure([scene], reading)


def vanishing_figure(epsilon: float, patients: int, seconds: float) -> Figure:
    view, made = _view(), vanishing.searches(epsilon, patients).within(seconds)
    found, sizes = vanishing.times_found(made), vanishing.village_sizes(patients)
    layers = [
        *_ground(patients, named=False),
        view.marks(VILLAGES.centres, palette.TRUTH, palette.TRUTH_SYMBOL, size=30),
        view.marks(np.vstack([one.modes for one in made]), palette.PRIVATE, "circle", size=8, opacity=0.8),
    ]
    places = np.array([(4.2, 0.1), (15.0, -0.1), (7.0, 8.0), (17.9, 5.9)])
    names = [f"{name}: {size:,} patients" for name, size in zip(VILLAGE_NAMES, sizes, strict=True)]
    layers.append(words(view, places + np.array([0, 0.45]), names))
    layers.append(words(view, places, [f"found in {times} of {len(made)} runs" for times in found]))
    shown = len(town(patients).sample)
    homes = replace(_HOME, name=f"{shown:,} of the homes") if shown < town(patients).n_inside else _HOME
    legend = [homes, Key("true mode", palette.TRUTH, palette.TRUTH_SYMBOL)]
    legend.append(Key("a private run’s mode", palette.PRIVATE, palette.PRIVATE_SYMBOL))
    description = "A map with the modes of many private runs."
    scene = Scene(view, [Panel("", layers)], f"vanishing {epsilon} {patients}", description, legend)
    reading = (
        f"At ε = {epsilon:g}, Westby is found in <b>{found[0]} of {len(made)}</b> private runs, "
        f"and the hamlet in <b>{found[-1]} of {len(made)}</b>."
    )
    return Figure([scene], reading, (len(made), vanishing.RUNS))


def _length(km: float) -> str:
    for unit, per_km in (("km", 1), ("m", 1e3), ("cm", 1e5), ("mm", 1e6)):
        if km * per_km >= 1:
            return f"{short_number(km * per_km)} {unit}"
    return "a fraction of a millimetre"


def _view() -> View:
    return View(Axis.of(town().dataset, 0), Axis.of(town().dataset, 1))


@cache
def _ground(patients: int = PATIENTS, *, named: bool = True) -> tuple[Layer, ...]:
    view, turn = _view(), np.linspace(0, 2 * np.pi, 80)
    shore = 1 + 0.08 * np.sin(3 * turn + 1) + 0.05 * np.cos(5 * turn)
    lake = np.column_stack([9.6 + 2.3 * shore * np.cos(turn), 4.2 + 1.6 * shore * np.sin(turn)])
    homes = view.dots(town(patients).sample, palette.ROWS, size=2.5, opacity=0.55)
    names = [words(view, _NAME_PLACES, VILLAGE_NAMES)] * named
    return view.paths([lake], _WATER, fill=0.16, stroke=0.4), homes, *names
