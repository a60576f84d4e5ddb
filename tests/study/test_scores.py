import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from dpviz.study.scores import agreement, score_modes, score_slices

WIDTHS = np.array([10.0, 10.0])
TRUTH = np.array([[2.0, 2.0], [4.0, 2.0]])


def test_near_modes_match_in_any_order():
    score = score_modes(np.array([[4.3, 2.4], [2.0, 2.0]]), TRUTH, WIDTHS)
    assert score.exact
    assert score.error == pytest.approx(np.sqrt(0.25 / 2))


def test_a_twin_is_spurious_and_a_far_mode_matches_nothing():
    score = score_modes(np.array([[2.5, 2.0], [2.0, 2.0], [9.0, 9.0]]), TRUTH, WIDTHS)
    assert (score.matched, score.missed, score.spurious) == (1, 1, 2)
    assert score.is_real.tolist() == [False, True, False]
    assert score.error == pytest.approx(np.sqrt(2 / 3))  # each unmatched mode costs half the gap


def test_a_column_in_large_units_does_not_decide_the_match():
    assert score_modes(np.array([[30, 51_000.0]]), np.array([[30, 50_000.0]]), np.array([80, 1e5])).exact
    assert not score_modes(np.array([[70, 50_000.0]]), np.array([[30, 50_000.0]]), np.array([80, 1e5])).exact


def test_finding_nothing_is_right_only_when_there_is_nothing():
    nothing = np.zeros((0, 2))
    assert score_modes(nothing, nothing, WIDTHS).error == 0
    assert score_modes(nothing, TRUTH, WIDTHS).missed == 2
    assert score_modes(TRUTH, nothing, WIDTHS).spurious == 2


def test_slices_are_matched_each_alone():
    score = score_slices([np.array([1.0]), np.array([1.0, 5.1])], [np.array([5.0]), np.array([5.0])], 10)
    assert (score.matched, score.missed, score.spurious) == (1, 1, 2)


@pytest.mark.parametrize("n_groups", [1, 2, 7])
def test_agreement_is_the_adjusted_rand_index(n_groups):
    rng = np.random.default_rng(n_groups)
    labels = rng.integers(n_groups, size=500) - 1
    others = np.where(rng.random(500) < 0.7, labels, rng.integers(n_groups, size=500) - 1)
    assert agreement(labels, others) == pytest.approx(adjusted_rand_score(labels, others))
