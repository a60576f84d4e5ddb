import gc
import weakref

import numpy as np
import pytest

from dpviz.data.catalogue import load
from dpviz.modes.settings import Settings
from dpviz.study.outcome import Outcome
from dpviz.study.tuning.dials import NAMES, Dial, dial_for
from dpviz.study.tuning.sweeps import Curves, HeatMap
from dpviz.study.tuning.tables import measured, quantile
from dpviz.study.tuning.trials import Bench, Run, Source, Trial
from tests.study.tuning.benches import bench_for, finished

EPSILONS, BANDWIDTHS = Dial("epsilon", (0.005, 1.0, 10.0)), Dial("bandwidth", (0.1, 1.0, 8.0))


@pytest.mark.parametrize("recipe", ["auto", "paper"])
@pytest.mark.parametrize(("key", "task"), [("corners", "modes"), ("corners", "clusters"), ("sines", "regression")])
def test_a_run_in_a_sweep_is_the_run_that_explore_shows(key, task, recipe):
    bench, settings = bench_for(key), Settings(epsilon=0.7, recipe=recipe)
    reading = bench.read(Trial(task, Run(settings, 3), None))
    outcome = Outcome.of(bench.lab, task, settings, 3)
    assert reading.error == outcome.score.error
    assert np.linalg.norm(reading.column_errors) == pytest.approx(reading.error, rel=0.5)
    if task == "clusters":
        assert reading.agreement == outcome.agreement_with_classes


def test_error_falls_with_epsilon_to_the_floor():
    study = Curves("modes", Settings(), (EPSILONS,), 3, True)
    readings = finished(bench_for("corners"), study)
    errors, floors = (quantile(measured(trials, readings)) for trials in (study.trials, study.floors))
    assert errors[0] > 10 * errors[2]
    assert errors[2] == pytest.approx(floors[2], rel=0.3)
    assert len(readings) == 3 * 3 + 1  # one floor serves every ε


def test_the_heat_map_finds_the_good_bandwidth_and_never_advises_more_epsilon():
    study = HeatMap("modes", Settings(), (EPSILONS, BANDWIDTHS), 2, True, 3000)
    readings = finished(bench_for("corners"), study)
    overall, here = study.best(readings, "error")
    assert overall[1] == 1
    assert here == (1, 1)
    assert set(study.advice(readings, "error")) == {"bandwidth"}
    assert 0.5 < study.automatic_positions(readings)[1, 0][1] < 1.5


def test_advice_is_to_leave_it_to_the_recipe_when_no_cell_beats_that():
    study = HeatMap("modes", Settings(), (Dial("epsilon", (1.0,)), Dial("bandwidth", (0.1, 8.0))), 1, True, 3000)
    assert study.advice(finished(bench_for("corners"), study), "error") == {"bandwidth": "auto"}


def test_a_bandwidth_that_melts_real_modes_does_not_win_by_agreeing_with_itself():
    dials = Dial("epsilon", (100.0,)), Dial("bandwidth", ((0.3, 4.0), (3.0, 40.0)))
    study = HeatMap("modes", Settings(), dials, 1, False, 272)
    assert study.best(finished(bench_for("old-faithful"), study), "error")[0] == (0, 0)


def test_the_first_runs_cover_the_map_coarsely_and_every_cell_comes_before_any_repeat():
    dials = tuple(dial_for(name, bench_for("corners"), "modes", Settings()) for name in ("epsilon", "clip"))
    study = HeatMap("modes", Settings(), dials, 10, True, 3000)
    wanted = study.wanted({})
    assert set(wanted[:16]) == set(study.trials[::3, ::3, 0].flat)
    assert set(wanted[:100]) == set(study.trials[..., 0].flat)
    assert set(wanted) >= set(study.trials.flat)


@pytest.mark.parametrize("key", ["corners", "old-faithful"])
def test_opening_a_cell_and_coming_back_asks_for_the_same_runs(key):
    bench = bench_for(key)

    def trials(settings):
        dials = tuple(dial_for(name, bench, "modes", settings) for name in ("epsilon", "bandwidth"))
        return set(HeatMap("modes", settings, dials, 1, bench.source.has_truth, bench.source.n).trials.flat)

    assert trials(Settings()) == trials(Settings(epsilon=0.2, bandwidth=0.5))


@pytest.mark.parametrize("name", NAMES)
def test_every_dial_rises_and_can_be_run_at_both_ends(name):
    bench = bench_for("penguins")
    dial = dial_for(name, bench, "modes", Settings())
    assert [dial.nearest(np.array(value)) for value in dial.values] == list(range(len(dial.values)))
    study = Curves("modes", Settings(), (Dial(name, (dial.values[0], dial.values[-1])),), 1, False)
    assert np.isfinite(measured(study.trials, finished(bench, study))).all()


def test_more_real_rows_than_there_are_count_as_a_larger_epsilon():
    bench = bench_for("old-faithful")
    tripled = bench.result("modes", Run(Settings(epsilon=1), 0, 3 * bench.source.n))
    np.testing.assert_array_equal(tripled.modes, bench.lab.private("modes", Settings(epsilon=3), 0).modes)


def test_quantiles_skip_the_runs_that_are_still_to_come():
    values = np.array([[4, np.nan, 1, 2], [np.nan] * 4, [3, 1, 7, 5]])
    expected = [np.quantile([4, 1, 2], 0.9), np.nan, np.quantile(values[2], 0.9)]
    np.testing.assert_allclose(quantile(values, 0.9), expected)


def test_a_dropped_bench_frees_its_rows_without_the_garbage_collector():
    bench = Bench(Source(load("penguins")))
    bench.result("modes", Run(Settings(), 0, 100))
    rows = weakref.ref(bench.lab.rows)
    gc.disable()
    try:
        del bench
        assert rows() is None
    finally:
        gc.enable()
