"""The figures about telling the town with Ada from the town without her."""

from functools import lru_cache

import numpy as np

from dpviz.arrays import Floats
from dpviz.charts import palette
from dpviz.charts.lessons.figure import WITH_ADA, WITHOUT_ADA, Figure, band, line, strewn, words
from dpviz.charts.scene import Axis, Key, Layer, Panel, Scene, View
from dpviz.charts.wording import counted, odds_text
from dpviz.privacy.budget import best_guess_chance
from dpviz.study.attack import luck_band, running_score
from dpviz.study.lessons import guessing
from dpviz.study.lessons.guessing import ROUNDS, Sighting

REPEATED_EPSILON, MOST_RELEASES = 3.0, 80

_REACH = 12.0  # metres
_POSITION = "Westby’s mode: metres east of its usual place"
_OUTPUTS = View(Axis(_POSITION, -_REACH, _REACH), Axis("how often", -0.36, 1.3, "bare"))
_CASES = ((False, WITHOUT_ADA), (True, WITH_ADA))


def promise_figure(epsilon: float, seconds: float) -> Figure:
    seen = guessing.sightings(epsilon).within(seconds)
    title = f"{counted(len(seen), 'private run')}, each with fresh noise"
    description = "Two heaps of answers, with Ada and without."
    legend = [WITHOUT_ADA, WITH_ADA, Key("overlap", palette.ROWS, "square")]
    scene = Scene(_OUTPUTS, [Panel(title, _heaps(seen))], f"promise {epsilon}", description, legend)
    reading = (
        f"Ada nudges the mode by {guessing.nudge(epsilon):.0f} metres. At ε = {epsilon:g} "
        f"the two heaps overlap by about <b>{guessing.overlap(epsilon, seen):.0%}</b>."
    )
    return Figure([scene], reading, (len(seen), ROUNDS))


def game_figure(epsilon: float, current: Sighting, played: list[tuple[Sighting, bool]], seconds: float) -> Figure:
    """`played` holds each earlier round with the learner's guess."""
    seen, at = guessing.sightings(epsilon).within(seconds), float(np.clip(current.position, -_REACH, _REACH))
    label_at = np.clip(at, -0.75 * _REACH, 0.75 * _REACH)
    marker = [line(_OUTPUTS, at, [-0.36, 1.08], "ink", width=2.5), words(_OUTPUTS, [label_at, 1.08], ["this run"])]
    evidence = Scene(
        _OUTPUTS,
        [Panel(f"Round {len(played) + 1}: is Ada in the data?", _heaps(seen) + marker)],
        f"game {epsilon} {len(played)} {current.position}",
        f"This run put the mode {current.position:.1f} metres east. Runs with Ada tend to lie further east.",
        [WITHOUT_ADA, WITH_ADA],
    )
    right = [one.is_in == guess for one, guess in played]
    you = Key("you", palette.PRIVATE, "line")
    score = _score_scene("Your score", epsilon, 40 * (len(played) // 40 + 1), [(you, right)], evidence.stamp)
    reading = f"The ceiling at ε = {epsilon:g} is to be right <b>{odds_text(epsilon, 0)}</b>."
    if played:
        verdict, truth = "Right" if right[-1] else "Wrong", "in" if played[-1][0].is_in else "not in"
        last_round = f"<b>{verdict}:</b> in round {len(played)} she was {truth}."
        reading = f"{last_round} You have <b>{sum(right)} of {len(right)}</b>. {reading}"
    return Figure([evidence, score], reading, (len(seen), ROUNDS))


def attacker_figure(epsilon: float, seconds: float) -> Figure:
    seen = guessing.sightings(epsilon).within(seconds)
    private = [one.attacker_is_right for one in seen]
    exact = [guessing.exact_sighting(epsilon, one.is_in).attacker_is_right for one in seen]
    players = [
        (Key("against the method with no noise", palette.BASELINE, "line"), exact),
        (Key("against the private method", palette.PRIVATE, "line"), private),
    ]
    scene = _score_scene("The program’s score so far", epsilon, ROUNDS, players, f"attacker {epsilon}")
    reading = (
        f"With no noise the program wins <b>{sum(exact)} of {len(seen)}</b> rounds. At ε = {epsilon:g} it wins "
        f"<b>{sum(private)}</b>, or {np.mean(private):.0%}. The ceiling is to be right {odds_text(epsilon, 0)}."
    )
    return Figure([scene], reading, (len(seen), ROUNDS))


def repeats_figure(releases: int, seconds: float) -> Figure:
    seen = guessing.sightings(REPEATED_EPSILON).within(seconds)
    view = View(Axis("releases so far", 0.5, max(releases, 4) + 0.5), Axis(_POSITION, -5, 7))
    layers, mark_size = [], 10 if releases < 20 else 6
    for is_in, key in _CASES:
        values = guessing.positions(seen, is_in)[:releases]
        count = np.arange(1.0, len(values) + 1)
        average, margin = guessing.running_average(values), guessing.margin_of_error(REPEATED_EPSILON, seen, count)
        layers += [
            band(view, count, average - margin, average + margin, key.color),
            view.marks(np.column_stack([count, values]), key.color, key.symbol, size=mark_size, opacity=0.6),
            line(view, count, average, key.color, width=3),
        ]
    legend = [WITHOUT_ADA, WITH_ADA, Key("average so far, with its margin of error", "ink", "line")]
    description = "The running averages of many releases, with Ada and without."
    scene = Scene(view, [Panel("Each mark is one release", layers)], f"repeats {releases}", description, legend)
    gap, margin = guessing.gap_after(seen, releases), guessing.margin_of_error(REPEATED_EPSILON, seen, releases)
    reading = (
        f"After {counted(releases, 'release')} the two averages are <b>{abs(gap):.1f} m</b> apart, and each is good to "
        f"about <b>± {margin:.1f} m</b>. At ε = {REPEATED_EPSILON:g} a release, the clinic has spent "
        f"<b>ε = {releases * REPEATED_EPSILON:g}</b> in all."
    )
    return Figure([scene], reading, (len(seen), ROUNDS))


def _heaps(seen: list[Sighting]) -> list[Layer]:
    view, (along, *curves) = _OUTPUTS, guessing.likelihoods(seen, _REACH)
    layers = [band(view, along, 0, np.minimum(*curves), palette.ROWS, fill=0.35)]
    for (is_in, key), curve, top in zip(_CASES, curves, (-0.04, -0.21), strict=True):
        dots = strewn(guessing.positions(seen, is_in), top - 0.12, top)
        layers += [
            band(view, along, np.minimum(*curves), curve, key.color, fill=0.2),
            line(view, along, curve, key.color, dash=[7, 4] if is_in else []),
            view.marks(dots, key.color, key.symbol, size=6, opacity=0.85),
        ]
    return layers


def _score_scene(title: str, epsilon: float, rounds: int, players: list[tuple[Key, list[bool]]], stamp: str) -> Scene:
    view = View(Axis("rounds played", 0, rounds), Axis("guesses that were right (%)", 0, 104))
    ceiling = best_guess_chance(epsilon)
    low, high = _luck_band(ceiling, rounds)
    layers = [
        band(view, np.arange(1.0, rounds + 1), 100 * low, 100 * high, palette.ROWS, fill=0.22),
        line(view, [0, rounds], 50, palette.ROWS, width=1),
        words(view, [0.86 * rounds, 43], ["a coin"]),
        line(view, [0, rounds], 100 * ceiling, "ink", width=1.5, dash=[3, 5]),
    ]
    for key, right in players:
        score = np.column_stack([np.arange(1, len(right) + 1), 100 * running_score(right)])
        layers += [
            view.paths([score], key.color, stroke=1, width=2.5),
            view.marks(score[-1:], key.color, "circle", size=8),
        ]
    legend = [*(key for key, _ in players), Key("ceiling", "ink", "dash"), Key("room for luck", palette.ROWS, "square")]
    return Scene(view, [Panel(title, layers)], stamp, "The share of right guesses, against the ceiling.", legend)


@lru_cache(maxsize=64)
def _luck_band(chance: float, rounds: int) -> tuple[Floats, Floats]:
    """Whole numbers of wins make the exact band a saw; its outer envelope is easier on the eye."""
    low, high = luck_band(chance, rounds)
    return np.minimum.accumulate(low[::-1])[::-1], np.maximum.accumulate(high[::-1])[::-1]
