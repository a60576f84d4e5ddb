"""What is found in 4 to 64 columns with nothing tuned."""

import numpy as np
import pytest

from dpviz.data.uneven import uneven_mixture
from dpviz.modes.settings import Settings
from dpviz.privacy.box import Box
from dpviz.privacy.queries import Histogram, Select
from dpviz.privacy.rows import Rows
from dpviz.privacy.territories import Shells
from dpviz.study.lab import run_baseline
from dpviz.study.scores import score_modes
from tests.modes.many_columns.bumps import BOUNDS, blobs, fit
from tests.modes.reference import worst_miss

pytestmark = pytest.mark.filterwarnings("error")

ONE_BUMP = {
    "flat": lambda rng, shape: rng.uniform(*BOUNDS, shape),
    "round": lambda rng, shape: rng.normal(size=shape),
    "heavy tails": lambda rng, shape: rng.normal(size=shape) / np.sqrt(rng.chisquare(3, (shape[0], 1))),
    "skewed": lambda rng, shape: rng.exponential(size=shape),
    "a needle": lambda rng, shape: rng.normal(size=(shape[0], 1)) + 0.1 * rng.normal(size=shape),
    "heaped": lambda rng, shape: np.round(rng.normal(0, 1.5, shape)),
}


def baseline(rows):
    return run_baseline(Rows(rows, Box.of(BOUNDS, rows.shape[1])), "modes", Settings())


def thinning(model):
    return max(
        query.partition.sites.one_in
        for query in model.result_.queries
        if isinstance(query, Histogram) and isinstance(query.partition, Shells)
    )


@pytest.mark.parametrize("recipe", ["auto", "paper"])
@pytest.mark.parametrize("d", [4, 10, 64])
def test_finds_every_blob_and_its_size(recipe, d):
    rows, centres = blobs(5000, d)
    model = fit(rows, recipe=recipe)
    assert worst_miss(model.modes_, centres) < 0.15 * np.sqrt(d)
    np.testing.assert_allclose(model.sizes_, 1000, atol=220)
    assert model.epsilon_spent_ == pytest.approx(1)


def test_the_papers_starts_are_still_drawn_by_the_exponential_mechanism():
    model = fit(blobs(5000, 8)[0], recipe="paper", n_starts=4)
    assert len(model.starts_) == sum(isinstance(query, Select) for query in model.result_.queries) == 4


def test_secure_noise_finds_them_too():
    rows, centres = blobs(8000, 6)
    model = fit(rows, epsilon=3, random_state=None, n_modes=5)
    assert not model.is_simulation_
    assert worst_miss(model.modes_, centres) < 1


@pytest.mark.parametrize("d", [4, 12])
def test_uneven_mixtures_mostly_give_exactly_their_modes(d):
    exact = 0
    for seed in range(10):
        data = uneven_mixture(10_000, d, seed)
        found = fit(data.values, (data.low, data.high), seed).modes_
        exact += score_modes(found, data.true_modes, data.high - data.low).exact
    assert exact >= 7  # about 9 in 10 over many seeds


@pytest.mark.parametrize("shape", ONE_BUMP)
@pytest.mark.parametrize("d", [4, 12])
def test_one_bump_grows_no_extra_mode(shape, d):
    rows = ONE_BUMP[shape](np.random.default_rng(d), (6000, d))
    assert len(fit(rows).modes_) == len(baseline(rows[:2000]).modes) == 1


def test_a_light_far_cluster_is_not_lost_beside_a_heavy_one():
    rows = np.random.default_rng(0).normal(size=(20_000, 12))
    rows[:400] += 6
    assert worst_miss(fit(rows).modes_, np.array([[0] * 12, [6] * 12])) < 1


def test_bumps_that_differ_in_one_column_of_thirty_are_told_apart():
    centres = np.outer([-3, 3], np.eye(30)[0])
    rows = np.random.default_rng(0).normal(size=(10_000, 30)) + np.resize(centres, (10_000, 30))
    assert worst_miss(fit(rows).modes_, centres) < 0.4


def test_a_box_that_is_far_too_wide_in_some_columns_costs_little():
    rows, centres = blobs(20_000, 6)
    low, high = np.array([-11, -3000, -11, -50, -11, -20]), np.array([11, 200, 9000, 50, 11, 400])
    assert worst_miss(fit(rows, (low, high)).modes_, centres) < 0.2


def test_constant_columns_keep_their_values():
    rows, centres = blobs(8000, 4)
    modes = fit(np.column_stack([rows, np.full((8000, 3), 2.5)])).modes_
    assert worst_miss(modes[:, :4], centres) < 0.3
    np.testing.assert_allclose(modes[:, 4:], 2.5, atol=0.02)


def test_the_baseline_is_as_near_the_means_as_sampling_allows():
    rows, _ = blobs(1000, 10)
    means = np.array([rows[i::5].mean(axis=0) for i in range(5)])
    assert worst_miss(baseline(rows).modes, means) < 0.1  # sampling moves each by about 0.22


def test_radii_cover_the_noise_free_modes_about_as_often_as_claimed():
    rows, _ = blobs(3000, 6)
    quiet, models = baseline(rows).modes, [fit(rows, random_state=seed) for seed in range(20)]
    reach = np.concatenate(
        [np.linalg.norm((m.modes_[:, None] - quiet) / m.radii_[:, None], axis=2).min(axis=1) for m in models]
    )
    assert np.mean(reach < 1) > 0.9
    assert np.mean(reach < 0.5) < 0.5  # so they are not simply huge


def test_many_rows_are_searched_in_a_sample_but_all_place_the_modes():
    rows, _ = blobs(120_000, 4)
    model = fit(rows, epsilon=3)
    assert thinning(model) > 2
    assert worst_miss(model.modes_, np.array([rows[i::5].mean(axis=0) for i in range(5)])) < 0.012
    np.testing.assert_allclose(model.sizes_, 24_000, atol=60)


def test_many_tied_rows_are_not_sampled_away():
    corners = np.array(np.meshgrid(*[[-5.0, 5.0]] * 4)).reshape(4, -1).T
    model = fit(np.repeat(corners, 4000, axis=0), epsilon=3)
    assert thinning(model) == 1
    assert worst_miss(model.modes_, corners) < 0.05
