"""The user's settings, people and degenerate data in 4 to 64 columns."""

import numpy as np
import pytest

from dpviz import PrivateMeanShift
from dpviz.modes.costs import ASCENT
from dpviz.privacy.budget import Pure
from tests.modes.many_columns.bumps import BOUNDS, blobs, fit
from tests.modes.reference import nearest_density_peak, worst_miss

pytestmark = pytest.mark.filterwarnings("error")
both_recipes = pytest.mark.parametrize("recipe", ["auto", "paper"])
ROWS, CENTRES = blobs(4000, 5)


def test_values_that_the_user_sets_are_the_ones_asked_with():
    bandwidth = (2.0, 2.2, 2.4, 2.6, 2.8)
    model = fit(ROWS, bandwidth=bandwidth, clip=0.3, steps=5, kernel_order=4, start_share=0.6)
    steps = [query for query in model.result_.queries if query.stage == ASCENT]
    assert [(query.clip, query.order) for query in steps] == [(0.3, 4)] * 5
    np.testing.assert_allclose(steps[-1].bandwidths[0] * 22, bandwidth)
    np.testing.assert_allclose(model.bandwidth_, bandwidth)
    spent = model.result_.spending.epsilon_by_stage()
    assert spent["starts"] / (1 - spent["count"]) == pytest.approx(0.6, abs=0.02)
    assert worst_miss(model.modes_, CENTRES) < 0.5


@pytest.mark.parametrize("order", [2, 4, 8])
def test_without_noise_or_clipping_it_matches_the_slow_reference(order):
    rows = np.random.default_rng(0).gumbel(0, 0.7, (1500, 4))
    model = fit(rows, epsilon=1e8, clip=10, bandwidth=1.3, kernel_order=order, steps=30)
    np.testing.assert_allclose(model.modes_, [nearest_density_peak(rows, np.zeros(4), 1.3, order)], atol=3e-3)


def test_a_small_step_size_takes_short_steps():
    small, whole = (fit(ROWS, epsilon=100, step_size=size).trajectories_ for size in (0.1, 1.0))
    np.testing.assert_allclose((small[1] - small[0]) * 10, whole[1] - whole[0], atol=2e-3)
    assert np.abs(whole[1] - whole[0]).max() > 0.01


def test_a_wide_bandwidth_fuses_the_blobs():
    assert worst_miss(fit(ROWS, bandwidth=20.0).modes_, CENTRES.mean(axis=0)[None]) < 1


@pytest.mark.parametrize("setting", ["n_modes", "n_starts"])
def test_a_smaller_number_keeps_the_heaviest(setting):
    rows = np.vstack([ROWS, blobs(10_000, 5)[0].reshape(-1, 5, 5)[:, :2].reshape(-1, 5)])
    assert worst_miss(fit(rows, **{setting: 2}).modes_, CENTRES[:2]) < 0.3


def test_a_suppression_radius_keeps_starts_apart():
    assert len(fit(ROWS, suppression_radius=50).starts_) == 1


@pytest.mark.parametrize("n_modes", [7, 60])
def test_more_modes_than_bumps_are_given_when_asked_for(n_modes):
    assert len(np.unique(fit(ROWS, n_modes=n_modes).modes_, axis=0)) == n_modes


@both_recipes
def test_delta_zero_is_pure_and_still_works(recipe):
    model = fit(ROWS, recipe=recipe, epsilon=4, delta=0)
    assert model.delta_spent_ == 0
    assert all(isinstance(charge.cost, Pure) for charge in model.result_.spending.charges)
    assert worst_miss(model.modes_, CENTRES) < 0.5


def test_one_person_with_many_rows_makes_no_mode():
    rows = np.vstack([ROWS / 2 - 5, np.full((2000, 5), 9.0)])
    model = PrivateMeanShift(bounds=BOUNDS, random_state=0)
    assert model.fit(rows).modes_.max() > 8
    assert model.fit(rows, groups=np.minimum(np.arange(len(rows)), len(ROWS))).modes_.max() < 0


def test_the_order_of_the_rows_and_rows_outside_the_box_change_nothing():
    junk = np.tile([[np.nan, 0, 0, 0, 0], [0, 0, 11.01, 0, 0]], (200, 1))
    np.testing.assert_array_equal(fit(np.vstack([junk, ROWS[::-1]])).modes_, fit(ROWS).modes_)


@both_recipes
@pytest.mark.parametrize("d", [4, 64])
@pytest.mark.parametrize("rows", [0, 1])
def test_empty_and_one_row_data_give_no_modes(recipe, rows, d):
    model = fit(np.ones((rows, d)), recipe=recipe)
    assert model.modes_.shape == model.radii_.shape == (0, d)
    assert np.isfinite(model.trajectories_).all()


@both_recipes
@pytest.mark.parametrize("value", [2.345, 0.0, 11.0])
def test_constant_data_gives_that_value(recipe, value):
    assert worst_miss(fit(np.full((3000, 5), value), recipe=recipe).modes_, np.full((1, 5), value)) < 0.1
