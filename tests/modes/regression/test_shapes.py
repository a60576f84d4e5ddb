"""What is found on data whose branches are known."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.branch_cases import CASES, Case, Curve
from benchmarks.regression import measure
from dpviz.data.catalogue import load
from dpviz.modes.settings import Settings
from dpviz.privacy.noise import SimulatedNoise
from dpviz.study.lab import Lab, SilentNoise

RECIPES = ("auto", "paper")
ALONG = (0.07, 0.22, 0.33, 0.66, 0.81, 0.93)  # clear of where any branch begins or ends


def assert_true_modes(result, data, tolerance):
    for x in ALONG:
        np.testing.assert_allclose(result.modes_at(x), data.true_branches(x), atol=tolerance, err_msg=f"at x = {x}")


@pytest.mark.parametrize("name", CASES)
def test_the_default_finds_every_branch_and_no_other(fit, name):
    data = CASES[name].draw(8000, seed=3)
    assert_true_modes(fit(data), data, tolerance=0.15 if name in ("skewed", "thin and wide") else 0.06)


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize(("key", "n_branches"), [("sines", 2), ("bands", 3), ("fork", 2)])
def test_the_simulators_give_whole_branches_with_and_without_privacy(fit, recipe, key, n_branches):
    data = load(key, n=12_000)
    for result in fit(data, recipe=recipe), Lab(data).baseline("regression", Settings(recipe=recipe)):
        assert len(result.branches) == n_branches
        for x in 0.1, 0.2, 0.68, 0.9:
            np.testing.assert_allclose(result.modes_at(x), data.true_branches(x), atol=0.1)


def test_the_default_is_far_closer_than_the_paper_on_the_same_budget():
    default, paper = (measure("two waves", 5000, Settings(recipe=recipe), runs=2)[0] for recipe in RECIPES)
    assert default < paper / 3


def test_a_small_budget_still_finds_two_plain_branches(fit):
    data = load("sines", n=3000)
    assert_true_modes(fit(data, epsilon=0.3), data, tolerance=0.2)


def test_silent_noise_is_as_sharp_at_a_tiny_epsilon(fit):
    data = load("sines")
    assert_true_modes(fit(data, epsilon=0.001, noise=SilentNoise(0)), data, tolerance=0.04)


def test_branches_begin_and_end_where_their_people_do(fit):
    result = fit(load("bands", n=20_000))
    spans = sorted((branch.x[0], branch.x[-1]) for branch in result.branches)
    np.testing.assert_allclose(spans, [(0, 0.45), (0.3, 0.75), (0.6, 1)], atol=0.015)


@pytest.mark.parametrize("recipe", RECIPES)
def test_no_branch_crosses_a_gap_in_x(fit, recipe):
    result = fit(CASES["gap in x"].draw(5000, seed=0), recipe=recipe)
    assert [len(result.modes_at(x)) for x in (0.2, 0.5, 0.8)] == [1, 0, 1]


def test_round_values_of_x_make_no_gaps(fit):
    result = fit(CASES["x in tenths"].draw(30_000, seed=0))
    assert [(branch.x[0], branch.x[-1]) for branch in result.branches] == [(0, 1), (0, 1)]


def test_a_thin_steep_branch_is_placed_far_more_finely_than_the_grid(fit):
    case = Case((Curve(lambda x: np.sin(7 * x), scatter=0.01),), (-1.5, 1.5))
    data = case.draw(30_000, seed=0)
    assert_true_modes(fit(data), data, tolerance=0.004)


def test_a_skewed_branch_gives_its_mode_and_not_its_mean(fit):
    data = CASES["skewed"].draw(50_000, seed=0)
    result = fit(data)
    mean_minus_mode = 0.3 * np.euler_gamma
    assert np.mean([result.modes_at(x) - data.true_branches(x) for x in ALONG]) < mean_minus_mode / 4


def test_a_box_too_loose_for_the_survey_is_zoomed_into(fit):
    data = CASES["loose box"].draw(1500, seed=0)
    result = fit(data, epsilon=0.5)
    assert [query.stage for query in result.queries].count("histogram") == 2
    assert all(branch.x[0] > -0.3 and branch.x[-1] < 1.3 for branch in result.branches)
    assert len(result.modes_at(0.75)) == 2


def test_flat_data_has_no_branch_and_one_wide_band_has_one(fit):
    band = Case((Curve(lambda x: 0.0, scatter=1.0),), (-4, 4))
    for seed in range(8):
        data, noise = band.draw(4000, seed), SimulatedNoise(seed)
        flat = np.random.default_rng(seed).uniform(data.low, data.high, (4000, 2))
        assert not fit(data, flat, noise).branches
        assert len(fit(data, noise=noise).branches) == 1


@pytest.mark.parametrize("recipe", RECIPES)
def test_units_do_not_matter(fit, recipe):
    data, scale, shift = load("sines"), np.array([1e6, 1e-5]), np.array([-3e8, 2.0])
    moved = replace(
        data, values=data.values * scale + shift, low=data.low * scale + shift, high=data.high * scale + shift
    )
    plain, other = fit(data, recipe=recipe).table(), fit(moved, recipe=recipe).table()
    np.testing.assert_allclose((other[:, 1:3] - shift) / scale, plain[:, 1:3], atol=1e-4)
    np.testing.assert_allclose(other[:, 3] / scale[1], plain[:, 3], atol=1e-4)


def test_ridership_has_weekdays_and_weekends_throughout(fit):
    data = load("ridership")
    weekdays, weekends = fit(data).branches
    days = np.quantile(data.values[:, 0], [0.05, 0.5, 0.95])
    assert np.all(weekdays.at(days) > 14)
    assert np.all(weekends.at(days) < 7)
    assert weekdays.size / weekends.size == pytest.approx(5 / 2, rel=0.25)


def test_radii_cover_the_noise_free_branch_and_shrink_with_the_budget(fit):
    assert measure("two waves", 4000, Settings(), runs=5)[2] > 0.88
    poor, rich = (np.median(fit(load("sines"), epsilon=epsilon).table()[:, 3]) for epsilon in (0.3, 30))
    assert rich < poor / 10
