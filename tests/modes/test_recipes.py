"""What both recipes promise for one to three columns."""

import numpy as np
import pytest

from dpviz import PrivateMeanShift
from dpviz.privacy.budget import Pure
from dpviz.privacy.queries import KernelSum
from tests.modes.reference import CORNERS, four_corners, nearest_density_peak, worst_miss

pytestmark = [pytest.mark.parametrize("recipe", ["auto", "paper"]), pytest.mark.filterwarnings("error")]


def fit(rows, recipe, bounds=(-7, 7), random_state=0, **settings):
    return PrivateMeanShift(recipe=recipe, bounds=bounds, random_state=random_state, **settings).fit(rows)


def test_finds_the_four_corners_with_nothing_tuned(recipe):
    misses = [
        worst_miss(fit(four_corners(3000, seed), recipe, random_state=seed).modes_, CORNERS) for seed in range(10)
    ]
    assert np.sort(misses)[8] < 0.35


def test_secure_noise_finds_them_too_and_never_repeats(recipe):
    first, second = (fit(four_corners(20_000), recipe, random_state=None, n_modes=4) for _ in range(2))
    assert worst_miss(first.modes_, CORNERS) < 0.3
    assert not first.is_simulation_
    assert not np.array_equal(first.modes_, second.modes_)


@pytest.mark.parametrize("order", [2, 4, 6, 8])
@pytest.mark.parametrize("d", [1, 2, 3])
def test_without_noise_or_clipping_it_matches_the_slow_reference(recipe, order, d):
    rng = np.random.default_rng(d)
    rows = np.vstack([rng.gumbel(-3, 0.6, (1500, d)), rng.normal(3, 0.7, (1000, d))]).clip(-7, 7)
    model = fit(rows, recipe, epsilon=1e8, clip=10, bandwidth=1.0, kernel_order=order, steps=30)
    expected = np.array([nearest_density_peak(rows, np.full(d, centre), 1.0, order) for centre in (-3.0, 3.0)])
    np.testing.assert_allclose(model.modes_, expected, atol=3e-3)


def test_a_coarse_lattice_on_many_rows_moves_no_mode(recipe):
    rows = four_corners(60_000)
    model = fit(rows, recipe, epsilon=1e6, clip=10, bandwidth=1.2)
    expected = np.array([nearest_density_peak(rows, corner, 1.2) for corner in CORNERS])
    assert worst_miss(model.modes_, expected) < 0.003  # sampling moves each by about 0.012


@pytest.mark.parametrize("d", [1, 2, 3])
@pytest.mark.parametrize("rows", [0, 1])
def test_empty_and_one_row_data_give_no_modes(recipe, rows, d):
    model = fit(np.ones((rows, d)), recipe)
    assert model.modes_.shape == model.radii_.shape == (0, d)
    assert model.trajectories_.shape[1:] == model.starts_.shape


@pytest.mark.parametrize("d", [1, 2, 3])
def test_constant_data_gives_that_value(recipe, d):
    assert worst_miss(fit(np.full((3000, d), 2.345), recipe).modes_, np.full((1, d), 2.345)) < 0.08


def test_tied_values_give_each_value_heaviest_first(recipe):
    model = fit(np.repeat([[-4.0], [0.0], [5.0]], [1000, 3000, 2000], axis=0), recipe)
    np.testing.assert_allclose(model.modes_.ravel(), [0, 5, -4], atol=0.1)
    np.testing.assert_allclose(model.sizes_, [3000, 2000, 1000], atol=200)


def test_rows_that_are_missing_or_outside_the_box_change_nothing(recipe):
    rows = four_corners(2000)
    junk = np.tile([[np.nan, 0], [np.inf, 1], [7.001, 0], [0, -1e300]], (300, 1))
    np.testing.assert_array_equal(fit(np.vstack([junk, rows]), recipe).modes_, fit(rows, recipe).modes_)


def test_the_units_of_a_column_do_not_matter(recipe):
    rows, scale, shift = four_corners(3000), np.array([2.0**-20, 2.0**20]), np.array([2.0**-10, 0])
    rescaled = fit(rows * scale + shift, recipe, bounds=(-7 * scale + shift, 7 * scale + shift))
    np.testing.assert_allclose((rescaled.modes_ - shift) / scale, fit(rows, recipe).modes_, atol=1e-3)


def test_values_that_the_user_sets_are_the_ones_asked_with(recipe):
    model = fit(four_corners(5000), recipe, bandwidth=(1.1, 1.4), clip=0.3, steps=7, kernel_order=4, n_modes=3)
    sums = [query for query in model.result_.queries if isinstance(query, KernelSum)]
    assert [(query.clip, query.order) for query in sums] == [(0.3, 4)] * 7
    np.testing.assert_allclose(sums[-1].bandwidths[0] * 14, (1.1, 1.4))
    np.testing.assert_allclose(model.bandwidth_, (1.1, 1.4))
    assert (len(model.modes_), len(model.trajectories_)) == (3, 8)


def test_the_number_of_starts_and_the_split_are_honoured(recipe):
    model = fit(four_corners(5000), recipe, n_starts=2, start_share=0.3)
    spent = model.result_.spending.epsilon_by_stage()
    finding = spent["starts" if recipe == "paper" else "histogram"]
    assert len(model.starts_) == 2
    assert finding / (finding + spent["ascent"]) == pytest.approx(0.3)


def test_a_wide_bandwidth_fuses_the_corners(recipe):
    assert worst_miss(fit(four_corners(5000), recipe, bandwidth=5.0).modes_, np.zeros((1, 2))) < 1


def test_delta_zero_is_pure_and_still_works(recipe):
    model = fit(four_corners(20_000), recipe, delta=0)
    assert model.delta_spent_ == 0
    assert all(isinstance(charge.cost, Pure) for charge in model.result_.spending.charges)
    assert worst_miss(model.modes_, CORNERS) < 0.3


def test_one_person_with_many_rows_makes_no_mode(recipe):
    rows = np.vstack([four_corners(4000) / 2 - 3, np.full((3000, 2), 5.0)])
    people = np.minimum(np.arange(len(rows)), 4000)
    model = PrivateMeanShift(recipe=recipe, bounds=(-7, 7), random_state=0)
    assert model.fit(rows).modes_.max() > 4
    assert model.fit(rows, groups=people).modes_.max() < 0


def test_a_count_is_that_many_people(recipe):
    cells, counts = np.unique(four_corners(4000).round(1), axis=0, return_counts=True)
    model = PrivateMeanShift(recipe=recipe, bounds=(-7, 7), random_state=0)
    counted = model.fit(cells, sample_weight=counts).modes_
    np.testing.assert_array_equal(counted, model.fit(np.repeat(cells, counts, axis=0)).modes_)


def test_radii_cover_the_noise_free_modes_about_as_often_as_claimed(recipe):
    rows = four_corners(3000)
    fixed = {"bandwidth": 1.2, "clip": 0.45} if recipe == "paper" else {}
    quiet = fit(rows, recipe, epsilon=1e6, **fixed).modes_
    models = [fit(rows, recipe, epsilon=0.7, random_state=seed, **fixed) for seed in range(40)]
    reach = np.concatenate(
        [np.sum(((m.modes_[:, None] - quiet) / m.radii_[:, None]) ** 2, axis=2).min(axis=1) for m in models]
    )
    assert np.mean(reach < 1) > 0.88
    assert np.mean(reach < 0.5**2) < 0.8  # so they are not simply huge
