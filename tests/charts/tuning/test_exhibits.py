import json
from dataclasses import replace
from functools import partial

import numpy as np
import plotly.graph_objects as go
import pytest

from dpviz.charts.tuning.breakdown import breakdown_exhibit
from dpviz.charts.tuning.comparison import comparison_exhibit
from dpviz.charts.tuning.curves import curves_exhibit
from dpviz.charts.tuning.exhibit import log_ticks
from dpviz.charts.tuning.heat_map import heat_map_exhibit
from dpviz.charts.tuning.needs import need_exhibit
from dpviz.charts.tuning.rates import rates_exhibit
from dpviz.modes.result import Chosen
from dpviz.modes.settings import Settings
from dpviz.study.tuning.breakdown import Breakdown
from dpviz.study.tuning.dials import Dial
from dpviz.study.tuning.needs import Need
from dpviz.study.tuning.rates import Rates
from dpviz.study.tuning.sweeps import Curves, HeatMap, Sweep
from dpviz.study.tuning.trials import Reading

EPSILONS, BANDWIDTHS = Dial("epsilon", (0.01, 0.1, 1.0, 10.0, 100.0)), Dial("bandwidth", (0.25, 0.5, 1.0, 2.0, 4.0))
COST = Curves("modes", Settings(), (EPSILONS, Dial("recipe", ("auto", "paper"))), 2, True)
MAP = HeatMap("modes", Settings(), (EPSILONS, BANDWIDTHS), 2, True, 1000)
NEED = Need("modes", Settings(), "epsilon", EPSILONS.values, 0.15, None, True)
RATES = Rates("modes", Settings(), (100, 1000, 10_000), 2, 2, True, None)
PARTS = Breakdown("modes", Settings(clip=0.5), BANDWIDTHS, 2, 1000, 10**6)
EXHIBITS = [
    (COST, curves_exhibit),
    (MAP, heat_map_exhibit),
    (MAP, partial(heat_map_exhibit, measure="succeeded")),
    (PARTS, breakdown_exhibit),
    (NEED, partial(need_exhibit, n=1000)),
    (RATES, rates_exhibit),
    (Sweep("modes", Settings(), (), 4, True), lambda study, readings: comparison_exhibit([("A", study, readings)])),
]


def toy_error(trial):
    """A floor of 0.1, noise that is ten times louder in the paper's recipe, and a best bandwidth of 2."""
    settings = trial.run.settings
    noise = 0 if trial.run.seed is None else (0.1 if settings.recipe == "paper" else 0.01) / settings.epsilon
    return 0.1 + noise + (0 if settings.bandwidth == "auto" else abs(np.log(settings.bandwidth / 2)))


def made_up(study, error_of=toy_error):
    readings, chosen = {}, Chosen(np.ones(2), 0.5, 1, 4, 0.5)
    while unread := [trial for trial in study.wanted(readings) if trial not in readings]:
        readings |= {t: Reading(e, (e, e), e < 0.5, 1, 0, 0, 1.0, chosen) for t in unread for e in [error_of(t)]}
    return readings


@pytest.mark.parametrize("error_of", [toy_error, lambda _: 0.0])
@pytest.mark.parametrize(("study", "draw"), EXHIBITS)
def test_a_figure_is_valid_at_every_stage_of_its_work(study, draw, error_of):
    readings = list(made_up(study, error_of).items())
    for count in (0, 1, len(readings) // 3, len(readings)):
        exhibit = draw(study, dict(readings[:count]))
        json.dumps(exhibit.figure(), allow_nan=False)
        assert "nan" not in f"{exhibit.headline} {exhibit.paragraphs}".split()
    assert exhibit.headline
    assert go.Figure(exhibit.figure()).data


def test_the_cost_is_told_for_both_recipes():
    exhibit = curves_exhibit(COST, made_up(COST))
    assert exhibit.headline.startswith("From ε = 0.1,")
    assert "paper’s recipe needs <b>ε = 1</b>. From <b>ε = 1</b> privacy is nearly free" in exhibit.paragraphs[0]


def test_a_cell_is_drawn_where_its_settings_are():
    exhibit = heat_map_exhibit(MAP, made_up(MAP, lambda t: toy_error(t) + (t.run.settings.bandwidth == "auto")))
    heat, labels = exhibit.traces[:2]
    assert exhibit.headline == "At ε = 1, bandwidth 2 does best."
    assert np.unravel_index(np.argmax(heat["z"]), (5, 5)) == (3, 4)
    point = labels["customdata"].index((2, 3))
    assert [labels[part][point] for part in ("x", "y", "text")] == [2, 3, "0.11"]


def test_no_cell_is_called_best_when_the_recipe_does_as_well_by_itself():
    exhibit = heat_map_exhibit(MAP, made_up(MAP))
    assert exhibit.headline == "At ε = 1, leave the choice to the recipe."
    assert "The best cell, bandwidth 2," in exhibit.paragraphs[0]


@pytest.mark.parametrize(("population", "is_advised"), [(10**6, True), (None, False)])
def test_the_parts_point_to_a_best_value_only_when_they_include_the_bias(population, is_advised):
    study = replace(PARTS, population=population)
    exhibit = breakdown_exhibit(study, made_up(study))
    assert ("least at <b>bandwidth 2" in exhibit.paragraphs[0]) == is_advised


def test_a_need_is_stated_or_said_to_be_out_of_reach():
    assert need_exhibit(NEED, made_up(NEED), 1000).headline == "You need ε = 1."
    strict = replace(NEED, target=0.05)
    assert need_exhibit(strict, made_up(strict), 1000).headline == "Not even ε = 100 will do."


@pytest.mark.parametrize(("slope", "verdict"), [(-0.5, "Yes"), (-0.35, "In part"), (-0.1, "Not here")])
def test_the_theory_is_only_said_to_hold_when_it_does(slope, verdict):
    readings = made_up(RATES, lambda trial: 0.4 * trial.run.n**slope)
    assert rates_exhibit(RATES, readings).headline.startswith(verdict)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_a_log_axis_has_ticks_in_any_units(scale):
    assert log_ticks(0.7 * scale, 12 * scale) == pytest.approx([scale, 2 * scale, 5 * scale, 10 * scale])
