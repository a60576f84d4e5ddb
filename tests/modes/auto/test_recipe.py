import numpy as np
import pytest

from dpviz import PrivateMeanShift
from dpviz.data.catalogue import load
from dpviz.data.uneven import uneven_mixture
from tests.modes.reference import CORNERS, four_corners, worst_miss

pytestmark = pytest.mark.filterwarnings("error")


def modes(rows, bounds, seed=0, **settings):
    return PrivateMeanShift(bounds=bounds, random_state=seed, **settings).fit(rows).modes_


@pytest.mark.parametrize("d", [1, 2])
def test_uneven_mixtures_get_exactly_their_modes(d):
    right = 0
    for seed in range(25):
        data = uneven_mixture(10_000, d, seed)
        width = data.values[data.true_classes == 0].std(axis=0)
        right += worst_miss(modes(data.values, (data.low, data.high), seed) / width, data.true_modes / width) < 1
    assert right >= 22


@pytest.mark.parametrize("d", [1, 2, 3])
@pytest.mark.parametrize("shape", ["uniform", "normal", "gumbel"])
def test_flat_or_one_bump_data_grows_no_extra_modes(shape, d):
    bounds = (0, 1) if shape == "uniform" else (-6, 9)
    samples = (getattr(np.random.default_rng(seed), shape)(size=(2000, d)) for seed in range(12))
    assert sum(len(modes(rows, bounds, seed)) > 1 for seed, rows in enumerate(samples)) <= 1


@pytest.mark.parametrize("slope", [0.03, 0.4, 1.0])
def test_a_thin_tilted_bump_is_one_mode(slope):
    rng = np.random.default_rng(0)
    rows = np.outer(rng.normal(size=30_000), [1, slope]) + rng.normal(0, 0.005, (30_000, 2))
    assert worst_miss(modes(np.vstack([rows, rng.normal([-3, 3], 0.3, (9000, 2))]), (-5, 5)), [[0, 0], [-3, 3]]) < 0.1


def test_a_box_a_thousand_times_too_wide_costs_little():
    assert worst_miss(modes(four_corners(10_000) + 4000, (-2000, 12_000)), CORNERS + 4000) < 0.15


def test_a_far_minority_outside_the_focus_is_kept():
    rng = np.random.default_rng(0)
    rows = np.vstack([rng.normal(10, 1, (20_000, 2)), rng.normal(80, 1, (150, 2))])
    assert worst_miss(modes(rows, (0, 100)), [[10, 10], [80, 80]]) < 3


def test_a_narrow_bump_beside_a_wide_one_gets_its_own_bandwidth():
    rng = np.random.default_rng(0)
    rows = np.vstack([rng.normal(-2, 1.5, (12_000, 2)), rng.normal(4, 0.2, (4000, 2))])
    model = PrivateMeanShift(bounds=(-8, 8), random_state=0).fit(rows)
    assert np.abs(model.modes_[1] - 4).max() < 0.02
    assert np.all(model.result_.bandwidths[0] > 3 * model.result_.bandwidths[1])


@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize("share", [0.4, 1.0])
def test_values_heaped_on_round_numbers_are_one_bump(share, d):
    rng = np.random.default_rng(0)
    rows = rng.normal(52, 9, (30_000, d))
    rounded = rng.random(len(rows)) < share
    rows[rounded] = 5 * np.round(rows[rounded] / 5)
    assert worst_miss(modes(rows, (0, 100)), np.full((1, d), 52)) < 0.7


def test_evenly_spaced_bumps_are_not_taken_for_heaps():
    centres = 2.0 * np.array(list(np.ndindex(5, 5)))
    rows = np.resize(centres, (25_000, 2)) + np.random.default_rng(0).normal(0, 0.05, (25_000, 2))
    assert worst_miss(modes(rows, (-1, 9)), centres) < 0.05


def test_a_mode_on_the_edge_stays_there():
    rows = np.random.default_rng(0).normal([0, 2], 1, (20_000, 2))
    assert worst_miss(modes(rows, ([0, -4], [8, 8])), [[0, 2]]) < 0.2  # the mean of what is inside is 0.8 away


def test_a_skewed_bump_gives_its_mode_and_not_its_mean():
    rows = np.random.default_rng(0).gumbel(size=(50_000, 1))
    assert worst_miss(modes(rows, (-4, 12)), [[0]]) < 0.12  # the mean is 0.58


def test_a_public_number_of_modes_rescues_a_tiny_budget():
    counts = [
        [len(modes(four_corners(700, seed), (-7, 7), seed, epsilon=0.12, n_modes=told)) for seed in range(8)]
        for told in (None, 4)
    ]
    assert np.median(counts[0]) < 4
    assert counts[1] == [4] * 8


def test_many_steps_switch_to_gaussian_noise():
    def mechanism(steps):
        model = PrivateMeanShift(bounds=(-7, 7), steps=steps, random_state=0).fit(four_corners(3000))
        return model.result_.spending.charges[-1].mechanism

    assert (mechanism(1), mechanism(20)) == ("laplace", "gaussian")


def test_real_data_shows_its_known_modes():
    geyser, hours = load("old-faithful"), load("work-hours")
    eruptions = modes(geyser.values, (geyser.low, geyser.high), epsilon=2.0)
    np.testing.assert_allclose(eruptions / [4.35, 80], [[1, 1], [0.46, 0.675]], atol=0.05)
    assert worst_miss(modes(hours.values, (hours.low, hours.high)), [[0], [40]]) < 1.5


@pytest.mark.parametrize("key", ["corners", "minority", "mixture", "one-column", "three-columns"])
def test_the_chosen_bandwidth_can_be_given_back(key):
    data = load(key)
    chosen = PrivateMeanShift(bounds=(data.low, data.high), random_state=0).fit(data.values).bandwidth_
    assert worst_miss(modes(data.values, (data.low, data.high), bandwidth=chosen), data.true_modes) < 0.5


def test_a_wide_kernel_keeps_the_modes_that_its_estimate_still_has():
    assert worst_miss(modes(four_corners(5000), (-7, 7), bandwidth=2.2), CORNERS) < 0.8


def test_a_loose_box_is_recovered_from_when_no_survey_is_affordable():
    found = (modes(four_corners(900, seed), (-30, 60), seed) for seed in range(10))
    assert sum(worst_miss(each, CORNERS) < 1 for each in found) >= 8


def test_a_level_ridge_seldom_grows_extra_modes():
    ridges = (np.outer(np.random.default_rng(seed).uniform(-1, 1, 3000), [1, seed / 12]) for seed in range(12))
    assert sum(len(modes(rows, (-1.5, 1.5), seed)) > 1 for seed, rows in enumerate(ridges)) <= 2
