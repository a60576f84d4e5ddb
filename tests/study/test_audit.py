"""The runs here are few, so each case that passes must also be caught with a fault. benchmarks/audit.py runs more."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.stats import binomtest

from dpviz.modes import tasks
from dpviz.privacy import rows
from dpviz.privacy.budget import Pure
from dpviz.privacy.noise import SimulatedNoise
from dpviz.privacy.queries import Count
from dpviz.study.attack import Game, play
from dpviz.study.audit import CONFIDENCE, audit, epsilon_bound, learn
from dpviz.study.audit_cases import CASES

RUNS = {
    "paper-tipping": 150,
    "paper-pure": 80,
    "two-columns": 60,
    "many-columns-pure": 80,
    "clusters": 90,
    "regression-tipping": 50,
    "bounds-refusal": 60,
    "thousand-rows": 60,
}


@cache
def game(name):
    return CASES[name].game()


def tamper(monkeypatch, change):
    """Let `change` edit each result, with a forbidden look at the rows."""
    honest = tasks._TASKS["modes"]
    monkeypatch.setitem(
        tasks._TASKS, "modes", lambda curator, settings: change(honest(curator, settings), curator._rows.cells())
    )


@pytest.mark.parametrize(("name", "runs"), RUNS.items())
def test_the_real_pipeline_passes_and_a_tenth_of_its_noise_is_caught(name, runs):
    assert not audit(game(name), runs, seed=0).is_violation
    assert audit(game(name), runs, seed=0, noise_share=0.1).is_violation


def test_a_noise_source_that_secretly_adds_a_tenth_is_caught(monkeypatch):
    honest = SimulatedNoise.laplace
    monkeypatch.setattr(SimulatedNoise, "laplace", lambda noise, scale, size: honest(noise, scale / 10, size))
    assert audit(game("empty"), 30, seed=0).is_violation


def test_a_person_whose_rows_each_weigh_one_is_caught(monkeypatch):
    weights = rows._weights
    monkeypatch.setattr(rows, "_weights", lambda inside, *_: weights(inside, None, None))
    assert audit(CASES["thousand-rows"].game(), 24, seed=0).is_violation


def test_a_start_taken_from_a_row_is_caught_though_no_answer_shows_it(monkeypatch):
    def start_at_the_last_row(result, cells):
        paths = result.trajectories.copy()
        paths[0, 0] = cells.points[:, -1] + result.noisy_count % 0.01
        return replace(result, trajectories=paths)

    tamper(monkeypatch, start_at_the_last_row)
    found = audit(game("paper-outlier"), 30, seed=0)
    assert found.is_violation
    assert "result.trajectories" in found.rule.clue


def test_a_threshold_on_an_exact_count_is_caught_at_the_tipping_size_and_not_by_a_lone_outlier(monkeypatch):
    def far(cells):
        return np.sum(cells.points > 0.7)

    tipping, lone = game("tipping"), replace(CASES["tipping"], tips=None).game()
    threshold = far(tipping.worlds[0].cells())
    tamper(monkeypatch, lambda result, cells: replace(result, modes=np.full((int(far(cells) > threshold), 1), 0.87)))
    assert audit(tipping, 30, seed=0).is_violation
    assert not audit(lone, 30, seed=0).is_violation


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.tips])
def test_a_tipping_case_sits_where_the_decision_goes_either_way(name):
    results = (play(game(name), seed).result for seed in range(100, 140))
    decisions = (CASES[name].tips(result, game(name).person[0]) for result in results)
    first = next(decisions)
    assert any(decision != first for decision in decisions)


def test_a_plain_laplace_count_is_shown_to_spend_most_of_its_epsilon_and_no_more(monkeypatch):
    monkeypatch.setitem(tasks._TASKS, "modes", lambda curator, _: curator.count(Count("", Pure(1.0))))
    assert 0.6 < audit(game("empty"), 1500, seed=0).shown <= 1


def test_two_equal_data_sets_show_nothing_however_many_clues_there_are():
    same = game("empty")
    assert audit(Game((same.worlds[1], same.worlds[1]), same.person, same.settings), 30, seed=0).shown == 0


def test_a_rule_is_learned_whichever_way_the_clue_points_and_where_only_its_absence_tells():
    chatter = np.random.default_rng(0).normal(size=(2, 40))
    worlds = [[{"chatter": value} for value in values] for values in chatter]
    for run in worlds[0][:25]:
        run["tell"] = -3.0
    rule = learn(worlds, 0.0)
    assert (rule.clue, rule.points_to_person) == ("tell", False)
    assert [rule.alarms(runs) for runs in worlds] == [25, 0]


@pytest.mark.parametrize(("true", "false"), [(135, 0), (1500, 0), (700, 300), (5, 1500)])
def test_the_bound_takes_both_rates_at_their_clopper_pearson_limits(true, false):
    low, high = (binomtest(count, 1500).proportion_ci(CONFIDENCE) for count in (true, false))
    assert epsilon_bound(true, false, 1500, 1e-4) == pytest.approx(np.log((low.low - 1e-4) / high.high))
