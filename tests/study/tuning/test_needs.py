from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binom

from dpviz import PrivateMeanShift
from dpviz.data.catalogue import load
from dpviz.modes.settings import Settings
from dpviz.study.outcome import score_against_truth
from dpviz.study.tuning.needs import CHECK_RUNS, MOST_MISSES, Need
from tests.study.tuning.benches import bench_for, finished

FRESH_SEEDS = range(10_000, 10_150)


def recommended(bench, resource, target):
    need = Need.of(bench.source, "modes", Settings(), resource, target)
    return need.ladder[need.search(finished(bench, need)).rung]


def share_within(target, data_for, epsilon, seeds=FRESH_SEEDS):
    def error(seed):
        data = data_for(seed)
        model = PrivateMeanShift(epsilon=epsilon, bounds=(data.low, data.high), random_state=seed).fit(data.values)
        return score_against_truth(model.result_, data).error

    return np.mean([error(seed) <= target for seed in seeds])


def test_the_recommended_epsilon_keeps_its_promise_on_fresh_seeds_and_half_of_it_does_not():
    bench = bench_for("corners")
    epsilon = recommended(bench, "epsilon", 0.15)
    assert share_within(0.15, lambda _: bench.source.dataset, epsilon) >= 0.9
    assert share_within(0.15, lambda _: bench.source.dataset, epsilon / 2, FRESH_SEEDS[:50]) < 0.9


def test_the_recommended_number_of_rows_keeps_its_promise_on_fresh_rows():
    n = recommended(bench_for("one-column"), "n", 0.2)
    assert share_within(0.2, lambda seed: load("one-column", seed=seed, n=n), 1.0) >= 0.9
    assert share_within(0.2, lambda seed: load("one-column", seed=seed, n=n // 2), 1.0, FRESH_SEEDS[:50]) < 0.9


def test_the_check_is_the_most_lenient_that_gives_ninety_percent_confidence():
    assert binom.cdf(MOST_MISSES, CHECK_RUNS, 0.1) < 0.1 < binom.cdf(MOST_MISSES + 1, CHECK_RUNS, 0.1)


def searched(error_of):
    """The search on made-up errors, a function of ε and the seed."""
    need, readings = Need.of(bench_for("corners").source, "modes", Settings(), "epsilon", 1.0), {}
    while unread := [trial for trial in need.wanted(readings) if trial not in readings]:
        readings |= {t: SimpleNamespace(error=error_of(t.run.settings.epsilon, t.run.seed), matched=1) for t in unread}
    search = need.search(readings)
    assert search.is_settled
    return None if search.rung is None else need.ladder[search.rung]


@pytest.mark.parametrize("enough", [0.004, 0.012, 0.3, 2.5, 100])
def test_the_search_stops_at_the_first_rung_that_is_enough(enough):
    assert searched(lambda epsilon, _: enough / epsilon) == enough


def test_one_miss_too_many_fails_however_late_it_comes():
    def errors(misses):
        return lambda epsilon, seed: 9.0 * (epsilon < 0.5 or (epsilon < 2 and seed >= CHECK_RUNS - misses))

    assert searched(errors(MOST_MISSES)) == 0.5
    assert searched(errors(MOST_MISSES + 1)) == 2


def test_a_target_under_the_floor_is_out_of_reach():
    assert searched(lambda epsilon, _: 1.1 + 1 / epsilon) is None


def test_finding_nothing_reaches_no_target_however_generous():
    bench = bench_for("corners")
    need = Need.of(bench.source, "modes", Settings(), "epsilon", 10.0)
    hopeless, fine = (bench.read(need.trials_at(rung)[0]) for rung in (0, need.ladder.index(1)))
    assert hopeless.error < need.target
    assert (need.reached(hopeless), need.reached(fine)) == (False, True)


def test_a_target_in_one_column_is_in_that_columns_units():
    bench = bench_for("old-faithful")
    need = Need.of(bench.source, "modes", Settings(), "epsilon", 1.0, column=0)
    readings = [bench.read(trial) for trial in need.trials_at(need.ladder.index(2))[:5]]
    short, long = (np.median([replace(need, column=j).error(reading) for reading in readings]) for j in (0, 1))
    assert long > 4 * short  # the waits are tens of minutes, the eruptions a few
